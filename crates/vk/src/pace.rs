//! Keeping submissions short, whatever the device and the scene.

use crate::{Commands, Device, DeviceKind, Error};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// Chooses how many rays to submit next, from the time that the last ones took. Threads can share
/// it.
pub(crate) struct Pace {
    rays: AtomicU32,
}

impl Pace {
    /// Windows resets a device after 2 s, so this leaves room for rays that cost 40 times more
    /// than those before them.
    const AIM: Duration = Duration::from_millis(50);
    /// The largest first submission, of whose cost nothing is known.
    pub const FIRST: u32 = 1 << 15;
    /// Fewer rays than this leave a GPU partly idle, and take no less time.
    const FEWEST: u32 = 1 << 10;
    /// A few cheap rays, such as a picture's first rows, say little about many.
    const MAX_GROWTH: f64 = 4.0;

    pub fn new(device: DeviceKind) -> Self {
        // Where each ray meets tens of thousands of triangles, a small GPU needs seconds for `FIRST`.
        let may_be_small = matches!(device, DeviceKind::Integrated | DeviceKind::Other);
        Self { rays: if may_be_small { Self::FIRST / 8 } else { Self::FIRST }.into() }
    }

    /// The most rays that the next submission should trace.
    pub fn rays(&self) -> u32 {
        self.rays.load(Relaxed)
    }

    /// Runs commands that trace about `rays` rays, waits for them, and learns from their time.
    pub fn run<'a>(
        &self,
        device: &'a Device,
        rays: u32,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        let time = device.compute_queue()?.run(device, record)?;
        self.learn(rays, time);
        Ok(time)
    }

    fn learn(&self, rays: u32, time: Duration) {
        self.rays.store(Self::next(rays, time).max(Self::FEWEST), Relaxed);
    }

    /// How much to submit after `amount` took `time`.
    fn next(amount: u32, time: Duration) -> u32 {
        (f64::from(amount) * Self::AIM.div_duration_f64(time).min(Self::MAX_GROWTH)) as u32
    }
}

/// Cuts work that will be timed into as few runs as each stay within `limit`, in whole `grain`s.
///
/// It first rehearses all of the work in short steps, by `time`. What is quick stays in one run, and
/// so is timed as if nothing had been paced.
pub(crate) fn short_runs(
    work: Range<u32>,
    grain: u32,
    limit: Duration,
    mut time: impl FnMut(Range<u32>) -> Result<Duration, Error>,
) -> Result<Vec<Range<u32>>, Error> {
    // Cheap work may be followed by costly work, as a picture's sky is by its ground.
    const MAX_GRAINS: u32 = 128;
    if limit == Duration::MAX || work.len() <= grain as usize {
        return Ok(vec![work]);
    }
    let mut runs: Vec<(Range<u32>, Duration)> = vec![];
    let (mut start, mut grains) = (work.start, 1);
    while start < work.end {
        let end = start + grain.saturating_mul(grains).min(work.end - start);
        let took = time(start..end)?;
        match runs.last_mut() {
            Some((run, sum)) if *sum + took <= limit => (run.end, *sum) = (end, *sum + took),
            _ => runs.push((start..end, took)),
        }
        (start, grains) = (end, Pace::next(grains, took).clamp(1, MAX_GRAINS));
    }
    Ok(runs.into_iter().map(|(run, _)| run).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_rays_shrink_the_next_submission_at_once_and_fast_ones_grow_it_by_steps() {
        let after = |rays, millis| {
            let pace = Pace::new(DeviceKind::Discrete);
            pace.learn(rays, Duration::from_millis(millis));
            pace.rays()
        };
        assert_eq!(after(80_000, 400), 10_000);
        assert_eq!(after(80_000, 0), 320_000);
        assert_eq!(after(80_000, 100_000), Pace::FEWEST);
        assert_eq!(after(u32::MAX, 1), u32::MAX);
    }

    const RAYS: u32 = 1 << 22;
    const LIMIT: Duration = Duration::from_millis(250);

    #[test]
    fn quick_work_stays_in_one_run() {
        let time = |run: Range<u32>| Ok(Duration::from_nanos(100_000 + run.len() as u64));
        assert_eq!(short_runs(0..RAYS, 1024, LIMIT, time).unwrap(), vec![0..RAYS; 1]);
    }

    #[test]
    fn slow_work_is_cut_short_even_after_a_cheap_start() {
        // Nothing for the first half, and then 10 s in all.
        let cost = |run: &Range<u32>| {
            Duration::from_micros(5) * (run.end.max(RAYS / 2) - run.start.max(RAYS / 2))
        };
        let mut longest = Duration::ZERO;
        let runs = short_runs(0..RAYS, 1024, LIMIT, |run| {
            longest = longest.max(cost(&run));
            Ok(cost(&run))
        });
        let runs = runs.unwrap();
        assert!(runs.iter().map(cost).fold(longest, Duration::max) < Duration::from_secs(1));
        assert!(runs.into_iter().flatten().eq(0..RAYS));
    }
}
