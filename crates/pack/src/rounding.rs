//! Conversions between `f32` and `f64`.

use glam::{DVec3, Vec3};

pub(crate) fn wide(v: [f32; 3]) -> DVec3 {
    Vec3::from(v).as_dvec3()
}

/// The least `f32` that is not below `value`.
pub(crate) fn up(value: f64) -> f32 {
    let nearest = value as f32;
    // Without a branch, which would be mispredicted every other time.
    let step = i32::from(f64::from(nearest) < value) * if value < 0.0 { -1 } else { 1 };
    f32::from_bits(nearest.to_bits().wrapping_add_signed(step))
}

/// The greatest power of two that is not above a positive `value`, or zero for a subnormal one.
pub(crate) fn power_of_two_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

#[cfg(test)]
mod tests {
    #[test]
    fn up_gives_the_least_f32_that_is_not_below() {
        for size in [0.0, 1e-60, 1e-40, 0.1, 0.7, 1.0, 1e60] {
            for value in [size, -size] {
                let up = super::up(value);
                assert!(f64::from(up.next_down()) < value && value <= f64::from(up), "{value}");
            }
        }
    }
}
