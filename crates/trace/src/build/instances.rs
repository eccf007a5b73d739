//! The instances of a packed scene, as what the device builds a top level over.

use super::builder::{Builder, Primitives};
use super::hierarchy::{Hierarchy, checked_count, max_nodes, max_units};
use super::kernels::{Kernels, Launch};
use crate::error::require;
use crate::{Buffer, Device, Error};
use bytemuck::cast_slice;
use occlude_pack::{Scene, TopLevel, Transform};
use occlude_shaders::ProgramId::{BuildInstanceLeaves, BuildInstanceReferences};
use occlude_shaders::build::SHAPE_WORDS;
use occlude_shaders::layout::TAG_INSTANCED;

#[derive(Clone, Debug)]
pub(crate) struct Instances {
    count: u64,
    /// For each instance, the first word of its mesh's shape, and its mask.
    pub instances: Buffer,
    pub shapes: Buffer,
}

pub(super) fn top_level_of(scene: &Scene) -> Result<TopLevel, Error> {
    scene
        .top_level()
        .ok_or_else(|| Error::InvalidArgument("the scene has no instances to move".into()))
}

impl Instances {
    /// It writes the start of a copy of the scene's bytes.
    pub fn builder(
        device: &Device,
        scene: &Scene,
        top_level: &TopLevel,
        mut upload: impl FnMut(&[u8]) -> Result<Buffer, Error>,
    ) -> Result<Builder<Self>, Error> {
        let count = checked_count(device, "instances", scene.instances().len() as u64)?;
        require(max_units(count) <= top_level.transforms_address, || {
            "the scene leaves too little room for its top level".into()
        })?;
        let entries = scene.instances().iter().map(|it| [it.mesh * SHAPE_WORDS, it.mask]);
        let primitives = Self {
            count: count.into(),
            instances: upload(cast_slice(&Vec::from_iter(entries)))?.read_only(),
            shapes: upload(cast_slice(&top_level.shapes))?.read_only(),
        };
        let launch = Launch {
            primitives: count,
            tag: TAG_INSTANCED,
            iterations: max_nodes(count).saturating_add(top_level.instance_iterations),
            transforms: top_level.transforms_address,
            ..Launch::default()
        };
        Ok(Builder { hierarchy: Hierarchy::new(device, count)?, launch, primitives })
    }
}

impl Primitives for Instances {
    fn check(&self, transforms: &Buffer) -> Result<(), Error> {
        let (given, count) = (transforms.size(), self.count);
        require(given == count * size_of::<Transform>() as u64, || {
            format!("{given} bytes are not a transform of 48 for each of {count} instances")
        })
    }

    fn scratch(&self) -> Vec<&Buffer> {
        vec![&self.instances, &self.shapes]
    }

    fn bad_position(&self) -> fn(u32) -> Error {
        |instance| Error::BadTransform { instance }
    }

    fn references(&self, kernels: &mut Kernels, hierarchy: &Hierarchy, transforms: &Buffer) {
        let Hierarchy { aabbs, present, .. } = hierarchy;
        let buffers = [transforms, &self.instances, &self.shapes, aabbs, present];
        // SAFETY: each buffer has an entry for each instance, whose mesh the packer has checked.
        unsafe { kernels.run(BuildInstanceReferences, &buffers) };
    }

    fn leaves(&self, kernels: &mut Kernels, hierarchy: &Hierarchy, transforms: &Buffer) {
        let Hierarchy { leaves, aabbs, .. } = hierarchy;
        let buffers = [transforms, &self.instances, &self.shapes, leaves, aabbs, kernels.scene];
        // SAFETY: the same, and a build has placed each leaf before the transforms.
        unsafe { kernels.run(BuildInstanceLeaves, &buffers) };
    }
}
