//! Builds and refits BVHs on the device. The kernels are in `entry/build/`.
//!
//! [`mesh`] and [`instances`] make references and write leaves, [`hierarchy`] does all that lies
//! between and after, [`builder`] joins them, and [`status`] reads what the kernels report.
//! [`nest`] builds meshes within an instanced scene.

#![allow(unsafe_code, reason = "a scene is sound only once it has been built")]

mod builder;
mod hierarchy;
mod instances;
mod kernels;
mod mesh;
mod nest;
mod status;

pub(crate) use builder::{Builder, Pass};
pub(crate) use hierarchy::scratch;
pub(crate) use kernels::Launch;
pub(crate) use mesh::Mesh;
pub use mesh::MeshOptions;
pub(crate) use nest::{Member, Nest};
pub(crate) use status::Status;

use crate::{AsDevice, Buffer, CommandList, Device, Error, Tracer};
use builder::Primitives;
use instances::{Instances, top_level_of};
use occlude_pack::Scene;

/// A scene whose BVH is built and refitted on the device, from a device buffer.
///
/// Its *positions* are a mesh's vertices, or the instances' transforms.
/// It keeps all the memory that it needs, so nothing is allocated from frame to frame.
#[derive(Debug)]
pub struct DynamicScene {
    tracer: Tracer,
    builder: Box<Builder<dyn Primitives>>,
}

/// What [`DynamicScene::update`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    /// It kept the hierarchy, and fitted the AABBs to the new positions.
    Refitted,
    /// A refit would have been slow to trace, so it built the BVH anew.
    Rebuilt,
}

impl DynamicScene {
    /// Builds the BVH of a mesh, and waits for it.
    ///
    /// A vertex is three `f32`. `indices` has three `u32` for each triangle, and without it every
    /// three vertices in a row make one. Each build reads it again.
    pub fn mesh(
        device: &impl AsDevice,
        vertices: &Buffer,
        indices: Option<&Buffer>,
        options: MeshOptions,
    ) -> Result<Self, Error> {
        // SAFETY: the list runs before anyone else has the scene.
        Self::built_by(|list| unsafe {
            Self::record_mesh(device, vertices, indices, options, list)
        })
    }

    /// Adds that build to `list` and submits nothing, as a lent device needs.
    ///
    /// # Safety
    /// The list runs before any other work on the result does.
    pub unsafe fn record_mesh(
        device: &impl AsDevice,
        vertices: &Buffer,
        indices: Option<&Buffer>,
        options: MeshOptions,
        list: &mut CommandList,
    ) -> Result<Self, Error> {
        let device = device.as_device();
        let builder = Mesh::builder(device, vertices, indices, options)?;
        let scene = Self::unbuilt(device, scratch(device, builder.scene_units(), 16)?, builder);
        scene.record_build(list, vertices).map(|()| scene)
    }

    /// Uploads an instanced scene, builds its top level anew, and waits for it.
    ///
    /// Its positions are a [`Transform`](occlude_pack::Transform) for each instance, in the terms
    /// of [`Scene::instances`]. The meshes and the masks stay as they were packed.
    pub fn instances(device: &impl AsDevice, scene: &Scene) -> Result<Self, Error> {
        // SAFETY: the list runs before anyone else has the scene.
        Self::built_by(|list| unsafe { Self::record_instances(device, scene, list) })
    }

    /// Adds that upload and build to `list`, which then holds the staging memory.
    ///
    /// # Safety
    /// The list runs before any other work on the result does, and its buffers are not written.
    pub unsafe fn record_instances(
        device: &impl AsDevice,
        scene: &Scene,
        list: &mut CommandList,
    ) -> Result<Self, Error> {
        let device = device.as_device();
        let transforms = Vec::from_iter(scene.instances().iter().map(|it| it.transform));
        let transforms = device.record_upload(list, &transforms)?;
        let mut upload = |bytes: &[u8]| device.record_upload(list, bytes);
        let builder = Instances::builder(device, scene, &top_level_of(scene)?, &mut upload)?;
        let scene = Self::unbuilt(device, upload(scene.bytes())?, builder);
        scene.record_build(list, &transforms).map(|()| scene)
    }

    fn unbuilt(
        device: &Device,
        scene: Buffer,
        builder: Builder<impl Primitives + 'static>,
    ) -> Self {
        Self { tracer: builder.tracer(device, &scene), builder: Box::new(builder) }
    }

    fn built_by(
        record: impl FnOnce(&mut CommandList) -> Result<Self, Error>,
    ) -> Result<Self, Error> {
        let mut list = CommandList::new();
        let scene = record(&mut list)?;
        scene.tracer.device().execute(list)?;
        scene.check().map(|()| scene)
    }

    /// Answers queries. It and its clones see each build and refit that was submitted before.
    pub fn tracer(&self) -> &Tracer {
        &self.tracer
    }

    /// The device memory that it keeps beside the [scene's own](Tracer::buffer).
    pub fn scratch_bytes(&self) -> u64 {
        self.builder.scratch().into_iter().map(Buffer::size).sum()
    }

    /// Follows new positions, and waits for it. It refits the BVH, and rebuilds it if that spoiled it.
    ///
    /// After an error in the positions, queries give that error until an update succeeds.
    pub fn update(&self, positions: &Buffer) -> Result<Update, Error> {
        self.execute(|list| self.record_refit(list, positions))?;
        match self.is_spoiled()? {
            true => self.rebuild(positions).map(|()| Update::Rebuilt),
            false => Ok(Update::Refitted),
        }
    }

    /// Builds the BVH anew, and waits for it. Call it after changing the indices.
    pub fn rebuild(&self, positions: &Buffer) -> Result<(), Error> {
        self.execute(|list| self.record_build(list, positions))?;
        self.check()
    }

    /// Adds a build to `list`, which can be run any number of times. An error adds nothing.
    pub fn record_build(&self, list: &mut CommandList, positions: &Buffer) -> Result<(), Error> {
        self.record(list, positions, true)
    }

    /// Adds a refit in the same way. Answers stay right however far things move, but may get slow.
    pub fn record_refit(&self, list: &mut CommandList, positions: &Buffer) -> Result<(), Error> {
        self.record(list, positions, false)
    }

    /// Waits for the last build or refit, and gives the first fault that it found in its input.
    pub fn check(&self) -> Result<(), Error> {
        self.builder.status().read(self.tracer.device()).map(drop)
    }

    /// The same, and whether refits have made the BVH so slow to trace that a build is due.
    pub fn is_spoiled(&self) -> Result<bool, Error> {
        Ok(self.builder.status().read(self.tracer.device())?.is_spoiled())
    }

    fn execute(
        &self,
        record: impl FnOnce(&mut CommandList) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut list = CommandList::new();
        record(&mut list)?;
        self.tracer.device().execute(list)
    }

    fn record(
        &self,
        list: &mut CommandList,
        positions: &Buffer,
        is_build: bool,
    ) -> Result<(), Error> {
        let pass = Pass { is_build, build_number: 0 };
        // SAFETY: the buffer was made for the builder, and the first list has built it.
        unsafe { self.builder.record(list, positions, self.tracer.buffer(), pass) }.map(drop)
    }
}
