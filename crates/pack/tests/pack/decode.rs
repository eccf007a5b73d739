//! Reads a scene's bytes as `tree/layout.hlsli` describes them, sharing no code with the packer.

use crate::meshes::Triangle;
use glam::DVec3;
use occlude_pack::Scene;
use occlude_shaders::layout::*;
use std::array::from_fn;

/// All that a walk can reach.
#[derive(Default)]
pub struct Tree {
    pub triangles: Vec<Reached>,
    pub nodes: u32,
    /// The most nodes on a path from the root.
    pub depth: u32,
    /// The header's bound on a walk's turns.
    pub turns: u32,
}

/// One half of a quad. A lone triangle's second half repeats a vertex.
pub struct Reached {
    /// The caller's index, by the map.
    pub index: usize,
    /// In the caller's order, by the map.
    pub vertices: Triangle,
    /// What all the boxes on its path have in common.
    pub bounds: [DVec3; 2],
}

pub fn decode(scene: &Scene) -> Tree {
    let units: &[[u32; 4]] = bytemuck::cast_slice(scene.bytes());
    let [tag, turns, _, map] = units[0];
    let map = units[map as usize..].as_flattened();
    let reader = Reader { units, map, compact: tag == TAG_COMPACT };
    let mut tree = Tree { turns, ..Tree::default() };
    reader.node(ROOT, 1, [DVec3::MIN, DVec3::MAX], &mut tree);
    tree
}

struct Reader<'a> {
    units: &'a [[u32; 4]],
    map: &'a [u32],
    compact: bool,
}

impl Reader<'_> {
    fn unit(&self, address: u32) -> [u32; 4] {
        self.units[address as usize]
    }

    fn node(&self, address: u32, depth: u32, [min, max]: [DVec3; 2], tree: &mut Tree) {
        (tree.nodes, tree.depth) = (tree.nodes + 1, tree.depth.max(depth));
        assert!(self.compact || address.is_multiple_of(NODE_UNITS));
        let floats = |words: [u32; 3]| DVec3::from(words.map(|word| f32::from_bits(word).into()));
        let [x, y, z, link] = self.unit(address + 3);
        let bounds = |slot: u32| {
            let words = from_fn(|axis| self.unit(address + axis as u32)[slot as usize]);
            let centre = floats([x, y, z]) + floats(words);
            let half = floats(words.map(|word| word << BOX_SHIFT)).abs();
            [min.max(centre - half), max.min(centre + half)]
        };
        let quads = x & if self.compact { COMPACT_QUAD_BITS } else { SLOT_BITS };
        for (rank, bit) in (0..).zip(set_bits(quads).rev()) {
            tree.triangles.extend(self.quad(link >> LINK_SHIFT, rank, bounds(bit % 4)));
        }
        for slot in set_bits(link & SLOT_BITS) {
            self.node((link >> LINK_SHIFT) + NODE_UNITS * slot, depth + 1, bounds(slot), tree);
        }
    }

    fn quad(&self, link: u32, rank: u32, bounds: [DVec3; 2]) -> [Reached; 2] {
        let per_record = if self.compact { 2 } else { 1 };
        let (record, half) = (link - RECORD_UNITS * (rank / per_record + 1), rank % per_record);
        let coordinate = |corner: usize, axis: u32| {
            let word = self.unit(record + axis)[corner];
            let [base, step, ..] = self.unit(GRID + axis).map(f32::from_bits);
            match self.compact {
                true => base + (word >> (16 * half) & 0xffff) as f32 * step,
                false => f32::from_bits(word),
            }
        };
        from_fn(|second| {
            let word = self.map[2 * (record / RECORD_UNITS * per_record + half) as usize + second];
            let places = (word >> MAP_TRIANGLE_BITS) as usize;
            let (b, c) = (places & 3, places >> 2);
            let corner = |place: usize| [3 * second, 1, 2][place];
            let vertices = [(6 - b - c) % 3, b, c]
                .map(|place| from_fn(|axis| coordinate(corner(place), axis as u32)));
            Reached { index: (word & MAP_TRIANGLE_MASK) as usize, vertices, bounds }
        })
    }
}

fn set_bits(word: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..u32::BITS).filter(move |bit| word >> bit & 1 != 0)
}
