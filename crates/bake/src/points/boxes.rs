//! The AABBs and BVHs that find triangles on the CPU.

use glam::DVec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};

/// Twice the relative error of rounding to `f32`.
pub const ULP: f64 = f32::EPSILON as f64;

/// The box, grown by `margin` and by its rounding to `f32`.
pub fn aabb([min, max]: [DVec3; 2], margin: DVec3) -> Aabb {
    let margin = margin + ULP * min.abs().max(max.abs());
    Aabb::new((min - margin).as_vec3a(), (max + margin).as_vec3a())
}

/// Each leaf holds one box.
pub fn bvh_over(boxes: &[Aabb]) -> Bvh2 {
    let (search, indices) = (PlocSearchDistance::Minimum, (0..boxes.len() as u32).collect());
    PlocBuilder::new().build(search, boxes, indices, SortPrecision::U64, 0)
}
