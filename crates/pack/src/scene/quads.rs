//! Pairs triangles that share an edge. A pair stores four vertices instead of
//! six, tests five edges instead of six, and halves the BVH.

use super::edges::{Edge, Edges};
use crate::Triangles;
use crate::triangles::{Triangle, can_block};
use glam::Vec3A;
use obvhs::aabb::Aabb;
use occlude_shaders::layout::{ENTRY_REVERSED, PRIMITIVE_ID_BITS};
use rayon::prelude::*;

/// The triangles (0, 1, 2) and (3, 1, 2). A lone triangle repeats vertex 2.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quad {
    pub vertices: [[f32; 3]; 4],
    /// The triangles' entries in the primitive ID table, but for twins. A lone triangle repeats its index.
    pub ids: [u32; 2],
}

impl Quad {
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(&self.vertices.map(Vec3A::from))
    }
}

/// Covers every triangle that can block a ray, taking the pairs with the tightest AABBs first.
pub(super) fn pair(triangles: &Triangles, edges: &Edges) -> Vec<Quad> {
    let shared = &edges.pairs;
    let rank =
        |(index, &edges): (usize, &[Edge; 2])| Some((area_rank(triangles, edges)?, index as u32));
    let mut candidates: Vec<_> = shared.par_iter().enumerate().filter_map(rank).collect();
    candidates.par_sort_unstable();

    let mut paired = vec![false; triangles.len()];
    let mut chosen = vec![false; shared.len()];
    for (_, index) in candidates {
        let [first, second] = shared[index as usize].map(|edge| edge as usize / 3);
        if !paired[first] && !paired[second] {
            (paired[first], paired[second], chosen[index as usize]) = (true, true, true);
        }
    }
    let pairs = shared.iter().zip(chosen).filter_map(|(&edges, chosen)| chosen.then_some(edges));
    let lone = (0..triangles.len())
        .filter(|&index| !paired[index] && can_block(triangles.get(index)))
        .map(|index| [3 * index as Edge; 2]);
    let quad = |[edge, other]: [Edge; 2]| {
        let [a, b, c] = rotated(triangles, edge);
        let [d, next, _] = if other == edge { [c, b, c] } else { rotated(triangles, other) };
        Quad { vertices: [a, b, c, d], ids: [id(edge, false), id(other, next != b)] }
    };
    pairs.chain(lone).collect::<Vec<_>>().into_par_iter().map(quad).collect()
}

/// The entry of the edge's triangle, if it is stored [`rotated`], and perhaps with its last two vertices swapped.
fn id(edge: Edge, is_reversed: bool) -> u32 {
    let (places, flag) = if is_reversed { ([2, 0, 1], ENTRY_REVERSED) } else { ([1, 0, 2], 0) };
    (edge / 3) | places[edge as usize % 3] << PRIMITIVE_ID_BITS | flag
}

/// The edge's triangle, rotated so that the opposite vertex is first.
fn rotated(triangles: &Triangles, edge: Edge) -> Triangle {
    let triangle = triangles.get(edge as usize / 3);
    [0, 1, 2].map(|step| triangle[(edge as usize + step) % 3])
}

/// The area of a pair's AABB over that of its triangles' two, as a rank. `None` if they should not pair.
fn area_rank(triangles: &Triangles, edges: [Edge; 2]) -> Option<u32> {
    let [first, second] = edges.map(|edge| rotated(triangles, edge));
    let bits = |triangle: Triangle| [triangle[1], triangle[2]].map(|v| v.map(f32::to_bits));
    let ([b, c], ends) = (bits(first), bits(second));
    let shared = ends == [c, b] || ends == [b, c];
    if !(shared && can_block(first) && can_block(second)) {
        return None;
    }
    let [first, second] = [first, second].map(|t| Aabb::from_points(&t.map(Vec3A::from)));
    let ratio = first.union(&second).half_area() / (first.half_area() + second.half_area());
    // Beyond this, as along a sharp crease, two AABBs are hit less often than one.
    const WORST: f32 = 1.25;
    // With coarse ranks, near ties go in the mesh's order, which leaves fewer triangles unpaired.
    (ratio < WORST).then_some((ratio * 40.0) as u32)
}
