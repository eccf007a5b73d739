//! Pairs triangles that share an edge. A pair stores four vertices instead of
//! six, tests five edges instead of six, and halves the BVH.

use super::edges::{Edge, Edges};
use crate::Triangles;
use crate::parallel::Buckets;
use crate::rounding::wide;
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
    /// The areas of its shadows along the three axes, summed. No AABBs that cover it have less half area.
    pub fn projected_area(&self) -> f32 {
        let [a, b, c, d] = self.vertices.map(Vec3A::from);
        ((a - b).cross(c - b).abs() + (d - b).cross(c - b).abs()).element_sum() / 2.0
    }

    /// The area of one side.
    pub fn area(&self) -> f64 {
        let [a, b, c, d] = self.vertices.map(wide);
        ((a - b).cross(c - b).length() + (d - b).cross(c - b).length()) / 2.0
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(&self.vertices.map(Vec3A::from))
    }
}

/// The number of [`area_rank`]s. Being coarse, they let near ties go in the mesh's order,
/// which leaves fewer triangles unpaired.
const RANKS: usize = 50;

/// Covers every triangle that can block a ray, taking the pairs with the tightest AABBs first.
pub(super) fn pair(triangles: &Triangles, edges: &Edges) -> Vec<Quad> {
    const LONE: u8 = 0;
    const FIRST: u8 = 1;
    /// Plus the vertex opposite the shared edge.
    const SECOND: u8 = 2;
    let count = triangles.len() as u32;
    let by_rank = Buckets::new(count, RANKS, |block, items| {
        for edge in 3 * block.start..3 * block.end {
            if let Some(previous) = edges.previous(edge)
                && let Some(rank) = area_rank(triangles, previous, edge)
            {
                items.push((rank, [previous, edge]));
            }
        }
    });
    let mut roles = vec![LONE; triangles.len()];
    (0..RANKS).flat_map(|rank| by_rank.get(rank)).for_each(|[previous, edge]| {
        let (first, second) = (previous as usize / 3, edge as usize / 3);
        // This loop is serial, and a branch here would often be mispredicted.
        let are_free = u8::from(roles[first] | roles[second] == LONE);
        roles[first] |= are_free * FIRST;
        roles[second] |= are_free * (SECOND + (edge % 3) as u8);
    });

    let ends_a_quad = |&triangle: &u32| match roles[triangle as usize] {
        LONE => can_block(triangles.get(triangle as usize)),
        role => role != FIRST,
    };
    let quad = |triangle: u32| {
        let opposite = roles[triangle as usize].checked_sub(SECOND);
        let second = 3 * triangle + opposite.map_or(0, u32::from);
        let first = opposite.and(edges.previous(second)).unwrap_or(second);
        let [a, b, c] = rotated(triangles, first);
        let [d, next, _] = if first == second { [c, b, c] } else { rotated(triangles, second) };
        Quad { vertices: [a, b, c, d], ids: [id(first, false), id(second, next != b)] }
    };
    // Only what has a known length is collected in parallel, so the filter passes just indices.
    let ends: Vec<u32> = (0..count).into_par_iter().filter(ends_a_quad).collect();
    ends.into_par_iter().map(quad).collect()
}

/// The entry of the edge's triangle, if it is stored [`rotated`], and perhaps with its last two vertices swapped.
fn id(edge: Edge, is_reversed: bool) -> u32 {
    let (places, flag) = if is_reversed { ([2, 0, 1], ENTRY_REVERSED) } else { ([1, 0, 2], 0) };
    (edge / 3) | places[edge as usize % 3] << PRIMITIVE_ID_BITS | flag
}

/// The edge's triangle, rotated so that the opposite vertex is first.
#[inline]
fn rotated(triangles: &Triangles, edge: Edge) -> Triangle {
    let indices = &triangles.indices()[edge as usize / 3];
    let vertex = |step: u32| triangles.vertices()[indices[((edge + step) % 3) as usize] as usize];
    [vertex(0), vertex(1), vertex(2)]
}

/// The area of a pair's AABB over that of its triangles' two, as a rank. `None` if they should not pair.
fn area_rank(triangles: &Triangles, first: Edge, second: Edge) -> Option<u8> {
    // Beyond this, as along a sharp crease, two AABBs are hit less often than one.
    const WORST: f32 = 1.25;
    let ([a, b, c], [d, e, f]) = (rotated(triangles, first), rotated(triangles, second));
    let same = |u: [f32; 3], v: [f32; 3]| bytemuck::bytes_of(&u) == bytemuck::bytes_of(&v);
    let is_shared = same(b, f) && same(c, e) || same(b, e) && same(c, f);
    let shared = *Aabb::from_point(b.into()).extend(c.into());
    let with = |vertex: [f32; 3]| shared.union(&Aabb::from_point(vertex.into()));
    let (first, second) = (with(a), with(d));
    let ratio = first.union(&second).half_area() / (first.half_area() + second.half_area());
    let rank = ratio * (RANKS as f32 / WORST);
    (is_shared && rank < RANKS as f32).then_some(rank as u8)
}
