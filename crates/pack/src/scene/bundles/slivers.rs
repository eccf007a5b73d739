//! Picks the quads that might gain from a bundle. Most meshes have few or none, and so pay little for the search.

use super::fit::direction;
use crate::rounding::wide;
use crate::scene::quads::Quad;
use glam::Vec3A;
use obvhs::aabb::Aabb;
use obvhs::ploc::morton::morton_encode_u64_unorm;
use rayon::prelude::*;

/// A sliver's AABB has over this many times the half area that it needs.
const LOOSE: f32 = 12.0;
/// How many slivers on each side in Morton order may be its companion.
const NEIGHBOURS: usize = 3;
/// Companions' middle lines lie within this share of their length of each other.
const CLOSE: f32 = 1.0 / 8.0;

/// A quad, with its AABB in the frame that is being split.
#[derive(Clone, Copy)]
pub(super) struct Sliver {
    pub bounds: Aabb,
    pub quad: u32,
}

/// The slivers that have a companion, another that runs close by for its whole length. Tangled hair has none.
pub(super) fn accompanied(quads: &[Quad]) -> Vec<Sliver> {
    let sliver = |(index, quad): (usize, &Quad)| {
        let bounds = quad.bounds();
        (bounds.half_area() > LOOSE * quad.projected_area())
            .then_some(Sliver { bounds, quad: index as u32 })
    };
    let mut slivers: Vec<Sliver> = quads.par_iter().enumerate().filter_map(sliver).collect();
    let all = slivers.par_iter().map(|it| it.bounds).reduce(Aabb::empty, |a, b| a.union(&b));
    let size = f64::from(all.diagonal().max_element());
    slivers.par_sort_by_cached_key(|it| {
        morton_encode_u64_unorm((it.bounds.center() - all.min).as_dvec3() / size)
    });

    let lines: Vec<Line> =
        slivers.par_iter().map(|it| Line::of(&quads[it.quad as usize])).collect();
    let has_companion = |&at: &usize| {
        let mut neighbours = at.saturating_sub(NEIGHBOURS)..lines.len().min(at + NEIGHBOURS + 1);
        neighbours.any(|other| other != at && lines[at].is_close_to(&lines[other]))
    };
    (0..slivers.len()).into_par_iter().filter(has_companion).map(|at| slivers[at]).collect()
}

/// A sliver's middle line.
struct Line {
    centre: Vec3A,
    /// From the centre to either end.
    half: Vec3A,
}

impl Line {
    fn of(quad: &Quad) -> Self {
        let (bounds, along) = (quad.bounds(), direction(&quad.vertices.map(wide)).as_vec3a());
        let length = bounds.diagonal().max_element();
        Self { centre: bounds.center(), half: along / largest(along) * length / 2.0 }
    }

    fn is_close_to(&self, other: &Self) -> bool {
        let turn = largest(self.half - other.half).min(largest(self.half + other.half));
        largest(self.centre - other.centre) + turn < CLOSE * 2.0 * largest(self.half)
    }
}

fn largest(vector: Vec3A) -> f32 {
    vector.abs().max_element()
}
