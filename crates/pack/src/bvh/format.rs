//! How many units the parts of a BVH take, and so where each lies.

use super::{Child, Kind, Node};
use occlude_shaders::layout::*;

/// What a BVH's leaves hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Exact,
    Compact,
    Instances,
}

impl Format {
    /// The most primitives in a leaf.
    pub fn leaf_size(self) -> u32 {
        if self == Self::Compact { COMPACT_LEAF_QUADS } else { 1 }
    }

    pub fn primitives_per_record(self) -> usize {
        if self == Self::Compact { 2 } else { 1 }
    }

    pub fn record_units(self) -> usize {
        (if self == Self::Instances { INSTANCE_UNITS } else { RECORD_UNITS }) as usize
    }

    /// The units of a whole BVH, with room for its header.
    pub fn size(self, root: &[Child]) -> usize {
        let link = self.link((ROOT + NODE_UNITS) as usize, root);
        link + self.size_from_link(root)
    }

    /// The link of a node whose descendants start at `start`. Its leaves' records lie between the two.
    pub(super) fn link(self, start: usize, children: &[Child]) -> usize {
        let (mut primitives, mut alignment) = (0, 1);
        for child in children {
            match &child.kind {
                Kind::Leaf(leaf) => primitives += leaf.len(),
                // The traversal relies on aligned nodes in exact storage, and none straddles a cache line.
                Kind::Node(_) if self != Self::Compact => alignment = NODE_UNITS as usize,
                Kind::Node(_) => {}
            }
        }
        let records = primitives.div_ceil(self.primitives_per_record());
        (start + records * self.record_units()).next_multiple_of(alignment)
    }

    /// The units from a node's link on: its child nodes, and then the descendants of each.
    /// A link with anything after it is aligned, so this is the same at any address.
    pub(super) fn size_from_link(self, children: &[Child]) -> usize {
        let start = nodes(children).count() * NODE_UNITS as usize;
        nodes(children).fold(start, |start, (_, node)| self.end(start, node))
    }

    /// Where a node's descendants end, if they start at `start`.
    pub(super) fn end(self, start: usize, node: &Node) -> usize {
        self.link(start, node.children) + node.size_from_link as usize
    }
}

/// The children that are nodes, in the order of their slots: the traversal takes the highest first.
pub(super) fn nodes<'a>(
    children: &'a [Child],
) -> impl Iterator<Item = (&'a Child<'a>, &'a Node<'a>)> {
    children.iter().rev().filter_map(|child| match &child.kind {
        Kind::Node(node) => Some((child, node)),
        Kind::Leaf(_) => None,
    })
}
