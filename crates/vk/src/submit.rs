//! Submitting commands, waiting for them and timing them.

use crate::buffer::HostBuffer;
use crate::device::Core;
use crate::{Commands, Device, Error, Owned, lock};
use ash::vk;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// What a submission's last command writes.
const RECEIPT: u32 = u32::MAX;

impl Device {
    /// Submits what `record` records, and waits until it has run.
    ///
    /// `record` gets a shared reference, so a nested call cannot swap command buffers with it:
    ///
    /// ```compile_fail,E0308
    /// # fn nested(device: &occlude_vk::Device) -> Result<(), occlude_vk::Error> {
    /// device.run(|outer| device.run(|inner| Ok(std::mem::swap(outer, inner))))
    /// # }
    /// ```
    pub fn run<'a>(
        &'a self,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.compute_queue()?.run(self, record).map(drop)
    }

    /// The same, and returns how long the commands took by the device's timestamps.
    pub fn time<'a>(
        &'a self,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        match self.compute_queue()? {
            Queue { timestamp_bits: 0, .. } => Err(Error::Unsupported("timestamps".into())),
            queue => queue.run(self, record),
        }
    }

    pub(crate) fn compute_queue(&self) -> Result<&Queue, Error> {
        self.queues.first().ok_or_else(|| {
            Error::InvalidArgument("this call submits work, which a lent device forbids".into())
        })
    }

    /// The queue of the device's copy engine if it has one, which works beside the kernels.
    pub(crate) fn copy_queue(&self) -> Result<&Queue, Error> {
        self.queues.get(1).map_or_else(|| self.compute_queue(), Ok)
    }
}

/// A queue that any number of threads can use.
pub(crate) struct Queue {
    raw: Mutex<vk::Queue>,
    family: u32,
    /// 0 where submissions are not timed on the device.
    timestamp_bits: u32,
    /// Kept between calls, since making one costs more than a small trace.
    spare: Mutex<Vec<Submission>>,
}

impl Queue {
    /// # Safety
    /// The device was made with a queue of this family, and this is its only user.
    pub unsafe fn new(core: &Core, family: u32) -> Self {
        let properties = core.physical.families[family as usize];
        // A queue that only copies cannot reset queries.
        let computes = properties.queue_flags.contains(vk::QueueFlags::COMPUTE);
        let timestamp_bits = if computes { properties.timestamp_valid_bits } else { 0 };
        // SAFETY: the caller's promise.
        let raw = Mutex::new(unsafe { core.raw.get_device_queue(family, 0) });
        Self { raw, family, timestamp_bits, spare: Mutex::default() }
    }

    /// Runs what `record` records, and returns its time: by timestamps if there are any, and else
    /// by the host's clock. Nothing is left running on return, also after an error.
    pub fn run<'a>(
        &self,
        device: &'a Device,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        let core = &*device.core;
        let spare = lock(&self.spare).pop();
        let mut submission = spare.map_or_else(|| Submission::new(device, self), Ok)?;
        submission.record(core, record)?;
        core.check_validation()?;
        let start = Instant::now();
        self.submit_and_wait(core, &mut submission)?;
        core.check_validation()?;
        // MoltenVK can give both timestamps one value, and batches would then grow without bound.
        let time = submission.time(core, self.timestamp_bits)?.filter(|time| !time.is_zero());
        let time = time.unwrap_or_else(|| start.elapsed());
        lock(&self.spare).push(submission);
        Ok(time)
    }

    fn submit_and_wait(&self, core: &Core, submission: &mut Submission) -> Result<(), Error> {
        // Ten seconds in all, by when a system has reset a device that is still at work.
        const TRIES: u32 = 1000;
        const PAUSE: Duration = Duration::from_millis(10);
        let (fence, commands) = (submission.fence.raw(), [submission.raw]);
        let info = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: the commands are recorded, the fence is reset, and the lock guards the queue.
        unsafe { core.raw.queue_submit(*lock(&self.raw), &[info], fence) }
            .map_err(Error::of("vkQueueSubmit"))?;
        for _ in 0..TRIES {
            // SAFETY: the fence was submitted.
            match unsafe { core.raw.wait_for_fences(&[fence], true, u64::MAX) } {
                // SAFETY: the commands have ended.
                Ok(()) if unsafe { submission.receipt.bytes() } == RECEIPT.to_ne_bytes() => {
                    return Ok(());
                }
                Ok(()) | Err(vk::Result::ERROR_DEVICE_LOST) => break,
                // The wait itself ran out of memory. The work goes on, so nothing may be freed yet.
                Err(_) => std::thread::sleep(PAUSE),
            }
        }
        Err(Error::DeviceLost)
    }
}

