//! A device, and what all its scenes share.

#![allow(unsafe_code, reason = "reads and writes mapped memory")]

use crate::answer::{Answer, read_answers};
use crate::backend::{Backend, Fence, Memory, lock};
use crate::batch::BatchSize;
use crate::buffer::Buffer;
use crate::commands::CommandList;
use crate::error::{Error, OUT_OF_HEAP};
use crate::limits::{DeviceKind, Limits};
use crate::staging::{Pool, host_bytes};
use crate::workers::Workers;
use bytemuck::Pod;
use occlude_shaders::layout::UNFINISHED;
use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// The most host memory that one upload or download borrows.
const STAGING_BYTES: u64 = 16 << 20;

/// A GPU behind any backend. It owns the pipelines, the staging memory and the learned batch size.
/// Clones share it, also between threads, and whatever is made from it keeps it open.
#[derive(Clone, Debug)]
pub struct Device(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    backend: Arc<dyn Backend>,
    staging: Pool,
    workers: Workers,
    /// The scene that was traced last, and the rays of it that fit one batch.
    learned: Mutex<Option<(u64, u64)>>,
}

/// A [`Device`], or whatever dereferences to one, as each backend's own device does.
pub trait AsDevice {
    /// The device.
    fn as_device(&self) -> &Device;
}

impl AsDevice for Device {
    fn as_device(&self) -> &Device {
        self
    }
}

impl<T: Deref<Target: AsDevice>> AsDevice for T {
    fn as_device(&self) -> &Device {
        (**self).as_device()
    }
}

/// Work that is under way on a device.
#[derive(Debug)]
#[must_use = "dropping a submission waits for it, and loses its error"]
pub struct Submission(Box<dyn Fence>);

impl Submission {
    /// Whether [`Submission::wait`] would return at once.
    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// Blocks the calling thread until the work has ended.
    pub fn wait(self) -> Result<(), Error> {
        self.0.wait()
    }
}

impl Device {
    /// For backends: the device that runs on `backend`.
    pub fn with_backend(backend: Arc<dyn Backend>) -> Self {
        let (staging, workers, learned) = Default::default();
        Self(Arc::new(Shared { backend, staging, workers, learned }))
    }

    /// Its kind.
    pub fn kind(&self) -> DeviceKind {
        self.0.backend.kind()
    }

    /// Whether the lanes of a wave share their rays, which traces incoherent ones faster.
    pub fn work_stealing(&self) -> bool {
        self.0.backend.has_work_stealing()
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        self.0.backend.limits()
    }

    /// Starts the commands after all that was submitted before, and returns without waiting.
    pub fn submit(&self, list: CommandList) -> Result<Submission, Error> {
        self.0.backend.submit(list).map(Submission)
    }

    /// Submits the commands, and waits until they have run.
    pub fn execute(&self, list: CommandList) -> Result<(), Error> {
        self.submit(list)?.wait()
    }

    /// A buffer of `bytes` bytes, whose contents are unspecified.
    pub fn buffer(&self, bytes: u64) -> Result<Buffer, Error> {
        self.0.backend.allocate(bytes, Memory::Device)
    }

    /// The same in the host's memory, which the device reaches across the bus.
    pub fn host_buffer(&self, bytes: u64) -> Result<Buffer, Error> {
        self.0.backend.allocate(bytes, Memory::Host)
    }

