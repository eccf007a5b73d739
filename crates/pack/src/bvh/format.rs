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
        let primitives = |child: &Child| match &child.kind {
            Kind::Leaf(leaf) => leaf.len(),
            Kind::Node(_) => 0,
        };
        let primitives: usize = children.iter().map(primitives).sum();
        let end = start + primitives.div_ceil(self.primitives_per_record()) * self.record_units();
        match nodes(children).next() {
            // An aligned node lies in two of the cache's sectors, not three.
            Some((_, node)) if self != Self::Compact => {
                (end - node.phase()).next_multiple_of(NODE_ALIGNMENT as usize) + node.phase()
            }
            _ => end,
        }
    }

    /// The units from a node's link on: its child nodes, and then the descendants of each.
    /// A link with anything after it is aligned, so this is the same at any address.
    pub(super) fn size_from_link(self, children: &[Child]) -> usize {
        let link = nodes(children).next().map_or(0, |(_, node)| node.phase());
        let start = link + nodes(children).map(|(_, node)| node.units()).sum::<usize>();
        nodes(children).fold(start, |start, (_, node)| self.end(start, node)) - link
    }

    /// Where a node's descendants end, if they start at `start`.
    pub(super) fn end(self, start: usize, node: &Node) -> usize {
        self.link(start, node.children) + node.size_from_link as usize
    }
}

impl Node<'_> {
    pub(super) fn units(&self) -> usize {
        (if self.frame.is_some() { ORIENTED_UNITS } else { NODE_UNITS }) as usize
    }

    /// How far past an aligned address the link to it lies. An odd link marks oriented nodes.
    fn phase(&self) -> usize {
        self.frame.is_some().into()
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
