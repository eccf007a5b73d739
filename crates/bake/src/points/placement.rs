//! Placing a probe at a user's point, among the triangles around it.
//!
//! A point lies on the faces that it touches within rounding, and ends up on their proper side.
//! It stays on its own side of all others. The probe takes the shortest step that is clear of
//! every face by the kernel's error bound. Where there is none, the point is shut in.

use super::boxes::{ULP, aabb, bvh_over};
use super::instances::Instances;
use super::rounding::Rounding;
use super::step::{Plane, clearing};
use crate::Surface;
use crate::face::FaceId;
use crate::frame::Frame;
use crate::geometry::{Triangle, barycentrics, bounds, closest_weights, interpolate, normal, unit};
use crate::probe::{Probe, clearance, reach};
use glam::DVec3;
use obvhs::bvh2::Bvh2;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fmt;

/// Finds a frame's triangles near a place, on the CPU.
pub struct Neighbourhood {
    /// Of the mesh's vertices and of the context's, and the number of the mesh's triangles.
    roundings: [Rounding; 2],
    own_triangles: u32,
    bvh: Bvh2,
    instances: Instances,
}

impl fmt::Debug for Neighbourhood {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Neighbourhood").finish_non_exhaustive()
    }
}

/// A point in the scene's frame.
pub struct Point {
    pub position: DVec3,
    /// A unit vector, or zero.
    pub normal: DVec3,
    /// How far saving may have moved it along each axis.
    pub error: DVec3,
}

/// A triangle as seen from a point.
struct Face {
    index: FaceId,
    /// Relative to the point, as is `closest`.
    corners: Triangle,
    closest: DVec3,
    normal: DVec3,
    /// How far from its plane an origin must lie.
    clearance: f64,
    /// How far rounding may have moved the point and the face apart, along each axis.
    error: DVec3,
}

impl Neighbourhood {
    pub fn new(frame: &Frame, surface: &Surface) -> Self {
        let (own, context) = surface.positions().split_at(surface.own_vertices);
        let rounding =
            |list: &[[f64; 3]]| Rounding::of(list.iter().map(|&at| at.into()), surface.diagonal());
        let mut this = Self {
            roundings: [own, context].map(rounding),
            own_triangles: surface.own_triangles as u32,
            bvh: Bvh2::default(),
            instances: Instances::new(frame),
        };
        let padded = |index| {
            let triangle = frame.triangle(index);
            let [min, max] = bounds(triangle).unwrap_or_default();
            let lift = clearance(min.abs().max(max.abs()), DVec3::ONE, (max - min).max_element());
            aabb([min, max], this.error(frame, index, triangle) + lift)
        };
        let boxes: Vec<_> = (0..frame.triangle_count()).into_par_iter().map(padded).collect();
        this.bvh = bvh_over(&boxes);
        this
    }

    /// The probe for a point, or `None` if it is shut in. `seen` gives 1 for a triangle that is
    /// seen from its front and -1 for one from its back. It is asked only if nothing else decides.
    pub fn place(
        &self,
        frame: &Frame,
        point: &Point,
        seen: impl Fn(FaceId) -> f64,
    ) -> Option<Probe> {
        // Each round adds a plane, and three of them decide the step.
        const ROUNDS: usize = 16;
        let mut near = self.faces(frame, point, DVec3::ZERO);
        let lying_on = sides_of_touching(&near, point.normal, seen);
        let (mut step, mut planes) = (DVec3::ZERO, Vec::new());
        for _ in 0..ROUNDS {
            let obstacles = near.iter().filter_map(|face| {
                let belongs = lying_on.get(&face.index).copied();
                let normal = face.normal * face.obstruction(step, belongs)?;
                Some(Plane { normal, height: normal.dot(face.corners[0]) + face.clearance })
            });
            let Some(worst) = obstacles.max_by(|a, b| a.lack(step).total_cmp(&b.lack(step))) else {
                return Some(Probe::new(point.position + step, point.normal));
            };
            planes.push(worst);
            step = clearing(&planes)?;
            near = self.faces(frame, point, step);
        }
        None
    }

    /// The faces that may matter on a step from a point.
    fn faces(&self, frame: &Frame, point: &Point, step: DVec3) -> Vec<Face> {
        let swept = [step.min(DVec3::ZERO), step.max(DVec3::ZERO)].map(|end| point.position + end);
        let mut faces = Vec::new();
        let mut add = |index: FaceId, triangle: Triangle, error: DVec3| {
            let (normal, corners) = (normal(triangle), triangle.map(|at| at - point.position));
            // A triangle without area blocks nothing that its neighbours do not.
            if normal != DVec3::ZERO {
                let reach = reach(point.position, triangle);
                faces.push(Face {
                    index,
                    corners,
                    closest: interpolate(corners, closest_weights(corners, DVec3::ZERO)),
                    normal,
                    clearance: clearance(point.position, normal, reach),
                    error: point.error + error + 1e-12 * reach,
                });
            }
        };
        let region = aabb(swept, point.error);
        self.bvh.aabb_traverse(region, |bvh, leaf| {
            let index = bvh.primitive_indices[bvh.nodes[leaf as usize].first_index as usize];
            let triangle = frame.triangle(index);
            add(index.into(), triangle, self.error(frame, index, triangle));
            true
        });
        self.instances
            .near(frame, region, |at, error| add(at, frame.triangle(at), DVec3::splat(error)));
        faces
    }

