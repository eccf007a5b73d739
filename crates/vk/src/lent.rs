//! Traces over an engine's own buffers, recorded into its own command buffers.

use crate::commands::Commands;
use crate::device::Device;
use crate::recording::Recording;
use ash::vk;
use occlude_pack::{Ray, Scene};
use occlude_trace::query::{Closest, Occluded, Query};
use occlude_trace::{Answer, Buffer, CommandList, Error, Tracer};

/// A [`Scene`] on a device, for recording traces into the caller's own command buffers.
#[derive(Debug)]
pub struct GpuScene {
    device: Device,
    tracer: Tracer,
}

/// The host memory that a recorded upload reads. Drop it once the upload has run.
#[derive(Debug)]
#[must_use = "the upload reads this memory when it runs"]
pub struct Staging {
    _upload: Recording,
}

/// [`Tracer::record`] for one query.
type Record = fn(&Tracer, &mut CommandList, &Buffer, &Buffer) -> Result<(), Error>;

impl GpuScene {
    /// Records the upload of `scene` into the caller's command buffer, with the barrier that makes
    /// it visible to all later commands on that queue.
    ///
    /// # Safety
    /// `commands` is of this device, and is being recorded for a queue that can compute, outside a
    /// render pass. Both results stay alive until it has run, and it runs before any trace does.
    pub unsafe fn record_upload(
        device: &Device,
        scene: &Scene,
        commands: vk::CommandBuffer,
    ) -> Result<(Self, Staging), Error> {
        let mut list = CommandList::new();
        // SAFETY: the caller's promise.
        let (tracer, upload) = unsafe {
            let tracer = Tracer::record_upload(device, scene, &mut list)?;
            let upload = device.prepare(list)?;
            upload.record(commands)?;
            Commands::new(device.context(), commands).full_barrier();
            (tracer, upload)
        };
        Ok((Self { device: device.clone(), tracer }, Staging { _upload: upload }))
    }

    /// The scene, for its buffer and for command lists.
    pub fn tracer(&self) -> &Tracer {
        &self.tracer
    }

    /// The same upload, whose traces meet only the instances whose mask shares a bit with `mask`.
    pub fn with_mask(&self, mask: u32) -> Self {
        Self { device: self.device.clone(), tracer: self.tracer.with_mask(mask) }
    }

    /// Binds an occlusion query to the caller's buffers. It reads [`Ray`]s and writes a `u32` for
    /// each, which [`Answer::from_raw`] explains.
    ///
    /// # Safety
    /// The two ranges lie in storage buffers of this device, and do not overlap.
    pub unsafe fn bind_occlusion(
        &self,
        rays: vk::DescriptorBufferInfo,
        answers: vk::DescriptorBufferInfo,
    ) -> Result<Trace, Error> {
        // SAFETY: the caller's promise.
        unsafe { self.bind::<Occluded>(rays, answers) }
    }

    /// Binds a closest-hit query to the caller's buffers. It writes a [`Hit`](occlude_pack::Hit) for each ray, and
    /// needs a scene that was packed with `triangle_map`.
    ///
    /// # Safety
    /// As for [`GpuScene::bind_occlusion`].
    pub unsafe fn bind_closest(
        &self,
        rays: vk::DescriptorBufferInfo,
        hits: vk::DescriptorBufferInfo,
    ) -> Result<Trace, Error> {
        // SAFETY: the caller's promise.
        unsafe { self.bind::<Closest>(rays, hits) }
    }

    /// Binds any query to the caller's buffers. It writes an [`Answer::Raw`] for each ray.
    ///
    /// # Safety
    /// As for [`GpuScene::bind_occlusion`].
    pub unsafe fn bind<Q: Query>(
        &self,
        rays: vk::DescriptorBufferInfo,
        answers: vk::DescriptorBufferInfo,
    ) -> Result<Trace, Error> {
        // SAFETY: the caller's promise, here and in `Trace::record`.
        let (rays, answers) = unsafe { (self.device.import(rays)?, self.device.import(answers)?) };
        let capacity = (rays.size() / size_of::<Ray>() as u64)
            .min(answers.size() / size_of::<<Q::Answer as Answer>::Raw>() as u64);
        let (rays, mut list) = (rays.slice_of::<Ray>(0..capacity)?, CommandList::new());
        let query: Record = Tracer::record::<Q>;
        query(&self.tracer, &mut list, &rays, &answers)?;
        let (full, tracer) = (self.device.prepare(list)?, self.tracer.clone());
        Ok(Trace { full, tracer, query, rays, answers })
    }
}

/// A query of a scene, bound to a buffer of rays and a buffer of answers. It keeps the scene alive.
#[derive(Debug)]
pub struct Trace {
    /// The query of all the rays that the buffers hold.
    full: Recording,
    tracer: Tracer,
    query: Record,
    rays: Buffer,
    answers: Buffer,
}

impl Trace {
    /// Records a trace of the first `count` rays into the caller's command buffer. That changes the
    /// bound compute pipeline, its descriptor set 0 and the push constants.
    ///
    /// The trace reads the rays and writes the answers in the compute stage. The barriers before
    /// and after it are the caller's.
    ///
    /// # Safety
    /// `commands` is of this device, and is being recorded for a queue that can compute, outside a
    /// render pass. `self` and the buffers stay alive until it has run.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, count: usize) -> Result<(), Error> {
        let (rays, mut list) = (self.rays.slice_of::<Ray>(0..count as u64)?, CommandList::new());
        (self.query)(&self.tracer, &mut list, &rays, &self.answers)?;
        // SAFETY: the caller's promise. Fewer rays are split at the same places, so the descriptor
        // sets of the full query cover them.
        unsafe { Commands::new(&self.full.context, commands).encode(&list, &self.full.bound) }
    }
}
