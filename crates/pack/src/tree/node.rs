//! A node's boxes as words: see `tree/layout.hlsli`.

use crate::rounding;
use occlude_shaders::layout::BOX_SHIFT;

/// The bits of a word that hold the half-size.
const SIZE_MASK: u32 = u32::MAX >> (BOX_SHIFT + 1);

/// A coordinate near `value` whose bits under `mask` are `flags`.
pub(super) fn with_flags(value: f32, mask: u32, flags: u32) -> f32 {
    // A subnormal might be flushed, which the boxes could not allow for.
    let value = if value.is_normal() { value } else { f32::MIN_POSITIVE };
    f32::from_bits(value.to_bits() & !mask | flags)
}

/// The word for an interval that covers `min..=max`, widened by at least `floor`.
pub(super) fn interval(min: f32, max: f32, origin: f32, floor: f32) -> u32 {
    let (min, max) = (f64::from(min) - f64::from(origin), f64::from(max) - f64::from(origin));
    let middle = (((min + max) / 2.0) as f32).to_bits();
    let size_bits = |centre: f64| {
        let half = (centre - min).max(max - centre);
        // The box test rounds by up to 7 * 2^-24 of the centre and the half-size.
        let padded = half + (centre.abs() + half) * 2f64.powi(-21) + f64::from(floor);
        rounding::up(padded).to_bits().div_ceil(1 << BOX_SHIFT)
    };
    // The half-size's bits are also the centre's last. Pick the nearest centre
    // for the size that it would ideally have, then grow the size until it covers.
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
