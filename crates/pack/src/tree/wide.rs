//! Collapses the binary tree into the cheapest four-wide one, by the dynamic
//! program of Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on
//! GPUs Through Compressed Wide BVHs" (2017).

use super::binary::{Content, Node};
use obvhs::aabb::Aabb;
use occlude_shaders::layout::TREE_DEPTH;

/// A box in a wide node, and what lies in it.
#[derive(Debug)]
pub(super) struct Child {
    pub bounds: Aabb,
    pub kind: Kind,
    /// The triangles' area.
    area: f32,
}

#[derive(Debug)]
pub(super) enum Kind {
    /// Indices of quads.
    Leaf(Vec<u32>),
    /// Up to four children, the likeliest to block a ray first.
    Node(Vec<Child>),
}

/// For each binary node, what the dynamic program chose.
#[derive(Clone, Copy, Default)]
struct Choice {
    /// The least cost of the subtree as at most 1, 2 or 3 children.
    cost: [f32; 3],
    /// How many of 2, 3 or 4 children come from the left side.
    left_share: [u8; 3],
    quads: u32,
}

/// The root's children.
pub(super) fn collapse(nodes: &[Node], leaf_quads: usize) -> Vec<Child> {
    let mut children = Vec::new();
    if !nodes.is_empty() {
        let tree = Collapser { nodes, choices: choose(nodes, leaf_quads), leaf_quads };
        tree.gather(0, 4, 1, &mut children);
    }
    children
}

fn choose(nodes: &[Node], leaf_quads: usize) -> Vec<Choice> {
    let mut parents_first = vec![0];
    for at in 0..nodes.len() {
        if let Content::Children(first) = nodes[parents_first[at] as usize].content {
            parents_first.extend([first, first + 1]);
        }
    }
    let mut choices = vec![Choice::default(); nodes.len()];
    for index in parents_first.into_iter().rev().map(|index| index as usize) {
        let area = nodes[index].bounds.half_area();
        choices[index] = match nodes[index].content {
            Content::Quad(..) => Choice { cost: [0.0; 3], left_share: [0; 3], quads: 1 },
            Content::Children(first) => {
                let [left, right] = [0, 1].map(|side| choices[first as usize + side]);
                let best = [2, 3, 4].map(|count: usize| {
                    let split = |share: usize| left.cost[share - 1] + right.cost[count - share - 1];
                    let share = (1..count).min_by(|&a, &b| split(a).total_cmp(&split(b)));
                    share.map_or((0.0, 1), |share| (split(share), share as u8))
                });
                let quads = left.quads + right.quads;
                if quads as usize <= leaf_quads {
                    Choice { cost: [0.0; 3], left_share: [0; 3], quads }
                } else {
                    let whole = area + best[2].0;
                    let mut left_share = best.map(|(_, share)| share);
                    for count in 0..2 {
                        if whole < best[count].0 {
                            left_share[count] = 0;
                        }
                    }
                    let cost = [whole, best[0].0.min(whole), best[1].0.min(whole)];
                    Choice { cost, left_share, quads }
                }
            }
        };
    }
    choices
}

struct Collapser<'a> {
    nodes: &'a [Node],
    choices: Vec<Choice>,
    leaf_quads: usize,
}

impl Collapser<'_> {
    /// Appends the subtree as at most `count` children of a node at `depth`.
    fn gather(&self, index: usize, count: usize, depth: u32, children: &mut Vec<Child>) {
        let share = count.checked_sub(2).map_or(0, |at| self.choices[index].left_share[at]);
        match self.nodes[index].content {
            Content::Children(first) if share > 0 => {
                self.gather(first as usize, share.into(), depth, children);
                self.gather(first as usize + 1, count - usize::from(share), depth, children);
            }
            _ => children.push(self.child(index, depth)),
        }
    }

    fn child(&self, index: usize, depth: u32) -> Child {
        let quads = self.choices[index].quads;
        // Quartering takes this many levels. A subtree that can afford no more gets just that.
        let levels = quads.next_power_of_two().ilog2().div_ceil(2);
        if quads as usize <= self.leaf_quads || depth + levels >= TREE_DEPTH {
            return self.quartered(&self.leaves(index));
        }
        let mut children = Vec::with_capacity(4);
        self.gather(index, 4, depth + 1, &mut children);
        Child::node(children)
    }

    /// The subtree's quads, with their boxes and areas, from left to right.
    fn leaves(&self, index: usize) -> Vec<(u32, Aabb, f32)> {
        let (mut leaves, mut pending) = (Vec::new(), vec![index]);
        while let Some(index) = pending.pop() {
            match self.nodes[index].content {
                Content::Quad(quad, area) => leaves.push((quad, self.nodes[index].bounds, area)),
                Content::Children(first) => pending.extend([first as usize + 1, first as usize]),
            }
        }
        leaves
    }

    fn quartered(&self, leaves: &[(u32, Aabb, f32)]) -> Child {
        if leaves.len() > self.leaf_quads {
            let quarters = leaves.chunks(leaves.len().div_ceil(4));
            return Child::node(quarters.map(|quarter| self.quartered(quarter)).collect());
        }
        Child {
            bounds: leaves.iter().fold(Aabb::empty(), |all, leaf| all.union(&leaf.1)),
            kind: Kind::Leaf(leaves.iter().map(|leaf| leaf.0).collect()),
            area: leaves.iter().map(|leaf| leaf.2).sum(),
        }
    }
}

impl Child {
    fn node(mut children: Vec<Child>) -> Self {
        children.sort_by(|a, b| b.area.total_cmp(&a.area));
        Self {
            bounds: bounds_of(&children),
            area: children.iter().map(|child| child.area).sum(),
            kind: Kind::Node(children),
        }
    }
}

pub(super) fn bounds_of(children: &[Child]) -> Aabb {
    children.iter().fold(Aabb::empty(), |all, child| all.union(&child.bounds))
}
