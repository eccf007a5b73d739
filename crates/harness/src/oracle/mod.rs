//! The right answers, from code that shares nothing with the kernels or with what packs their bytes.

mod bvh;
mod flattened;
mod number;
mod patches;
mod segment;
mod verdict;

pub use verdict::Verdict;

use crate::Error;
use crate::model::widen;
use flattened::{Flattened, Mesh, Primitive, Triangle};
use glam::DVec3;
use occlude_pack::{Hit, IDENTITY, Instance, Ray, Triangles};
use occlude_trace::InstanceHit;
use rayon::prelude::*;
use segment::{Edges, Segment};
use std::sync::Arc;

/// Answers queries exactly: in `f64` where its error bound allows, and otherwise in integers.
pub struct Oracle {
    scene: Arc<Flattened>,
    mask: u32,
}

impl std::fmt::Debug for Oracle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Oracle").field("triangles", &self.len()).finish_non_exhaustive()
    }
}

impl Oracle {
    /// The documented rounding bound. An answer is within it if it is right for some mesh whose
    /// vertices have each moved, on each axis, by at most this share of their distance (the
    /// largest coordinate difference) from the ray's origin, and for a range whose ends have
    /// moved by at most this share of themselves.
    pub const ROUNDING: f64 = 1.0 / (1 << 20) as f64;

    /// An oracle for a mesh.
    pub fn new(triangles: &Triangles) -> Self {
        Self::moved(triangles, |vertex| vertex)
    }

    /// An oracle for a mesh whose vertices a lossy storage has moved to finite places.
    pub fn moved(triangles: &Triangles, to: impl Fn([f32; 3]) -> [f32; 3] + Sync) -> Self {
        let vertices = triangles.vertices().par_iter().map(|&vertex| to(vertex)).collect();
        let mesh = Mesh::new(vertices, triangles.indices().into());
        Self::of(Flattened::new(vec![mesh], vec![Instance::new(0, IDENTITY)]))
    }

    /// An oracle for the flattened scene of these instances, in the memory of their meshes.
    pub fn instanced(meshes: &[&Triangles], instances: &[Instance]) -> Result<Self, Error> {
        let is_bad = |Instance { mesh, transform, .. }: &Instance| {
            *mesh as usize >= meshes.len()
                || !transform.as_flattened().iter().all(|x| x.is_finite())
        };
        if let Some(index) = instances.iter().position(is_bad) {
            return Err(Error::BadInstance(index));
        }
        let meshes = meshes.iter().map(|it| Mesh::new(it.vertices().into(), it.indices().into()));
        Ok(Self::of(Flattened::new(meshes.collect(), instances.into())))
    }

    fn of(scene: Flattened) -> Self {
        Self { scene: Arc::new(scene), mask: u32::MAX }
    }

    /// The same scene, in which rays meet only the instances whose mask shares a bit with `mask`.
    /// A scene without instances has every bit.
    pub fn with_mask(&self, mask: u32) -> Self {
        Self { scene: self.scene.clone(), mask }
    }

    /// Whether the ray passes through a triangle, edges included, at `tmin < t < tmax`.
    pub fn occluded(&self, ray: &Ray) -> bool {
        Segment::new(ray).is_some_and(|segment| {
            self.any_near(&segment, |_, triangle| segment.crosses(triangle, Edges::Closed))
        })
    }

    /// The first triangle that the ray passes through, counted within its mesh.
    pub fn closest(&self, ray: &Ray) -> Option<Hit> {
        self.closest_instance(ray).map(|closest| closest.hit)
    }

    /// The same with its instance, which is 0 in a scene without instances.
    pub fn closest_instance(&self, ray: &Ray) -> Option<InstanceHit> {
        let segment = Segment::new(ray)?;
        let crossed = self.crossed(&segment, Edges::Closed);
        let hits = crossed.into_iter().map(|(which, triangle)| (which, segment.crossing(triangle)));
        let (Primitive { instance, triangle }, (t, weights)) =
            hits.min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        let hit = Hit { t: t as f32, triangle, barycentrics: weights.map(|weight| weight as f32) };
        Some(InstanceHit { hit, instance })
    }

    /// How many times the ray crosses a surface. A ray through an edge or a vertex counts as one
    /// that passes just beside it.
    pub fn count(&self, ray: &Ray) -> u32 {
        Segment::new(ray).map_or(0, |segment| self.crossed(&segment, Edges::Sided).len() as u32)
    }

    /// Whether a point that is not on a closed surface lies inside it. Every face counts, so twin
    /// faces cancel.
    pub fn contains(&self, point: [f32; 3]) -> bool {
        self.count(&Ray::new(point, [1.0, 0.0, 0.0])) % 2 == 1
    }

    /// The least index of a triangle that the ray passes through: where a flat loop stops.
    pub(crate) fn first_listed(&self, ray: &Ray) -> Option<u32> {
        let crossed = self.crossed(&Segment::new(ray)?, Edges::Closed);
        crossed.into_iter().map(|(which, _)| which.triangle).min()
    }

    /// Whether no triangle comes within `margin` of a point on every axis.
    pub(crate) fn is_clear(&self, point: [f32; 3], margin: f64) -> bool {
        let point = Segment { origin: widen(point), direction: DVec3::ZERO, range: [0.0; 2] };
        let near = |[min, max]: [DVec3; 2]| point.meets_box([min - margin, max + margin]);
        !self.scene.any(self.mask, near, |_, triangle| point.can_touch(triangle, |_| margin))
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.scene.is_closed(self.mask)
    }

    pub(crate) fn has_vertices(&self, vertices: &[[f32; 3]]) -> bool {
        self.scene.meshes.iter().map(|mesh| &mesh.vertices).eq([vertices])
    }

    pub(crate) fn bounds(&self) -> Option<[DVec3; 2]> {
        self.scene.bounds()
    }

    /// The triangles of the flattened scene.
    pub(crate) fn len(&self) -> usize {
        self.scene.len()
    }

    pub(crate) fn triangle(&self, number: usize) -> Triangle {
        self.scene.nth(number)
    }

    /// Offers `found` every triangle that rounding could bring onto the segment, and some more.
    fn any_near(&self, segment: &Segment, found: impl FnMut(Primitive, Triangle) -> bool) -> bool {
        // Relative to the origin, so that adding the slack cannot round it away.
        let centred = Segment { origin: DVec3::ZERO, ..*segment };
        let near = |bounds: [DVec3; 2]| {
            let (min, max) = (bounds[0] - segment.origin, bounds[1] - segment.origin);
            let slack = 2.0 * Self::ROUNDING * max.max(-min).max_element();
            centred.meets_box([min - slack, max + slack])
        };
        self.scene.any(self.mask, near, found)
    }

    fn crossed(&self, segment: &Segment, edges: Edges) -> Vec<(Primitive, Triangle)> {
        self.select(segment, |triangle| segment.crosses(triangle, edges))
    }

    fn select(
        &self,
        segment: &Segment,
        wanted: impl Fn(Triangle) -> bool,
    ) -> Vec<(Primitive, Triangle)> {
        let mut selected = vec![];
        self.any_near(segment, |which, triangle| {
            selected.extend(wanted(triangle).then_some((which, triangle)));
            false
        });
        selected
    }
}
