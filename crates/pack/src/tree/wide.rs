//! Collapses the binary tree into the cheapest four-wide one, by the dynamic
//! program of Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on
//! GPUs Through Compressed Wide BVHs" (2017).

use super::binary::{Content, Node};
use super::pieces::Piece;
use arrayvec::ArrayVec;
use obvhs::aabb::Aabb;
use occlude_shaders::layout::{COMPACT_LEAF_QUADS, TREE_DEPTH};
use rayon::prelude::*;

/// A box in a wide node, and what lies in it.
#[derive(Debug)]
pub(super) struct Child {
    pub bounds: Aabb,
    pub kind: Kind,
    /// How likely a ray that meets the box is to be blocked in it.
    blocking: f32,
    /// How many nodes and quads such a ray can expect to test in it.
    work: f32,
}

#[derive(Debug)]
pub(super) enum Kind {
    /// Indices of quads.
    Leaf(ArrayVec<u32, { COMPACT_LEAF_QUADS as usize }>),
    /// Up to four children, in the order to visit them.
    Node(Vec<Child>),
}

/// What the dynamic program chose for a binary node.
#[derive(Clone, Copy, Default)]
struct Choice {
    /// The least area of wide nodes with which the subtree makes at most 1, 2 or 3 children.
    cost: [f32; 3],
    /// How many of 2, 3 or 4 children come from the left side. With 0, the subtree stays whole.
    left_share: [u8; 3],
    quads: u32,
}

/// The root's children. A leaf takes up to `leaf_quads` quads.
pub(super) fn collapse(nodes: &[Node], pieces: &[Piece], leaf_quads: u32) -> Vec<Child> {
    let mut choices = vec![Choice::default(); nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        choices[index] = match node.content {
            Content::Children(first) => {
                let sides = [0, 1].map(|side| choices[first as usize + side]);
                Choice::of(node.bounds().half_area(), sides, leaf_quads)
            }
            _ => Choice { quads: 1, ..Choice::default() },
        };
    }
    let root = Collapser { nodes, pieces, choices, leaf_quads }.child(0, 0);
    match root.kind {
        Kind::Node(children) => children,
        Kind::Leaf(_) => vec![root],
    }
}

impl Choice {
    fn of(area: f32, [left, right]: [Self; 2], leaf_quads: u32) -> Self {
        let quads = left.quads + right.quads;
        if quads <= leaf_quads {
            return Self { quads, ..Self::default() };
        }
        let cheaper = |a: (f32, u8), b: (f32, u8)| if b.0 < a.0 { b } else { a };
        let split = |from_left: u8, from_right: usize| {
            (left.cost[usize::from(from_left) - 1] + right.cost[from_right - 1], from_left)
        };
        let four = cheaper(cheaper(split(2, 2), split(1, 3)), split(3, 1));
        let whole = (area + four.0, 0);
        let two = cheaper(split(1, 1), whole);
        let three = cheaper(cheaper(split(1, 2), split(2, 1)), whole);
        Self { cost: [whole.0, two.0, three.0], left_share: [two.1, three.1, four.1], quads }
    }
}

struct Collapser<'a> {
    nodes: &'a [Node],
    pieces: &'a [Piece],
    choices: Vec<Choice>,
    leaf_quads: u32,
}

impl Collapser<'_> {
    /// The subtree as one child of a node at `depth`, where the root's depth is 1.
    fn child(&self, index: usize, depth: u32) -> Child {
        const WORTH_A_THREAD: u32 = 4096;
        let quads = self.choices[index].quads;
        // Quartering takes this many levels. A subtree that can afford no more gets just that.
        let levels = quads.next_power_of_two().ilog2().div_ceil(2);
        if quads <= self.leaf_quads {
            let mut leaves = ArrayVec::<_, { COMPACT_LEAF_QUADS as usize }>::new();
            self.visit_leaves(index, &mut |leaf| leaves.push(leaf));
            return self.quartered(&leaves);
        }
        if depth + levels >= TREE_DEPTH {
            let mut leaves = Vec::new();
            self.visit_leaves(index, &mut |leaf| leaves.push(leaf));
            return self.quartered(&leaves);
        }
        let mut below = ArrayVec::new();
        self.gather(index, 4, &mut below);
        let child = |&index: &usize| self.child(index, depth + 1);
        Child::node(if quads < WORTH_A_THREAD {
            below.iter().map(child).collect()
        } else {
            below.par_iter().map(child).collect()
        })
    }

    /// Appends the binary nodes that stand for a subtree as at most `count` children.
    fn gather(&self, index: usize, count: usize, children: &mut ArrayVec<usize, 4>) {
        let share = count.checked_sub(2).map_or(0, |at| self.choices[index].left_share[at]);
        match self.nodes[index].content {
            Content::Children(first) if share > 0 => {
                self.gather(first as usize, share.into(), children);
                self.gather(first as usize + 1, count - usize::from(share), children);
            }
            _ => children.push(index),
        }
    }

    /// Gives each of the subtree's pieces, from left to right.
    fn visit_leaves(&self, index: usize, visit: &mut impl FnMut(Piece)) {
        match self.nodes[index].content {
            Content::Piece(piece) => visit(self.pieces[piece as usize]),
            Content::Children(first) => {
                self.visit_leaves(first as usize, visit);
                self.visit_leaves(first as usize + 1, visit);
            }
            Content::Unused => {}
        }
    }

    /// The shallowest tree over these pieces.
    fn quartered(&self, leaves: &[Piece]) -> Child {
        if leaves.len() > self.leaf_quads as usize {
            let quarters = leaves.chunks(leaves.len().div_ceil(4));
            return Child::node(quarters.map(|quarter| self.quartered(quarter)).collect());
        }
        let bounds = leaves.iter().fold(Aabb::empty(), |all, leaf| all.union(&leaf.bounds));
        let area = leaves.iter().map(|leaf| leaf.area).sum();
        Child {
            bounds,
            kind: Kind::Leaf(leaves.iter().map(|leaf| leaf.quad).collect()),
            blocking: share_of(area, &bounds),
            work: leaves.len() as f32,
        }
    }
}

impl Child {
    fn node(mut children: Vec<Child>) -> Self {
        // Any hit ends the walk, so the best order is by the chance of one for the work.
        // The walk takes a node's quads before its nodes.
        let promise = |child: &Child| match child.kind {
            Kind::Leaf(_) => 2.0 + child.blocking / child.work,
            Kind::Node(_) => child.blocking / child.work,
        };
        children.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
        let bounds = bounds_of(&children);
        let (mut open, mut work) = (1.0, 1.0);
        for child in &children {
            let met = share_of(child.bounds.half_area(), &bounds);
            work += open * met * child.work;
            open *= 1.0 - met * child.blocking;
        }
        Self { bounds, kind: Kind::Node(children), blocking: 1.0 - open, work }
    }
}

/// The share of the lines through a box that meet a flat or convex thing of this one-sided area in it.
fn share_of(area: f32, bounds: &Aabb) -> f32 {
    (area / bounds.half_area()).min(1.0)
}

pub(super) fn bounds_of(children: &[Child]) -> Aabb {
    children.iter().fold(Aabb::empty(), |all, child| all.union(&child.bounds))
}
