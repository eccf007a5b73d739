//! The instances of a packed scene, as what the device builds a top level over.

use super::Primitives;
use super::hierarchy::{Hierarchy, checked_count, max_nodes, max_units};
use super::kernels::{Kernels, Launch};
use crate::error::require;
use crate::{Buffer, CommandList, Device, Error};
use occlude_pack::{Scene, Transform};
use occlude_shaders::ProgramId::{BuildInstanceLeaves, BuildInstanceReferences};
use occlude_shaders::build::SHAPE_WORDS;
use occlude_shaders::layout::TAG_INSTANCED;

#[derive(Debug)]
pub(super) struct Instances {
    count: u64,
    /// For each instance, the first word of its mesh's shape, and its mask.
    instances: Buffer,
    shapes: Buffer,
}

impl Instances {
    /// Adds the uploads to `list`.
    pub fn new(
        device: &Device,
        scene: &Scene,
        list: &mut CommandList,
    ) -> Result<(Self, Hierarchy, Launch), Error> {
        let Some(top_level) = scene.top_level() else {
            return Err(Error::InvalidArgument("the scene has no instances to move".into()));
        };
        let count = checked_count(device, "instances", scene.instances().len() as u64)?;
        require(max_units(count) <= top_level.transforms_address, || {
            "the scene leaves too little room for its top level".into()
        })?;
        let entries = scene.instances().iter().map(|it| [it.mesh * SHAPE_WORDS, it.mask]);
        let instances = Self {
            count: count.into(),
            instances: device.record_upload(list, &Vec::from_iter(entries))?.read_only(),
            shapes: device.record_upload(list, &top_level.shapes)?.read_only(),
        };
        let bytes = device.record_upload(list, scene.bytes())?.read_only();
        let launch = Launch {
            primitives: count,
            tag: TAG_INSTANCED,
            iterations: max_nodes(count).saturating_add(top_level.instance_iterations),
            transforms: top_level.transforms_address,
            ..Launch::default()
        };
        Ok((instances, Hierarchy::new(device, count, bytes)?, launch))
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
        let Hierarchy { leaves, aabbs, scene, .. } = hierarchy;
        let buffers = [transforms, &self.instances, &self.shapes, leaves, aabbs, scene];
        // SAFETY: the same, and a build has placed each leaf before the transforms.
        unsafe { kernels.run(BuildInstanceLeaves, &buffers) };
    }
}