    /// A buffer that holds `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer, Error> {
        let buffer = self.buffer(size_of_val(data) as u64)?;
        self.write(&buffer, data)?;
        Ok(buffer)
    }

    /// A buffer that holds `data` once `list` has run. The list holds the staging memory.
    pub(crate) fn record_upload<T: Pod>(
        &self,
        list: &mut CommandList,
        data: &[T],
    ) -> Result<Buffer, Error> {
        let bytes = size_of_val(data) as u64;
        let (mut staging, buffer) = (self.host_buffer(bytes)?, self.buffer(bytes)?);
        // SAFETY: the buffer is new.
        unsafe { host_bytes(&mut staging) }.copy_from_slice(bytemuck::cast_slice(data));
        list.copy(&staging, &buffer).map(|()| buffer)
    }

    /// Copies `data` to the start of `buffer`, and waits until it is there.
    pub fn write<T: Pod>(&self, buffer: &Buffer, data: &[T]) -> Result<(), Error> {
        let (data, step): (&[u8], _) = (bytemuck::cast_slice(data), self.staging_step());
        let buffer = buffer.slice(0..data.len() as u64)?;
        for (at, chunk) in (0..).step_by(step).zip(data.chunks(step)) {
            let mut staging = self.lease(chunk.len())?;
            // SAFETY: the lease is new.
            unsafe { host_bytes(&mut staging) }.copy_from_slice(chunk);
            self.copy(&staging, &buffer.slice(at..buffer.size())?)?;
        }
        Ok(())
    }

    /// Copies back all the whole `T`s that `buffer` holds, once earlier submissions have run.
    pub fn download<T: Pod>(&self, buffer: &Buffer) -> Result<Vec<T>, Error> {
        let len = (buffer.size() as usize).checked_div(size_of::<T>()).unwrap_or(0);
        let mut data = bytemuck::try_zeroed_vec(len).map_err(|()| OUT_OF_HEAP)?;
        let (bytes, step): (&mut [u8], _) =
            (bytemuck::cast_slice_mut(&mut data), self.staging_step());
        for (at, chunk) in (0..).step_by(step).zip(bytes.chunks_mut(step)) {
            let mut staging = self.lease(chunk.len())?;
            self.copy(&buffer.slice(at..at + chunk.len() as u64)?, &staging)?;
            // SAFETY: the copy was waited for.
            chunk.copy_from_slice(unsafe { host_bytes(&mut staging) });
        }
        Ok(data)
    }

    /// A buffer for the answers of `rays` rays, each unfinished until a kernel writes it.
    pub fn answer_buffer<A: Answer>(&self, rays: u64) -> Result<Buffer, Error> {
        let buffer = self.buffer(rays.saturating_mul(size_of::<A::Raw>() as u64))?;
        let mut list = CommandList::new();
        list.fill(&buffer, UNFINISHED)?;
        self.execute(list).map(|()| buffer)
    }

    /// The answers that a kernel wrote to `buffer`. One that is unfinished is an error.
    pub fn download_answers<A: Answer>(&self, buffer: &Buffer) -> Result<Vec<A>, Error> {
        let raw = self.download::<A::Raw>(buffer)?;
        let mut answers = default_vec(raw.len())?;
        read_answers(&raw, &mut answers, 0).map(|()| answers)
    }

    fn copy(&self, from: &Buffer, to: &Buffer) -> Result<(), Error> {
        let mut list = CommandList::new();
        list.copy(from, to)?;
        self.execute(list)
    }

    fn staging_step(&self) -> usize {
        STAGING_BYTES.min(self.limits().buffer_bytes()).max(1) as usize
    }

    pub(crate) fn lease(&self, bytes: usize) -> Result<Buffer, Error> {
        self.0.staging.lease(&*self.0.backend, bytes as u64)
    }

    pub(crate) fn workers(&self) -> &Workers {
        &self.0.workers
    }

    /// Runs `work` with the batch size for the scene numbered `scene`, and keeps what it learns.
    pub(crate) fn with_batch_size<T>(
        &self,
        scene: u64,
        work: impl FnOnce(&mut BatchSize) -> T,
    ) -> T {
        // Windows resets a GPU after 2 s, so rays may cost 40 times more than those before them.
        const AIM: Duration = Duration::from_millis(50);
        // Fewer rays leave a GPU partly idle, and take no less time.
        const FEWEST: u64 = 1 << 10;
        const MOST: u64 = 1 << 26;
        // One call's rays say little about the next call's.
        const MOST_AT_FIRST: u64 = 1 << 19;
        // Where each ray tests tens of thousands of triangles, a small GPU takes seconds for 2^15.
        let may_be_small = matches!(self.kind(), DeviceKind::Integrated | DeviceKind::Other);
        let unknown = if may_be_small { 1 << 12 } else { 1 << 15 };
        let learned = || lock(&self.0.learned);
        let first = match *learned() {
            Some((last, rays)) => rays.min(if last == scene { MOST_AT_FIRST } else { unknown }),
            None => unknown,
        };
        let mut size = BatchSize::new(first, FEWEST..=MOST, AIM.min(self.limits().submission));
        let result = work(&mut size);
        *learned() = Some((scene, size.get()));
        result
    }
}

/// Like `vec![T::default(); len]`, but running out of memory is an error.
pub(crate) fn default_vec<T: Clone + Default>(len: usize) -> Result<Vec<T>, Error> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| OUT_OF_HEAP)?;
    values.resize(len, T::default());
    Ok(values)
}