/// A reusable command buffer, with all that it takes to wait for it. It is never pending outside
/// [`Queue::submit_and_wait`].
struct Submission {
    pool: Owned<vk::CommandPool>,
    raw: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    timestamps: Option<Owned<vk::QueryPool>>,
    /// A wait on a lost device may succeed, and only a missing receipt tells.
    receipt: HostBuffer,
}

impl Submission {
    fn new(device: &Device, queue: &Queue) -> Result<Self, Error> {
        let raw = &device.core.raw;
        let receipt = HostBuffer::new(device, size_of_val(&RECEIPT) as u64)?;
        // SAFETY: the arguments are valid, and nothing is pending when the objects are dropped.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(queue.family);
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
            if queue.timestamp_bits > 0 {
                let info = vk::QueryPoolCreateInfo::default()
                    .query_type(vk::QueryType::TIMESTAMP)
                    .query_count(2);
                let queries = raw.create_query_pool(&info, None);
                let queries = queries.map_err(Error::of("vkCreateQueryPool"))?;
                timestamps = Some(device.own(queries, ash::Device::destroy_query_pool));
            }
            Ok(Self { pool, raw: buffers[0], fence, timestamps, receipt })
        }
    }

    fn record<'a>(
        &mut self,
        core: &'a Core,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        type Stage = vk::PipelineStageFlags;
        type Access = vk::AccessFlags;
        let (device, raw) = (&core.raw, self.raw);
        let timestamps = self.timestamps.as_ref().map(Owned::raw);
        // SAFETY: nothing is pending, `&mut self` guards the pool, and `'a` outlasts `Queue::run`.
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

            let commands = Commands::new(core, raw);
            commands.barrier(Stage::ALL_COMMANDS, Access::MEMORY_READ | Access::MEMORY_WRITE);
            if let Some(queries) = timestamps {
                device.cmd_reset_query_pool(raw, queries, 0, 2);
                device.cmd_write_timestamp(raw, Stage::BOTTOM_OF_PIPE, queries, 0);
            }
            record(&commands)?;
            if let Some(queries) = timestamps {
                device.cmd_write_timestamp(raw, Stage::BOTTOM_OF_PIPE, queries, 1);
            }
            let receipt = self.receipt.buffer();
            device.cmd_fill_buffer(commands.next_raw(), receipt.raw(), 0, receipt.size(), RECEIPT);
            commands.barrier(Stage::HOST, Access::HOST_READ);
            device.end_command_buffer(raw).map_err(Error::of("vkEndCommandBuffer"))
        }
    }

    /// The time between the timestamps, once the commands have run.
    fn time(&self, core: &Core, bits: u32) -> Result<Option<Duration>, Error> {
        let Some(queries) = &self.timestamps else { return Ok(None) };
        let mut ticks = [0u64; 2];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the commands that wrote both queries have run.
        unsafe { core.raw.get_query_pool_results(queries.raw(), 0, &mut ticks, flags) }
            .map_err(Error::of("vkGetQueryPoolResults"))?;
        let period = f64::from(core.physical.limits.timestamp_period);
        Ok(Some(Duration::from_nanos((elapsed_ticks(ticks, bits) as f64 * period) as u64)))
    }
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
