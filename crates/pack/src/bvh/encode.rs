//! Writes a BVH's nodes as `bvh/layout.hlsli` describes them, for meshes and for the top level.

use super::{Child, Format, Frame, Kind, Node, bounds_of, format, interval};
use arrayvec::ArrayVec;
use obvhs::aabb::Aabb;
use occlude_shaders::layout::*;
use rayon::prelude::*;

/// What a shader loads at once, and what addresses count.
pub(crate) type Unit = [u32; 4];

/// The first address that a link cannot hold.
pub(crate) const ADDRESS_LIMIT: usize = 1 << (32 - LINK_SHIFT);

/// The part of the bytes that is left to write. It must hold zeros, which stay as padding.
pub(crate) struct Output<'a> {
    /// The address of the first unit.
    pub start: usize,
    pub units: &'a mut [Unit],
    /// The primitive ID table's entries for the records among those units, a quad at a time.
    pub ids: Option<&'a mut [[u32; 2]]>,
}

impl Output<'_> {
    /// Splits off all before the address `end`.
    fn take(&mut self, end: usize, format: Format) -> Self {
        let start = std::mem::replace(&mut self.start, end);
        let records = end / format.record_units() - start / format.record_units();
        let ids = ..records * format.primitives_per_record();
        Self {
            start,
            units: self.units.split_off_mut(..end - start).unwrap_or_default(),
            ids: self.ids.as_mut().and_then(|all| all.split_off_mut(ids)),
        }
    }
}

/// What a BVH's header needs.
pub(crate) struct Encoded {
    pub nodes: u32,
    /// The largest coordinate.
    pub largest: f32,
}

/// Writes all but the header to an output of [`Format::size`]. `record` writes the record of some primitives.
pub(crate) fn encode(
    root: &[Child],
    format: Format,
    mut output: Output,
    record: impl Fn(&[u32], Output) + Sync,
) -> Encoded {
    let bounds = bounds_of(root);
    let largest =
        if root.is_empty() { 0.0 } else { bounds.min.abs().max(bounds.max.abs()).max_element() };
    let encoder = Encoder { format, padding: 2.0 * interval::slab_bias(largest), record };
    let node = &mut output.take((ROOT + NODE_UNITS) as usize, format).units[ROOT as usize..];
    Encoded { nodes: encoder.subtree(root, None, node, output), largest }
}

struct Encoder<R> {
    format: Format,
    padding: f32,
    record: R,
}

impl<R: Fn(&[u32], Output) + Sync> Encoder<R> {
    /// Writes a node and its descendants, and returns the number of nodes.
    fn subtree(
        &self,
        children: &[Child],
        frame: Option<&Frame>,
        node: &mut [Unit],
        mut below: Output,
    ) -> u32 {
        const WORTH_A_THREAD: usize = 8192;
        let (format, size) = (self.format, below.units.len());
        let link = format.link(below.start, children);

        // The traversal takes the highest slot first. Nodes fill the slots from 0 up, leaves from 3 down.
        let mut slots = [None; 4];
        let (mut node_mask, mut leaf_mask) = (0u32, 0u32);
        for (slot, (child, _)) in format::nodes(children).enumerate() {
            slots[slot] = Some(child);
            node_mask |= 1 << slot;
        }
        let leaves = children.iter().filter_map(|child| match &child.kind {
            Kind::Leaf(primitives) => Some((child, primitives)),
            Kind::Node(_) => None,
        });
        let mut primitives = ArrayVec::<u32, { 4 * COMPACT_LEAF_QUADS as usize }>::new();
        for rank in (0..format.leaf_size() as usize).rev() {
            for (slot, (child, leaf)) in (0..4).rev().zip(leaves.clone()) {
                if let Some(&primitive) = leaf.get(rank) {
                    slots[slot] = Some(child);
                    leaf_mask |= 1 << (4 * rank + slot);
                    primitives.push(primitive);
                }
            }
        }
        let link_word = (link as u32) << LINK_SHIFT | node_mask;
        match frame {
            Some(frame) => oriented_node(slots, frame, leaf_mask, link_word, node),
            None => self.node(slots, leaf_mask, link_word, node),
        }

        // The primitives of the highest bits lie nearest the link, and any padding farthest.
        let records = primitives.chunks(format.primitives_per_record());
        below.take(link - records.len() * format.record_units(), format);
        for primitives in records.rev() {
            (self.record)(primitives, below.take(below.start + format.record_units(), format));
        }

        let nodes = format::nodes(children).map(|(_, node)| node);
        let mut units = below.take(link + nodes.map(Node::units).sum::<usize>(), format);
        let subtrees = format::nodes(children).map(|(_, node)| {
            let own = units.take(units.start + node.units(), format).units;
            (node.children, node.frame, own, below.take(format.end(below.start, node), format))
        });
        let write = |(children, frame, node, below)| self.subtree(children, frame, node, below);
        1 + if size < WORTH_A_THREAD {
            subtrees.map(write).sum::<u32>()
        } else {
            Vec::from_iter(subtrees).into_par_iter().map(write).sum()
        }
    }

    fn node(&self, slots: [Option<&Child>; 4], leaf_mask: u32, link: u32, units: &mut [Unit]) {
        let bounds = slots.iter().flatten().fold(Aabb::empty(), |all, it| all.union(&it.bounds));
        let mut origin = bounds.center().to_array();
        let flags = if self.format == Format::Compact { COMPACT_QUAD_BITS } else { SLOT_BITS };
        origin[0] = interval::node_origin(origin[0], flags, leaf_mask);
        for (axis, origin) in origin.iter_mut().enumerate() {
            *origin = interval::node_origin(*origin, 0, 0);
            units[axis] = intervals(slots, axis, *origin, self.padding);
        }
        let [x, y, z] = origin.map(f32::to_bits);
        units[3] = [x, y, z, link];
    }
}

fn oriented_node(
    slots: [Option<&Child>; 4],
    frame: &Frame,
    leaf_mask: u32,
    link: u32,
    units: &mut [Unit],
) {
    for axis in 0..3 {
        units[axis] = intervals(slots, axis, 0.0, 0.0);
        let column = frame.matrix.col(axis).extend(frame.origin[axis]);
        units[NODE_UNITS as usize + axis] = column.to_array().map(f32::to_bits);
    }
    units[3] = [leaf_mask, frame.reach.to_bits(), 0, link];
}

fn intervals(slots: [Option<&Child>; 4], axis: usize, origin: f32, padding: f32) -> Unit {
    slots.map(|slot| {
        slot.map_or(0, |Child { bounds, .. }| {
            interval::encode(bounds.min[axis], bounds.max[axis], origin, padding)
        })
    })
}
