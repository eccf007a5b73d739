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

/// The greatest power of two that is not above a positive `value`, or zero for a subnormal one.
pub(crate) fn power_of_two_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}
