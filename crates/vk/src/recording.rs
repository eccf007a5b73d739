//! The tracer's command lists as Vulkan commands.

use crate::commands::Commands;
use crate::context::Context;
use crate::debug_as_name;
use crate::memory::descriptor;
use crate::pipeline::Bound;
use ash::vk;
use occlude_trace::backend::Command;
use occlude_trace::{CommandList, Error};
use std::sync::Arc;

/// A [`CommandList`] with its pipelines and descriptor sets, which can be recorded any number of
/// times with no allocation. [`Device::prepare`](crate::Device::prepare) makes one.
pub struct Recording {
    pub(crate) context: Arc<Context>,
    pub(crate) list: CommandList,
    /// One for each dispatch of the list.
    pub(crate) bound: Vec<Bound>,
}

debug_as_name!(Recording);

impl Recording {
    /// Records the commands into the caller's command buffer, with barriers between them but none
    /// before or after. That changes the bound compute pipeline, its descriptor set 0 and the push
    /// constants.
    ///
    /// # Safety
    /// `commands` is of this device, and is being recorded for a queue that can compute, outside a
    /// render pass. `self` stays alive until it has run.
    pub unsafe fn record(&self, commands: vk::CommandBuffer) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { Commands::new(&self.context, commands) }.execute(self)
    }
}

impl<'a> Commands<'a> {
    /// Runs a prepared list of the tracer's commands.
    pub fn execute(&self, recording: &'a Recording) -> Result<(), Error> {
        // SAFETY: these were bound for this list.
        unsafe { self.encode(&recording.list, &recording.bound) }
    }

    /// # Safety
    /// Each dispatch has its entry in `bound`, with its program and at least its buffers' ranges.
    /// The list's buffers outlive the commands' run.
    pub(crate) unsafe fn encode(
        &self,
        list: &CommandList,
        bound: &'a [Bound],
    ) -> Result<(), Error> {
        let (device, mut bound) = (&self.context.raw, bound.iter());
        for command in list.commands() {
            match command {
                Command::Copy { from, to } => {
                    let (from, to) =
                        (descriptor(self.context, from)?, descriptor(self.context, to)?);
                    let (src_offset, dst_offset) = (from.offset, to.offset);
                    let region = [vk::BufferCopy { src_offset, dst_offset, size: from.range }];
                    // SAFETY: the list has checked the ranges, and the buffers are this device's.
                    unsafe {
                        device.cmd_copy_buffer(self.next_raw(), from.buffer, to.buffer, &region)
                    };
                }
                Command::Fill { buffer, word } => {
                    let vk::DescriptorBufferInfo { buffer, offset, range } =
                        descriptor(self.context, buffer)?;
                    // SAFETY: as for a copy.
                    unsafe {
                        device.cmd_fill_buffer(self.next_raw(), buffer, offset, range, *word)
                    };
                }
                Command::Dispatch { constants, groups, .. } => {
                    let bound = bound.next().expect("each dispatch is bound");
                    // SAFETY: whoever added the dispatch to the list vouched for it.
                    unsafe { self.dispatch(bound, constants, [*groups, 1, 1]) }?;
                }
            }
        }
        Ok(())
    }
}
