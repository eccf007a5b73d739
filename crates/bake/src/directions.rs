//! The direction set of a bake, with weights that add up exactly in any order.

use crate::Error;
use crate::error::require;
use crate::geometry::{unit, wide};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use std::f64::consts::{GOLDEN_RATIO, TAU};

/// The directions in which every sample of a bake looks.
#[derive(Clone, Debug)]
pub struct Directions {
    pub(crate) records: Vec<Record>,
    /// Whether they lie about each sample's normal, and are not fixed in the scene.
    pub(crate) is_even: bool,
    /// Straight down, if what points below the horizon is closed. Otherwise zero.
    pub(crate) nadir: [f32; 3],
    /// The sum of integer weights that stands for a value of 1.
    one: f64,
    total: f64,
}

/// One direction, as the kernel reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Record {
    /// A unit vector. In an even set: the cosine and sine of the azimuth, and a number from 0 at
    /// the pole to 1 at the rim.
    direction: [f32; 3],
    /// The low and the high word of an integer.
    weight: [u32; 2],
}

impl Directions {
    /// The most directions in a set.
    pub const MAX: usize = 1 << 20;

    /// Ambient occlusion: a Fibonacci lattice, cosine-weighted about the normal, and uniform over
    /// the sphere for a point without one. A bake gives the share that is open.
    pub fn even(count: usize) -> Result<Self, Error> {
        check_count(count)?;
        // Both coordinates lie at the middles of equal steps, so no ray skims a floor or a wall.
        let middle = |step: usize| (step as f64 + 0.5) / count as f64;
        let turn =
            |i: usize| middle((((i + 1) as f64 * GOLDEN_RATIO).fract() * count as f64) as usize);
        let mut order: Vec<_> = (0..count).collect();
        // Rings of about six rows, each in order of azimuth, keep a wave's rays coherent.
        let ring = |i: usize| (i as f64 / 12.0).sqrt() as usize;
        order.sort_by(|&a, &b| ring(a).cmp(&ring(b)).then(turn(a).total_cmp(&turn(b))));
        let records = order.into_iter().map(|i| {
            let (sin, cos) = (TAU * turn(i)).sin_cos();
            Record { direction: [cos, sin, middle(i)].map(|x| x as f32), weight: [1, 0] }
        });
        Ok(Self {
            records: records.collect(),
            is_even: true,
            nadir: [0.0; 3],
            one: count as f64,
            total: 1.0,
        })
    }

    /// The caller's directions, of any length. One that lies behind a sample's normal is closed.
    ///
    /// A bake gives the sum of the open directions' weights or, without weights, their share.
    pub fn given(directions: &[[f64; 3]], weights: Option<&[f64]>) -> Result<Self, Error> {
        check_count(directions.len())?;
        let total = weights.map_or(Ok(1.0), |weights| checked_sum(weights, directions.len()))?;
        // A power of two, so that weights such as whole hours stay exact.
        let scale = 2f64.powi((62 - total.max(f64::MIN_POSITIVE).log2().ceil() as i32).min(1000));
        let records = directions.iter().enumerate().map(|(index, &direction)| {
            let weight = weights.map_or(1, |weights| (weights[index] * scale).round() as u64);
            let direction = unit(direction.into()).as_vec3().to_array();
            require(direction != [0.0; 3], || {
                format!("direction {index} (counting from 0) must be finite and not zero")
            })?;
            Ok(Record { direction, weight: [weight as u32, (weight >> 32) as u32] })
        });
        let one = if weights.is_some() { scale } else { directions.len() as f64 };
        Ok(Self {
            records: records.collect::<Result<_, Error>>()?,
            is_even: false,
            nadir: [0.0; 3],
            one,
            total,
        })
    }

    /// The same with all closed that point below the horizon.
    pub(crate) fn above(self, up: DVec3) -> Self {
        Self { nadir: (-up).as_vec3().into(), ..self }
    }

    /// The number of directions.
    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// The value of a point that sees them all: the sum of the weights, or 1.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// The value that the kernel's sum of integer weights stands for.
    pub(crate) fn value(&self, sum: u64) -> f64 {
        sum as f64 / self.one
    }

    /// The share of the total that lies in front of `normal`, which may be zero.
    pub(crate) fn share_in_front(&self, normal: DVec3) -> f64 {
        if self.is_even || normal == DVec3::ZERO {
            return 1.0;
        }
        let ahead = self.records.iter().filter(|record| wide(record.direction).dot(normal) > 0.0);
        let weights =
            ahead.map(|&Record { weight: [low, high], .. }| u64::from(high) << 32 | u64::from(low));
        self.value(weights.sum()) / self.total.max(f64::MIN_POSITIVE)
    }
}

fn checked_sum(weights: &[f64], directions: usize) -> Result<f64, Error> {
    let (count, sum) = (weights.len(), weights.iter().sum::<f64>());
    require(count == directions, || {
        format!("there are {count} weights for {directions} directions")
    })?;
    let bad = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight));
    require(bad.is_none(), || {
        format!("weight {} (counting from 0) must be finite and not negative", bad.unwrap_or(0))
    })?;
    require(sum.is_finite(), || "the sum of the weights must be finite".into())?;
    Ok(sum)
}

fn check_count(count: usize) -> Result<(), Error> {
    require((1..=Directions::MAX).contains(&count), || {
        format!("a bake takes from 1 to {} directions, not {count}", Directions::MAX)
    })
}
