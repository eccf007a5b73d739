//! One grid for all of a mesh's vertices. A shared vertex snaps alike in
//! every triangle, so a quantized mesh cannot crack.

use crate::Triangles;
use crate::rounding::wide;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// What snapping to a grid did to a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quantization {
    /// The farthest that a vertex moved.
    pub displacement: f32,
    /// How many triangles lost all of their area.
    pub collapsed: usize,
}

impl Quantization {
    /// How much farther a ray that starts on the original surface must be
    /// lifted along its normal. No point of a triangle moves more than its vertices do.
    pub fn ray_offset(&self) -> f32 {
        self.displacement
    }
}

/// The points `base + cell * step`, which `f32` computes without rounding, fused or not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    pub base: [f32; 3],
    pub step: [f32; 3],
}

impl Grid {
    /// The finest grid over the triangles whose cells fit `bits` on each axis.
    pub fn fit(triangles: &Triangles, bits: [u32; 3]) -> Self {
        let [min, max] = triangles.bounds().unwrap_or_default().map(|v| v.map(f64::from));
        let axes = [0, 1, 2].map(|axis| {
            // With base and step as multiples of four ulps of the largest
            // coordinate, no product or sum of the decoding rounds.
            let largest = min[axis].abs().max(max[axis].abs()) as f32;
            let ulp = (largest.next_up() - largest).max(f32::MIN_POSITIVE);
            let unit = 4.0 * f64::from(ulp);
            let last_cell = f64::from((1u32 << bits[axis]) - 1);
            let base = (min[axis] / unit).floor() * unit;
            let step = ((max[axis] - base) / last_cell / unit).ceil().max(1.0) * unit;
            (base as f32, step as f32)
        });
        Self { base: axes.map(|axis| axis.0), step: axes.map(|axis| axis.1) }
    }

    /// The cell nearest to a vertex of the mesh that the grid was fitted to.
    pub fn cell(&self, vertex: [f32; 3]) -> [u32; 3] {
        ((wide(vertex) - wide(self.base)) / wide(self.step)).round().as_uvec3().into()
    }

    /// The vertex as a kernel decodes it.
    pub fn snap(&self, vertex: [f32; 3]) -> [f32; 3] {
        let cell = glam::UVec3::from(self.cell(vertex)).as_vec3();
        (Vec3::from(self.base) + cell * Vec3::from(self.step)).into()
    }

    /// Measures what snapping does to the triangles.
    pub fn measure(&self, triangles: &Triangles) -> Quantization {
        let has_area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a) != DVec3::ZERO;
        let (displacement, collapsed) = (0..triangles.len())
            .into_par_iter()
            .map(|index| {
                let triangle = triangles.get(index);
                let (before, after) = (triangle.map(wide), triangle.map(|v| wide(self.snap(v))));
                let moved = (0..3).map(|i| before[i].distance(after[i])).fold(0.0, f64::max);
                (moved, usize::from(has_area(before) && !has_area(after)))
            })
            .reduce(|| (0.0, 0), |a, b| (a.0.max(b.0), a.1 + b.1));
        Quantization { displacement: crate::rounding::up(displacement), collapsed }
    }
}
