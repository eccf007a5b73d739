//! Rays in host memory through the device, in batches.
//!
//! The host copies one batch to staging memory while the kernel traces the one before. The kernel
//! reads the rays and writes the answers there, across the bus: an upload by the copy engine first
//! was slower on an H100, from 32 thousand rays to 4 million. Only the calling thread waits.

#![allow(unsafe_code, reason = "reads and writes mapped memory")]

use crate::answer::{Answer, read_answers};
use crate::batch::{BatchSize, Progress};
use crate::buffer::Buffer;
use crate::commands::CommandList;
use crate::device::{Device, Submission};
use crate::error::Error;
use crate::limits::RAY_BYTES;
use crate::staging::host_bytes;
use occlude_pack::Ray;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

/// The most rays in a batch, 16 MiB of them.
const MOST_RAYS: usize = 1 << 19;
/// Above this many rays, overlapping two halves gains more than a second submission costs.
const WORTH_HALVING: usize = 1 << 18;

/// The rays or answers that a caller's function gets at a time. They stay in the nearest cache.
const RUN: usize = 512;

/// Adds the query to a list, given a buffer of rays and one for their answers.
pub(crate) type Record<'a> = &'a dyn Fn(&mut CommandList, &Buffer, &Buffer) -> Result<(), Error>;

/// Writes the rays from a number on to a slice of staging memory.
pub(crate) type Fill<'a> = &'a (dyn Fn(usize, &mut [Ray]) + Sync);

/// Takes the raw answers from a number on out of staging memory.
pub(crate) trait Drain<A: Answer>: FnMut(usize, &mut [A::Raw]) -> Result<(), Error> {}
impl<A: Answer, F: FnMut(usize, &mut [A::Raw]) -> Result<(), Error>> Drain<A> for F {}

