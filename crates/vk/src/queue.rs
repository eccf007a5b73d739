//! Submitting command buffers, and waiting for them.

use crate::commands::Commands;
use crate::context::{Context, Owned};
use crate::error::failed;
use crate::memory::{allocate, descriptor};
use crate::{debug_as_name, lock};
use ash::vk;
use occlude_trace::backend::Memory;
use occlude_trace::{Buffer, DeviceKind, Error};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// What a submission's last command writes.
const RECEIPT: u32 = u32::MAX;

/// A queue that any number of threads can use.
pub(crate) struct Queue {
    raw: Mutex<vk::Queue>,
    family: u32,
    /// 0 where submissions cannot be timed on the device.
    pub timestamp_bits: u32,
    /// Kept between calls, since making one costs more than a small trace.
    spare: Mutex<Vec<Slot>>,
    context: Arc<Context>,
}

impl Queue {
    /// # Safety
    /// The device was made with a queue of this family, and this is its only user.
    pub unsafe fn new(context: &Arc<Context>, family: u32) -> Self {
        let timestamp_bits = context.physical.families[family as usize].timestamp_valid_bits;
        // SAFETY: the caller's promise.
        let raw = Mutex::new(unsafe { context.raw.get_device_queue(family, 0) });
        Self { raw, family, timestamp_bits, spare: Mutex::default(), context: context.clone() }
    }

    /// Submits what `record` records, between two timestamps if `timed`.
    ///
    /// # Safety
    /// What the commands use stays alive until the result has been waited for or dropped.
    pub unsafe fn submit<'a>(
        self: &'a Arc<Self>,
        timed: bool,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<InFlight, Error> {
        let spare = lock(&self.spare).pop();
        let mut slot = spare.map_or_else(|| Slot::new(self), Ok)?;
        slot.record(&self.context, timed, record)?;
        self.context.check_validation()?;
        let (commands, start) = ([slot.raw], Instant::now());
        let info = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: the commands are recorded, the fence is reset, and the lock guards the queue.
        unsafe { self.context.raw.queue_submit(*lock(&self.raw), &[info], slot.fence.raw()) }
            .map_err(failed("vkQueueSubmit"))?;
        Ok(InFlight { slot: Some(slot), timed, start, queue: self.clone() })
    }
}

/// Submitted work. Dropping it waits.
pub(crate) struct InFlight {
    /// `None` once it has been waited for.
    slot: Option<Slot>,
    timed: bool,
    start: Instant,
    queue: Arc<Queue>,
}

debug_as_name!(InFlight);

impl InFlight {
    pub fn is_finished(&self) -> bool {
        // SAFETY: the fence is this device's.
        let status =
            |slot: &Slot| unsafe { self.queue.context.raw.get_fence_status(slot.fence.raw()) };
        self.slot.as_ref().map(status) != Some(Ok(false))
    }

    /// Waits, and returns the work's time: by timestamps if it was timed, else by the host's clock.
    pub fn wait(mut self) -> Result<Duration, Error> {
        self.end()
    }

    fn end(&mut self) -> Result<Duration, Error> {
        // A driver's own wait sleeps, and waking up adds half to the time of a small trace.
        const POLLING: Duration = Duration::from_micros(500);
        // A software driver needs the core.
        let polls = self.queue.context.physical.info.kind != DeviceKind::Software;
        while polls && self.start.elapsed() < POLLING && !self.is_finished() {
            std::hint::spin_loop();
        }
        let Some(slot) = self.slot.take() else { return Ok(Duration::ZERO) };
        let Queue { context, timestamp_bits, spare, .. } = &*self.queue;
        slot.wait(context)?;
        context.check_validation()?;
        let time = if self.timed { slot.time(context, *timestamp_bits)? } else { Duration::ZERO };
        lock(spare).push(slot);
        // MoltenVK can give both timestamps one value.
        Ok(if time.is_zero() { self.start.elapsed() } else { time })
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        // Whoever wants the error calls `wait`.
        let _ = self.end();
    }
}

/// A reusable command buffer, with all that it takes to wait for it. It is pending only inside an
/// [`InFlight`].
struct Slot {
    pool: Owned<vk::CommandPool>,
    raw: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    timestamps: Option<Owned<vk::QueryPool>>,
    /// A wait on a lost device may succeed. Only this word tells, which the last command sets.
    receipt: Buffer,
}

