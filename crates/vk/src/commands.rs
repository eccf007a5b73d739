//! A command buffer in which each command sees all that the earlier ones wrote.

use crate::context::Context;
use crate::debug_as_name;
use crate::pipeline::Bound;
use ash::vk;
use occlude_trace::Error;
use occlude_trace::backend::{require, within};
use std::cell::Cell;
use std::marker::PhantomData;

/// A command buffer that is being recorded. It borrows whatever it is given for `'a`, which lasts
/// until the commands have run, and it puts a barrier between each command and the next.
pub struct Commands<'a> {
    pub(crate) context: &'a Context,
    raw: vk::CommandBuffer,
    recorded: Cell<bool>,
    /// Makes `'a` invariant, so that it cannot shrink to fit a shorter borrow.
    borrows: PhantomData<*mut &'a ()>,
}

debug_as_name!(Commands<'_>);

impl<'a> Commands<'a> {
    /// # Safety
    /// `raw` is this device's and is being recorded by this thread alone, for a queue that can run
    /// the commands. What they are given stays alive until they have run.
    pub(crate) unsafe fn new(context: &'a Context, raw: vk::CommandBuffer) -> Self {
        Self { context, raw, recorded: Cell::new(false), borrows: PhantomData }
    }

    /// The handle, for recording one command of the caller's own after the earlier ones.
    pub fn next_raw(&self) -> vk::CommandBuffer {
        if self.recorded.replace(true) {
            self.full_barrier();
        }
        self.raw
    }

    /// Makes every earlier write on the queue visible to every later command.
    pub(crate) fn full_barrier(&self) {
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        self.barrier(vk::PipelineStageFlags::ALL_COMMANDS, access);
    }

    /// Makes every earlier write on the queue visible to `access` in `stage`.
    pub(crate) fn barrier(&self, stage: vk::PipelineStageFlags, access: vk::AccessFlags) {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(access)];
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: the command buffer is being recorded.
        unsafe {
            self.context.raw.cmd_pipeline_barrier(self.raw, all, stage, flags, &barrier, &[], &[])
        };
    }

    /// Runs `groups` workgroups of a pipeline, with `push` as its push constants.
    ///
    /// # Safety
    /// With these buffers, constants and groups the shader ends, stays inside its buffers, and
    /// writes to no scene.
    pub unsafe fn dispatch(
        &self,
        bound: &'a Bound,
        push: &[u8],
        groups: [u32; 3],
    ) -> Result<(), Error> {
        let pipeline = &*bound.pipeline.0;
        self.context.check_same(&pipeline.raw.context)?;
        require(push.len() == pipeline.push_bytes as usize, || {
            format!("{} bytes were pushed to a shader of {}", push.len(), pipeline.push_bytes)
        })?;
        for (groups, limit) in groups.into_iter().zip(self.context.limits().groups) {
            within("workgroups along an axis", groups.into(), limit)?;
        }
        let (device, raw, layout) = (&self.context.raw, self.next_raw(), pipeline.layout.raw());
        let compute = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: the arguments were checked, and the caller vouches for the shader.
        unsafe {
            device.cmd_bind_pipeline(raw, compute, pipeline.raw.raw());
            device.cmd_bind_descriptor_sets(raw, compute, layout, 0, &[bound.set()], &[]);
            if !push.is_empty() {
                device.cmd_push_constants(raw, layout, vk::ShaderStageFlags::COMPUTE, 0, push);
            }
            device.cmd_dispatch(raw, groups[0], groups[1], groups[2]);
        }
        Ok(())
    }
}
