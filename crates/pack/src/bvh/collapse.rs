//! Collapses a binary BVH into the BVH4 of least SAH cost, by the dynamic program of Ylitie,
//! Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs"
//! (2017). It also bounds the depth, and orders each node's children for any-hit rays.

use super::binned_sah::BinaryNode;
use super::{Format, Frame, Reference, Subtree};
use crate::parallel;
use arrayvec::ArrayVec;
use bumpalo::Bump;
use obvhs::aabb::Aabb;
use occlude_shaders::layout::{BVH_DEPTH, COMPACT_LEAF_QUADS};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use thread_local::ThreadLocal;

const MAX_LEAF_SIZE: usize = COMPACT_LEAF_QUADS as usize;

/// Holds the nodes. Allocating and freeing each on its own would take longer than making them.
pub(crate) type Arena = ThreadLocal<Bump>;

/// One of a BVH4 node's children.
#[derive(Clone, Debug)]
pub(crate) struct Child<'a> {
    pub bounds: Aabb,
    pub kind: Kind<'a>,
    /// The probability that a ray which hits the AABB is blocked in it.
    pub(super) opacity: f32,
    /// The expected number of nodes and primitives that such a ray tests in it.
    pub(super) cost: f32,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind<'a> {
    /// Indices of primitives.
    Leaf(ArrayVec<u32, MAX_LEAF_SIZE>),
    Node(Node<'a>),
}

#[derive(Clone, Debug)]
pub(crate) struct Node<'a> {
    /// Up to four, in traversal order.
    pub children: &'a [Child<'a>],
    /// That of their bounds, in an oriented node.
    pub frame: Option<&'a Frame>,
    /// What [`Format::size_from_link`] gives for them, or `u32::MAX` if that is more.
    pub(super) size_from_link: u32,
}

type Children<'a> = ArrayVec<Child<'a>, 4>;

/// The root's children.
pub(super) fn collapse<'a>(
    nodes: &[BinaryNode],
    references: &[Reference],
    subtrees: &[Subtree<'a>],
    format: Format,
    arena: &'a Arena,
) -> &'a [Child<'a>] {
    let left_slots = nodes.par_iter().map(|_| Default::default()).collect();
    let subtree_levels = subtrees.iter().map(levels).max().unwrap_or(0);
    let collapser =
        Collapser { nodes, references, subtrees, subtree_levels, left_slots, format, arena };
    collapser.plan(0);
    let root = collapser.child(0, 0);
    match root.kind {
        Kind::Node(Node { children, frame: None, .. }) => children,
        _ => arena.get_or_default().alloc([root]),
    }
}

struct Collapser<'a, 'input> {
    nodes: &'input [BinaryNode],
    references: &'input [Reference],
    subtrees: &'input [Subtree<'a>],
    /// The most levels that any of those may take.
    subtree_levels: u32,
    /// The dynamic program's table: given 2, 3 or 4 slots, how many go to a binary node's
    /// left child. With 0, the subtree stays one node.
    left_slots: Vec<[AtomicU8; 3]>,
    format: Format,
    arena: &'a Arena,
}