impl Slot {
    fn new(queue: &Queue) -> Result<Self, Error> {
        let (context, raw) = (&queue.context, &queue.context.raw);
        let receipt = allocate(context, size_of::<u32>() as u64, Memory::Host, Default::default())?;
        // SAFETY: the arguments are valid, and nothing is pending when the objects are dropped.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(queue.family);
            let pool = raw.create_command_pool(&info, None);
            let pool = pool.map_err(failed("vkCreateCommandPool"))?;
            let pool = context.own(pool, ash::Device::destroy_command_pool);

            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.raw())
                .command_buffer_count(1);
            let buffers = raw.allocate_command_buffers(&info);
            let buffers = buffers.map_err(failed("vkAllocateCommandBuffers"))?;

            let fence = raw.create_fence(&Default::default(), None);
            let fence = fence.map_err(failed("vkCreateFence"))?;
            let fence = context.own(fence, ash::Device::destroy_fence);

            let mut timestamps = None;
            if queue.timestamp_bits > 0 {
                let info = vk::QueryPoolCreateInfo::default()
                    .query_type(vk::QueryType::TIMESTAMP)
                    .query_count(2);
                let queries = raw.create_query_pool(&info, None);
                let queries = queries.map_err(failed("vkCreateQueryPool"))?;
                timestamps = Some(context.own(queries, ash::Device::destroy_query_pool));
            }
            Ok(Self { pool, raw: buffers[0], fence, timestamps, receipt })
        }
    }

    fn record<'a>(
        &mut self,
        context: &'a Context,
        timed: bool,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        type Stage = vk::PipelineStageFlags;
        let (device, raw) = (&context.raw, self.raw);
        let timestamps = self.timestamps.as_ref().filter(|_| timed).map(Owned::raw);
        let receipt = descriptor(context, &self.receipt)?;
        // SAFETY: nothing is pending, and `&mut self` guards the pool and the receipt.
        unsafe {
            self.receipt()?.write(0);
            device.reset_fences(&[self.fence.raw()]).map_err(failed("vkResetFences"))?;
            device
                .reset_command_pool(self.pool.raw(), Default::default())
                .map_err(failed("vkResetCommandPool"))?;
            let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
            device
                .begin_command_buffer(raw, &vk::CommandBufferBeginInfo::default().flags(once))
                .map_err(failed("vkBeginCommandBuffer"))?;

            let commands = Commands::new(context, raw);
            commands.full_barrier();
            if let Some(queries) = timestamps {
                device.cmd_reset_query_pool(raw, queries, 0, 2);
                device.cmd_write_timestamp(raw, Stage::BOTTOM_OF_PIPE, queries, 0);
            }
            record(&commands)?;
            if let Some(queries) = timestamps {
                device.cmd_write_timestamp(raw, Stage::BOTTOM_OF_PIPE, queries, 1);
            }
            device.cmd_fill_buffer(commands.next_raw(), receipt.buffer, 0, receipt.range, RECEIPT);
            commands.barrier(Stage::HOST, vk::AccessFlags::HOST_READ);
            device.end_command_buffer(raw).map_err(failed("vkEndCommandBuffer"))
        }
    }

    fn receipt(&self) -> Result<NonNull<u32>, Error> {
        self.receipt.mapped().map(NonNull::cast).ok_or(Error::OutOfMemory("vkMapMemory"))
    }

    fn wait(&self, context: &Context) -> Result<(), Error> {
        // Ten seconds in all, by when a system has reset a device that is still at work.
        const TRIES: u32 = 1000;
        const PAUSE: Duration = Duration::from_millis(10);
        for _ in 0..TRIES {
            // SAFETY: the fence was submitted.
            match unsafe { context.raw.wait_for_fences(&[self.fence.raw()], true, u64::MAX) } {
                // SAFETY: the commands have ended.
                Ok(()) if unsafe { self.receipt()?.read() } == RECEIPT => return Ok(()),
                Ok(()) | Err(vk::Result::ERROR_DEVICE_LOST) => break,
                // The wait itself ran out of memory. The work goes on, so nothing may be freed yet.
                Err(_) => std::thread::sleep(PAUSE),
            }
        }
        Err(Error::DeviceLost)
    }

    /// The time between the timestamps, once the commands have run.
    fn time(&self, context: &Context, bits: u32) -> Result<Duration, Error> {
        let Some(queries) = &self.timestamps else { return Ok(Duration::ZERO) };
        let mut ticks = [0u64; 2];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the commands that wrote both queries have run.
        unsafe { context.raw.get_query_pool_results(queries.raw(), 0, &mut ticks, flags) }
            .map_err(failed("vkGetQueryPoolResults"))?;
        let period = f64::from(context.physical.limits.timestamp_period);
        Ok(Duration::from_nanos((elapsed_ticks(ticks, bits) as f64 * period) as u64))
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
