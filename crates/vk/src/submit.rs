//! Submitting commands, waiting for them and timing them.

use crate::buffer::HostBuffer;
use crate::device::Core;
use crate::{Commands, Device, Error, Owned, lock};
use ash::vk;
use std::sync::Mutex;
use std::time::Duration;

/// A queue, behind the lock that Vulkan demands for it.
pub(crate) struct Queue {
    raw: Mutex<vk::Queue>,
    family: u32,
}

impl Queue {
    pub fn new(raw: vk::Queue, family: u32) -> Self {
        Self { raw: Mutex::new(raw), family }
    }
}

impl Device {
    /// Submits what `record` records, and waits until it has run.
    pub fn run<'a>(
        &'a self,
        record: impl FnOnce(&mut Commands<'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.submit_and_wait(record).map(drop)
    }

    /// The same, and returns how long the commands took by the device's timestamps.
    pub fn time<'a>(
        &'a self,
        record: impl FnOnce(&mut Commands<'a>) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        self.submit_and_wait(record)?.ok_or_else(|| Error::Unsupported("timestamps".into()))
    }

    pub(crate) fn submit_and_wait<'a>(
        &'a self,
        record: impl FnOnce(&mut Commands<'a>) -> Result<(), Error>,
    ) -> Result<Option<Duration>, Error> {
        let spare = lock(&self.spare).pop();
        let mut submission = spare.map_or_else(|| Submission::new(self), Ok)?;
        // SAFETY: `'a` outlasts this function, which waits on every path.
        unsafe { submission.submit(&self.core, record) }?;
        let time = submission.wait()?;
        lock(&self.spare).push(submission);
        Ok(time)
    }
}

/// A reusable command buffer with all that it takes to wait for it. Dropping it waits.
pub(crate) struct Submission {
    pool: Owned<vk::CommandPool>,
    raw: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    /// `None` where the queue has no timestamps.
    timestamps: Option<Owned<vk::QueryPool>>,
    /// The last command writes here. A wait on a lost device may succeed, and only this tells.
    receipt: HostBuffer,
    pending: bool,
}

const RECEIPT: u32 = u32::MAX;

impl Submission {
    pub fn new(device: &Device) -> Result<Self, Error> {
        let (core, raw) = (&device.core, &device.core.raw);
        let family = core.opened()?.queue.family;
        let receipt = HostBuffer::new(device, size_of_val(&RECEIPT) as u64)?;
        // SAFETY: the arguments are valid, and `drop` waits before the objects are destroyed.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let pool = raw.create_command_pool(&info, None);
            let pool = pool.map_err(Error::of("vkCreateCommandPool"))?;
            let pool = device.own(pool, ash::Device::destroy_command_pool);

            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.raw())
                .command_buffer_count(1);
            let buffers = raw.allocate_command_buffers(&info);
            let buffers = buffers.map_err(Error::of("vkAllocateCommandBuffers"))?;

            let fence = raw.create_fence(&Default::default(), None);
            let fence = fence.map_err(Error::of("vkCreateFence"))?;
            let fence = device.own(fence, ash::Device::destroy_fence);

