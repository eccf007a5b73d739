//! Reads untrusted bytes as the traversal does, and checks their structure on the way.

use super::ValidationError::{self, *};
use crate::Triangles;
use crate::bvh::interval::slab_bias;
use crate::grid::Grid;
use crate::rounding::wide;
use crate::triangles::Triangle;
use glam::DVec3;
use occlude_shaders::layout::*;
use std::array::from_fn;

/// The least and the greatest corner.
pub(super) type Aabb = [DVec3; 2];

/// All that a traversal can reach.
pub(super) struct Bvh {
    pub root: Vec<Child>,
    pub grid: Option<Grid>,
    /// The farthest that the header says a vertex moved.
    pub displacement: f32,
    pub has_id_table: bool,
    pub nodes: usize,
    pub quads: usize,
    pub depth: u32,
}

/// A node's quads and child nodes come in the order of an any-hit traversal.
pub(super) struct Child {
    pub bounds: Aabb,
    pub kind: Kind,
}

pub(super) enum Kind {
    Quad(Box<Quad>),
    Node(Vec<Child>),
}

pub(super) struct Quad {
    pub address: i64,
    pub triangles: [Triangle; 2],
    /// Each triangle's entry in the primitive ID table, or zero without one.
    pub ids: [u32; 2],
    /// A ray through this AABB passes every slab test from the root down, however they round.
    pub safe_bounds: Aabb,
}

pub(super) fn decode(bytes: &[u8]) -> Result<Bvh, ValidationError> {
    let (units, []) = bytes.as_chunks() else { return Err(Length(bytes.len())) };
    let units = Units(units);
    let [[tag, allowed, largest, id_table], x, y, z] = units.read("header", 0)?;
    if tag != TAG_EXACT && tag != TAG_COMPACT {
        return Err(UnknownTag(tag));
    }
    let field = |index: usize| [x, y, z].map(|axis| f32::from_bits(axis[index]));
    let grid = (tag == TAG_COMPACT).then(|| Grid { base: field(0), step: field(1) });
    let (largest, displacement) = (f32::from_bits(largest), field(2)[0]);
    // Padding and snapping may take a coordinate a little past the limit.
    let is_length =
        |x: f32| x.is_sign_positive() && f64::from(x) <= 2.0 * Triangles::MAX_COORDINATE;
    // A GPU may flush a subnormal to zero.
    let is_sound = |Grid { base, step }| {
        base.iter().all(|&x| x == 0.0 || x.is_normal()) && step.iter().all(|x| x.is_normal())
    };
    for (name, is_right) in [
        ("largest coordinate", is_length(largest)),
        ("displacement", is_length(displacement)),
        ("grid", grid.is_none_or(is_sound)),
    ] {
        is_right.then_some(()).ok_or(Header(name))?;
    }
    let has_id_table = id_table != 0;
    let bvh =
        Bvh { root: Vec::new(), grid, displacement, has_id_table, nodes: 0, quads: 0, depth: 0 };
    let visited = vec![false; units.0.len()];
    let mut decoder = Decoder { units, largest, id_table, visited, bvh };
    let root = decoder.node(ROOT.into(), 1, [DVec3::MIN, DVec3::MAX])?;
    let needed = 1 + decoder.bvh.nodes as u64 + 2 * decoder.bvh.quads as u64;
    if u64::from(allowed) < needed {
        return Err(IterationBound { allowed, needed });
    }
    Ok(Bvh { root, ..decoder.bvh })
}

struct Units<'a>(&'a [[u8; 16]]);

impl Units<'_> {
    fn read<const N: usize>(
        &self,
        part: &'static str,
        address: i64,
    ) -> Result<[[u32; 4]; N], ValidationError> {
        let units = usize::try_from(address).ok().and_then(|at| self.0.get(at..)?.first_chunk());
        Ok(units.ok_or(OutOfBounds(part, address))?.map(bytemuck::cast))
    }
}

struct Decoder<'a> {
    units: Units<'a>,
    largest: f32,
    id_table: u32,
    visited: Vec<bool>,
    bvh: Bvh,
}

