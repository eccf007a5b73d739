//! Where a bake's rays start.

use crate::Sample;
use crate::geometry::{self, Triangle, interpolate, weights, wide, width};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use occlude_pack::Ray;
use occlude_shaders::layout::{LIFT_POSITION, LIFT_REACH, gamma};
use std::f32::consts::TAU;

/// How many clearances a probe may be moved. This is the square root of the reach over the
/// clearance, where the narrowest groove that fits and the step's share of a triangle are alike.
pub const STRETCH: f64 = 724.0;

/// A ray origin in a scene's frame, clear of any surface, as the kernel reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Probe {
    pub origin: [f32; 3],
    /// The axis of the hemisphere, or zero for a probe that looks all round.
    pub normal: [f32; 3],
    /// The geometric normal. Rays that would go behind it are mirrored.
    face: [f32; 3],
    /// The angle by which an even direction set is turned, so that neighbours sample differently.
    turn: f32,
}

impl Probe {
    pub fn new(origin: DVec3, normal: DVec3) -> Self {
        let normal = normal.as_vec3().into();
        Self { origin: origin.as_vec3().into(), normal, face: normal, turn: 0.0 }
    }

    /// The probe of a sample on `triangle`, as the scene stores it. `exact_normal` is from before
    /// rounding, and stands in where that left the triangle without area. `largest` is the extent
    /// of the scene's largest triangle.
    pub fn on_face(
        sample: &Sample,
        triangle: Triangle,
        exact_normal: impl Fn() -> DVec3,
        largest: f64,
    ) -> Self {
        let normal = Some(geometry::normal(triangle)).filter(|&normal| normal != DVec3::ZERO);
        let normal = normal.unwrap_or_else(exact_normal) * sample.side.sign();
        let position = interpolate(triangle, weights(sample.barycentrics));
        // A face may lie in the plane of a far larger one, as a road does on the ground.
        let own = reach(position, triangle);
        let height = clearance(position, normal, own.max(largest.min(64.0 * width(triangle))));
        Self::new(position + height * normal, normal).turned(sample.noise())
    }

    /// Where `ray` meets the plane of `triangle`, which it hit at about `t`, facing back.
    ///
    /// The probe steps back along the ray, since that way is known to be free even in a corner.
    pub fn at_hit(ray: &Ray, t: f32, [a, b, c]: Triangle) -> Self {
        let (eye, direction, t) = (wide(ray.origin), wide(ray.direction), f64::from(t));
        let normal = (b - a).cross(c - a).normalize_or(direction.normalize_or_zero());
        let normal = -normal * normal.dot(direction).signum();
        let position = eye + t * direction;
        // The hit is only as exact as the ray is long, so the eye counts towards the reach.
        let height = clearance(position, normal, reach(position, [a, b, c, eye]));
        let lack = height - normal.dot(position - a);
        // A grazing ray would have to go back further than its own error, so it then goes up.
        let back = (lack / -normal.dot(direction)).min(STRETCH * height / direction.length());
        let origin = position - back.max(0.0).min(t) * direction;
        Self::new(origin + (height - normal.dot(origin - a)).max(0.0) * normal, normal)
    }

    /// The same probe with its directions turned by a share of a full circle.
    pub fn turned(self, share: f32) -> Self {
        // Vulkan bounds the error of sine and cosine only from -pi to pi.
        Self { turn: (share - share.round()) * TAU, ..self }
    }

    /// The same probe with its hemisphere about a shading normal, which is brought to its side.
    pub fn smoothed(self, normal: DVec3) -> Self {
        let normal = (normal * normal.dot(wide(self.face)).signum()).try_normalize();
        Self { normal: normal.map_or(self.normal, |normal| normal.as_vec3().into()), ..self }
    }
}

/// How far along `normal` an origin near `position` must lie to be clear of a surface.
pub fn clearance(position: DVec3, normal: DVec3, reach: f64) -> f64 {
    normal.abs().dot(reach * gamma(LIFT_REACH) + position.abs() * gamma(LIFT_POSITION))
}

/// The largest coordinate difference between a position and any of `points`.
pub fn reach<const N: usize>(position: DVec3, points: [DVec3; N]) -> f64 {
    points.map(|point| (point - position).abs().max_element()).into_iter().fold(0.0, f64::max)
}
