//! Giving values to the texels that were not baked, or that nobody sees.

use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Texel {
    /// Outside the charts.
    Empty,
    Buried,
    Known,
    /// In the ring that is being filled.
    Queued,
}

/// A square image, in rows from the top.
pub struct Canvas {
    size: usize,
    pub values: Vec<f32>,
    pub states: Vec<Texel>,
}

impl Canvas {
    pub fn new(size: u32) -> Self {
        let (size, count) = (size as usize, (size as usize).pow(2));
        Self { size, values: vec![0.0; count], states: vec![Texel::Empty; count] }
    }

    /// Fills buried texels from the exposed ones of their chart, or filtering would draw a dark
    /// line wherever one part enters another. A chart that is buried whole keeps its values.
    pub fn fill_buried(&mut self) {
        self.dilate(Texel::Buried, usize::MAX);
        let buried = self.states.par_iter_mut().filter(|state| **state == Texel::Buried);
        buried.for_each(|state| *state = Texel::Known);
    }

    /// Pads the charts for filtering and mipmaps, and gives the rest `background`.
    pub fn pad(&mut self, background: f32) {
        self.dilate(Texel::Empty, (self.size / 128).max(8));
        let texels = self.values.par_iter_mut().zip(&self.states);
        texels
            .filter(|(_, state)| **state == Texel::Empty)
            .for_each(|(value, _)| *value = background);
    }

    /// Ring by ring, gives each `wanted` texel the mean of its known neighbours.
    fn dilate(&mut self, wanted: Texel, rings: usize) {
        let is_on_rim = |&texel: &usize| {
            self.states[texel] == wanted && self.known_around(texel).next().is_some()
        };
        let mut ring: Vec<_> = (0..self.values.len()).into_par_iter().filter(is_on_rim).collect();
        for remaining in (0..rings).rev() {
            let mean = |&texel: &usize| {
                let (sum, count) =
                    self.known_around(texel).fold((0.0, 0.0), |(sum, n), v| (sum + v, n + 1.0));
                sum / count
            };
            let means: Vec<f32> = ring.par_iter().with_min_len(1024).map(mean).collect();
            for (&texel, mean) in ring.iter().zip(means) {
                (self.values[texel], self.states[texel]) = (mean, Texel::Known);
            }
            if ring.is_empty() || remaining == 0 {
                break;
            }
            for texel in std::mem::take(&mut ring).into_iter().flat_map(|at| around(at, self.size))
            {
                if self.states[texel] == wanted {
                    self.states[texel] = Texel::Queued;
                    ring.push(texel);
                }
            }
        }
    }

    fn known_around(&self, texel: usize) -> impl Iterator<Item = f32> {
        around(texel, self.size)
            .filter(|&at| self.states[at] == Texel::Known)
            .map(|at| self.values[at])
    }
}

/// The three by three texels about one.
fn around(texel: usize, size: usize) -> impl Iterator<Item = usize> {
    let near = move |at: usize| at.saturating_sub(1)..size.min(at + 2);
    near(texel / size).flat_map(move |y| near(texel % size).map(move |x| y * size + x))
}