pub(crate) fn trace<A: Answer>(
    device: &Device,
    record: Record<'_>,
    size: &mut BatchSize,
    total: usize,
    fill: Fill<'_>,
    drain: &mut impl Drain<A>,
    mut progress: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<(), Error> {
    let most = if total > WORTH_HALVING { total.div_ceil(2).min(MOST_RAYS) } else { total };
    let most = (most as u64).min(device.limits().buffer_bytes() / RAY_BYTES).max(1);
    let (mut first, mut earlier) = (0, None::<Batch>);
    while first < total || earlier.is_some() {
        let end = total.min(first + most.min(size.get()) as usize);
        let next = (first < end).then(|| Batch::start::<A>(device, record, fill, first..end));
        if let Some(batch) = std::mem::replace(&mut earlier, next.transpose()?) {
            batch.finish(size, first, drain)?;
            let reported = Instant::now();
            Progress::report(first as u64, total as u64, &mut progress)?;
            // A slow callback says nothing about the batch that ran meanwhile.
            earlier.iter_mut().for_each(|batch| batch.submitted += reported.elapsed());
        }
        first = end;
    }
    Ok(())
}

struct Batch {
    trace: Submission,
    submitted: Instant,
    answers: Buffer,
}

impl Batch {
    fn start<A: Answer>(
        device: &Device,
        record: Record<'_>,
        fill: Fill<'_>,
        rays: Range<usize>,
    ) -> Result<Self, Error> {
        let mut staged = device.lease(rays.len() * size_of::<Ray>())?;
        let answers = device.lease(rays.len() * size_of::<A::Raw>())?;
        // SAFETY: the lease is new.
        let to = bytemuck::cast_slice_mut(unsafe { host_bytes(&mut staged) });
        device.workers().each_part(to, size_of::<Ray>(), |at, to| fill(rays.start + at, to));
        let mut list = CommandList::new();
        record(&mut list, &staged, &answers)?;
        Ok(Self { trace: device.submit(list)?, submitted: Instant::now(), answers })
    }

    /// Waits for the trace, whose rays are those before number `end`.
    fn finish<A: Answer>(
        mut self,
        size: &mut BatchSize,
        end: usize,
        drain: &mut impl Drain<A>,
    ) -> Result<(), Error> {
        self.trace.wait()?;
        // SAFETY: the trace was waited for.
        let raw = bytemuck::cast_slice_mut(unsafe { host_bytes(&mut self.answers) });
        // The host's clock can only overstate the time. Timestamps cost commands, and can read 0.
        size.learn(raw.len() as u64, self.submitted.elapsed());
        drain(end - raw.len(), raw)
    }
}

pub(crate) fn into_slice<A: Answer>(device: &Device, answers: &mut [A]) -> impl Drain<A> {
    move |first: usize, raw: &mut [A::Raw]| {
        let (answers, raw) = (&mut answers[first..][..raw.len()], &*raw);
        read_in_parts(device, answers, size_of::<A::Raw>(), |at, to| {
            read_answers(&raw[at..][..to.len()], to, first + at)
        })
    }
}

pub(crate) fn into_runs<A: Answer>(
    device: &Device,
    take: &(impl Fn(usize, &[A]) + Sync),
) -> impl Drain<A> {
    move |first: usize, raw: &mut [A::Raw]| {
        read_in_parts(device, raw, size_of::<A::Raw>(), |at, raw| {
            let mut run = [A::default(); RUN];
            (first + at..).step_by(RUN).zip(raw.chunks(RUN)).try_for_each(|(first, raw)| {
                let run = &mut run[..raw.len()];
                read_answers(raw, run, first).map(|()| take(first, run))
            })
        })
    }
}

pub(crate) fn from_runs(
    make: &(impl Fn(usize, &mut [Ray]) + Sync),
) -> impl Fn(usize, &mut [Ray]) + Sync {
    move |first, to| {
        let mut run = [bytemuck::Zeroable::zeroed(); RUN];
        for (first, to) in (first..).step_by(RUN).zip(to.chunks_mut(RUN)) {
            make(first, &mut run[..to.len()]);
            write_past_cache(run.iter().copied(), to);
        }
    }
}

/// Has the workers read each part, and names the first ray that any found unfinished.
fn read_in_parts<T: Send>(
    device: &Device,
    items: &mut [T],
    raw_bytes: usize,
    read: impl Fn(usize, &mut [T]) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let unfinished = AtomicUsize::new(usize::MAX);
    device.workers().each_part(items, raw_bytes, |at, part| {
        if let Err(Error::Unfinished { ray }) = read(at, part) {
            unfinished.fetch_min(ray, Relaxed);
        }
    });
    match unfinished.into_inner() {
        usize::MAX => Ok(()),
        ray => Err(Error::Unfinished { ray }),
    }
}

/// Asks for what follows an item of an array. The processor's own prefetching stops at the end of each page.
#[inline]
pub(crate) fn read_ahead<T>(item: &T) -> &T {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch may name any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        const BYTES_AHEAD: usize = 2048;
        _mm_prefetch::<_MM_HINT_T1>(
            std::ptr::from_ref(item).cast::<i8>().wrapping_add(BYTES_AHEAD),
        );
    }
    item
}

/// An ordinary copy reads each line that it overwrites, and leaves it in a cache from which the
/// device must fetch it. These stores do neither, which halves the time for a million rays.
#[cfg(target_arch = "x86_64")]
pub(crate) fn write_past_cache(rays: impl Iterator<Item = Ray>, to: &mut [Ray]) {
    use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};
    // Mapped memory has the alignment that this cast checks.
    let to: &mut [[__m128i; 2]] = bytemuck::cast_slice_mut(to);
    // SAFETY: each store is through a reference, and the fence follows before any other access.
    unsafe {
        for (ray, [first, second]) in rays.zip(to) {
            let halves: [__m128i; 2] = bytemuck::cast(ray);
            _mm_stream_si128(first, halves[0]);
            _mm_stream_si128(second, halves[1]);
        }
        _mm_sfence();
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn write_past_cache(rays: impl Iterator<Item = Ray>, to: &mut [Ray]) {
    rays.zip(to).for_each(|(ray, to)| *to = ray);
}
