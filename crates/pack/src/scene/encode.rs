//! Writes the BVH and its quads as the bytes that `bvh/layout.hlsli` describes.

use super::quads::Quad;
use crate::bvh::{Child, Kind, bounds_of, interval};
use crate::grid::Grid;
use crate::triangles::Triangle;
use crate::{Quantization, Triangles};
use occlude_shaders::layout::*;

/// What a shader loads at once, and what addresses count.
pub(super) type Unit = [u32; 4];

/// What the BVH's leaves refer to.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub triangles: &'a Triangles<'a>,
    pub quads: &'a [Quad],
    pub grid: Option<(Grid, Quantization)>,
}

/// The scene, and how many of its units occlusion reads. `None` if it exceeds the address range.
pub(super) fn scene(root: &[Child], source: Source, with_ids: bool) -> Option<(Vec<Unit>, usize)> {
    let bounds = bounds_of(root);
    let largest =
        if root.is_empty() { 0.0 } else { bounds.min.abs().max(bounds.max.abs()).max_element() };
    let mut writer = Writer {
        source,
        padding: 2.0 * interval::slab_bias(largest),
        units: vec![[0; 4]; (ROOT + NODE_UNITS) as usize],
        ids: with_ids.then(Vec::new),
        iterations: 1,
    };
    writer.node(ROOT as usize, root);

    let Writer { mut units, ids, iterations, .. } = writer;
    let occlusion_units = units.len();
    let id_table = if with_ids { occlusion_units as u32 } else { 0 };
    let tag = if source.grid.is_some() { TAG_COMPACT } else { TAG_EXACT };
    units[0] = [tag, iterations, largest.to_bits(), id_table];
    if let Some((grid, Quantization { displacement, .. })) = source.grid {
        for axis in 0..3 {
            let fields = [grid.base[axis], grid.step[axis], displacement, 0.0];
            units[GRID as usize + axis] = fields.map(f32::to_bits);
        }
    }
    if let Some(mut ids) = ids {
        ids.resize(ids.len().next_multiple_of(4), 0);
        units.extend_from_slice(ids.as_chunks().0);
    }
    (units.len() < 1 << (32 - LINK_SHIFT)).then_some((units, occlusion_units))
}

struct Writer<'a> {
    source: Source<'a>,
    /// What every interval is padded by, whatever its size.
    padding: f32,
    units: Vec<Unit>,
    ids: Option<Vec<u32>>,
    /// A bound on a traversal's iterations.
    iterations: u32,
}

impl Writer<'_> {
    /// Fills in the node at `address`, and appends everything below it.
    fn node(&mut self, address: usize, children: &[Child]) {
        // The traversal takes the highest slot first. Nodes fill the slots from 0 up, leaves from 3 down.
        let nodes = children.iter().rev().filter_map(|child| match &child.kind {
            Kind::Node(below) => Some((child, below)),
            Kind::Leaf(_) => None,
        });
        let leaves = children.iter().filter_map(|child| match &child.kind {
            Kind::Leaf(quads) => Some((child, quads)),
            Kind::Node(_) => None,
        });
        let mut slots = [None; 4];
        let (mut node_mask, mut quad_mask) = (0u32, 0u32);
        let mut quads = [0; 4 * COMPACT_LEAF_QUADS as usize];
        for (slot, (child, _)) in nodes.clone().enumerate() {
            slots[slot] = Some(child);
            node_mask |= 1 << slot;
        }
        for (slot, (child, leaf)) in (0..4).rev().zip(leaves) {
            slots[slot] = Some(child);
            for (rank, &quad) in leaf.iter().enumerate() {
                quads[4 * rank + slot] = quad;
                quad_mask |= 1 << (4 * rank + slot);
            }
        }
        let present = (0..quads.len()).rev().filter(|bit| quad_mask >> bit & 1 != 0);
        let link = self.leaves(
            present.map(|bit| quads[bit]),
            quad_mask.count_ones() as usize,
            node_mask != 0,
        );
        self.units.resize(link + nodes.clone().count() * NODE_UNITS as usize, [0; 4]);
        self.iterations += 1 + 2 * quad_mask.count_ones();

        let mut origin = bounds_of(children).center().to_array();
        let flags = if self.source.grid.is_some() { COMPACT_QUAD_BITS } else { SLOT_BITS };
        origin[0] = interval::node_origin(origin[0], flags, quad_mask);
        for (axis, origin) in origin.iter_mut().enumerate() {
            *origin = interval::node_origin(*origin, 0, 0);
            self.units[address + axis] = slots.map(|slot| {
                slot.map_or(0, |Child { bounds, .. }| {
                    interval::encode(bounds.min[axis], bounds.max[axis], *origin, self.padding)
                })
            });
        }
        let [x, y, z] = origin.map(f32::to_bits);
        self.units[address + 3] = [x, y, z, (link as u32) << LINK_SHIFT | node_mask];

        for (rank, (_, below)) in nodes.enumerate() {
            self.node(link + rank * NODE_UNITS as usize, below);
        }
    }

    /// Appends a node's quads in reverse, and returns its link: the address after them.
    fn leaves(
        &mut self,
        quads: impl Iterator<Item = u32>,
        count: usize,
        nodes_follow: bool,
    ) -> usize {
        let per_record = if self.source.grid.is_some() { 2 } else { 1 };
        let mut link = self.units.len() + count.div_ceil(per_record) * RECORD_UNITS as usize;
        // The traversal relies on aligned nodes in exact storage, and none straddles a cache line.
        if nodes_follow && self.source.grid.is_none() {
            link = link.next_multiple_of(NODE_UNITS as usize);
        }
        self.units.resize(link, [0; 4]);
        for (rank, quad) in quads.enumerate() {
            let quad = &self.source.quads[quad as usize];
            let (record, half) = (rank / per_record, rank % per_record);
            let address = link - (record + 1) * RECORD_UNITS as usize;
            for (lane, vertex) in quad.vertices.into_iter().enumerate() {
                let words = match self.source.grid {
                    Some((grid, _)) => grid.cell(vertex).map(|cell| cell << (16 * half)),
                    None => vertex.map(f32::to_bits),
                };
                for (axis, word) in words.into_iter().enumerate() {
                    self.units[address + axis][lane] |= word;
                }
            }
            if let Some(ids) = &mut self.ids {
                let at = 2 * (address / RECORD_UNITS as usize * per_record + half);
                ids.resize(ids.len().max(at + 2), 0);
                ids[at..at + 2].copy_from_slice(&primitive_ids(quad, self.source.triangles));
            }
        }
        link
    }
}

/// For each triangle of a quad: its index, and which stored vertices are its second and third.
fn primitive_ids(quad: &Quad, triangles: &Triangles) -> [u32; 2] {
    let [a, b, c, d] = quad.vertices;
    let entry = |index: u32, stored: Triangle| {
        let original = triangles.get(index as usize);
        let place =
            |vertex: usize| stored.iter().position(|&v| v == original[vertex]).unwrap_or(0) as u32;
        let reversed = if place(2) == (place(1) + 1) % 3 { 0 } else { ENTRY_REVERSED };
        index | place(1) << MAP_TRIANGLE_BITS | reversed
    };
    [entry(quad.triangles[0], [a, b, c]), entry(quad.triangles[1], [d, b, c])]
}
