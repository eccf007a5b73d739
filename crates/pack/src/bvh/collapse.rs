//! Collapses a binary BVH into the BVH4 of least SAH cost, by the dynamic program of Ylitie,
//! Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs"
//! (2017). It also bounds the depth, and orders each node's children for any-hit rays.

use super::Reference;
use super::binned_sah::{Content, Node};
use arrayvec::ArrayVec;
use obvhs::aabb::Aabb;
use occlude_shaders::layout::{BVH_DEPTH, COMPACT_LEAF_QUADS};
use rayon::prelude::*;

const MAX_LEAF_SIZE: usize = COMPACT_LEAF_QUADS as usize;

/// One of a BVH4 node's children.
#[derive(Debug)]
pub(crate) struct Child {
    pub bounds: Aabb,
    pub kind: Kind,
    /// The probability that a ray which hits the AABB is blocked in it.
    opacity: f32,
    /// The expected number of nodes and primitives that such a ray tests in it.
    cost: f32,
}

#[derive(Debug)]
pub(crate) enum Kind {
    /// Indices of primitives.
    Leaf(ArrayVec<u32, MAX_LEAF_SIZE>),
    /// Up to four children, in traversal order.
    Node(Vec<Child>),
}

/// The dynamic program's table entry for a binary node.
#[derive(Clone, Copy, Default)]
struct Choice {
    /// The least SAH cost of the subtree when it fills at most 1, 2 or 3 slots of its parent.
    cost: [f32; 3],
    /// Given 2, 3 or 4 slots, how many go to the left child. With 0, the subtree stays one node.
    left_slots: [u8; 3],
    references: u32,
}

/// The root's children.
pub(super) fn collapse(nodes: &[Node], references: &[Reference], leaf_size: u32) -> Vec<Child> {
    let mut choices = vec![Choice::default(); nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        choices[index] = match node.content {
            Content::Children(first) => {
                let sides = [0, 1].map(|side| choices[first as usize + side]);
                Choice::of(node.bounds().half_area(), sides, leaf_size)
            }
            _ => Choice { references: 1, ..Choice::default() },
        };
    }
    let root = Collapser { nodes, references, choices, leaf_size }.child(0, 0);
    match root.kind {
        Kind::Node(children) => children,
        Kind::Leaf(_) => vec![root],
    }
}

impl Choice {
    fn of(area: f32, [left, right]: [Self; 2], leaf_size: u32) -> Self {
        let references = left.references + right.references;
        if references <= leaf_size {
            return Self { references, ..Self::default() };
        }
        let cheaper = |a: (f32, u8), b: (f32, u8)| if b.0 < a.0 { b } else { a };
        let split = |from_left: u8, from_right: usize| {
            (left.cost[usize::from(from_left) - 1] + right.cost[from_right - 1], from_left)
        };
        let four = cheaper(cheaper(split(2, 2), split(1, 3)), split(3, 1));
        let whole = (area + four.0, 0);
        let two = cheaper(split(1, 1), whole);
        let three = cheaper(cheaper(split(1, 2), split(2, 1)), whole);
        Self { cost: [whole.0, two.0, three.0], left_slots: [two.1, three.1, four.1], references }
    }
}

struct Collapser<'a> {
    nodes: &'a [Node],
    references: &'a [Reference],
    choices: Vec<Choice>,
    leaf_size: u32,
}

impl Collapser<'_> {
    /// The subtree as one child of a node at `depth`, where the root's depth is 1.
    fn child(&self, index: usize, depth: u32) -> Child {
        const WORTH_A_THREAD: u32 = 4096;
        let count = self.choices[index].references;
        if count <= self.leaf_size {
            let mut references = ArrayVec::<_, MAX_LEAF_SIZE>::new();
            self.visit_references(index, &mut |reference| references.push(reference));
            return self.balanced(&references);
        }
        // A balanced BVH4 needs ceil(log4 n) levels. If only that many remain
        // before the stack limit, split evenly.
        if depth + count.next_power_of_two().ilog2().div_ceil(2) >= BVH_DEPTH {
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
            below.par_iter().map(child).collect()
        })
    }

    /// A node over these children. A free slot costs nothing to test, so a grandchild moves up into it,
    /// which [`max_nodes`] relies on. With larger leaves that would leave more records half empty.
    fn node(&self, mut children: Vec<Child>) -> Child {
        while self.leaf_size == 1
            && children.len() < 4
            && let Some(at) = children.iter().position(|it| matches!(it.kind, Kind::Node(_)))
            && let Kind::Node(mut below) = children.swap_remove(at).kind
        {
            children.push(below.remove(0));
            children.push(if below.len() == 1 { below.remove(0) } else { self.node(below) });
        }
        Child::node(children)
    }

    /// Appends the binary nodes with which a subtree fills at most `slots` slots.
    fn gather(&self, index: usize, slots: usize, children: &mut ArrayVec<usize, 4>) {
        let left = slots.checked_sub(2).map_or(0, |at| self.choices[index].left_slots[at]);
        match self.nodes[index].content {
            Content::Children(first) if left > 0 => {
                self.gather(first as usize, left.into(), children);
                self.gather(first as usize + 1, slots - usize::from(left), children);
            }
            _ => children.push(index),
        }
    }

    /// Visits the subtree's references from left to right.
    fn visit_references(&self, index: usize, visit: &mut impl FnMut(Reference)) {
        match self.nodes[index].content {
            Content::Leaf(reference) => visit(self.references[reference as usize]),
            Content::Children(first) => {
                self.visit_references(first as usize, visit);
                self.visit_references(first as usize + 1, visit);
            }
            Content::Unused => {}
        }
    }

    /// The shallowest subtree over these references: a leaf, if they fit one.
    fn balanced(&self, references: &[Reference]) -> Child {
        if references.len() > self.leaf_size as usize {
            let quarters = references.chunks(references.len().div_ceil(4));
            return self.node(quarters.map(|quarter| self.balanced(quarter)).collect());
        }
        let bounds = references.iter().fold(Aabb::empty(), |all, it| all.union(&it.bounds));
        Child {
            bounds,
            kind: Kind::Leaf(references.iter().map(|it| it.primitive).collect()),
            opacity: hit_probability(references.iter().map(|it| it.area).sum(), &bounds),
            cost: references.iter().map(|it| it.cost).sum(),
        }
    }
}

impl Child {
    fn node(mut children: Vec<Child>) -> Self {
        // Any hit ends the traversal, so the best order is by opacity per cost, which is at most 1.
        // Leaves sort first, because the traversal tests them before it descends.
        let priority = |child: &Child| match child.kind {
            Kind::Leaf(_) => 2.0 + child.opacity / child.cost,
            Kind::Node(_) => child.opacity / child.cost,
        };
        children.sort_by(|a, b| priority(b).total_cmp(&priority(a)));
        let (opacity, cost) = any_hit_estimate(&children);
        Self { bounds: bounds_of(&children), kind: Kind::Node(children), opacity, cost }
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
fn hit_probability(half_area: f32, bounds: &Aabb) -> f32 {
    (half_area / bounds.half_area()).min(1.0)
}

pub(crate) fn bounds_of(children: &[Child]) -> Aabb {
    children.iter().fold(Aabb::empty(), |all, child| all.union(&child.bounds))
}
