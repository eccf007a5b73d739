//! Builds and refits BVHs on the device. The kernels are in `entry/build/`.
//!
//! [`mesh`] and [`instances`] make references and write leaves, [`hierarchy`] does all that lies
//! between and after, and [`status`] reads what the kernels report.

#![allow(unsafe_code, reason = "a scene is sound only once it has been built")]

mod hierarchy;
mod instances;
mod kernels;
mod mesh;
mod report;
mod status;

pub(crate) use kernels::Launch;
pub use mesh::MeshOptions;
pub use report::Report;
pub(crate) use status::Status;

use crate::error::require;
use crate::{AsDevice, Buffer, CommandList, Device, Error, Tracer};
use hierarchy::Hierarchy;
use instances::Instances;
use kernels::Kernels;
use mesh::Mesh;
use occlude_pack::Scene;
use std::fmt::Debug;

/// What the BVH is built over. `positions` is the caller's buffer that changes from frame to frame.
trait Primitives: Debug + Send + Sync {
    /// Refuses a buffer of the wrong size.
    fn check(&self, positions: &Buffer) -> Result<(), Error>;
    /// The buffers that it keeps for itself.
    fn scratch(&self) -> Vec<&Buffer>;
    /// The error for an entry of that buffer which the kernels refused.
    fn bad_position(&self) -> fn(u32) -> Error;
    /// Makes and counts the references.
    fn references(&self, kernels: &mut Kernels, hierarchy: &Hierarchy, positions: &Buffer);
    /// Writes the leaves, and the lowest levels of the range tree.
    fn leaves(&self, kernels: &mut Kernels, hierarchy: &Hierarchy, positions: &Buffer);
}

/// A scene whose BVH is built and refitted on the device, from a device buffer.
///
/// Its *positions* are a mesh's vertices, or the instances' transforms.
/// It keeps all the memory that it needs, so nothing is allocated from frame to frame.
#[derive(Debug)]
pub struct DynamicScene {
    tracer: Tracer,
    primitives: Box<dyn Primitives>,
    hierarchy: Hierarchy,
    launch: Launch,
    status: Status,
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
        let scene = Self::unbuilt(device, Mesh::new(device, vertices, indices, options)?);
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
        let scene = Self::unbuilt(device, Instances::new(device, scene, list)?);
        scene.record_build(list, &transforms).map(|()| scene)
    }

    fn unbuilt(
        device: &Device,
        (primitives, hierarchy, launch): (impl Primitives + 'static, Hierarchy, Launch),
    ) -> Self {
        let status = Status::new(&hierarchy.state, primitives.bad_position());
        let tracer = Tracer::built(device, &hierarchy.scene, status.clone(), launch);
        Self { tracer, primitives: Box::new(primitives), hierarchy, launch, status }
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
        [self.hierarchy.scratch(), self.primitives.scratch()]
            .concat()
            .into_iter()
            .map(Buffer::size)
            .sum()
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
        self.status.read(self.tracer.device()).map(drop)
    }

    /// The same, and whether refits have made the BVH so slow to trace that a build is due.
    pub fn is_spoiled(&self) -> Result<bool, Error> {
        Ok(self.status.read(self.tracer.device())?.is_spoiled())
    }

    fn execute(
        &self,
        record: impl FnOnce(&mut CommandList) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut list = CommandList::new();
        record(&mut list)?;
        self.tracer.device().execute(list)
    }

    /// A list runs whole and alone, so no query sees the scene between two of these commands.
    fn record(&self, list: &mut CommandList, positions: &Buffer, build: bool) -> Result<(), Error> {
        let Self { primitives, hierarchy, .. } = self;
        primitives.check(positions)?;
        let mut written =
            hierarchy.scratch().into_iter().chain(primitives.scratch()).chain([&hierarchy.scene]);
        require(!written.any(|buffer| buffer.overlaps(positions)), || {
            "a scene's positions cannot lie in its own buffers".into()
        })?;
        let launch = Launch { is_build: build.into(), ..self.launch };
        let mut kernels = Kernels::begin(list, &hierarchy.state, launch)?;
        if build {
            primitives.references(&mut kernels, hierarchy, positions);
            hierarchy.build(&mut kernels);
        }
        primitives.leaves(&mut kernels, hierarchy, positions);
        hierarchy.fit(&mut kernels);
        Ok(())
    }
}
