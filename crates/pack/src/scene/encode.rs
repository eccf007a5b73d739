//! Writes a mesh's header, quads and primitive ID table, as `bvh/layout.hlsli` describes them.

use super::presplit::Cell;
use super::quads::Quad;
use crate::Quantization;
use crate::bvh::{self, ADDRESS_LIMIT, Child, Encoded, Format, Output, Unit};
use crate::grid::Grid;
use occlude_shaders::layout::*;
use rayon::prelude::*;

/// What the BVH's leaves refer to. Their primitives count the quads first, and then the cells.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub quads: &'a [Quad],
    pub cells: &'a [Cell],
    /// Whether each triangle is a twin. It may be empty if none is.
    pub twins: &'a [bool],
    pub grid: Option<(Grid, Quantization)>,
    pub format: Format,
    /// The number of primitives in the leaves.
    pub references: usize,
}

impl Source<'_> {
    /// A primitive's quad, and the index of its cell if the quad was pre-split.
    pub fn quad(&self, primitive: u32) -> (&Quad, Option<usize>) {
        let cell = (primitive as usize).checked_sub(self.quads.len());
        (&self.quads[cell.map_or(primitive, |cell| self.cells[cell].quad) as usize], cell)
    }

    /// For each triangle of a quad: its index, its vertex order, and whether it is a twin.
    fn primitive_ids(&self, quad: &Quad) -> [u32; 2] {
        let is_twin = |id: u32| self.twins.get((id & PRIMITIVE_ID_MASK) as usize) == Some(&true);
        quad.ids.map(|id| if is_twin(id) { id | ENTRY_TWIN } else { id })
    }

    /// Writes the record of one quad, or of up to two in compact storage. The cells start at `first_cell`.
    fn record(&self, primitives: &[u32], first_cell: usize, mut output: Output) {
        let mut units = [[0; 4]; RECORD_UNITS as usize];
        for (half, &primitive) in primitives.iter().enumerate() {
            let (quad, cell) = self.quad(primitive);
            for (lane, &vertex) in quad.vertices.iter().enumerate() {
                let words = match self.grid {
                    Some((grid, _)) => grid.cell(vertex),
                    None => bytemuck::cast(vertex),
                };
                for (unit, word) in units.iter_mut().zip(words) {
                    unit[lane] |= word << (16 * half);
                }
            }
            if let Some(ids) = &mut output.ids {
                ids[half] = match cell {
                    Some(cell) => [ENTRY_CELL | (first_cell + 2 * cell) as u32; 2],
                    None => self.primitive_ids(quad),
                };
            }
        }
        output.units.copy_from_slice(&units);
    }

    /// A cell's corners, with the true entries of its quad.
    fn cell(&self, cell: &Cell) -> [Unit; 2] {
        let entries = self.primitive_ids(&self.quads[cell.quad as usize]);
        [0, 1].map(|side| {
            let [x, y, z] = cell.corners[side].map(f32::to_bits);
            [x, y, z, entries[side]]
        })
    }
}

/// The mesh, and how many of its units occlusion reads. `None` if it exceeds the address range.
pub(super) fn mesh(root: &[Child], source: Source, with_ids: bool) -> Option<(Vec<Unit>, usize)> {
    let Source { format, cells, .. } = source;
    let occlusion_units = format.size(root);
    let quads = occlusion_units / format.record_units() * format.primitives_per_record();
    let first_cell = occlusion_units + quads.div_ceil(2);
    let size = if with_ids { first_cell + 2 * cells.len() } else { occlusion_units };
    let mut all = (size < ADDRESS_LIMIT).then(|| vec![[0; 4]; size])?;

    let (units, rest) = all.split_at_mut(occlusion_units);
    let ids = rest.split_at_mut_checked(first_cell - occlusion_units).map(|(ids, rest)| {
        (rest.as_chunks_mut().0, cells).into_par_iter().for_each(|(to, it)| *to = source.cell(it));
        bytemuck::cast_slice_mut(ids)
    });
    let record = |primitives: &[u32], output: Output| source.record(primitives, first_cell, output);
    let Encoded { nodes, largest } =
        bvh::encode(root, format, Output { start: 0, units, ids }, record);

    let id_table = if with_ids { occlusion_units as u32 } else { 0 };
    let tag = if source.grid.is_some() { TAG_COMPACT } else { TAG_EXACT };
    units[0] = [tag, 1 + nodes + 2 * source.references as u32, largest.to_bits(), id_table];
    if let Some((grid, Quantization { displacement, .. })) = source.grid {
        for axis in 0..3 {
            let fields = [grid.base[axis], grid.step[axis], displacement, 0.0];
            units[GRID as usize + axis] = fields.map(f32::to_bits);
        }
    }
    Some((all, occlusion_units))
}
