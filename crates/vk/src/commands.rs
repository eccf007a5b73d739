//! Recording commands, each of which sees all that the earlier ones wrote.

use crate::device::Core;
use crate::error::{require, within};
use crate::{Bound, Buffer, Error};
use ash::vk;
use std::cell::Cell;
use std::marker::PhantomData;

/// A command buffer that is being recorded. It borrows whatever it is given for `'a`, which lasts
/// until the commands have run, and it puts a barrier between each command and the next.
pub struct Commands<'a> {
    core: &'a Core,
    raw: vk::CommandBuffer,
    recorded: Cell<bool>,
    /// Makes `'a` invariant, so that it cannot shrink to fit a shorter borrow.
    borrows: PhantomData<*mut &'a ()>,
}

impl<'a> Commands<'a> {
    /// # Safety
    /// `raw` is this device's and is being recorded for a compute queue, by this thread alone.
    /// What the commands are given stays alive until they have run.
    pub(crate) unsafe fn new(core: &'a Core, raw: vk::CommandBuffer) -> Self {
        Self { core, raw, recorded: Cell::new(false), borrows: PhantomData }
    }

    /// The handle, for recording one command of the caller's own after the earlier ones.
    pub fn next_raw(&self) -> vk::CommandBuffer {
        if self.recorded.replace(true) {
            let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
            self.barrier(vk::PipelineStageFlags::ALL_COMMANDS, access);
        }
        self.raw
    }

    /// Makes every earlier write on the queue visible to `access` in `stage`.
    pub(crate) fn barrier(&self, stage: vk::PipelineStageFlags, access: vk::AccessFlags) {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(access)];
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: the command buffer is being recorded.
        unsafe {
            self.core.raw.cmd_pipeline_barrier(self.raw, all, stage, flags, &barrier, &[], &[])
        };
    }

    /// Copies `size` bytes from one buffer to another.
    pub fn copy(
        &self,
        from: &'a Buffer,
        from_offset: u64,
        to: &'a Buffer,
        to_offset: u64,
        size: u64,
    ) -> Result<(), Error> {
        require(from.raw() != to.raw(), || "a buffer cannot be copied to itself".into())?;
        for (buffer, offset) in [(from, from_offset), (to, to_offset)] {
            self.core.check_same(buffer.core())?;
            require(offset.checked_add(size).is_some_and(|end| end <= buffer.size()), || {
                format!("{size} bytes at {offset} do not fit a buffer of {}", buffer.size())
            })?;
        }
        if size > 0 {
            let region = vk::BufferCopy { src_offset: from_offset, dst_offset: to_offset, size };
            // SAFETY: the buffers differ, are this device's, and hold the region.
            unsafe {
                self.core.raw.cmd_copy_buffer(self.next_raw(), from.raw(), to.raw(), &[region])
            };
        }
        Ok(())
    }

    /// Sets every 32-bit word of `buffer` to `value`.
    pub fn fill(&self, buffer: &'a Buffer, value: u32) -> Result<(), Error> {
        self.core.check_same(buffer.core())?;
        // SAFETY: the buffer is this device's.
        unsafe {
            self.core.raw.cmd_fill_buffer(self.next_raw(), buffer.raw(), 0, vk::WHOLE_SIZE, value)
        };
        Ok(())
    }

    /// Runs `groups` workgroups of a pipeline, with `push` as its push constants.
    ///
    /// # Safety
    /// With these buffers, constants and groups the shader ends, and stays inside its buffers.
    pub unsafe fn dispatch(
        &self,
        bound: &'a Bound,
        push: &[u8],
        groups: [u32; 3],
    ) -> Result<(), Error> {
        let pipeline = &*bound.pipeline.0;
        self.core.check_same(&pipeline.raw.core)?;
        require(push.len() == pipeline.push_bytes as usize, || {
            format!("{} bytes were pushed to a shader of {}", push.len(), pipeline.push_bytes)
        })?;
        for (groups, limit) in groups.into_iter().zip(self.core.limits().groups) {
            within("workgroups along an axis", groups.into(), limit)?;
        }
        let (device, raw, layout) = (&self.core.raw, self.next_raw(), pipeline.layout.raw());
        let compute = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: the arguments were checked, and the caller vouches for the shader.
        unsafe {
            device.cmd_bind_pipeline(raw, compute, pipeline.raw.raw());
            device.cmd_bind_descriptor_sets(raw, compute, layout, 0, &[bound.set], &[]);
            if !push.is_empty() {
                device.cmd_push_constants(raw, layout, vk::ShaderStageFlags::COMPUTE, 0, push);
            }
            device.cmd_dispatch(raw, groups[0], groups[1], groups[2]);
        }
        Ok(())
    }
}
