//! The tracer's backend trait on CUDA, and the work that is under way.

use crate::context::{Context, RawStream};
use crate::driver::{call, check_process};
use crate::event::Mark;
use crate::info::DeviceInfo;
use crate::kernels::Kernels;
use crate::launch::{self, Calls};
use crate::lock;
use crate::memory::Block;
use occlude_trace::backend::{Backend, Fence, Memory, within};
use occlude_trace::{Buffer, CommandList, DeviceKind, Error, Limits};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

#[derive(Debug)]
pub(crate) struct Cuda {
    pub info: DeviceInfo,
    pub context: Arc<Context>,
    limits: Limits,
    kernels: Arc<Kernels>,
    /// Held while a list is issued, so that threads which share a stream do not interleave theirs.
    issuing: Mutex<()>,
    /// The work that nobody waits for, oldest first.
    detached: Mutex<VecDeque<InFlight>>,
}

/// Work that has been issued, and what must outlive it. Dropping it waits.
#[derive(Debug)]
pub(crate) struct InFlight {
    end: Mark,
    _buffers: Vec<Buffer>,
    _kernels: Arc<Kernels>,
}

impl Cuda {
    pub fn open(info: DeviceInfo, limits: Limits) -> Result<Self, Error> {
        let grid = Limits { groups: [i32::MAX as u32, 65_535, 65_535], ..Default::default() };
        let (context, limits) = (Arc::new(Context::open(&info)?), limits.min(grid));
        let kernels = Arc::new(Kernels::new(&context));
        let (issuing, detached) = Default::default();
        Ok(Self { info, context, limits, kernels, issuing, detached })
    }

    /// Starts the commands on one of the context's streams.
    pub fn start(&self, stream: RawStream, list: &CommandList) -> Result<InFlight, Error> {
        let current = self.context.enter()?;
        let calls = Calls::new(&self.context, &self.kernels, list)?;
        // Holding the stream's own buffers would stop a host that runs ahead from reusing them.
        let held = launch::buffers(list).filter(|buffer| !Block::is_freed_on(buffer, stream));
        let (_buffers, _kernels) = (held.cloned().collect(), self.kernels.clone());
        let _alone = lock(&self.issuing);
        // SAFETY: the result, or else a wait, keeps what the calls use until they have run.
        unsafe {
            calls.issue(&current, stream)?;
            let end = Mark::new(&self.context, stream, false)
                .inspect_err(|_| drop(call!(cuStreamSynchronize(stream.0))))?;
            Ok(InFlight { end, _buffers, _kernels })
        }
    }

    pub fn detach(&self, work: InFlight) {
        lock(&self.detached).push_back(work);
    }

    /// Drops the oldest detached work, as far as it has ended.
    pub fn retire(&self) -> Result<(), Error> {
        check_process()?;
        // The lock is free during each drop, which may run another library's code.
        let next = || lock(&self.detached).pop_front_if(|work| work.end.is_reached());
        std::iter::from_fn(next).for_each(drop);
        Ok(())
    }
}

// SAFETY: one stream runs all submissions in order, and each holds its buffers until it has ended.
// Pinned memory is coherent once an event has been waited for.
unsafe impl Backend for Cuda {
    fn kind(&self) -> DeviceKind {
        self.info.kind
    }

    fn has_work_stealing(&self) -> bool {
        true
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn allocate(&self, bytes: u64, memory: Memory) -> Result<Buffer, Error> {
        within("bytes in an allocation", bytes, self.limits.allocation_bytes)?;
        self.retire()?;
        match memory {
            Memory::Device => Block::on_device(&self.context, bytes),
            Memory::Host => Block::on_host(&self.context, bytes),
        }
    }

    fn submit(&self, list: CommandList) -> Result<Box<dyn Fence>, Error> {
        self.retire()?;
        Ok(Box::new(self.start(self.context.work, &list)?))
    }
}

impl Fence for InFlight {
    fn is_finished(&self) -> bool {
        self.end.is_reached()
    }

    fn wait(self: Box<Self>) -> Result<(), Error> {
        self.end.wait()
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        let _ = self.end.wait();
    }
}
