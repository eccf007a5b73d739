//! Places on faces.

use std::ops::Not;

/// One side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The side from which it is wound anticlockwise.
    Front,
    /// The other side.
    Back,
}

/// A place on one side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The triangle's index.
    pub triangle: u32,
    /// The weights of its second and third vertex.
    pub barycentrics: [f32; 2],
    /// The side from which rays leave.
    pub side: Side,
}

impl Side {
    /// What turns the normal by winding into this side's.
    pub fn sign(self) -> f64 {
        if self == Self::Front { 1.0 } else { -1.0 }
    }

    pub(crate) fn flipped_if(self, flip: bool) -> Self {
        if flip { !self } else { self }
    }
}

impl Not for Side {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Front { Self::Back } else { Self::Front }
    }
}

impl Sample {
    /// Cuts a triangle into `cuts`² cells of equal area and shape, and gives their centroids.
    pub fn grid(triangle: u32, side: Side, cuts: u32) -> impl Iterator<Item = Self> {
        (0..cuts * cuts).map(move |cell| {
            let (column, row) = (cell % cuts, cell / cuts);
            // The half of the square that lies beyond the triangle gives the inverted cells.
            let centroid = |at: u32| {
                let at = at as f32 + 1.0 / 3.0;
                if column + row < cuts { at / cuts as f32 } else { 1.0 - at / cuts as f32 }
            };
            Self { triangle, barycentrics: [column, row].map(centroid), side }
        })
    }

    /// A number from 0 to 1 that differs between neighbours, and depends on the place alone.
    pub(crate) fn noise(&self) -> f32 {
        let [u, v] = self.barycentrics.map(f32::to_bits);
        let mix = |hash: u32, word: u32| (hash.rotate_left(15) ^ word).wrapping_mul(0x9e37_79b1);
        [self.triangle, u, v, 0].into_iter().fold(1, mix) as f32 / u32::MAX as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_lies_inside_its_triangle_and_is_centred_on_it() {
        for cuts in 1..6 {
            let places: Vec<_> =
                Sample::grid(0, Side::Front, cuts).map(|s| s.barycentrics).collect();
            assert!(places.iter().all(|&[u, v]| u > 0.0 && v > 0.0 && u + v < 1.0));
            let mean = places.iter().map(|[u, _]| u).sum::<f32>() / (cuts * cuts) as f32;
            assert!((mean - 1.0 / 3.0).abs() < 1e-6, "{cuts}: {mean}");
        }
    }
}
