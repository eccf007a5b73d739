//! A CUDA device.

use crate::backend::Cuda;
use crate::context::Handle;
use crate::info::{DeviceInfo, devices};
use crate::memory::Block;
use crate::stream::Stream;
use occlude_trace::{Buffer, Error, Limits};
use std::sync::Arc;

/// A CUDA device, on the primary context that it shares with PyTorch, CuPy and JAX. It dereferences
/// to the [`occlude_trace::Device`] that runs on it. Clones share it, also between threads, and
/// whatever is made from it keeps it open. Each call leaves the thread's current context as it was.
#[derive(Clone, Debug)]
pub struct Device {
    neutral: occlude_trace::Device,
    cuda: Arc<Cuda>,
}

impl std::ops::Deref for Device {
    type Target = occlude_trace::Device;

    fn deref(&self) -> &Self::Target {
        &self.neutral
    }
}

impl Device {
    /// Opens the device of this [`DeviceInfo::ordinal`].
    pub fn open(ordinal: usize) -> Result<Self, Error> {
        Self::open_within(ordinal, Limits::default())
    }

    /// The same with lower limits than its own, to see how a smaller device would fare.
    pub fn open_within(ordinal: usize, limits: Limits) -> Result<Self, Error> {
        let all = devices()?;
        let info = all.get(ordinal).filter(|info| info.rejected.is_none()).ok_or_else(|| {
            let found = all.iter().map(|info| format!("  {info}")).collect();
            Error::NoDevice { wanted: Some(format!("cuda:{ordinal}")), found }
        })?;
        let cuda = Arc::new(Cuda::open(info.clone(), limits)?);
        Ok(Self { neutral: occlude_trace::Device::with_backend(cuda.clone()), cuda })
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.cuda.info
    }

    /// Another library's memory as a buffer.
    ///
    /// `owner` is dropped once the buffer's clones are gone and the work that was started with it
    /// has ended: in a later call on this device, from any thread, or in [`Device::retire`].
    ///
    /// # Safety
    /// The device can reach these bytes in all work that is started with the result, provided that
    /// `owner` lives. They are aligned as that work reads them: rays, closest hits and transforms
    /// to 16 bytes, and all else to 4. Nothing writes them while other work reads or writes them.
    pub unsafe fn wrap(
        &self,
        address: u64,
        bytes: u64,
        owner: impl Send + Sync + 'static,
    ) -> Buffer {
        Block::foreign(&self.cuda.context, address, bytes, Arc::new(owner))
    }

    /// Where one of this device's buffers starts, for other libraries' kernels.
    pub fn address(&self, buffer: &Buffer) -> Result<u64, Error> {
        Block::address(&self.cuda.context, buffer)
    }

    /// A stream of the caller's: a `CUstream`, 0 or 1 for the legacy default stream, or 2 for the
    /// thread's own.
    ///
    /// # Safety
    /// The stream is of this device's primary context, and outlives the result and its buffers.
    /// For the thread's own, those stay on this thread. The caller orders each write to a buffer or
    /// a scene with all uses of it on other streams, [`Device::own_stream`] among them.
    pub unsafe fn stream(&self, handle: usize) -> Stream {
        Stream { cuda: self.cuda.clone(), raw: Handle(handle.max(1) as _), owner: None }
    }

    /// The stream on which [`occlude_trace::Device::submit`] runs.
    pub fn own_stream(&self) -> Stream {
        Stream { cuda: self.cuda.clone(), raw: self.cuda.context.work, owner: None }
    }

    /// Lets go of the buffers of enqueued work that has ended. Most other calls do so too.
    pub fn retire(&self) -> Result<(), Error> {
        self.cuda.retire()
    }
}
