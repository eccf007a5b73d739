//! Traces over rays that already lie on the device, for timing.

#![allow(unsafe_code, reason = "names programs that only a benchmark uses")]

use crate::repeatable::Repeatable;
use occlude_gpu::Gpu;
use occlude_pack::Ray;
use occlude_shaders::ProgramId;
use occlude_trace::BatchSize;
use occlude_trace::backend::lock;
use occlude_vk::query::Query;
use occlude_vk::{Answer, Buffer, CommandList, Error, Job, Tracer};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

/// The work of one ray's traversal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Whether the ray is blocked.
    pub blocked: bool,
    /// The nodes whose children it tested.
    pub nodes: u32,
    /// The pairs of triangles that it tested.
    pub quads: u32,
    /// The iterations of the traversal's loop.
    pub steps: u32,
}

impl Answer for Counters {
    type Raw = [u32; 4];

    fn from_raw([answer, nodes, quads, steps]: [u32; 4]) -> Option<Self> {
        Some(Self { blocked: bool::from_raw(answer)?, nodes, quads, steps })
    }
}

/// A [`Job`] that traverses the BVH in one submission.
#[derive(Debug)]
pub struct BvhJob<A> {
    device: Gpu,
    work: Repeatable,
    answers: Buffer,
    answer: PhantomData<A>,
}

impl<A: Answer> BvhJob<A> {
    fn new(
        device: &Gpu,
        rays: &Buffer,
        record: impl FnOnce(&mut CommandList, &Buffer) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let (answers, mut list) = (device.answer_buffer::<A>(ray_count(rays))?, CommandList::new());
        record(&mut list, &answers)?;
        let work = Repeatable::new(device, list)?;
        Ok(Self { device: device.clone(), work, answers, answer: PhantomData })
    }

    /// Any of the tracer's queries. It runs the programs of `device`.
    pub fn query<Q: Query<Answer = A>>(
        device: &Gpu,
        tracer: &Tracer,
        rays: &Buffer,
    ) -> Result<Self, Error> {
        Self::new(device, rays, |list, answers| tracer.record::<Q>(list, rays, answers))
    }
}

impl BvhJob<bool> {
    /// Occlusion as a user's own shader would ask it: through the include, one ray a thread, with
    /// no knowledge of the scene's storage.
    pub fn include(device: &Gpu, tracer: &Tracer, rays: &Buffer) -> Result<Self, Error> {
        let program = match tracer.is_instanced() {
            true => ProgramId::TreeInstancedInclude,
            false => ProgramId::TreeInclude,
        };
        // SAFETY: both programs write a word for each ray.
        Self::new(device, rays, |list, answers| unsafe {
            tracer.record_program::<bool>(list, program, rays, answers)
        })
    }
}

impl BvhJob<Counters> {
    /// The work of each ray's occlusion query.
    pub fn counters(device: &Gpu, tracer: &Tracer, rays: &Buffer) -> Result<Self, Error> {
        // SAFETY: this program writes four words for each ray.
        Self::new(device, rays, |list, answers| unsafe {
            tracer.record_program::<Counters>(list, ProgramId::TreeCounters, rays, answers)
        })
    }
}

impl<A: Answer> Job for BvhJob<A> {
    type Answer = A;

    fn time(&self) -> Result<Duration, Error> {
        self.work.time()
    }

    fn answers(&self) -> Result<Vec<A>, Error> {
        self.device.download_answers(&self.answers)
    }
}

/// One job for each of as few ranges of the rays as each keep to the device's longest submission.
pub(crate) struct Rehearsed<J>(Vec<J>);

/// The ranges that a rehearsal found. They serve again for as many rays of the same kind.
#[derive(Default)]
pub(crate) struct Rehearsal(Mutex<Vec<Range<u64>>>);

impl Rehearsal {
    /// Splits the work on `rays`, given the job for any range of them.
    pub fn split<J: Job>(
        &self,
        device: &Gpu,
        rays: &Buffer,
        job: impl Fn(Range<u64>) -> Result<J, Error>,
    ) -> Result<Rehearsed<J>, Error> {
        let (count, mut known) = (ray_count(rays), lock(&self.0));
        if known.last().is_none_or(|last| last.end != count) {
            *known = rehearse(count, device.limits().submission, |range| job(range)?.time())?;
        }
        let ranges = known.clone();
        drop(known);
        ranges.into_iter().map(job).collect::<Result<_, _>>().map(Rehearsed)
    }
}

