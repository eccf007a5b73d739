//! Writes a BVH's nodes as `bvh/layout.hlsli` describes them, for meshes and for the top level.

use super::{Child, Kind, bounds_of, interval};
use occlude_shaders::layout::*;

/// What a shader loads at once, and what addresses count.
pub(crate) type Unit = [u32; 4];

/// The first address that a link cannot hold.
pub(crate) const ADDRESS_LIMIT: usize = 1 << (32 - LINK_SHIFT);

/// Stores the primitives in a node's leaves, which lie before its link.
pub(crate) trait Leaves {
    /// Whether the nodes are those of compact storage.
    fn is_compact(&self) -> bool;
    /// The units that this many primitives take.
    fn size(&self, count: usize) -> usize;
    /// Writes the primitive that is number `rank` from the end of `units`.
    fn write(&mut self, units: &mut [Unit], rank: usize, primitive: u32);
}

/// A BVH with room for its header.
pub(crate) struct Encoded {
    pub units: Vec<Unit>,
    pub nodes: u32,
    pub primitives: u32,
    /// The largest coordinate.
    pub largest: f32,
}

pub(crate) fn encode(root: &[Child], leaves: &mut impl Leaves) -> Encoded {
    let bounds = bounds_of(root);
    let largest =
        if root.is_empty() { 0.0 } else { bounds.min.abs().max(bounds.max.abs()).max_element() };
    let units = vec![[0; 4]; (ROOT + NODE_UNITS) as usize];
    let mut encoded = Encoded { units, nodes: 0, primitives: 0, largest };
    encoded.node(ROOT as usize, root, leaves);
    encoded
}

impl Encoded {
    /// Fills in the node at `address`, and appends everything below it.
    fn node(&mut self, address: usize, children: &[Child], store: &mut impl Leaves) {
        // The traversal takes the highest slot first. Nodes fill the slots from 0 up, leaves from 3 down.
        let nodes = children.iter().rev().filter_map(|child| match &child.kind {
            Kind::Node(below) => Some((child, below)),
            Kind::Leaf(_) => None,
        });
        let leaves = children.iter().filter_map(|child| match &child.kind {
            Kind::Leaf(primitives) => Some((child, primitives)),
            Kind::Node(_) => None,
        });
        let mut slots = [None; 4];
        let (mut node_mask, mut leaf_mask) = (0u32, 0u32);
        let mut primitives = [0; 4 * COMPACT_LEAF_QUADS as usize];
        for (slot, (child, _)) in nodes.clone().enumerate() {
            slots[slot] = Some(child);
            node_mask |= 1 << slot;
        }
        for (slot, (child, leaf)) in (0..4).rev().zip(leaves) {
            slots[slot] = Some(child);
            for (rank, &primitive) in leaf.iter().enumerate() {
                primitives[4 * rank + slot] = primitive;
                leaf_mask |= 1 << (4 * rank + slot);
            }
        }
        self.nodes += 1;
        self.primitives += leaf_mask.count_ones();

        let mut link = self.units.len() + store.size(leaf_mask.count_ones() as usize);
        // The traversal relies on aligned nodes in exact storage, and none straddles a cache line.
        if node_mask != 0 && !store.is_compact() {
            link = link.next_multiple_of(NODE_UNITS as usize);
        }
        self.units.resize(link + nodes.clone().count() * NODE_UNITS as usize, [0; 4]);
        let present = (0..primitives.len()).rev().filter(|bit| leaf_mask >> bit & 1 != 0);
        for (rank, bit) in present.enumerate() {
            store.write(&mut self.units[..link], rank, primitives[bit]);
        }

        let mut origin = bounds_of(children).center().to_array();
        let flags = if store.is_compact() { COMPACT_QUAD_BITS } else { SLOT_BITS };
        origin[0] = interval::node_origin(origin[0], flags, leaf_mask);
        let padding = 2.0 * interval::slab_bias(self.largest);
        for (axis, origin) in origin.iter_mut().enumerate() {
            *origin = interval::node_origin(*origin, 0, 0);
            self.units[address + axis] = slots.map(|slot| {
                slot.map_or(0, |Child { bounds, .. }| {
                    interval::encode(bounds.min[axis], bounds.max[axis], *origin, padding)
                })
            });
        }
        let [x, y, z] = origin.map(f32::to_bits);
        self.units[address + 3] = [x, y, z, (link as u32) << LINK_SHIFT | node_mask];

        for (rank, (_, below)) in nodes.enumerate() {
            self.node(link + rank * NODE_UNITS as usize, below, store);
        }
    }
}
