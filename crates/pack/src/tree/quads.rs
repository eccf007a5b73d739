//! Pairs triangles that share an edge. A pair stores four vertices instead of
//! six, tests five edges instead of six, and halves the tree.

use crate::Triangles;
use glam::Vec3A;
use obvhs::aabb::Aabb;
use rayon::prelude::*;
use rdst::RadixSort;

/// The triangles (0, 1, 2) and (3, 2, 1). A lone triangle repeats vertex 2.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quad {
    pub vertices: [[f32; 3]; 4],
    /// The caller's indices. A lone triangle's stands twice.
    pub triangles: [u32; 2],
}

impl Quad {
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(&self.vertices.map(Vec3A::from))
    }

    pub fn area(&self) -> f32 {
        let [a, b, c, d] = self.vertices.map(|v| Vec3A::from(v).as_dvec3());
        let twice = (b - a).cross(c - a).length() + (b - d).cross(c - d).length();
        (twice / 2.0) as f32
    }
}

/// An edge of a triangle, as three times the triangle's index plus the opposite corner.
type Edge = u32;

/// Covers every triangle that can block a ray, taking the pairs with the tightest boxes first.
pub(super) fn pair(triangles: &Triangles) -> Vec<Quad> {
    // Edges match by position, so meshes with split vertices pair as well as welded ones.
    let mut edges = vec![0u64; 3 * triangles.len()];
    edges.par_chunks_mut(3).enumerate().for_each(|(index, keys)| {
        let hashes = triangles.get(index).map(hash);
        for (corner, key) in keys.iter_mut().enumerate() {
            let ends = hashes[(corner + 1) % 3].wrapping_add(hashes[(corner + 2) % 3]);
            *key = keyed(ends, (3 * index + corner) as Edge);
        }
    });
    edges.radix_sort_unstable();

    let neighbours = |at: usize| [edges[at] as Edge, edges[at + 1] as Edge];
    let mut candidates: Vec<u64> = (0..edges.len().saturating_sub(1))
        .into_par_iter()
        .filter(|&at| edges[at] >> 32 == edges[at + 1] >> 32)
        .filter_map(|at| Some(keyed(waste(triangles, neighbours(at))?, at as u32)))
        .collect();
    candidates.radix_sort_unstable();

    let mut partners: Vec<Option<[Edge; 2]>> = vec![None; triangles.len()];
    for candidate in candidates {
        let pair = neighbours(candidate as u32 as usize);
        let [first, second] = pair.map(|edge| edge as usize / 3);
        if partners[first].is_none() && partners[second].is_none() {
            (partners[first], partners[second]) = (Some(pair), Some(pair));
        }
    }
    let quads = partners.into_par_iter().enumerate().filter_map(|(index, pair)| match pair {
        Some([edge, other]) => (edge as usize / 3 == index).then(|| {
            let ([a, b, c], [d, ..]) = (facing(triangles, edge), facing(triangles, other));
            Quad { vertices: [a, b, c, d], triangles: [edge / 3, other / 3] }
        }),
        None => {
            let [a, b, c] = triangles.get(index);
            let quad = Quad { vertices: [a, b, c, c], triangles: [index as u32; 2] };
            has_three_vertices([a, b, c]).then_some(quad)
        }
    });
    quads.collect()
}

/// Sorts by the key. The value breaks ties, so an unstable sort is deterministic.
fn keyed(key: u32, value: u32) -> u64 {
    u64::from(key) << 32 | u64::from(value)
}

fn hash(vertex: [f32; 3]) -> u32 {
    use std::hash::BuildHasher;
    (foldhash::quality::FixedState::default().hash_one(vertex.map(f32::to_bits)) >> 32) as u32
}

/// The edge's triangle, starting at the opposite corner.
fn facing(triangles: &Triangles, edge: Edge) -> [[f32; 3]; 3] {
    let triangle = triangles.get(edge as usize / 3);
    [0, 1, 2].map(|step| triangle[(edge as usize + step) % 3])
}

/// A triangle that repeats a vertex never blocks a ray, and is left out.
fn has_three_vertices([a, b, c]: [[f32; 3]; 3]) -> bool {
    a != b && b != c && c != a
}

/// Ranks a pair by its box over its triangles' boxes, or refuses it.
fn waste(triangles: &Triangles, edges: [Edge; 2]) -> Option<u32> {
    let [first, second] = edges.map(|edge| facing(triangles, edge));
    let bits = |triangle: [[f32; 3]; 3]| [triangle[1], triangle[2]].map(|v| v.map(f32::to_bits));
    let ([b, c], ends) = (bits(first), bits(second));
    let shared = ends == [c, b] || ends == [b, c];
    if !(shared && has_three_vertices(first) && has_three_vertices(second)) {
        return None;
    }
    let [first, second] = [first, second].map(|t| Aabb::from_points(&t.map(Vec3A::from)));
    let ratio = first.union(&second).half_area() / (first.half_area() + second.half_area());
    // Beyond this, as along a sharp crease, two boxes catch fewer rays than one.
    const WORST: f32 = 1.25;
    // Coarse ranks leave near ties to the hash, and keep the sort short.
    (ratio < WORST).then_some((ratio * 200.0) as u32)
}
