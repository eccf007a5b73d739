//! Reads untrusted bytes as the traversal does, and checks their structure on the way.

use super::ValidationError::{self, *};
use super::frames::Frame;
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
    /// In a top level, the address of the transforms.
    pub transforms: Option<u32>,
    /// The header's largest coordinate.
    pub largest: f32,
    /// The header's bound on iterations.
    allowed: u32,
    pub nodes: usize,
    pub oriented_nodes: usize,
    pub quads: usize,
    pub depth: u32,
}

impl Bvh {
    /// The most iterations that a traversal of a mesh may need.
    pub fn mesh_iterations(&self) -> u64 {
        1 + self.nodes as u64 + 2 * self.quads as u64
    }

    pub fn allows(&self, needed: u64) -> Result<(), ValidationError> {
        let allowed = self.allowed;
        (needed <= allowed.into()).then_some(()).ok_or(IterationBound { allowed, needed })
    }
}

/// A node's leaves and child nodes come in the order of an any-hit traversal.
pub(super) struct Child {
    /// In its parent's frame, if that is an oriented node.
    pub bounds: Aabb,
    pub kind: Kind,
}

pub(super) enum Kind {
    Quad(Box<Quad>),
    Instance(Box<InstanceLeaf>),
    Node(Vec<Child>),
}

pub(super) struct Quad {
    pub address: i64,
    pub triangles: [Triangle; 2],
    /// Each triangle's entry in the primitive ID table, or zero without one.
    pub ids: [u32; 2],
    /// Where it counts a hit.
    pub cell: Aabb,
    /// Whether it lies under an oriented node.
    pub is_oriented: bool,
    /// A ray that hits it within this AABB passes every slab test from the root down, however they round.
    pub safe_bounds: Aabb,
}

impl Quad {
    /// The cell of a quad that is not pre-split.
    pub const ALL_SPACE: Aabb = [DVec3::splat(f32::MIN as f64), DVec3::splat(f32::MAX as f64)];
}

pub(super) struct InstanceLeaf {
    pub address: i64,
    /// Those of the inverse, each with a component of the translation.
    pub columns: [[f32; 4]; 3],
    /// The mesh's address.
    pub mesh: u32,
    pub mask: u32,
    pub instance: u32,
    pub margins: u32,
    /// As a quad's.
    pub safe_bounds: Aabb,
}

/// All quads or instances.
pub(super) fn leaves(root: &[Child]) -> Vec<&Kind> {
    let (mut stack, mut leaves) = (Vec::from_iter(root), Vec::new());
    while let Some(child) = stack.pop() {
        match &child.kind {
            Kind::Node(children) => stack.extend(children),
            leaf => leaves.push(leaf),
        }
    }
    leaves
}

/// Decodes a mesh, or a top level without its meshes.
pub(super) fn decode(units: Units) -> Result<Bvh, ValidationError> {
    let [[tag, allowed, largest, table], x, y, z] = units.read("header", 0)?;
    if ![TAG_EXACT, TAG_COMPACT, TAG_INSTANCED].contains(&tag) {
        return Err(UnknownTag(tag));
    }
    let transforms = (tag == TAG_INSTANCED).then_some(table);
    let id_table = if transforms.is_some() { 0 } else { table };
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
        ("grid", grid.is_none_or(is_sound) && (transforms.is_none() || [x, y, z] == [[0; 4]; 3])),
        ("address of the transforms", transforms != Some(0)),
    ] {
        is_right.then_some(()).ok_or(Header(name))?;
    }
    let has_id_table = id_table != 0;
    let (root, nodes, quads, depth) = (Vec::new(), 0, 0, 0);
    let bvh = Bvh {
        root,
        grid,
        displacement,
        has_id_table,
        transforms,
        largest,
        allowed,
        nodes,
        oriented_nodes: 0,
        quads,
        depth,
    };
    let mut decoder =
        Decoder { units, id_table, visited: Default::default(), frames: Vec::new(), bvh };
    let root = decoder.node(ROOT.into(), false, 1, [DVec3::MIN, DVec3::MAX])?;
    let bvh = Bvh { root, ..decoder.bvh };
    if transforms.is_none() {
        bvh.allows(bvh.mesh_iterations())?;
    }
    Ok(bvh)
}

