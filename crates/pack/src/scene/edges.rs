//! Matches the triangles' edges by a hash of their ends' positions, so the mesh need not be welded.

use crate::Triangles;
use foldhash::quality::FixedState;
use rayon::prelude::*;
use std::collections::hash_map::{Entry, HashMap};
use std::hash::BuildHasher;

/// An edge of a triangle, as three times the triangle's index plus the opposite vertex.
pub(super) type Edge = u32;

/// The edges of the triangles that can block a ray.
pub(super) struct Edges<'a> {
    /// Edges with equal keys, two at a time.
    pub pairs: Vec<[Edge; 2]>,
    /// Those left over, in any order.
    pub lone: Vec<Edge>,
    indices: &'a [[u32; 3]],
    vertex_keys: Vec<u64>,
}

impl<'a> Edges<'a> {
    pub fn new(triangles: &'a Triangles) -> Self {
        // Adding zero turns -0.0 into 0.0.
        let hash = |v: &[f32; 3]| FixedState::default().hash_one(v.map(|x| (x + 0.0).to_bits()));
        let mut edges = Self {
            pairs: Vec::with_capacity(triangles.len() * 3 / 2),
            lone: Vec::new(),
            indices: triangles.indices(),
            vertex_keys: triangles.vertices().par_iter().map(hash).collect(),
        };
        // Removing an edge when its match arrives keeps the hash map small enough for the cache.
        let mut waiting = HashMap::with_hasher(foldhash::fast::FixedState::default());
        for triangle in 0..triangles.len() as u32 {
            let [a, b, c] = edges.vertex_keys(triangle);
            if a == b || b == c || c == a {
                continue;
            }
            for (edge, key) in (3 * triangle..).zip(edge_keys([a, b, c])) {
                match waiting.entry(key) {
                    Entry::Occupied(other) => edges.pairs.push([other.remove(), edge]),
                    Entry::Vacant(slot) => _ = slot.insert(edge),
                }
            }
        }
        edges.lone.extend(waiting.into_values());
        edges
    }

    pub fn vertex_keys(&self, triangle: u32) -> [u64; 3] {
        self.indices[triangle as usize].map(|vertex| self.vertex_keys[vertex as usize])
    }

    pub fn key(&self, edge: Edge) -> u64 {
        edge_keys(self.vertex_keys(edge / 3))[edge as usize % 3]
    }
}

fn edge_keys([a, b, c]: [u64; 3]) -> [u64; 3] {
    [b.wrapping_add(c), c.wrapping_add(a), a.wrapping_add(b)]
}
