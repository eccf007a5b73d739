//! A packed tree in device memory, with its pipelines.

use super::launch::{self, Query, Trace};
use crate::buffer::HostBuffer;
use crate::error::{require, within};
use crate::{Binding, Buffer, Commands, Device, Error, Pipeline, Shader, lock};
use ash::vk;
use occlude_pack::{Scene, SceneOptions};
use occlude_shaders::SpirvSet;
use std::collections::hash_map::{Entry, HashMap};
use std::sync::Mutex;

/// A [`Scene`] on a device, for recording traces into the caller's own command buffers.
pub struct GpuScene {
    pub(crate) device: Device,
    pub(crate) buffer: Buffer,
    pub(crate) options: SceneOptions,
    programs: SpirvSet,
    pipelines: Mutex<HashMap<Query, Pipeline>>,
}

/// The host memory that a recorded upload reads. Drop it once the upload has run.
#[must_use = "the upload reads this memory when it runs"]
pub struct Staging {
    _memory: HostBuffer,
}

impl GpuScene {
    /// Records the upload of `scene` into the caller's command buffer, with the barrier that makes
    /// it visible to later traces on that queue.
    ///
    /// # Safety
    /// `commands` is of this device, and is being recorded for a queue that can compute, outside a
    /// render pass. Both results stay alive until it has run, and it runs before any trace does.
    pub unsafe fn record_upload(
        device: &Device,
        scene: &Scene,
        commands: vk::CommandBuffer,
    ) -> Result<(Self, Staging), Error> {
        let empty = Self::allocate(device, scene, &SpirvSet::default())?;
        let size = empty.buffer.size();
        let mut staging = HostBuffer::new(device, size)?;
        // SAFETY: the buffer is new.
        unsafe { staging.bytes() }.copy_from_slice(scene.bytes());
        // SAFETY: the caller's promise.
        let commands = unsafe { Commands::new(&device.core, commands) };
        commands.copy(staging.buffer(), 0, &empty.buffer, 0, size)?;
        commands.barrier(vk::PipelineStageFlags::COMPUTE_SHADER, vk::AccessFlags::SHADER_READ);
        Ok((empty, Staging { _memory: staging }))
    }

    /// Uploads `scene`, and waits until it is there.
    ///
    /// # Safety
    /// The tree's programs in `programs` were compiled from this release's HLSL.
    pub(crate) unsafe fn upload(
        device: &Device,
        scene: &Scene,
        programs: &SpirvSet,
    ) -> Result<Self, Error> {
        let uploaded = Self::allocate(device, scene, programs)?;
        device.write(&uploaded.buffer, scene.bytes())?;
        Ok(uploaded)
    }

    fn allocate(device: &Device, scene: &Scene, programs: &SpirvSet) -> Result<Self, Error> {
        let size = scene.bytes().len() as u64;
        within("bytes in the packed scene", size, Binding::Storage.max_bytes(device))?;
        Ok(Self {
            device: device.clone(),
            buffer: device.buffer(size)?,
            options: scene.options(),
            programs: programs.clone(),
            pipelines: Mutex::default(),
        })
    }

    /// Binds an occlusion query to the caller's buffers. It reads [`Ray`](occlude_pack::Ray)s and
    /// writes a `u32` for each, which [`Answer::from_raw`](crate::Answer::from_raw) explains.
    ///
    /// # Safety
    /// The two ranges lie in storage buffers of this device, and do not overlap.
    pub unsafe fn bind_occlusion(
        &self,
        rays: vk::DescriptorBufferInfo,
        answers: vk::DescriptorBufferInfo,
    ) -> Result<Trace, Error> {
        // SAFETY: the caller's promise, here and in `Trace::record`.
        unsafe { self.bind_raw(Query::Occlusion, [rays, answers], &[]) }
    }

    /// Binds a closest-hit query to the caller's buffers. It writes a [`Hit`](occlude_pack::Hit)
    /// for each ray, and needs a scene that was packed with its triangle map.
    ///
    /// # Safety
    /// As for [`GpuScene::bind_occlusion`].
    pub unsafe fn bind_closest(
        &self,
        rays: vk::DescriptorBufferInfo,
        hits: vk::DescriptorBufferInfo,
    ) -> Result<Trace, Error> {
        // SAFETY: the caller's promise, here and in `Trace::record`.
        unsafe { self.bind_raw(Query::Closest, [rays, hits], &[]) }
    }

    pub(super) fn bind(&self, query: Query, buffers: [&Buffer; 2]) -> Result<Trace, Error> {
        buffers.iter().try_for_each(|buffer| self.device.core.check_same(buffer.core()))?;
        // SAFETY: the buffers are this device's, and the result keeps them.
        unsafe { self.bind_raw(query, buffers.map(Buffer::whole), &buffers) }
    }

    /// # Safety
    /// The ranges lie in storage buffers of this device, which are among `keep` or outlive the
    /// result's use.
    pub(super) unsafe fn bind_raw(
        &self,
        query: Query,
        ranges: [vk::DescriptorBufferInfo; 2],
        keep: &[&Buffer],
    ) -> Result<Trace, Error> {
        let pipeline = self.pipeline(query)?;
        // SAFETY: the pipeline is this query's, and the caller vouches for the rest.
        unsafe { Trace::new(&self.device, query, &pipeline, &self.buffer, ranges, keep) }
    }

    /// Compiled at the first use, since most callers need only one.
    pub(super) fn pipeline(&self, query: Query) -> Result<Pipeline, Error> {
        require(query != Query::Closest || self.options.triangle_map, || {
            "the closest hit needs a scene that was packed with `triangle_map`".into()
        })?;
        Ok(match lock(&self.pipelines).entry(query) {
            Entry::Occupied(compiled) => compiled.get().clone(),
            Entry::Vacant(room) => {
                // The include is timed as a user would get it, with the driver's defaults.
                let compile =
                    if query == Query::Include { Pipeline::new } else { Pipeline::unchecked };
                // SAFETY: the SPIR-V is this release's program for this query.
                room.insert(unsafe { compile(&self.device, &self.shader(query)) }?).clone()
            }
        })
    }

    fn shader(&self, query: Query) -> Shader<'_> {
        let Device { core, maximal_reconvergence, .. } = &self.device;
        let work_stealing = *maximal_reconvergence && core.physical.has_wave_operations;
        let program = query.program(self.options.storage, work_stealing);
        launch::shader(self.programs.get(program).unwrap_or_default())
    }
}
