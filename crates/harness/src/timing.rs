//! Times several jobs fairly: warmed up by time, then interleaved.

use crate::Error;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// Something to time. Each call runs it once.
pub type Timed<'a> = Box<dyn FnMut() -> Result<Duration, Error> + 'a>;

/// How long to spend on a group of jobs.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// An idle GPU lowers its clock, and takes a while to raise it.
    pub warm_up: Duration,
    /// Rounds stop when they have taken this long, once there are enough for a median.
    pub budget: Duration,
}

impl Schedule {
    const FEWEST_ROUNDS: usize = 3;
    const MOST_ROUNDS: usize = 101;

    /// Each round runs every job once, so a drifting clock treats all alike. The caller has run
    /// each job before, for its answers, which also made the driver compile it.
    pub fn measure(self, jobs: &mut [Timed]) -> Result<Vec<Timing>, Error> {
        let start = Instant::now();
        for index in (0..jobs.len()).cycle().take_while(|_| start.elapsed() < self.warm_up) {
            jobs[index]()?;
        }
        let start = Instant::now();
        let mut samples = vec![vec![]; jobs.len()];
        for round in 0..Self::MOST_ROUNDS {
            if round >= Self::FEWEST_ROUNDS && start.elapsed() >= self.budget {
                break;
            }
            for (job, samples) in jobs.iter_mut().zip(&mut samples) {
                samples.push(job()?);
            }
        }
        Ok(samples.into_iter().map(Timing::of).collect())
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
    /// Two runs of one kernel differ by this much, however steady each is in itself.
    const LEAST_NOISE: f64 = 0.02;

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
    /// medians are more than 2% apart.
    pub(crate) fn beats(&self, other: &Self) -> bool {
        self.high_ms.max(self.median_ms * (1.0 + Self::LEAST_NOISE)) < other.median_ms
            && (self.high_ms < other.low_ms || other.repeats == 0)
    }

    /// Half the distance between the quartiles, as a share of the median.
    pub(crate) fn spread(&self) -> f64 {
        (self.high_ms - self.low_ms) / 2.0 / self.median_ms
    }

    /// Millions a second, for `count` of something in each run.
    pub(crate) fn millions_a_second(&self, count: f64) -> f64 {
        count / self.median_ms / 1e3
    }
}
