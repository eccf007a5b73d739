//! Host rays through the device in batches.
//!
//! Each of a few threads takes a batch, copies it to memory that the device can reach, has it
//! uploaded and traced, and reads the answers. The threads are at different steps at any moment, so
//! the host's copies, the upload and the tracing all overlap.

use super::launch::{Query, Trace};
use super::scene::GpuScene;
use crate::answer::read_answers;
use crate::buffer::HostBuffer;
use crate::error::require;
use crate::pace::Pace;
use crate::{Answer, Buffer, Device, Error, lock};
use occlude_pack::Ray;
use rayon::prelude::*;
use std::marker::PhantomData;
use std::sync::Mutex;

/// The most rays in a batch, 16 MiB of them. With half as many, the fixed cost of a submission
/// keeps the bus from being full.
const MAX_BATCH: u32 = 1 << 19;
/// The most batches under way: two for each of the three steps.
const MAX_THREADS: usize = 6;
/// One core copies ten times slower than the bus, so all cores share a batch in parts of this many.
const PART: usize = 1 << 14;

/// One query's buffers, which are kept from call to call.
pub(super) struct Stream<A> {
    query: Query,
    spare: Mutex<Vec<Slot>>,
    answer: PhantomData<A>,
}

/// A run of a call's rays, with the room for their answers.
struct Batch<'a, A> {
    first: usize,
    rays: &'a [Ray],
    answers: &'a mut [A],
}

impl<A> Batch<'_, A> {
    fn split_off(&mut self, most: usize) -> Option<Self> {
        let count = most.min(self.rays.len());
        let first = self.first;
        self.first += count;
        let (rays, answers) = (self.rays.split_off(..count)?, self.answers.split_off_mut(..count)?);
        (count > 0).then_some(Self { first, rays, answers })
    }
}

impl<A: Answer> Stream<A> {
    pub fn new(query: Query) -> Self {
        Self { query, spare: Mutex::default(), answer: PhantomData }
    }

    pub fn trace(&self, scene: &GpuScene, rays: &[Ray], answers: &mut [A]) -> Result<(), Error> {
        require(rays.len() == answers.len(), || {
            format!("there are {} rays, but room for {} answers", rays.len(), answers.len())
        })?;
        // Fails alike for any number of rays where the scene cannot answer this query.
        scene.pipeline(self.query)?;
        let capacity = if rays.len() <= Pace::FIRST as usize { Pace::FIRST } else { MAX_BATCH };
        let capacity = capacity.min(scene.device.rays_in_a_buffer()) as usize;
        let threads = rays.len().div_ceil(capacity).min(MAX_THREADS);
        let remaining = Mutex::new(Batch { first: 0, rays, answers });
        let pace = Pace::new(scene.device.info().kind);
        let work = |_| {
            let result = self.work(scene, capacity, &remaining, &pace);
            // After an error, the other threads find nothing left to do.
            result.inspect_err(|_| lock(&remaining).rays = &[])
        };
        if threads == 1 { work(0) } else { (0..threads).into_par_iter().try_for_each(work) }
    }

    fn work(
        &self,
        scene: &GpuScene,
        capacity: usize,
        remaining: &Mutex<Batch<'_, A>>,
        pace: &Pace,
    ) -> Result<(), Error> {
        let next = || lock(remaining).split_off(capacity.min(pace.rays() as usize));
        let Some(first) = next() else { return Ok(()) };
        let spare = lock(&self.spare).extract_if(.., |slot| slot.capacity == capacity).next();
        let mut slot = spare.map_or_else(|| Slot::new(scene, self.query, capacity), Ok)?;
        for batch in std::iter::once(first).chain(std::iter::from_fn(next)) {
            slot.trace(&scene.device, batch, pace)?;
        }
        lock(&self.spare).push(slot);
        Ok(())
    }
}

/// The buffers that one batch passes through.
struct Slot {
    capacity: usize,
    rays: HostBuffer,
    /// `None` for small batches, which the kernel reads from the host to save a submission.
    uploaded: Option<Buffer>,
    answers: HostBuffer,
    trace: Trace,
}

impl Slot {
    fn new(scene: &GpuScene, query: Query, capacity: usize) -> Result<Self, Error> {
        let device = &scene.device;
        let ray_bytes = (capacity * size_of::<Ray>()) as u64;
        let rays = HostBuffer::new(device, ray_bytes)?;
        let is_large = capacity > Pace::FIRST as usize;
        let uploaded = is_large.then(|| device.buffer(ray_bytes)).transpose()?;
        let answers = HostBuffer::new(device, capacity as u64 * query.answer_bytes())?;
        let read = uploaded.as_ref().unwrap_or(rays.buffer());
        let trace = scene.bind(query, [read, answers.buffer()])?;
        Ok(Self { capacity, rays, uploaded, answers, trace })
    }

    fn trace<A: Answer>(
        &mut self,
        device: &Device,
        batch: Batch<'_, A>,
        pace: &Pace,
    ) -> Result<(), Error> {
        let count = batch.rays.len();
        // SAFETY: every submission that used this slot was waited for.
        let staged = bytemuck::cast_slice_mut(unsafe { self.rays.bytes() });
        in_parts(batch.rays, &mut staged[..count], |_, from, to| {
            copy_past_cache(from, to);
            Ok(())
        })?;
        if let Some(to) = &self.uploaded {
            let (from, size) = (self.rays.buffer(), size_of_val(batch.rays) as u64);
            device.copy_queue()?.run(device, |commands| commands.copy(from, 0, to, 0, size))?;
        }
        pace.run(device, count as u32, |commands| self.trace.dispatch(commands, count))?;
        // SAFETY: the trace was waited for.
        let raw = bytemuck::cast_slice(unsafe { self.answers.bytes() });
        in_parts(&raw[..count], batch.answers, |at, from, to| {
            read_answers(from, to, batch.first + at)
        })
    }
}

/// Calls `each` with the start and both sides of every part, and returns the earliest part's error.
fn in_parts<F: Sync, T: Send>(
    from: &[F],
    to: &mut [T],
    each: impl Fn(usize, &[F], &mut [T]) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    // Waking other threads would take longer than the work.
    if from.len() <= Pace::FIRST as usize {
        return each(0, from, to);
    }
    let parts = from.par_chunks(PART).zip(to.par_chunks_mut(PART)).enumerate();
    parts.map(|(part, (from, to))| each(part * PART, from, to)).reduce(|| Ok(()), Result::and)
}

/// An ordinary copy reads each line that it overwrites, and leaves it in a cache from which the
/// device must fetch it. These stores do neither, which halves the time for a million rays.
#[cfg(target_arch = "x86_64")]
fn copy_past_cache(from: &[Ray], to: &mut [Ray]) {
    use std::arch::x86_64::{__m128i, _MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm_stream_si128};
    /// The processor's own prefetching stops at the end of each page.
    const RAYS_AHEAD: usize = 64;
    // Mapped memory has the alignment that this cast checks.
    let to: &mut [[__m128i; 2]] = bytemuck::cast_slice_mut(to);
    // SAFETY: a prefetch may name any address, each store is through a reference, and the fence
    // follows before any other access.
    unsafe {
        for (ray, [first, second]) in from.iter().zip(to) {
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(ray).wrapping_add(RAYS_AHEAD).cast());
            let halves: [__m128i; 2] = bytemuck::cast(*ray);
            _mm_stream_si128(first, halves[0]);
            _mm_stream_si128(second, halves[1]);
        }
        _mm_sfence();
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn copy_past_cache(from: &[Ray], to: &mut [Ray]) {
    to.copy_from_slice(from);
}
