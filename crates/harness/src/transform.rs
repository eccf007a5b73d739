//! From an instance's object space to world space.

use glam::{DMat3, DVec3};
use occlude_pack::Transform;

/// The formula that defines an instanced scene, with each step rounded to `f32`. The oracle must
/// not share the packer's code for it.
pub fn world_vertex(transform: &Transform, [x, y, z]: [f32; 3]) -> DVec3 {
    transform.map(|[a, b, c, shift]| f64::from(((a * x + b * y) + c * z) + shift)).into()
}

/// An AABB that holds the [`world_vertex`] of every point in an object-space one.
pub fn world_aabb(transform: &Transform, [min, max]: [DVec3; 2]) -> [DVec3; 2] {
    /// Twice the four roundings that a term goes through.
    const ERROR: f64 = 8.0 / (1 << 24) as f64;
    let (linear, shift) = parts(transform);
    let (centre, half) = (min.midpoint(max), (max - min) / 2.0);
    let terms = linear.abs() * (centre.abs() + half) + shift.abs();
    let reach = linear.abs() * half + ERROR * terms + f64::from(f32::MIN_POSITIVE);
    let centre = linear * centre + shift;
    [centre - reach, centre + reach]
}

/// The linear part and the translation.
pub fn parts(transform: &Transform) -> (DMat3, DVec3) {
    let [x, y, z, shift] = [0, 1, 2, 3].map(|j| transform.map(|row| f64::from(row[j])).into());
    (DMat3::from_cols(x, y, z), shift)
}

/// The transform that has these [`parts`], rounded.
pub fn from_parts(linear: DMat3, shift: DVec3) -> Transform {
    [0, 1, 2].map(|i| linear.row(i).extend(shift[i]).as_vec4().into())
}
