//! Builds a binary BVH from the top by binned SAH, after Wald, "On fast Construction of
//! SAH-based Bounding Volume Hierarchies" (2007).
//!
//! obvhs builds from the bottom instead. That takes quadratic time on equal
//! or evenly spaced AABBs, and its BVHs cost a ray more nodes.

use super::Reference;
use crate::parallel;
use glam::Vec3A;
use obvhs::aabb::Aabb;
use rayon::prelude::*;

/// A node of the binary BVH. The root is the first.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BinaryNode {
    // An `Aabb` is padded for SIMD, and would make the node half as large again.
    min_max: [[f32; 3]; 2],
    /// The index of the first of two adjacent children, or of a leaf's reference.
    pub first: u32,
    /// The number of references below it, which is 1 for a leaf.
    pub count: u32,
}

impl BinaryNode {
    fn leaf(bounds: Aabb, reference: usize) -> Self {
        Self { min_max: [bounds.min.into(), bounds.max.into()], first: reference as u32, count: 1 }
    }

    /// The parent of two nodes, which lie at `first`.
    pub fn parent(left: &Self, right: &Self, first: usize) -> Self {
        let bounds = left.bounds().union(&right.bounds());
        Self { count: left.count + right.count, ..Self::leaf(bounds, first) }
    }

    pub fn children(&self) -> Option<[usize; 2]> {
        (self.count > 1).then(|| [self.first as usize, self.first as usize + 1])
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::new(self.min_max[0].into(), self.min_max[1].into())
    }
}

/// The BVH over one reference or more, with `spare` unused nodes after the root.
pub(super) fn build(references: &[Reference], spare: usize) -> Vec<BinaryNode> {
    let leaf = |(index, it): (usize, &Reference)| BinaryNode::leaf(it.bounds, index);
    let mut leaves: Vec<BinaryNode> = references.par_iter().enumerate().map(leaf).collect();
    let first = 1 + spare;
    let mut nodes = Vec::new();
    nodes.par_extend(rayon::iter::repeat_n(BinaryNode::default(), first + 2 * (leaves.len() - 1)));
    nodes[0] = subtree(&mut leaves, &mut nodes[first..], first, 0);
    nodes
}

/// Returns the root over `leaves`, and writes its descendants to `below`, which starts at node `first`.
fn subtree(
    leaves: &mut [BinaryNode],
    below: &mut [BinaryNode],
    first: usize,
    depth: u32,
) -> BinaryNode {
    /// Deeper nodes split in the middle, which bounds the recursion and the work on any input.
    const MAX_SAH_DEPTH: u32 = 64;
    let count = leaves.len();
    if count == 1 {
        return leaves[0];
    }
    let chosen = match count {
        _ if count == 2 || depth >= MAX_SAH_DEPTH => None,
        ..=6 => partition::<8>(leaves),
        7..=256 => partition::<16>(leaves),
        _ => partition::<32>(leaves),
    };
    let middle = chosen.unwrap_or(count / 2);
    let (left, right) = leaves.split_at_mut(middle);
    let (pair, rest) = below.split_at_mut(2);
    let (left_below, right_below) = rest.split_at_mut(2 * (middle - 1));
    (pair[0], pair[1]) = parallel::join(
        middle.min(count - middle),
        || subtree(left, left_below, first + 2, depth + 1),
        || subtree(right, right_below, first + 2 * middle, depth + 1),
    );
    BinaryNode::parent(&pair[0], &pair[1], first)
}

/// Partitions at the cheapest plane and returns the left side's size, or `None` if no plane separates them.
fn partition<const BINS: usize>(leaves: &mut [BinaryNode]) -> Option<usize> {
    let centroids = parallel::reduce(
        leaves,
        |leaves| leaves.iter().fold(Aabb::empty(), |mut all, it| *all.extend(it.bounds().center())),
        |a, b| a.union(&b),
    );
    let scale =
        BINS as f32 / centroids.diagonal().max(Vec3A::splat(BINS as f32 * f32::MIN_POSITIVE));
    let last = Vec3A::splat((BINS - 1) as f32);
    let bin_of = |leaf: &BinaryNode| ((leaf.bounds().center() - centroids.min) * scale).min(last);

    let fill = |leaves: &[BinaryNode]| {
        let mut bins = [[Bin::default(); BINS]; 3];
        for leaf in leaves {
            let one = Bin { bounds: leaf.bounds(), count: 1 };
            for (bins, bin) in bins.iter_mut().zip(bin_of(leaf).to_array()) {
                bins[bin as i32 as usize % BINS].add(&one);
            }
        }
        bins
    };
    let bins = parallel::reduce(leaves, fill, |mut bins, others| {
        for (bin, other) in bins.as_flattened_mut().iter_mut().zip(others.as_flattened()) {
            bin.add(other);
        }
        bins
    });
    let (mut least, mut best) = (f32::INFINITY, None);
    for (axis, bins) in bins.iter().enumerate() {
        let mut right_costs = [f32::INFINITY; BINS];
        let (mut left, mut right) = (Bin::default(), Bin::default());
        for plane in (1..BINS).rev().filter(|&plane| bins[plane].count > 0) {
            right_costs[plane] = right.add(&bins[plane]).cost();
        }
        let mut left_cost = f32::INFINITY;
        for plane in (0..BINS).filter(|&plane| bins[plane].count > 0) {
            if left_cost + right_costs[plane] < least {
                (least, best) = (left_cost + right_costs[plane], Some((axis, plane as f32)));
            }
            left_cost = left.add(&bins[plane]).cost();
        }
    }
    let (axis, plane) = best?;
    let mut middle = 0;
    for at in 0..leaves.len() {
        let goes_left = bin_of(&leaves[at])[axis] < plane;
        leaves.swap(at, middle);
        middle += usize::from(goes_left);
    }
    Some(middle)
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    count: u32,
}

impl Default for Bin {
    fn default() -> Self {
        Self { bounds: Aabb::empty(), count: 0 }
    }
}

impl Bin {
    fn add(&mut self, other: &Self) -> &Self {
        self.bounds = self.bounds.union(&other.bounds);
        self.count += other.count;
        self
    }

    /// The SAH with count^(3/4): a ray stops at any hit, so its cost grows more slowly than the count.
    fn cost(&self) -> f32 {
        // Up to four leaves share a node.
        let count = if self.count == 1 { 1 } else { self.count.next_multiple_of(4) } as f32;
        self.bounds.half_area() * (count * count.sqrt()).sqrt()
    }
}