            let mut timestamps = None;
            if timestamp_bits(core)? > 0 {
                let info = vk::QueryPoolCreateInfo::default()
                    .query_type(vk::QueryType::TIMESTAMP)
                    .query_count(2);
                let queries = raw.create_query_pool(&info, None);
                let queries = queries.map_err(Error::of("vkCreateQueryPool"))?;
                timestamps = Some(device.own(queries, ash::Device::destroy_query_pool));
            }
            Ok(Self { pool, raw: buffers[0], fence, timestamps, receipt, pending: false })
        }
    }

    /// Records and submits, without waiting. After an error the submission is fit only to drop.
    ///
    /// # Safety
    /// `core` is the submission's own. What the commands are given stays alive until `wait`
    /// returns or the submission is dropped, and the last submission was waited for.
    pub unsafe fn submit<'a>(
        &mut self,
        core: &'a Core,
        record: impl FnOnce(&mut Commands<'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        type Stage = vk::PipelineStageFlags;
        type Access = vk::AccessFlags;
        let (device, raw) = (&core.raw, self.raw);
        let opened = core.opened()?;
        let timestamps = self.timestamps.as_ref().map(Owned::raw);
        // SAFETY: nothing is pending, `&mut self` guards the pool, and the lock guards the queue.
        unsafe {
            self.receipt.bytes().fill(0);
            device.reset_fences(&[self.fence.raw()]).map_err(Error::of("vkResetFences"))?;
            device
                .reset_command_pool(self.pool.raw(), Default::default())
                .map_err(Error::of("vkResetCommandPool"))?;
            let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
            device
                .begin_command_buffer(raw, &vk::CommandBufferBeginInfo::default().flags(once))
                .map_err(Error::of("vkBeginCommandBuffer"))?;

            let mut commands = Commands::new(core, raw);
            commands.barrier(Stage::ALL_COMMANDS, Access::MEMORY_READ | Access::MEMORY_WRITE);
            if let Some(queries) = timestamps {
                device.cmd_reset_query_pool(raw, queries, 0, 2);
                device.cmd_write_timestamp(raw, Stage::BOTTOM_OF_PIPE, queries, 0);
            }
            record(&mut commands)?;
            if let Some(queries) = timestamps {
                device.cmd_write_timestamp(raw, Stage::BOTTOM_OF_PIPE, queries, 1);
            }
            let receipt = self.receipt.buffer();
            device.cmd_fill_buffer(commands.next_raw(), receipt.raw(), 0, receipt.size(), RECEIPT);
            commands.barrier(Stage::HOST, Access::HOST_READ);
            device.end_command_buffer(raw).map_err(Error::of("vkEndCommandBuffer"))?;

            opened.instance.messages.check()?;
            let info = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&raw));
            device
                .queue_submit(*lock(&opened.queue.raw), &[info], self.fence.raw())
                .map_err(Error::of("vkQueueSubmit"))?;
        }
        self.pending = true;
        Ok(())
    }

    /// Waits for the last `submit`, and returns its time on the device where that can be told.
    /// Nothing is pending afterwards, also after an error.
    pub fn wait(&mut self) -> Result<Option<Duration>, Error> {
        self.wait_for_fence()?;
        let core = &self.pool.core;
        core.opened()?.instance.messages.check()?;
        // SAFETY: nothing is pending.
        if unsafe { self.receipt.bytes() } != RECEIPT.to_ne_bytes() {
            return Err(Error::DeviceLost);
        }
        let Some(queries) = &self.timestamps else { return Ok(None) };
        let mut ticks = [0u64; 2];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the commands that wrote both queries have run.
        unsafe { core.raw.get_query_pool_results(queries.raw(), 0, &mut ticks, flags) }
            .map_err(Error::of("vkGetQueryPoolResults"))?;
        let ticks = elapsed_ticks(ticks, timestamp_bits(core)?);
        let nanoseconds = ticks as f64 * f64::from(core.physical.limits.timestamp_period);
        Ok(Some(Duration::from_nanos(nanoseconds as u64)))
    }

    fn wait_for_fence(&mut self) -> Result<(), Error> {
        // Ten seconds, by when a system has reset a device that is still at work.
        const TRIES: u32 = 1000;
        const PAUSE: Duration = Duration::from_millis(10);
        if !std::mem::take(&mut self.pending) {
            return Ok(());
        }
        let device = &self.pool.core.raw;
        for _ in 0..TRIES {
            // SAFETY: the fence was submitted.
            match unsafe { device.wait_for_fences(&[self.fence.raw()], true, u64::MAX) } {
                Ok(()) => return Ok(()),
                Err(vk::Result::ERROR_DEVICE_LOST) => break,
                // The wait itself ran out of memory. The work goes on, so nothing may be freed yet.
                Err(_) => std::thread::sleep(PAUSE),
            }
        }
        Err(Error::DeviceLost)
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        // A lost device uses nothing any more, so an error is as good as success.
        let _ = self.wait_for_fence();
    }
}

fn timestamp_bits(core: &Core) -> Result<u32, Error> {
    Ok(core.physical.families[core.opened()?.queue.family as usize].timestamp_valid_bits)
}

/// The counter has only `bits` bits, and may wrap between the two readings.
fn elapsed_ticks([start, end]: [u64; 2], bits: u32) -> u64 {
    end.wrapping_sub(start) & (u64::MAX >> (64 - bits.clamp(1, 64)))
}

#[cfg(test)]
mod tests {
    use super::elapsed_ticks;

    #[test]
    fn a_narrow_counter_may_wrap() {
        assert_eq!(elapsed_ticks([(1 << 36) - 3, 4], 36), 7);
        assert_eq!(elapsed_ticks([u64::MAX, 1 << 40], 64), (1 << 40) + 1);
    }
}
