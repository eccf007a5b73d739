//! Matches the triangles' edges by a hash of their ends' positions, so the mesh need not be welded.

use crate::Triangles;
use crate::parallel::Buckets;
use foldhash::quality::FixedState;
use rayon::prelude::*;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// An edge of a triangle, as three times the triangle's index plus the opposite vertex.
pub(super) type Edge = u32;

/// The edges of the triangles that can block a ray.
pub(super) struct Edges<'a> {
    /// For each edge, the last one before it with the same key, or itself if there is none.
    previous: Vec<AtomicU32>,
    indices: &'a [[u32; 3]],
    vertex_keys: Vec<u64>,
}

impl<'a> Edges<'a> {
    pub fn new(triangles: &'a Triangles) -> Self {
        // Adding zero turns -0.0 into 0.0.
        let hash = |v: &[f32; 3]| FixedState::default().hash_one(v.map(|x| (x + 0.0).to_bits()));
        let count = triangles.len() as u32;
        let edges = Self {
            previous: (0..3 * count).into_par_iter().map(AtomicU32::new).collect(),
            indices: triangles.indices(),
            vertex_keys: triangles.vertices().par_iter().map(hash).collect(),
        };
        // Each bucket of keys goes to one thread, and its hash map is small enough for the cache.
        let buckets = triangles.len().div_ceil(1 << 11).next_power_of_two().min(256);
        let by_key = Buckets::new(count, buckets, |block, items| {
            for triangle in block {
                let [a, b, c] = edges.vertex_keys(triangle);
                if a != b && b != c && c != a {
                    let own = edge_keys([a, b, c]).into_iter().zip(3 * triangle..);
                    items.extend(own.map(|it| ((it.0 as usize & (buckets - 1)) as u8, it)));
                }
            }
        });
        (0..buckets).into_par_iter().for_each_init(foldhash::HashMap::default, |last, bucket| {
            last.clear();
            by_key.get(bucket).for_each(|(key, edge)| {
                if let Some(previous) = last.insert(key, edge) {
                    edges.previous[edge as usize].store(previous, Relaxed);
                }
            });
        });
        edges
    }

    /// The last edge before this one with the same ends. Their hashes could also be equal by chance.
    pub fn previous(&self, edge: Edge) -> Option<Edge> {
        Some(self.previous[edge as usize].load(Relaxed)).filter(|&previous| previous != edge)
    }

    pub fn vertex_keys(&self, triangle: u32) -> [u64; 3] {
        let [a, b, c] = self.indices[triangle as usize];
        [self.vertex_keys[a as usize], self.vertex_keys[b as usize], self.vertex_keys[c as usize]]
    }

    pub fn key(&self, edge: Edge) -> u64 {
        edge_keys(self.vertex_keys(edge / 3))[edge as usize % 3]
    }
}

fn edge_keys([a, b, c]: [u64; 3]) -> [u64; 3] {
    [b.wrapping_add(c), c.wrapping_add(a), a.wrapping_add(b)]
}
