//! Times several jobs fairly: warmed up by time, then interleaved.

use crate::Error;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// Something to time. It has run once, for its answers, which also made the driver compile it.
pub struct Timed<'a> {
    pub first: Duration,
    pub again: Box<dyn FnMut() -> Result<Duration, Error> + Send + 'a>,
}

/// How long to spend on a group of jobs.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// An idle GPU lowers its clock, and takes a while to raise it.
    pub warm_up: Duration,
    /// Rounds stop when they have taken this long, once there are enough for a median.
    pub budget: Duration,
    /// A job whose first run took longer is not run again. Compiling is a small part of so long.
    pub once_if_over: Duration,
}

impl Schedule {
    const FEWEST_ROUNDS: usize = 3;
    const MOST_ROUNDS: usize = 101;

    /// Runs the jobs in turn for the time of the warm-up, and until the host has done `meanwhile`.
    pub fn warm_up<'a, 'j: 'a, T: Send>(
        self,
        jobs: impl IntoIterator<Item = &'a mut Timed<'j>>,
        meanwhile: impl FnOnce() -> T + Send,
    ) -> Result<T, Error> {
        if self.warm_up.is_zero() {
            return Ok(meanwhile());
        }
        let (mut jobs, start) = (Vec::from_iter(jobs), Instant::now());
        std::thread::scope(|scope| {
            let host = scope.spawn(meanwhile);
            let waits = |_: &usize| start.elapsed() < self.warm_up || !host.is_finished();
            for index in (0..jobs.len()).cycle().take_while(waits) {
                (jobs[index].again)()?;
            }
            Ok(host.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// Times jobs on a device that is warm. Each round runs every job once, so a drifting clock
    /// treats all alike.
    pub fn measure(self, jobs: &mut [Timed]) -> Result<Vec<Timing>, Error> {
        let mut all: Vec<(&mut Timed, Vec<Duration>)> =
            jobs.iter_mut().map(|job| (job, vec![])).collect();
        let mut repeated: Vec<_> =
            all.iter_mut().filter(|(job, _)| job.first <= self.once_if_over).collect();
        let start = Instant::now();
        for round in 0..Self::MOST_ROUNDS {
            if round >= Self::FEWEST_ROUNDS && start.elapsed() >= self.budget {
                break;
            }
            for (job, samples) in &mut repeated {
                samples.push((job.again)()?);
            }
        }
        let or_first = |(job, samples): (&mut Timed, Vec<_>)| {
            if samples.is_empty() { vec![job.first] } else { samples }
        };
        Ok(all.into_iter().map(or_first).map(Timing::of).collect())
    }
}

/// The median of repeated runs, and their spread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The median, in milliseconds.
    pub median_ms: f64,
    /// The lower quartile.
    #[serde(default)]
    pub low_ms: f64,
    /// The upper quartile.
    #[serde(default)]
    pub high_ms: f64,
    /// The number of runs.
    #[serde(default)]
    pub repeats: usize,
}

impl Timing {
    fn of(mut samples: Vec<Duration>) -> Self {
        samples.sort_unstable();
        let last = samples.len() - 1;
        // A timer too coarse to see a run must not give an infinite rate.
        let ms = |index: usize| samples[index].max(Duration::from_nanos(1)).as_secs_f64() * 1e3;
        Self {
            median_ms: (ms(last / 2) + ms(last.div_ceil(2))) / 2.0,
            low_ms: ms(last / 4),
            high_ms: ms(last - last / 4),
            repeats: samples.len(),
        }
    }

    /// Whether this is faster beyond the noise: the quartile ranges do not overlap, and the
    /// medians are more than 2% apart. Without a spread on both sides they must be 20% apart.
    pub(crate) fn beats(&self, other: &Self) -> bool {
        match self.spread().and(other.spread()) {
            Some(_) => self.high_ms < other.low_ms && self.median_ms * 1.02 < other.median_ms,
            None => self.median_ms * 1.2 < other.median_ms,
        }
    }

    /// Half the distance between the quartiles, as a share of the median.
    pub(crate) fn spread(&self) -> Option<f64> {
        (self.repeats > 1).then(|| (self.high_ms - self.low_ms) / 2.0 / self.median_ms)
    }

    /// Millions a second, for `count` of something in each run.
    pub(crate) fn millions_a_second(&self, count: f64) -> f64 {
        count / self.median_ms / 1e3
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::mpsc::channel;

    #[test]
    fn the_warm_up_lasts_while_the_host_works() {
        let (zero, (ran, runs)) = (Duration::ZERO, channel());
        let schedule =
            Schedule { warm_up: Duration::from_nanos(1), budget: zero, once_if_over: zero };
        let again = Box::new(move || Ok(ran.send(()).map_or(zero, |()| zero)));
        let host = move || (0..5).all(|_| runs.recv_timeout(Duration::from_secs(20)).is_ok());
        assert!(schedule.warm_up([&mut Timed { first: zero, again }], host).unwrap());
    }
}