#[derive(Clone, Copy)]
pub(super) struct Units<'a>(pub &'a [[u8; 16]]);

impl<'a> Units<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, ValidationError> {
        let (units, []) = bytes.as_chunks() else { return Err(Length(bytes.len())) };
        Ok(Self(units))
    }

    /// Those from an address on.
    pub fn skip_to(&self, part: &'static str, address: u32) -> Result<Self, ValidationError> {
        self.0.get(address as usize..).map(Self).ok_or(OutOfBounds(part, address.into()))
    }

    pub fn read<const N: usize>(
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
    id_table: u32,
    visited: foldhash::HashSet<i64>,
    /// The oriented nodes on the path from the root, each with the safe AABB of the slot that is taken.
    frames: Vec<(Frame, Aabb)>,
    bvh: Bvh,
}

impl Decoder<'_> {
    fn node(
        &mut self,
        address: i64,
        is_oriented: bool,
        depth: u32,
        safe: Aabb,
    ) -> Result<Vec<Child>, ValidationError> {
        let [x, y, z, last @ [flags, reach, _, link]] = self.units.read("node", address)?;
        let compact = self.bvh.grid.is_some();
        if !compact && !is_oriented && address % i64::from(NODE_ALIGNMENT) != 0 {
            return Err(MisalignedNode(address));
        }
        if !self.visited.insert(address) {
            return Err(SharedNode(address));
        }
        if depth > BVH_DEPTH {
            return Err(TooDeep(address));
        }
        (self.bvh.nodes, self.bvh.depth) = (self.bvh.nodes + 1, self.bvh.depth.max(depth));

        let frame = is_oriented.then(|| self.frame(address, reach)).transpose()?;
        let (bias, frames_above) = (f64::from(slab_bias(self.bvh.largest)), self.frames.len());
        // Returns a slot's AABB and its safe AABB in the world, and sets the path's frames.
        let enter = |slot: u32, frames: &mut Vec<_>| {
            let words = [x, y, z].map(|axis| axis[slot as usize]);
            frames.truncate(frames_above);
            // The limits keep products with an inverse direction finite. That is at most 2 over
            // the bias, or in a frame 2^23 over the reach.
            let (bounds, [min, max]) = match frame {
                None => aabbs(from_fn(|axis| last[axis]), words, bias, bias * 2f64.powi(120)),
                Some(frame) => aabbs([0; 3], words, 0.0, 16.0 * frame.reach),
            }
            .ok_or(BadAabb(address))?;
            frames.extend(frame.map(|frame| (frame, [min, max])));
            Ok((bounds, if is_oriented { safe } else { [min.max(safe[0]), max.min(safe[1])] }))
        };
        let (slots, link) = (link & SLOT_BITS, i64::from(link >> LINK_SHIFT));
        let quads = flags & if compact { COMPACT_QUAD_BITS } else { SLOT_BITS };
        let mut children = Vec::new();
        for (rank, bit) in (0..).zip(highest_first(quads)) {
            let (bounds, safe) = enter(bit % 4, &mut self.frames)?;
            let (record, half) = if compact { (rank / 2, rank % 2) } else { (3 - bit, 0) };
            let address = |size: u32| link - i64::from(size * (record + 1));
            self.bvh.quads += 1;
            let kind = match self.bvh.transforms {
                Some(_) => Kind::Instance(self.instance(address(INSTANCE_UNITS), safe)?.into()),
                None => Kind::Quad(self.quad(address(RECORD_UNITS), half, safe)?.into()),
            };
            children.push(Child { bounds, kind });
        }
        let are_oriented = !compact && self.bvh.transforms.is_none() && link % 2 == 1;
        let units = if are_oriented { ORIENTED_UNITS } else { NODE_UNITS };
        for slot in highest_first(slots) {
            let (bounds, safe) = enter(slot, &mut self.frames)?;
            let below = self.node(link + i64::from(units * slot), are_oriented, depth + 1, safe)?;
            children.push(Child { bounds, kind: Kind::Node(below) });
        }
        Ok(children)
    }

    fn frame(&mut self, node: i64, reach: u32) -> Result<Frame, ValidationError> {
        self.bvh.oriented_nodes += 1;
        Frame::new(self.units.read("frame", node + i64::from(NODE_UNITS))?, reach)
            .ok_or(BadFrame(node))
    }

    fn instance(&self, address: i64, safe_bounds: Aabb) -> Result<InstanceLeaf, ValidationError> {
        let [x, y, z, [mesh, mask, instance, margins]] = self.units.read("instance", address)?;
        let columns = [x, y, z].map(|column| column.map(f32::from_bits));
        Ok(InstanceLeaf { address, columns, mesh, mask, instance, margins, safe_bounds })
    }

    /// In compact storage, `half` picks one of the record's two quads.
    fn quad(&self, address: i64, half: u32, safe_bounds: Aabb) -> Result<Quad, ValidationError> {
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
            let is_inside = vertex.iter().all(|x| x.abs() <= self.bvh.largest);
            is_inside.then_some(vertex).ok_or(BadVertex(address))
        };
        let [a, b, c, d] = [vertex(0)?, vertex(1)?, vertex(2)?, vertex(3)?];
        let (mut ids, mut cell) = ([0; 2], Quad::ALL_SPACE);
        if self.bvh.has_id_table {
            let per_record = if self.bvh.grid.is_some() { 2 } else { 1 };
            let entry = 2 * (address / i64::from(RECORD_UNITS) * per_record + i64::from(half));
            let [unit] = self.units.read("primitive ID", i64::from(self.id_table) + entry / 4)?;
            ids = from_fn(|second| unit[(entry % 4) as usize + second]);
            if ids.iter().any(|id| id & ENTRY_CELL == ENTRY_CELL) {
                let corners = self.units.read("cell", (ids[0] & PRIMITIVE_ID_MASK).into())?;
                cell = corners.map(|[x, y, z, _]| wide([x, y, z].map(f32::from_bits)));
                if ids[0] != ids[1] || !cell.iter().all(|corner| corner.is_finite()) {
                    return Err(WrongPrimitiveId(address));
                }
                ids = corners.map(|corner| corner[3]);
            }
        }
        // An oriented AABB vouches for a quad only by holding all of it.
        let holds =
            |&(frame, safe): &(Frame, Aabb)| [a, b, c, d].iter().all(|&it| frame.holds(safe, it));
        let safe_bounds =
            if self.frames.iter().all(holds) { safe_bounds } else { [DVec3::MAX, DVec3::MIN] };
        let is_oriented = !self.frames.is_empty();
        Ok(Quad { address, triangles: [[a, b, c], [d, b, c]], ids, cell, is_oriented, safe_bounds })
    }
}

/// A slot's AABB as stored, and shrunk by the slab test's error. `None` if it reaches beyond `limit`.
fn aabbs(origin: [u32; 3], words: [u32; 3], bias: f64, limit: f64) -> Option<(Aabb, Aabb)> {
    let floats = |words: [u32; 3]| wide(words.map(f32::from_bits));
    let (origin, centre) = (floats(origin), floats(words));
    let half = floats(words.map(|word| word << BOX_SHIFT)).abs();
    // The slab test's share of each padding, by docs/numerics.md. The rest is for a builder's own rounding.
    let error = (centre.abs() + half) * gamma(INTERVAL_PADDING - 1) + bias;
    let margin = |plane: DVec3| error + plane.abs() * gamma(COORDINATE_PADDING - 3);
    let [min, max] = [origin + centre - half, origin + centre + half];
    let is_in_range = (origin.abs() + centre.abs() + half).cmple(DVec3::splat(limit)).all();
    is_in_range.then(|| ([min, max], [min + margin(min), max - margin(max)]))
}

fn highest_first(bits: u32) -> impl Iterator<Item = u32> {
    (0..u32::BITS).rev().filter(move |bit| bits >> bit & 1 != 0)
}
