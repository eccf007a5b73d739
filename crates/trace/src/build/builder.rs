//! One BVH's builds and refits, into a scene that the caller holds.

use super::hierarchy::Hierarchy;
use super::kernels::{Kernels, Launch};
use super::status::Status;
use crate::error::require;
use crate::{Buffer, CommandList, Device, Error, Tracer};
use std::fmt::Debug;

/// What the BVH is built over. `positions` is the caller's buffer that changes from frame to frame.
pub(crate) trait Primitives: Debug + Send + Sync {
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

/// Clones share the scratch memory.
#[derive(Clone, Debug)]
pub(crate) struct Builder<P: ?Sized> {
    pub(super) hierarchy: Hierarchy,
    pub(super) launch: Launch,
    pub(super) primitives: P,
}

/// Whether to make the hierarchy anew.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub is_build: bool,
    /// What the state will give as the number of the last build.
    pub build_number: u32,
}

impl<P: Primitives + ?Sized> Builder<P> {
    /// The number of triangles or instances.
    pub fn count(&self) -> u32 {
        self.launch.primitives
    }

    pub fn status(&self) -> Status {
        Status::new(&self.hierarchy.state, self.primitives.bad_position())
    }

    pub fn tracer(&self, device: &Device, scene: &Buffer) -> Tracer {
        Tracer::built(device, scene, self.status(), self.launch)
    }

    pub fn scratch(&self) -> Vec<&Buffer> {
        [self.hierarchy.scratch(), self.primitives.scratch()].concat()
    }

    /// A list runs whole and alone, so no query sees the scene between two of these commands.
    ///
    /// # Safety
    /// `scene` is the one that the builder was made for, or a copy of it. A refit follows a build.
    pub unsafe fn record<'a>(
        &'a self,
        list: &'a mut CommandList,
        positions: &Buffer,
        scene: &'a Buffer,
        Pass { is_build, build_number }: Pass,
    ) -> Result<Kernels<'a>, Error> {
        let Self { primitives, hierarchy, .. } = self;
        primitives.check(positions)?;
        let mut written = self.scratch().into_iter().chain([scene]);
        require(!written.any(|buffer| buffer.overlaps(positions)), || {
            "a scene's positions cannot lie in its own buffers".into()
        })?;
        let launch = Launch { is_build: is_build.into(), build_number, ..self.launch };
        let mut kernels = Kernels::begin(list, &hierarchy.state, scene, launch)?;
        if is_build {
            primitives.references(&mut kernels, hierarchy, positions);
            hierarchy.build(&mut kernels);
        }
        primitives.leaves(&mut kernels, hierarchy, positions);
        hierarchy.fit(&mut kernels);
        Ok(kernels)
    }
}