impl<'a> Collapser<'a, '_> {
    /// Fills in the table for a subtree. Returns its least SAH cost in at most 1, 2 or 3 slots of its parent.
    fn plan(&self, index: usize) -> [f32; 3] {
        let node = &self.nodes[index];
        let Some([left, right]) = node.children().filter(|_| node.count > self.format.leaf_size())
        else {
            return [0.0; 3];
        };
        let smaller = self.nodes[left].count.min(self.nodes[right].count) as usize;
        let (left, right) = parallel::join(smaller, || self.plan(left), || self.plan(right));
        let cheaper = |a: (f32, u8), b: (f32, u8)| if b.0 < a.0 { b } else { a };
        let split = |from_left: u8, from_right: usize| {
            (left[usize::from(from_left) - 1] + right[from_right - 1], from_left)
        };
        let four = cheaper(cheaper(split(2, 2), split(1, 3)), split(3, 1));
        let whole = (node.bounds().half_area() + four.0, 0);
        let two = cheaper(split(1, 1), whole);
        let three = cheaper(cheaper(split(1, 2), split(2, 1)), whole);
        for (entry, (_, slots)) in self.left_slots[index].iter().zip([two, three, four]) {
            entry.store(slots, Relaxed);
        }
        [whole.0, two.0, three.0]
    }

    /// The subtree as one child of a node at `depth`, where the root's depth is 1.
    fn child(&self, index: usize, depth: u32) -> Child<'a> {
        const WORTH_A_THREAD: u32 = 2048;
        let count = self.nodes[index].count;
        if count <= self.format.leaf_size() {
            let mut references = ArrayVec::<_, MAX_LEAF_SIZE>::new();
            self.visit_references(index, &mut |reference| references.push(reference));
            return self.leaf(&references);
        }
        if self.is_short_of_levels(index, depth) {
            let mut references = Vec::new();
            self.visit_references(index, &mut |reference| references.push(reference));
            return self.balanced(&references);
        }
        let mut below = ArrayVec::new();
        self.gather(index, 4, &mut below);
        let child = |&index: &usize| self.child(index, depth + 1);
        self.node(if count < WORTH_A_THREAD {
            below.iter().map(child).collect()
        } else {
            below.par_iter().map(child).collect::<Vec<_>>().into_iter().collect()
        })
    }

    /// A node over these children.
    fn node(&self, mut children: Children<'a>) -> Child<'a> {
        // A free slot costs nothing to test, so a grandchild moves up into it, which `max_nodes`
        // relies on. With larger leaves that would leave more records half empty.
        let can_spare = |child: &Child| {
            matches!(child.kind, Kind::Node(Node { children: [_, _, ..], frame: None, .. }))
        };
        while self.format.leaf_size() == 1
            && children.len() < 4
            && let Some(at) = children.iter().position(can_spare)
            && let Kind::Node(Node { children: below, .. }) = children.swap_remove(at).kind
        {
            children.push(below[0].clone());
            children.push(match &below[1..] {
                [last] => last.clone(),
                rest => self.node(rest.iter().cloned().collect()),
            });
        }
        // Sibling nodes are all plain or all oriented, so where both meet the oriented ones move down.
        if children.iter().any(Child::is_oriented) && children.iter().any(Child::is_plain_node) {
            let oriented: Children;
            (oriented, children) = children.into_iter().partition(Child::is_oriented);
            children.push(Child::node(oriented, None, self.format, self.arena));
        }
        Child::node(children, None, self.format, self.arena)
    }

    /// A leaf, or the subtree that its reference stands for.
    fn leaf(&self, references: &[Reference]) -> Child<'a> {
        let subtree = Subtree::of(self.subtrees, &references[0]);
        subtree.map_or_else(|| Child::leaf(references), |it| it.root.clone())
    }

    /// Whether a binary node at `depth` has no more levels left than a balanced BVH4 over it needs.
    fn is_short_of_levels(&self, index: usize, depth: u32) -> bool {
        let needed = depth + self.nodes[index].count.next_power_of_two().ilog2().div_ceil(2);
        // Only deep nodes need look for their own subtrees.
        needed + self.subtree_levels >= BVH_DEPTH && {
            let mut own = 0;
            self.visit_references(index, &mut |reference| {
                own = own.max(Subtree::of(self.subtrees, &reference).map_or(0, levels));
            });
            needed + own >= BVH_DEPTH
        }
    }

    /// Appends the binary nodes with which a subtree fills at most `slots` slots.
    fn gather(&self, index: usize, slots: usize, children: &mut ArrayVec<usize, 4>) {
        let to_left = slots.checked_sub(2).map_or(0, |at| self.left_slots[index][at].load(Relaxed));
        match self.nodes[index].children() {
            Some([left, right]) if to_left > 0 => {
                self.gather(left, to_left.into(), children);
                self.gather(right, slots - usize::from(to_left), children);
            }
            _ => children.push(index),
        }
    }

    /// Visits the subtree's references from left to right.
    fn visit_references(&self, index: usize, visit: &mut impl FnMut(Reference)) {
        let node = &self.nodes[index];
        match node.children() {
            Some(children) => children.iter().for_each(|&it| self.visit_references(it, visit)),
            None => visit(self.references[node.first as usize]),
        }
    }

    /// The shallowest subtree over these references.
    fn balanced(&self, references: &[Reference]) -> Child<'a> {
        if references.len() <= self.format.leaf_size() as usize {
            return self.leaf(references);
        }
        let quarters = references.chunks(references.len().div_ceil(4));
        self.node(quarters.map(|quarter| self.balanced(quarter)).collect())
    }
}

/// The levels that a subtree may take, with the plain node that it may move down into.
fn levels(subtree: &Subtree) -> u32 {
    subtree.height + 1
}

impl<'a> Child<'a> {
    pub(super) fn node(
        children: impl IntoIterator<Item = Self, IntoIter: ExactSizeIterator>,
        frame: Option<&'a Frame>,
        format: Format,
        arena: &'a Arena,
    ) -> Self {
        let children = arena.get_or_default().alloc_slice_fill_iter(children);
        // Any hit ends the traversal, so the best order is by opacity per cost, which is at most 1.
        // Leaves sort first, because the traversal tests them before it descends.
        let priority = |child: &Child| match child.kind {
            Kind::Leaf(_) => 2.0 + child.opacity / child.cost,
            Kind::Node(_) => child.opacity / child.cost,
        };
        children.sort_by(|a, b| priority(b).total_cmp(&priority(a)));
        let (opacity, cost) = any_hit_estimate(children);
        let size_from_link = format.size_from_link(children).try_into().unwrap_or(u32::MAX);
        let kind = Kind::Node(Node { children, frame, size_from_link });
        Child { bounds: bounds_of(children), kind, opacity, cost }
    }

    pub fn leaf(references: &[Reference]) -> Self {
        let bounds = references.iter().fold(Aabb::empty(), |all, it| all.union(&it.bounds));
        Self {
            bounds,
            kind: Kind::Leaf(references.iter().map(|it| it.primitive).collect()),
            opacity: hit_probability(references.iter().map(|it| it.area).sum(), &bounds),
            cost: references.iter().map(|it| it.cost).sum(),
        }
    }
}

/// The most nodes over this many references, one to a leaf.
/// A node has four children, or else only leaves, and at least two.
pub(crate) fn max_nodes(references: usize) -> usize {
    (2 * references / 3).max(1)
}

/// The opacity and the cost of a node with these children.
pub(crate) fn any_hit_estimate(children: &[Child]) -> (f32, f32) {
    let bounds = bounds_of(children);
    let (mut unblocked, mut cost) = (1.0, 1.0);
    for child in children {
        let hit = hit_probability(child.bounds.half_area(), &bounds);
        cost += unblocked * hit * child.cost;
        unblocked *= 1.0 - hit * child.opacity;
    }
    (1.0 - unblocked, cost)
}

/// The SAH's probability that a ray through `bounds` hits a convex shape in it.
/// `half_area` is half its surface, which for a flat shape is one side.
pub(super) fn hit_probability(half_area: f32, bounds: &Aabb) -> f32 {
    (half_area / bounds.half_area()).min(1.0)
}

pub(crate) fn bounds_of(children: &[Child]) -> Aabb {
    children.iter().fold(Aabb::empty(), |all, child| all.union(&child.bounds))
}
