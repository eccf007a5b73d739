//! What a bake needs beside the scene: the points that look, and the directions that they look in.

mod facet;
mod fan;
mod hierarchy;
mod offset;
mod site;
mod surface;

pub use fan::Fan;
pub use surface::Surface;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use occlude_pack::Ray;

/// Where a bake's rays start, 32 bytes. It lies in the scene's frame, and clear of any surface.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Probe {
    /// The origin of the rays.
    pub origin: [f32; 3],
    /// The cosine of the angle by which an even fan is turned about its axis. It and the sine
    /// are both zero for a probe that is shut in.
    cos: f32,
    /// A unit vector, or zero for a probe that looks all round.
    pub normal: [f32; 3],
    sin: f32,
}

impl Probe {
    fn new(origin: DVec3, normal: DVec3) -> Self {
        Self {
            origin: origin.as_vec3().into(),
            cos: 1.0,
            normal: normal.as_vec3().into(),
            sin: 0.0,
        }
    }

    fn shut_in(origin: DVec3, normal: DVec3) -> Self {
        Self { cos: 0.0, ..Self::new(origin, normal) }
    }

    /// Whether it lies in a gap too thin for a ray to start in. Every direction is then closed.
    pub fn is_shut_in(&self) -> bool {
        self.cos == 0.0 && self.sin == 0.0
    }

    /// Where `ray` meets the plane of `triangle`, which it hit at about `t`, facing back.
    ///
    /// The probe steps back along the ray, since that way is known to be free even in a corner.
    pub fn at_hit(ray: &Ray, t: f32, triangle: [[f32; 3]; 3]) -> Self {
        let (eye, direction, t) = (wide(ray.origin), wide(ray.direction), f64::from(t));
        let [a, b, c] = triangle.map(wide);
        let normal = (b - a).cross(c - a).normalize_or(direction.normalize_or_zero());
        let normal = -normal * normal.dot(direction).signum();
        let position = eye + t * direction;
        // The hit is only as exact as the ray is long, so the eye counts towards the reach.
        let height = clearance(position, normal, reach(position, [a, b, c, eye]));
        let lack = height - normal.dot(position - a);
        // A grazing ray would have to go back further than its own error, so it then goes up.
        let back =
            (lack / -normal.dot(direction)).min(offset::STRETCH * height / direction.length());
        let origin = position - back.max(0.0).min(t) * direction;
        Self::new(origin + (height - normal.dot(origin - a)).max(0.0) * normal, normal)
    }

    /// The same probe with an even fan turned by `angle`, so that neighbours sample differently.
    pub fn turned(self, angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        if self.is_shut_in() { self } else { Self { cos, sin, ..self } }
    }
}

/// The unit vector along `v`, however long or short that is, or zero.
fn unit(v: DVec3) -> DVec3 {
    (v / v.abs().max_element()).normalize_or_zero()
}

fn wide(v: [f32; 3]) -> DVec3 {
    v.map(f64::from).into()
}

/// How far along `normal` an origin near `position` must lie to be clear of a surface.
fn clearance(position: DVec3, normal: DVec3, reach: f64) -> f64 {
    use occlude_trace::shaders::layout::{LIFT_POSITION, LIFT_REACH, gamma};
    normal.abs().dot(reach * gamma(LIFT_REACH) + position.abs() * gamma(LIFT_POSITION))
}

/// The largest coordinate difference between a position and any of `points`.
fn reach<const N: usize>(position: DVec3, points: [DVec3; N]) -> f64 {
    points.into_iter().fold(0.0, |most, point| most.max((point - position).abs().max_element()))
}
