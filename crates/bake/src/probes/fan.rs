//! The directions of a bake, with weights that add up exactly in any order.

use super::unit;
use bytemuck::{Pod, Zeroable};
use occlude_trace::Error;
use std::f64::consts::{GOLDEN_RATIO, TAU};

/// The directions in which every probe of a bake looks.
#[derive(Clone, Debug)]
pub struct Fan {
    spokes: Vec<Spoke>,
    is_even: bool,
    /// The sum of the spokes' weights that stands for a result of 1.
    one: f64,
}

/// One direction, as the kernel reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Spoke {
    /// A unit vector. In an even fan: the cosine and sine of the azimuth, and a number from 0 at
    /// the pole to 1 at the rim.
    direction: [f32; 3],
    /// The low and the high word of a whole number.
    weight: [u32; 2],
}

impl Fan {
    /// The most directions in a fan.
    pub const MAX_DIRECTIONS: usize = 1 << 20;

    /// A Fibonacci lattice: cosine-weighted about a probe's normal, and uniform over the sphere
    /// for a probe without one. A bake gives the share that is open.
    pub fn even(count: usize) -> Result<Self, Error> {
        check_count(count)?;
        // Both coordinates lie at the middles of equal steps, so no ray skims a floor or a wall.
        let middle = |step: usize| (step as f64 + 0.5) / count as f64;
        let turn =
            |i: usize| middle((((i + 1) as f64 * GOLDEN_RATIO).fract() * count as f64) as usize);
        let mut order: Vec<_> = (0..count).collect();
        // Rings of about six rows, each in order of azimuth, keep a wave's rays close together.
        let ring = |i: usize| (i as f64 / 12.0).sqrt() as usize;
        order.sort_by(|&a, &b| ring(a).cmp(&ring(b)).then(turn(a).total_cmp(&turn(b))));
        let spokes = order.into_iter().map(|i| {
            let (sin, cos) = (TAU * turn(i)).sin_cos();
            let direction = [cos, sin, middle(i)].map(|x| x as f32);
            Spoke { direction, weight: [1, 0] }
        });
        Ok(Self { spokes: spokes.collect(), is_even: true, one: count as f64 })
    }

    /// The caller's directions, of any length. One that lies behind a probe's normal is closed.
    ///
    /// A bake gives the sum of the open directions' weights or, without weights, their share.
    pub fn given(directions: &[[f64; 3]], weights: Option<&[f64]>) -> Result<Self, Error> {
        check_count(directions.len())?;
        let total = weights.map_or(1.0, |weights| weights.iter().sum::<f64>());
        // A power of two, so that weights such as whole hours stay exact.
        let scale = 2f64.powi((62 - total.max(f64::MIN_POSITIVE).log2().ceil() as i32).min(1000));
        let spokes = directions.iter().enumerate().map(|(index, &direction)| {
            let weight = weights.map_or(Some(1), |weights| {
                let fits = weights.len() == directions.len() && total.is_finite();
                (fits && weights[index] >= 0.0).then(|| (weights[index] * scale).round() as u64)
            });
            match (weight, unit(direction.into()).as_vec3().to_array()) {
                (None, _) | (_, [0.0, 0.0, 0.0]) => Err(Error::InvalidArgument(format!(
                    "direction {index} (counting from 0) must be finite and not zero, and its \
                     weight finite and not negative"
                ))),
                (Some(w), direction) => {
                    Ok(Spoke { direction, weight: [w as u32, (w >> 32) as u32] })
                }
            }
        });
        let one = if weights.is_some() { scale } else { directions.len() as f64 };
        Ok(Self { spokes: spokes.collect::<Result<_, _>>()?, is_even: false, one })
    }

    /// Whether the directions are about each probe's normal, not fixed in the scene.
    pub fn is_even(&self) -> bool {
        self.is_even
    }

    /// The directions as the kernel reads them.
    pub fn spokes(&self) -> &[[u32; 5]] {
        bytemuck::cast_slice(&self.spokes)
    }

    /// The result for a probe, from the kernel's sum of the open directions' weights.
    pub fn value(&self, sum: u64) -> f64 {
        sum as f64 / self.one
    }
}

fn check_count(count: usize) -> Result<(), Error> {
    match count {
        1..=Fan::MAX_DIRECTIONS => Ok(()),
        _ => Err(Error::InvalidArgument(format!(
            "a bake takes from 1 to {} directions, not {count}",
            Fan::MAX_DIRECTIONS
        ))),
    }
}