impl<J: Job> Job for Rehearsed<J> {
    type Answer = J::Answer;

    fn time(&self) -> Result<Duration, Error> {
        self.0.iter().map(Job::time).sum()
    }

    fn answers(&self) -> Result<Vec<J::Answer>, Error> {
        let all = self.0.iter().map(Job::answers).collect::<Result<Vec<_>, _>>()?;
        Ok(all.into_iter().flatten().collect())
    }
}

/// Times all the rays in short batches, and joins those into ranges that take at most `limit`.
/// Quick work stays in one range, and so is timed as if nothing had been split.
fn rehearse(
    rays: u64,
    limit: Duration,
    mut time: impl FnMut(Range<u64>) -> Result<Duration, Error>,
) -> Result<Vec<Range<u64>>, Error> {
    // A multiple of this can start a binding on every device.
    const FEWEST: u64 = 1 << 10;
    // Cheap rays may be followed by costly ones, as a picture's sky is by its ground.
    const MOST: u64 = 1 << 17;
    if limit == Duration::MAX || rays <= FEWEST {
        return Ok(vec![0..rays; 1]);
    }
    let mut ranges: Vec<(Range<u64>, Duration)> = vec![];
    let (mut start, mut size) = (0, BatchSize::new(FEWEST, FEWEST..=MOST, limit / 5));
    while start < rays {
        let end = rays.min(start + size.get() / FEWEST * FEWEST);
        let took = time(start..end)?;
        match ranges.last_mut() {
            Some((range, sum)) if *sum + took <= limit => (range.end, *sum) = (end, *sum + took),
            _ => ranges.push((start..end, took)),
        }
        size.learn(end - start, took);
        start = end;
    }
    Ok(ranges.into_iter().map(|(range, _)| range).collect())
}

fn ray_count(rays: &Buffer) -> u64 {
    rays.size() / size_of::<Ray>() as u64
}

/// The bytes a second that the device copies from the host.
pub(crate) fn upload_rate(device: &Gpu) -> Result<f64, Error> {
    const COPIES: u64 = 8;
    let size = device.limits().buffer_bytes().min(32 << 20);
    let (from, to) = (device.host_buffer(size)?, device.buffer(size)?);
    let (mut fill, mut copies) = (CommandList::new(), CommandList::new());
    // Pages that were never written might all be one page.
    fill.fill(&from, 1)?;
    device.execute(fill)?;
    (0..COPIES).try_for_each(|_| copies.copy(&from, &to))?;
    let (copies, mut best) = (Repeatable::new(device, copies)?, Duration::MAX);
    for _ in 0..4 {
        best = best.min(copies.time()?);
    }
    Ok((size * COPIES) as f64 / best.as_secs_f64())
}

#[cfg(test)]
mod tests {
    use super::*;

    const RAYS: u64 = 1 << 22;
    const LIMIT: Duration = Duration::from_millis(250);

    #[test]
    fn quick_work_stays_in_one_range() {
        let time = |range: Range<u64>| Ok(Duration::from_nanos(100_000 + range.end - range.start));
        assert_eq!(rehearse(RAYS, LIMIT, time).unwrap(), vec![0..RAYS; 1]);
    }

    #[test]
    fn slow_work_is_split_even_after_a_cheap_start() {
        // Nothing for the first half, and then 10 s in all.
        let cost = |range: &Range<u64>| {
            Duration::from_micros(5 * (range.end.max(RAYS / 2) - range.start.max(RAYS / 2)))
        };
        let mut longest = Duration::ZERO;
        let ranges = rehearse(RAYS, LIMIT, |range| {
            longest = longest.max(cost(&range));
            Ok(cost(&range))
        });
        let ranges = ranges.unwrap();
        assert!(ranges.iter().map(cost).fold(longest, Duration::max) < Duration::from_secs(1));
        assert!(ranges.into_iter().flatten().eq(0..RAYS));
    }
}
