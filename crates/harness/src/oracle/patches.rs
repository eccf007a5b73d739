//! What rounding can change about a ray's crossings, when vertices at one position move alike.
//!
//! Join the triangles that the ray can touch into patches, across the edges that it can touch. If
//! it can touch no rim of a patch, and neither of its ends can touch the patch, the patch is
//! *sealed*: no movement changes the parity of its crossings.

use super::Oracle;
use super::flattened::Triangle;
use super::segment::{Edges, Segment};
use glam::DVec3;
use std::collections::HashMap;

struct Patch {
    sealed: bool,
    odd: bool,
}

impl Oracle {
    /// The fewest crossings that can remain, leaving out the `ignored` triangles. Each sealed patch
    /// that is crossed an odd number of times keeps one.
    pub(super) fn fewest_crossings(
        &self,
        segment: Segment,
        ignored: impl Fn(Triangle) -> bool,
    ) -> usize {
        let shortest = segment.stretched(-Self::ROUNDING);
        if shortest.range[0] >= shortest.range[1] {
            return 0;
        }
        let mut triangles = self.touchable(&shortest);
        triangles.retain(|&triangle| !ignored(triangle));
        // Twin faces would cancel each other.
        triangles.sort_by_key(|&triangle| positions(triangle));
        triangles.dedup_by_key(|&mut triangle| positions(triangle));
        let patches = patches(&shortest, shortest.range.map(|t| [t, t]), &triangles);
        patches.iter().filter(|patch| patch.sealed && patch.odd).count()
    }

    /// The most crossings that there can be, and whether their parity is certain.
    pub(super) fn most_crossings(&self, segment: Segment) -> (usize, bool) {
        let [longest, shortest] = [1.0, -1.0].map(|sign| segment.stretched(sign * Self::ROUNDING));
        let ends = [[longest.range[0], shortest.range[0]], [shortest.range[1], longest.range[1]]];
        let triangles = self.touchable(&longest);
        (triangles.len(), patches(&longest, ends, &triangles).iter().all(|patch| patch.sealed))
    }

    fn touchable(&self, segment: &Segment) -> Vec<Triangle> {
        let selected = self.select(segment, |triangle| can_touch(segment, triangle));
        selected.into_iter().map(|(_, triangle)| triangle).collect()
    }
}

/// `ends` are the ranges of `t` in which the segment may start and end.
fn patches(segment: &Segment, ends: [[f64; 2]; 2], triangles: &[Triangle]) -> Vec<Patch> {
    let touched_edges =
        |triangle| edges(triangle).filter(|&[a, b]| can_touch(segment, [a, b, b])).map(positions);
    let mut sharing: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, &triangle) in triangles.iter().enumerate() {
        touched_edges(triangle).for_each(|edge| sharing.entry(edge).or_default().push(index));
    }
    let ends = ends.map(|range| Segment { range, ..*segment });
    let ends = || ends.iter().filter(|end| end.range[0].is_finite());

    let mut seen = vec![false; triangles.len()];
    let patch_from = |first: usize| {
        let mut pending = (!seen[first]).then(|| vec![first])?;
        let mut patch = Patch { sealed: true, odd: false };
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut seen[index], true) {
                continue;
            }
            let triangle = triangles[index];
            patch.odd ^= segment.crosses(triangle, Edges::Sided);
            patch.sealed &= !ends().any(|end| can_touch(end, triangle));
            for neighbours in touched_edges(triangle).filter_map(|edge| sharing.remove(&edge)) {
                patch.sealed &= neighbours.len() % 2 == 0;
                pending.extend(neighbours);
            }
        }
        Some(patch)
    };
    (0..triangles.len()).filter_map(patch_from).collect()
}

/// How far the rounding bound lets a vertex move on each axis.
pub fn slack(segment: &Segment, vertex: DVec3) -> f64 {
    Oracle::ROUNDING * (vertex - segment.origin).abs().max_element()
}

pub fn can_touch(segment: &Segment, triangle: Triangle) -> bool {
    segment.can_touch(triangle, |vertex| slack(segment, vertex))
}

/// A triangle's edges, without those that have no length.
fn edges([a, b, c]: Triangle) -> impl Iterator<Item = [DVec3; 2]> {
    [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| from != to)
}

/// A key that is equal for the same points in any order. Adding zero turns -0 into 0.
fn positions<const N: usize>(points: [DVec3; N]) -> [[u64; 3]; N] {
    let mut key = points.map(|point| (point + 0.0).to_array().map(f64::to_bits));
    key.sort_unstable();
    key
}
