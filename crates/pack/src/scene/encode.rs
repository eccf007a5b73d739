//! Writes a mesh's header, quads and primitive ID table, as `bvh/layout.hlsli` describes them.

use super::presplit::Cell;
use super::quads::Quad;
use crate::bvh::{self, ADDRESS_LIMIT, Child, Encoded, Leaves, Unit};
use crate::grid::Grid;
use crate::triangles::Triangle;
use crate::{Quantization, Triangles};
use occlude_shaders::layout::*;

/// What the BVH's leaves refer to. Their primitives count the quads first, and then the cells.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub triangles: &'a Triangles<'a>,
    pub quads: &'a [Quad],
    pub cells: &'a [Cell],
    /// Whether each triangle is a twin. It may be empty if none is.
    pub twins: &'a [bool],
    pub grid: Option<(Grid, Quantization)>,
}

impl Source<'_> {
    /// A primitive's quad, and the index of its cell if the quad was pre-split.
    pub fn quad(&self, primitive: u32) -> (&Quad, Option<usize>) {
        let cell = (primitive as usize).checked_sub(self.quads.len());
        (&self.quads[cell.map_or(primitive, |cell| self.cells[cell].quad) as usize], cell)
    }

    /// For each triangle of a quad: its index, its vertex order, and whether it is a twin.
    fn primitive_ids(&self, quad: &Quad) -> [u32; 2] {
        let [a, b, c, d] = quad.vertices;
        let entry = |index: u32, stored: Triangle| {
            let original = self.triangles.get(index as usize);
            let place = |vertex: usize| {
                stored.iter().position(|&v| v == original[vertex]).unwrap_or(0) as u32
            };
            let reversed = if place(2) == (place(1) + 1) % 3 { 0 } else { ENTRY_REVERSED };
            let twin = if self.twins.get(index as usize) == Some(&true) { ENTRY_TWIN } else { 0 };
            index | place(1) << PRIMITIVE_ID_BITS | reversed | twin
        };
        [entry(quad.triangles[0], [a, b, c]), entry(quad.triangles[1], [d, b, c])]
    }
}

/// The mesh, and how many of its units occlusion reads. `None` if it exceeds the address range.
pub(super) fn mesh(root: &[Child], source: Source, with_ids: bool) -> Option<(Vec<Unit>, usize)> {
    let mut records = Records { source, ids: with_ids.then(Vec::new), split: Vec::new() };
    let Encoded { mut units, nodes, primitives, largest } = bvh::encode(root, &mut records);
    let occlusion_units = units.len();
    let id_table = if with_ids { occlusion_units as u32 } else { 0 };
    let tag = if source.grid.is_some() { TAG_COMPACT } else { TAG_EXACT };
    units[0] = [tag, 1 + nodes + 2 * primitives, largest.to_bits(), id_table];
    if let Some((grid, Quantization { displacement, .. })) = source.grid {
        for axis in 0..3 {
            let fields = [grid.base[axis], grid.step[axis], displacement, 0.0];
            units[GRID as usize + axis] = fields.map(f32::to_bits);
        }
    }
    if let Some(mut ids) = records.ids {
        ids.resize(ids.len().next_multiple_of(2), [0; 2]);
        // The cells follow the table, and take the true entries from it.
        let first_cell = units.len() + ids.len() / 2;
        let mut cells = Vec::with_capacity(2 * records.split.len());
        for (at, cell) in records.split {
            let pointer = ENTRY_CELL | (first_cell + cells.len()) as u32;
            let entries = std::mem::replace(&mut ids[at], [pointer; 2]);
            for (corner, entry) in source.cells[cell].corners.into_iter().zip(entries) {
                let [x, y, z] = corner.map(f32::to_bits);
                cells.push([x, y, z, entry]);
            }
        }
        units.extend_from_slice(ids.as_flattened().as_chunks().0);
        units.append(&mut cells);
    }
    (units.len() < ADDRESS_LIMIT).then_some((units, occlusion_units))
}

struct Records<'a> {
    source: Source<'a>,
    /// The primitive ID table, a quad at a time.
    ids: Option<Vec<[u32; 2]>>,
    /// The place in `ids` and the cell of each reference to a pre-split quad.
    split: Vec<(usize, usize)>,
}

impl Records<'_> {
    fn quads_per_record(&self) -> usize {
        if self.is_compact() { 2 } else { 1 }
    }
}

impl Leaves for Records<'_> {
    fn is_compact(&self) -> bool {
        self.source.grid.is_some()
    }

    fn size(&self, count: usize) -> usize {
        count.div_ceil(self.quads_per_record()) * RECORD_UNITS as usize
    }

    fn write(&mut self, units: &mut [Unit], rank: usize, primitive: u32) {
        let (source, per_record) = (self.source, self.quads_per_record());
        let (quad, cell) = source.quad(primitive);
        let (address, half) = (units.len() - self.size(rank + 1), rank % per_record);
        for (lane, vertex) in quad.vertices.into_iter().enumerate() {
            let words = match source.grid {
                Some((grid, _)) => grid.cell(vertex).map(|cell| cell << (16 * half)),
                None => vertex.map(f32::to_bits),
            };
            for (axis, word) in words.into_iter().enumerate() {
                units[address + axis][lane] |= word;
            }
        }
        if let Some(ids) = &mut self.ids {
            let at = address / RECORD_UNITS as usize * per_record + half;
            ids.resize(ids.len().max(at + 1), [0; 2]);
            ids[at] = source.primitive_ids(quad);
            self.split.extend(cell.map(|cell| (at, cell)));
        }
    }
}
