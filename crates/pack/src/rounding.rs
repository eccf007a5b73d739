//! Conversions to `f32` that keep a bound a bound.

/// The least `f32` that is not below `value`.
pub(crate) fn up(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) < value { nearest.next_up() } else { nearest }
}
