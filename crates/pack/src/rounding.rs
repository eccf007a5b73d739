//! Conversions between `f32` and `f64`.

use glam::{DVec3, Vec3};

pub(crate) fn wide(v: [f32; 3]) -> DVec3 {
    Vec3::from(v).as_dvec3()
}

/// The least `f32` that is not below `value`.
pub(crate) fn up(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) < value { nearest.next_up() } else { nearest }
}
