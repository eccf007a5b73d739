//! Smoothing groups: the corners at one position that are joined by smooth edges.

use crate::baker::Analysis;
use crate::geometry::{angles, normal, unit};
use crate::topology::{HalfEdge, pairs};
use crate::{Sample, Surface, geometry};
use glam::DVec3;
use occlude_pack::DisjointSets;
use rayon::prelude::*;

/// The cosine of 40 degrees, which leaves an octagon's edges hard and a decagon's smooth.
const SMOOTH: f64 = 0.766;
/// The cosine above which the two shading normals at a corner are one.
const SAME_NORMAL: f64 = 0.9999;

pub struct Smoothing {
    /// The group of each corner of the mesh's own triangles.
    groups: Vec<u32>,
    pub count: usize,
}

impl Smoothing {
    pub fn new(surface: &Surface, analysis: &Analysis) -> Self {
        let normals: Vec<_> = (0..surface.own_triangles as u32)
            .into_par_iter()
            .map(|triangle| seen_normal(surface, analysis, triangle))
            .collect();
        let shading = |corner: u32| {
            let normal = surface.shading_normals(corner / 3)?[corner as usize % 3];
            Some(normal * normal.dot(normals[corner as usize / 3]).signum())
        };
        let is_smooth = |a: &HalfEdge, b: &HalfEdge| {
            let is_shared = |end: usize| {
                let both = shading(a.corners[end]).zip(shading(b.corners[end]));
                both.is_some_and(|(a, b)| a.dot(b) > SAME_NORMAL)
            };
            normals[a.triangle() as usize].dot(normals[b.triangle() as usize]) > SMOOTH
                || is_shared(0) && is_shared(1)
        };
        let edges = analysis.topology.shared_edges();
        let own = edges.filter(|edge| (edge[0].triangle() as usize) < surface.own_triangles);
        let smooth = own.flat_map_iter(|edge| {
            let sides = pairs(edge.len()).map(|(i, j)| (&edge[i], &edge[j]));
            sides.filter(|(a, b)| is_smooth(a, b)).map(|(a, b)| (a.corners, b.corners))
        });
        let mut sets = DisjointSets::new(3 * surface.own_triangles);
        for (a, b) in smooth.collect::<Vec<_>>() {
            sets.join(a[0], b[0]);
            sets.join(a[1], b[1]);
        }
        let (groups, count) = sets.numbered();
        Self { groups, count }
    }

    pub fn groups(&self, triangle: u32) -> [usize; 3] {
        self.groups.as_chunks().0[triangle as usize].map(|group| group as usize)
    }

    /// The shading normal at a sample: the caller's, or else from the groups' faces, weighted by
    /// their angles.
    pub fn shading_normal(
        self,
        surface: &Surface,
        analysis: &Analysis,
    ) -> impl Fn(&Sample) -> DVec3 + Sync {
        let mut sums = vec![DVec3::ZERO; self.count];
        for triangle in 0..surface.own_triangles as u32 {
            let normal = seen_normal(surface, analysis, triangle);
            for (group, angle) in
                self.groups(triangle).into_iter().zip(angles(surface.triangle(triangle)))
            {
                sums[group] += normal * angle;
            }
        }
        sums.par_iter_mut().for_each(|sum| *sum = unit(*sum));
        move |sample| {
            let derived = || self.groups(sample.triangle).map(|group| sums[group]);
            let corners = surface.shading_normals(sample.triangle).unwrap_or_else(derived);
            geometry::interpolate(corners, geometry::weights(sample.barycentrics))
        }
    }
}

fn seen_normal(surface: &Surface, analysis: &Analysis, triangle: u32) -> DVec3 {
    normal(surface.triangle(triangle)) * analysis.sides.seen[triangle as usize].sign()
}