impl Decoder<'_> {
    fn node(
        &mut self,
        address: i64,
        depth: u32,
        safe: Aabb,
    ) -> Result<Vec<Child>, ValidationError> {
        let [x, y, z, frame @ [flags, _, _, link]] = self.units.read("node", address)?;
        let compact = self.bvh.grid.is_some();
        if !compact && address % i64::from(NODE_UNITS) != 0 {
            return Err(MisalignedNode(address));
        }
        if std::mem::replace(&mut self.visited[address as usize], true) {
            return Err(SharedNode(address));
        }
        if depth > TREE_DEPTH {
            return Err(TooDeep(address));
        }
        (self.bvh.nodes, self.bvh.depth) = (self.bvh.nodes + 1, self.bvh.depth.max(depth));

        let largest = self.largest;
        let aabbs = |slot: u32| {
            let words = [x, y, z].map(|axis| axis[slot as usize]);
            let (bounds, [min, max]) =
                aabbs(from_fn(|axis| frame[axis]), words, largest).ok_or(BadAabb(address))?;
            Ok((bounds, [min.max(safe[0]), max.min(safe[1])]))
        };
        let (slots, link) = (link & SLOT_BITS, i64::from(link >> LINK_SHIFT));
        let quads = flags & if compact { COMPACT_QUAD_BITS } else { SLOT_BITS };
        let mut children = Vec::new();
        for (rank, bit) in (0..).zip(highest_first(quads)) {
            let (bounds, safe) = aabbs(bit % 4)?;
            let (record, half) = if compact { (rank / 2, rank % 2) } else { (3 - bit, 0) };
            let quad = self.quad(link - i64::from(RECORD_UNITS * (record + 1)), half, safe)?;
            children.push(Child { bounds, kind: Kind::Quad(quad.into()) });
        }
        for slot in highest_first(slots) {
            let (bounds, safe) = aabbs(slot)?;
            let below = self.node(link + i64::from(NODE_UNITS * slot), depth + 1, safe)?;
            children.push(Child { bounds, kind: Kind::Node(below) });
        }
        Ok(children)
    }

    /// In compact storage, `half` picks one of the record's two quads.
    fn quad(
        &mut self,
        address: i64,
        half: u32,
        safe_bounds: Aabb,
    ) -> Result<Quad, ValidationError> {
        self.bvh.quads += 1;
        let record: [_; 3] = self.units.read("quad", address)?;
        let vertex = |index: usize| {
            let words = record.map(|axis| axis[index]);
            let vertex = match self.bvh.grid {
                None => words.map(f32::from_bits),
                Some(Grid { base, step }) => {
                    let offset =
                        wide(words.map(|w| (w >> (16 * half) & 0xffff) as f32)) * wide(step);
                    let vertex = wide(base) + offset;
                    let fits = |v: DVec3| v.as_vec3().as_dvec3() == v;
                    if !(fits(offset) && fits(vertex)) {
                        return Err(InexactGrid(address));
                    }
                    vertex.as_vec3().into()
                }
            };
            let is_inside = vertex.iter().all(|x| x.abs() <= self.largest);
            is_inside.then_some(vertex).ok_or(BadVertex(address))
        };
        let [a, b, c, d] = [vertex(0)?, vertex(1)?, vertex(2)?, vertex(3)?];
        let mut ids = [0; 2];
        if self.bvh.has_id_table {
            let per_record = if self.bvh.grid.is_some() { 2 } else { 1 };
            let entry = 2 * (address / i64::from(RECORD_UNITS) * per_record + i64::from(half));
            let [unit] = self.units.read("primitive ID", i64::from(self.id_table) + entry / 4)?;
            ids = from_fn(|second| unit[(entry % 4) as usize + second]);
            if ids[0] & ENTRY_CELL == ENTRY_CELL {
                let cell = self.units.read("cell", (ids[0] & MAP_TRIANGLE_MASK).into())?;
                ids = cell.map(|corner| corner[3]);
            }
        }
        Ok(Quad { address, triangles: [[a, b, c], [d, b, c]], ids, safe_bounds })
    }
}

/// A slot's AABB as stored, and shrunk by the slab test's error. `None` if that test could overflow.
fn aabbs(origin: [u32; 3], words: [u32; 3], largest: f32) -> Option<(Aabb, Aabb)> {
    let floats = |words: [u32; 3]| wide(words.map(f32::from_bits));
    let (origin, centre) = (floats(origin), floats(words));
    let half = floats(words.map(|word| word << BOX_SHIFT)).abs();
    let bias = f64::from(slab_bias(largest));
    // An inverse direction reaches 2 / bias, and its products with these must stay finite.
    let limit = DVec3::splat(bias * 2f64.powi(120));
    // The slab test's share of each padding, by docs/numerics.md. The rest is for a builder's own rounding.
    let error = (centre.abs() + half) * gamma(INTERVAL_PADDING - 1) + bias;
    let margin = |plane: DVec3| error + plane.abs() * gamma(COORDINATE_PADDING - 3);
    let [min, max] = [origin + centre - half, origin + centre + half];
    let is_in_range = (origin.abs() + centre.abs() + half).cmple(limit).all();
    is_in_range.then(|| ([min, max], [min + margin(min), max - margin(max)]))
}

fn highest_first(bits: u32) -> impl Iterator<Item = u32> {
    (0..u32::BITS).rev().filter(move |bit| bits >> bit & 1 != 0)
}
