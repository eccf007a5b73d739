//! Keeping submissions short, whatever the device and the scene, and reporting between them.

use crate::error::Error;
use std::ops::{ControlFlow, RangeInclusive};
use std::time::Duration;

/// How far a long call is. Its callback returns [`ControlFlow::Break`] to cancel it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The work that is finished, in rays unless the call says otherwise.
    pub done: u64,
    /// All the work.
    pub total: u64,
}

impl Progress {
    /// Tells `callback` how far the work is, and gives [`Error::Cancelled`] if it breaks.
    pub fn report(
        done: u64,
        total: u64,
        callback: impl FnOnce(Self) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        callback(Self { done, total }).continue_value().ok_or(Error::Cancelled)
    }
}

/// How much work to submit next, learned from the time that earlier batches took.
#[derive(Clone, Debug)]
pub struct BatchSize {
    size: u64,
    bounds: RangeInclusive<u64>,
    aim: Duration,
}

impl BatchSize {
    /// A few cheap rays, such as a picture's first rows, say little about many.
    const MAX_GROWTH: f64 = 4.0;

    /// Starts at `first`, and stays within `bounds` while it aims at batches that take `aim`.
    pub fn new(first: u64, bounds: RangeInclusive<u64>, aim: Duration) -> Self {
        Self { size: first, bounds, aim }
    }

    /// The most work that the next batch should hold.
    pub fn get(&self) -> u64 {
        self.size.min(*self.bounds.end()).max(*self.bounds.start())
    }

    /// Takes note that a batch of `work` took `time`.
    pub fn learn(&mut self, work: u64, time: Duration) {
        let fits = (work as f64 * self.aim.div_duration_f64(time).min(Self::MAX_GROWTH)) as u64;
        // A small batch's time is mostly overhead, so only a slow batch lowers the size.
        self.size = if time > self.aim { fits } else { fits.max(self.get()) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_batches_shrink_the_size_at_once_and_fast_ones_grow_it_by_steps_up_to_its_bound() {
        let after = |batches: &[(u64, u64)]| {
            let mut size = BatchSize::new(80_000, 1024..=1 << 20, Duration::from_millis(50));
            batches.iter().for_each(|&(work, ms)| size.learn(work, Duration::from_millis(ms)));
            size.get()
        };
        assert_eq!(after(&[(80_000, 400)]), 10_000);
        assert_eq!(after(&[(80_000, 100_000)]), 1024);
        assert_eq!(after(&[(80_000, 0)]), 320_000);
        assert_eq!(after(&[(80_000, 0), (320_000, 0), (1 << 20, 0)]), 1 << 20);
        assert_eq!(after(&[(1, 1)]), 80_000);
    }
}
