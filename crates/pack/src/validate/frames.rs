//! The frames of oriented nodes, and whether their AABBs hold a quad.

use super::decode::Aabb;
use crate::Triangles;
use crate::bvh::least_reach;
use crate::rounding::wide;
use glam::{DMat3, DVec3};
use occlude_shaders::layout::FRAME_GAIN;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    matrix: DMat3,
    origin: DVec3,
    pub reach: f64,
}

impl Frame {
    /// `None` if the ray's widening would not cover its rounding, or could overflow.
    pub fn new(units: [[u32; 4]; 3], reach: u32) -> Option<Self> {
        let units = units.map(|unit| unit.map(f32::from_bits));
        let [x, y, z] = units.map(|[x, y, z, _]| wide([x, y, z]));
        let (matrix, origin) = (DMat3::from_cols(x, y, z), wide(units.map(|unit| unit[3])));
        let reach = f64::from(f32::from_bits(reach));
        let limit = 4.0 * Triangles::MAX_COORDINATE;
        // A GPU may flush a subnormal to zero.
        let is_sound = units.as_flattened().iter().all(|&it| it == 0.0 || it.is_normal())
            && (matrix.abs() * DVec3::ONE).max_element() <= FRAME_GAIN.into()
            && origin.abs().max_element() <= limit
            && (least_reach(origin.as_vec3a()).into()..=limit).contains(&reach);
        is_sound.then_some(Self { matrix, origin, reach })
    }

    /// Whether a vertex is within reach and in an AABB. The ray's widening covers the triangle test's rounding.
    pub fn holds(&self, [min, max]: Aabb, vertex: [f32; 3]) -> bool {
        let offset = wide(vertex) - self.origin;
        let local = self.matrix * offset;
        offset.abs().max_element() <= self.reach && local.cmpge(min).all() && local.cmple(max).all()
    }
}
