//! Keeping submissions short, whatever the device and the scene.

use crate::{Commands, Device, Error};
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
    /// The size of the first submission, of whose cost nothing is known.
    pub const FIRST: u32 = 1 << 15;
    /// Fewer rays than this leave a GPU partly idle, and take no less time.
    const FEWEST: u32 = 1 << 10;
    /// A few cheap rays, such as a picture's first rows, say little about many.
    const MAX_GROWTH: f64 = 4.0;

    pub fn new() -> Self {
        Self { rays: Self::FIRST.into() }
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
        record: impl FnOnce(&mut Commands<'a>) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        let time = device.compute_queue()?.run(device, record)?;
        self.learn(rays, time);
        Ok(time)
    }

    fn learn(&self, rays: u32, time: Duration) {
        let growth = Self::AIM.div_duration_f64(time).min(Self::MAX_GROWTH);
        self.rays.store(((f64::from(rays) * growth) as u32).max(Self::FEWEST), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_rays_shrink_the_next_submission_at_once_and_fast_ones_grow_it_by_steps() {
        let after = |rays, millis| {
            let pace = Pace::new();
            pace.learn(rays, Duration::from_millis(millis));
            pace.rays()
        };
        assert_eq!(after(80_000, 400), 10_000);
        assert_eq!(after(80_000, 0), 320_000);
        assert_eq!(after(80_000, 100_000), Pace::FEWEST);
        assert_eq!(after(u32::MAX, 1), u32::MAX);
    }
}
