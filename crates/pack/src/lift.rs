//! Starting a ray on a surface without being blocked by it. The twin of `lift.hlsli`.

use crate::Ray;
use glam::{DVec3, Vec3};

impl Ray {
    /// Moves the origin of a ray that starts on or near `triangle` just clear
    /// of its plane, on the side that the ray leaves towards.
    ///
    /// `displacement` is how far packing moved a vertex: zero in exact storage,
    /// otherwise [`Quantization::ray_offset`](crate::Quantization::ray_offset).
    pub fn lifted(self, triangle: [[f32; 3]; 3], displacement: f32) -> Self {
        let wide = |v| Vec3::from(v).as_dvec3();
        let (origin, direction) = (wide(self.origin), wide(self.direction));
        let [a, b, c] = triangle.map(wide);
        let (normal, to_plane) = match (b - a).cross(c - a).try_normalize() {
            Some(normal) => {
                let normal = normal * normal.dot(direction).signum();
                (normal, normal.dot(a - origin))
            }
            // A triangle without a plane is left along the ray.
            None => (direction.normalize_or_zero(), 0.0),
        };
        let reach = [a, b, c].map(|vertex| (vertex - origin).abs().max_element());
        let reach = DVec3::from(reach).max_element();
        let error = reach * 2f64.powi(-19) + origin.abs() * 2f64.powi(-22);
        let height = to_plane + normal.abs().dot(error) + f64::from(displacement);
        Self { origin: (origin + height * normal).as_vec3().into(), ..self }
    }
}
