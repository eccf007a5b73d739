//! An instanced scene in which the device builds meshes, as well as the top level.
//!
//! Such a mesh gets room after all that was packed, and takes the place of a packed one.

use super::builder::{Builder, Pass};
use super::hierarchy::scratch;
use super::instances::{Instances, top_level_of};
use super::kernels::Launch;
use super::mesh::Mesh;
use crate::error::{require, within};
use crate::{Buffer, CommandList, Device, Error};
use occlude_pack::Scene;
use occlude_shaders::ProgramId::{BuildShape, BuildSupport};
use occlude_shaders::build::{SHAPE_ORIGIN, SHAPE_WORDS, SUPPORT_SAMPLES};
use std::sync::Arc;

const UNIT_BYTES: u64 = 16;
/// Every device can bind a mesh that starts at a multiple of this.
const ALIGNMENT: u64 = 256;

#[derive(Clone, Debug)]
pub(crate) struct Nest {
    pub top: Builder<Instances>,
    pub scene: Buffer,
    /// Whether a packed mesh has a local origin.
    pub has_recentred_meshes: bool,
    /// The packed meshes whose parts lie too far apart for one local origin.
    pub far_apart_meshes: Arc<[usize]>,
    /// The size that the scene needs, with all the meshes that were added.
    bytes: u64,
    slots: Arc<[Slot]>,
}

/// What stays of a packed mesh when it is replaced.
#[derive(Debug)]
struct Slot {
    instances: u32,
    cutouts: Option<(u32, usize)>,
}

/// A mesh that was added.
#[derive(Debug)]
pub(crate) struct Member {
    pub builder: Builder<Mesh>,
    farthest: Buffer,
}

impl Nest {
    /// Uploads the packed meshes. The top level is still to be built.
    pub fn new(device: &Device, packed: &Scene) -> Result<Self, Error> {
        let (top_level, bytes) = (top_level_of(packed)?, packed.bytes().len() as u64);
        within("bytes in the packed scene", bytes, device.limits().buffer_bytes())?;
        let top = Instances::builder(device, packed, &top_level, |data| device.upload(data))?;
        let (scene, skipped) =
            (device.buffer(bytes)?, UNIT_BYTES * u64::from(top.launch.transforms));
        device.write(&scene.slice(skipped..bytes)?, &packed.bytes()[skipped as usize..])?;
        let origin = |shape: &[u32]| shape[SHAPE_ORIGIN as usize..][..6] != [0; 6];
        let has_recentred_meshes = top_level.shapes.chunks(SHAPE_WORDS as usize).any(origin);
        let slots = top_level.cutouts.into_iter().map(|cutouts| Slot { instances: 0, cutouts });
        let mut slots = Vec::from_iter(slots);
        packed.instances().iter().for_each(|it| slots[it.mesh as usize].instances += 1);
        let far_apart_meshes = top_level.far_apart_meshes.into();
        Ok(Self {
            top,
            scene: scene.read_only(),
            has_recentred_meshes,
            far_apart_meshes,
            bytes,
            slots: slots.into(),
        })
    }

    pub fn mesh_count(&self) -> usize {
        self.slots.len()
    }

    /// For each instance, the first word of its mesh's shape and its mask, and then the shapes.
    pub fn tables(&self) -> [&Buffer; 2] {
        [&self.top.primitives.instances, &self.top.primitives.shapes]
    }

    /// Plans a place for a mesh, which [`Nest::record_growth`] then makes.
    pub fn add(
        &mut self,
        device: &Device,
        mesh: usize,
        mut builder: Builder<Mesh>,
    ) -> Result<Member, Error> {
        let slot = self
            .slots
            .get(mesh)
            .ok_or_else(|| Error::InvalidArgument(format!("there is no mesh {mesh}")))?;
        let (cutouts, triangles) = slot.cutouts.unwrap_or((0, builder.count() as usize));
        require(builder.count() as usize == triangles, || {
            format!("mesh {mesh} has cut-outs for {triangles} triangles, not {}", builder.count())
        })?;
        let start = self.bytes.next_multiple_of(ALIGNMENT);
        self.bytes = start + UNIT_BYTES * u64::from(builder.scene_units());
        within("bytes in a scene", self.bytes, device.limits().buffer_bytes())?;
        let (address, shape) = ((start / UNIT_BYTES) as u32, mesh as u32 * SHAPE_WORDS);
        builder.launch = Launch { address, cutouts, shape, ..builder.launch };
        let (top, own) = (&mut self.top.launch, builder.launch);
        top.iterations =
            top.iterations.saturating_add(own.iterations.saturating_mul(slot.instances));
        top.twins_unknown |= own.twins_unknown;
        Ok(Member { builder, farthest: scratch(device, SUPPORT_SAMPLES, 4)? })
    }

    /// Moves to a larger scene if meshes were added. Earlier clones keep theirs, and its shapes.
    pub fn record_growth(&mut self, device: &Device, list: &mut CommandList) -> Result<(), Error> {
        if self.bytes > self.scene.size() {
            let shapes = &mut self.top.primitives.shapes;
            for (bytes, buffer) in [(self.bytes, &mut self.scene), (shapes.size(), shapes)] {
                let larger = device.buffer(bytes)?;
                list.copy(buffer, &larger)?;
                *buffer = larger.read_only();
            }
        }
        Ok(())
    }

    /// Builds or refits a mesh, and writes its shape. `origin` starts with the three `f64` that were
    /// subtracted from its vertices.
    ///
    /// # Safety
    /// The mesh was added to this, and a refit follows a build. The top level follows in this list.
    pub unsafe fn record_mesh(
        &self,
        list: &mut CommandList,
        Member { builder, farthest }: &Member,
        [vertices, origin]: [&Buffer; 2],
        pass: Pass,
    ) -> Result<(), Error> {
        let start = u64::from(builder.launch.address);
        let room =
            self.scene.slice_of::<[u32; 4]>(start..start + u64::from(builder.scene_units()))?;
        let (leaf_quads, shapes) = (&builder.hierarchy.turns[0], &self.top.primitives.shapes);
        list.clear(farthest);
        // SAFETY: the room is the mesh's own, the builder leaves its quads in order, and `add` has
        // checked that the shape exists.
        unsafe {
            let mut kernels = builder.record(list, vertices, &room, pass)?;
            kernels.run(BuildSupport, &[vertices, farthest, leaf_quads]);
            kernels.pass(BuildShape, 0, SUPPORT_SAMPLES, &[vertices, farthest, origin, shapes]);
        }
        Ok(())
    }
}