    /// How far saving and packing may have moved a triangle along each axis.
    fn error(&self, frame: &Frame, index: u32, triangle: Triangle) -> DVec3 {
        let largest =
            |shift| triangle.iter().fold(DVec3::ZERO, |most, &at| most.max(DVec3::abs(at + shift)));
        let rounding = self.roundings[usize::from(index >= self.own_triangles)];
        rounding.error(largest(frame.origin())) + ULP * largest(DVec3::ZERO)
    }
}

/// The faces that a point lies on, each with the side that it belongs on: 1 in front, -1 behind.
fn sides_of_touching(
    near: &[Face],
    normal: DVec3,
    seen: impl Fn(FaceId) -> f64,
) -> BTreeMap<FaceId, f64> {
    // Faces are compared with only the nearest few, since thousands meet at the hub of a fan.
    const FEW: usize = 32;
    let mut touching: Vec<_> = near.iter().filter(|face| face.touches()).collect();
    touching.sort_by(|a, b| a.closest.length_squared().total_cmp(&b.closest.length_squared()));
    let is_first =
        |face: &&Face| !touching.iter().take(FEW).any(|other| other.is_nearer_layer_than(face));
    let lying_on: Vec<_> = touching.iter().copied().filter(is_first).collect();

    // The normal decides for the faces that it fits best, and not for the walls beside them.
    let fit = |face: &Face| face.normal.dot(normal).abs();
    let least_fit = lying_on.iter().fold(0.1, |least: f64, face| least.max(0.7 * fit(face)));
    let own: Vec<_> = lying_on.iter().filter(|face| fit(face) >= least_fit).take(FEW).collect();
    let side = |face: &Face| {
        if fit(face) >= least_fit {
            return face.normal.dot(normal).signum();
        }
        // The foot of a wall belongs above the floor, since the wall is there.
        let heights = || own.iter().flat_map(|own| own.corners).map(|corner| face.height(corner));
        let is_on = |side: f64| heights().any(|height| side * height > 2.0 * face.tolerance());
        match (is_on(1.0), is_on(-1.0)) {
            (true, false) => 1.0,
            (false, true) => -1.0,
            _ => seen(face.index),
        }
    };
    let mut sides: Vec<(&Face, f64)> = Vec::new();
    for &face in &lying_on {
        // Faces that lie back to back must agree, and the first decides.
        let twin = sides.iter().take(FEW).find(|(other, _)| other.normal.dot(face.normal) < -0.999);
        sides.push((face, twin.map_or_else(|| side(face), |(_, side)| -side)));
    }
    sides.into_iter().map(|(face, side)| (face.index, side)).collect()
}

impl Face {
    /// How far `point` lies in front of its plane.
    fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    /// How far rounding may have moved the point off its plane.
    fn tolerance(&self) -> f64 {
        self.normal.abs().dot(self.error)
    }

    /// One that ends just beside the point counts, since it is part of the same surface.
    fn touches(&self) -> bool {
        let distance = self.closest.length();
        self.height(DVec3::ZERO).abs() <= self.tolerance()
            && distance <= unit(self.closest).abs().dot(self.error) + 2.0 * self.clearance
    }

    /// Whether both are layers of a stack, and this is the nearer. A point lies on only one layer.
    fn is_nearer_layer_than(&self, other: &Self) -> bool {
        let gap = self.height(other.closest).abs();
        self.normal.dot(other.normal).abs() > 0.9
            && self.closest.length() < other.closest.length()
            && gap > self.clearance.min(other.clearance) / 2.0
            && 2.0 * gap > self.closest.distance(other.closest)
    }

    /// The side to move to, if a step goes through it, ends too near it, or ends off the side that a
    /// point which lies on it `belongs` on.
    fn obstruction(&self, step: DVec3, belongs: Option<f64>) -> Option<f64> {
        let (start, end) = (self.height(DVec3::ZERO), self.height(step));
        let is_within = |point| barycentrics(self.corners, point).cmpge(DVec3::splat(-1e-9)).all();
        match belongs {
            Some(side) if side * end < 0.0 && is_within(step) => return belongs,
            None if start * end < 0.0 && is_within(step * start / (start - end)) => {
                return Some(start.signum());
            }
            _ => {}
        }
        let closest = interpolate(self.corners, closest_weights(self.corners, step));
        // A clearance has room to spare, and `clearing` uses a little of it.
        (closest.distance(step) < 0.9 * self.clearance).then(|| belongs.unwrap_or(end.signum()))
    }
}
