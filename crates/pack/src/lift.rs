//! Starting a ray on a surface without being blocked by it. `lift.hlsli` does the same in HLSL.

use crate::Ray;
use crate::rounding::wide;
use glam::DVec3;
use occlude_shaders::layout::{LIFT_POSITION, LIFT_REACH, gamma};

impl Ray {
    /// Moves the origin of a ray that starts on or near `triangle` just clear
    /// of its plane, on the side that the ray leaves towards.
    ///
    /// `displacement` is how far packing moved a vertex: zero in exact storage,
    /// otherwise [`Quantization::ray_offset`](crate::Quantization::ray_offset).
    pub fn lifted(self, triangle: [[f32; 3]; 3], displacement: f32) -> Self {
        let (origin, direction) = (wide(self.origin), wide(self.direction));
        let [a, b, c] = triangle.map(wide);
        let (normal, to_plane) = match (b - a).cross(c - a).try_normalize() {
            Some(normal) => {
                let normal = normal * normal.dot(direction).signum();
                (normal, normal.dot(a - origin))
            }
            // A degenerate triangle has no normal, so move along the ray.
            None => (direction.normalize_or_zero(), 0.0),
        };
        let clearance = clearance(origin, normal, reach(origin, [a, b, c]));
        let height = to_plane + clearance + f64::from(displacement);
        Self { origin: (origin + height * normal).as_vec3().into(), ..self }
    }
}

/// How far along the unit `normal` an origin near `position` must lie to be clear of a triangle,
/// given the [`reach`] of its vertices.
pub(crate) fn clearance(position: DVec3, normal: DVec3, reach: f64) -> f64 {
    normal.abs().dot(reach * gamma(LIFT_REACH) + position.abs() * gamma(LIFT_POSITION))
}

/// The largest coordinate difference between a position and any of `points`.
pub(crate) fn reach<const N: usize>(position: DVec3, points: [DVec3; N]) -> f64 {
    points.into_iter().fold(0.0, |most, point| most.max((point - position).abs().max_element()))
}
