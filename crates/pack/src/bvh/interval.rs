//! Quantizes one axis of a child's AABB to a word, conservatively. `bvh/layout.hlsli` has the format.

use crate::rounding;
use occlude_shaders::layout::{BOX_SHIFT, INTERVAL_PADDING, LEAST_STEP, STEP_RANGE, gamma};

/// The bits of a word that hold the half-size.
const SIZE_MASK: u32 = u32::MAX >> (BOX_SHIFT + 1);

/// The most that the slab test adds to a ray's span on an axis to keep its inverse finite.
pub(crate) fn slab_bias(largest_coordinate: f32) -> f32 {
    2.0 * (largest_coordinate / 2f32.powi(STEP_RANGE as i32)).max(2f32.powi(-(LEAST_STEP as i32)))
}

/// A coordinate of a node's origin near `value`, whose bits under `mask` are `flags`.
pub(crate) fn node_origin(value: f32, mask: u32, flags: u32) -> f32 {
    // A GPU may flush a subnormal to zero, which would move the intervals.
    let value = if value.is_normal() { value } else { f32::MIN_POSITIVE };
    f32::from_bits(value.to_bits() & !mask | flags)
}

/// The word for an interval that covers `min..=max`, padded for the slab test's rounding and by `padding`.
pub(crate) fn encode(min: f32, max: f32, origin: f32, padding: f32) -> u32 {
    let (min, max) = (f64::from(min) - f64::from(origin), f64::from(max) - f64::from(origin));
    let middle = (((min + max) / 2.0) as f32).to_bits();
    let size_bits = |centre: f64| {
        let half = (centre - min).max(max - centre);
        let padded = half + (centre.abs() + half) * gamma(INTERVAL_PADDING) + f64::from(padding);
        rounding::up(padded).to_bits().div_ceil(1 << BOX_SHIFT)
    };
    // The half-size doubles as the centre's low mantissa bits, so each depends on the other.
    // Pick the best centre for the ideal half-size, then grow the half-size until it covers.
    let mut size = size_bits(f64::from(f32::from_bits(middle)));
    let sign = middle & 1 << 31;
    let centre = sign | ((middle ^ sign) + SIZE_MASK / 2).saturating_sub(size) & !SIZE_MASK;
    loop {
        let needed = size_bits(f64::from(f32::from_bits(centre | size)));
        if needed <= size {
            return centre | size;
        }
        size = needed;
    }
}
