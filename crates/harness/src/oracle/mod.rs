//! The right answers, from code that shares nothing with the kernels or with what packs their bytes.

mod bvh;
mod number;
mod segment;
mod verdict;

pub use verdict::Verdict;

use crate::model::widen;
use bvh::Node;
use glam::DVec3;
use occlude_pack::{Hit, Ray, Triangles};
use rayon::prelude::*;
use segment::{Edges, Segment};

/// Answers queries exactly: in `f64` where its error bound allows, and otherwise in integers.
pub struct Oracle {
    vertices: Vec<[f32; 3]>,
    indices: Vec<[u32; 3]>,
    root: Option<Node>,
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
        let mut oracle = Self { vertices, indices: triangles.indices().into(), root: None };
        let item = |index: usize| {
            let [a, b, c] = oracle.triangle(index);
            let point_like = a == b && b == c;
            (!point_like).then(|| (index as u32, ((a + b + c) / 3.0).as_vec3()))
        };
        let mut items: Vec<_> = (0..oracle.len()).into_par_iter().filter_map(item).collect();
        let triangle = |index| oracle.triangle(index as usize);
        oracle.root = (!items.is_empty()).then(|| Node::build(&mut items, &triangle));
        oracle
    }

    /// Whether the ray passes through a triangle, edges included, at `tmin < t < tmax`.
    pub fn occluded(&self, ray: &Ray) -> bool {
        Segment::new(ray).is_some_and(|segment| {
            self.any_near(&segment, |_, triangle| segment.crosses(triangle, Edges::Closed))
        })
    }

    /// The first triangle that the ray passes through.
    pub fn closest(&self, ray: &Ray) -> Option<Hit> {
        let segment = Segment::new(ray)?;
        let crossed = self.select(&segment, |triangle| segment.crosses(triangle, Edges::Closed));
        let hits = crossed.into_iter().map(|(index, triangle)| (index, segment.crossing(triangle)));
        let (triangle, (t, weights)) = hits.min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        Some(Hit { t: t as f32, triangle, barycentrics: weights.map(|weight| weight as f32) })
    }

    /// The least index of a triangle that the ray passes through: where a flat loop stops.
    pub(crate) fn first_listed(&self, ray: &Ray) -> Option<u32> {
        let segment = Segment::new(ray)?;
        let crossed = self.select(&segment, |triangle| segment.crosses(triangle, Edges::Closed));
        crossed.into_iter().map(|(index, _)| index).min()
    }

    /// Whether a point that is not on a closed mesh's surface lies inside it.
    pub(crate) fn contains(&self, point: [f32; 3]) -> bool {
        let segment =
            Segment { origin: widen(point), direction: DVec3::X, range: [0.0, f64::INFINITY] };
        self.select(&segment, |triangle| segment.crosses(triangle, Edges::Sided)).len() % 2 == 1
    }

    /// Whether no triangle comes within `margin` of a point on every axis.
    pub(crate) fn is_clear(&self, point: [f32; 3], margin: f64) -> bool {
        let point = Segment { origin: widen(point), direction: DVec3::ZERO, range: [0.0; 2] };
        let near = |[min, max]: [DVec3; 2]| point.meets_box([min - margin, max + margin]);
        let mut touches = |index| point.can_touch(self.triangle(index as usize), |_| margin);
        !self.root.as_ref().is_some_and(|root| root.any(&near, &mut touches))
    }

    /// Whether every edge belongs to an even number of triangles, going by position.
    pub(crate) fn is_closed(&self) -> bool {
        let positions = self.vertices.iter().map(|vertex| vertex.map(f64::from)).collect();
        occlude_mesh::Mesh { positions, triangles: self.indices.clone() }.is_closed()
    }

    pub(crate) fn has_vertices(&self, vertices: &[[f32; 3]]) -> bool {
        self.vertices == vertices
    }

    pub(crate) fn bounds(&self) -> Option<[DVec3; 2]> {
        self.root.as_ref().map(|root| root.bounds)
    }

    pub(crate) fn len(&self) -> usize {
        self.indices.len()
    }

    pub(crate) fn triangle(&self, index: usize) -> [DVec3; 3] {
        self.indices[index].map(|vertex| widen(self.vertices[vertex as usize]))
    }

    /// Offers `found` every triangle that rounding could bring onto the segment, and some more.
    fn any_near(&self, segment: &Segment, mut found: impl FnMut(u32, [DVec3; 3]) -> bool) -> bool {
        // Relative to the origin, so that adding the slack cannot round it away.
        let centred = Segment { origin: DVec3::ZERO, ..*segment };
        let near = |bounds: [DVec3; 2]| {
            let (min, max) = (bounds[0] - segment.origin, bounds[1] - segment.origin);
            let slack = 2.0 * Self::ROUNDING * max.max(-min).max_element();
            centred.meets_box([min - slack, max + slack])
        };
        let mut found = |index| found(index, self.triangle(index as usize));
        self.root.as_ref().is_some_and(|root| root.any(&near, &mut found))
    }

    fn select(
        &self,
        segment: &Segment,
        wanted: impl Fn([DVec3; 3]) -> bool,
    ) -> Vec<(u32, [DVec3; 3])> {
        let mut selected = vec![];
        self.any_near(segment, |index, triangle| {
            selected.extend(wanted(triangle).then_some((index, triangle)));
            false
        });
        selected
    }
}
