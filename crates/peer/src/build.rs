//! The driver's builds and refits, as jobs to time.

use crate::context::Context;
use crate::structure::{Builder, Input, Mode, Preference, Structure};
use occlude_vk::pack::{Instance, Triangles};
use occlude_vk::{Device, Error};
use std::sync::Arc;
use std::time::Duration;

/// A fast-trace build or a refit by the driver, which can be run again and again. Nothing is compacted.
pub struct PeerBuild {
    builder: Builder,
    mode: Mode,
    /// What a top level points to.
    _meshes: Vec<Structure>,
}

impl std::fmt::Debug for PeerBuild {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PeerBuild").finish_non_exhaustive()
    }
}

impl PeerBuild {
    /// For the top level over these instances of a mesh, or if there are none, for the mesh itself.
    pub fn new(
        device: &Device,
        mesh: &Triangles<'_>,
        instances: &[Instance],
        refits: bool,
    ) -> Result<Self, Error> {
        let context = Arc::new(Context::new(device)?);
        let (mut input, mut meshes) = (Input::of_triangles(&context, mesh)?, vec![]);
        if !instances.is_empty() {
            meshes.push(input.build()?);
            input = Input::of_instances(&context, &meshes, instances)?;
        }
        let (allows, mode) = match refits {
            true => (Preference::ALLOW_UPDATE, Mode::UPDATE),
            false => (Preference::empty(), Mode::BUILD),
        };
        let builder = Builder::new(input, allows)?;
        builder.run(Mode::BUILD)?;
        Ok(Self { builder, mode, _meshes: meshes })
    }

    /// The scratch memory that the driver asked for.
    pub fn scratch_bytes(&self) -> u64 {
        self.builder.scratch.size()
    }

    /// Runs it, and returns the device's time.
    pub fn time(&self) -> Result<Duration, Error> {
        self.builder.run(self.mode)
    }
}
