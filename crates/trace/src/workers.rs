//! Threads that copy rays and answers, since one core copies several times slower than the bus.
//! They are the device's own, so a trace neither waits for the program's rayon pool nor fills it.

use crate::backend::lock;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Mutex, OnceLock};

/// The input that a thread takes at a time.
const PART_BYTES: usize = 128 << 10;
/// Up to this much, waking other threads would take longer than the work.
const SERIAL_BYTES: usize = 4 * PART_BYTES;
/// More than this gain nothing, since memory is then the limit.
const MOST_THREADS: usize = 16;

/// Started at the first large copy. `None` where there is one core, or no thread could start.
#[derive(Debug, Default)]
pub(crate) struct Workers(OnceLock<Option<ThreadPool>>);

impl Workers {
    /// Calls `each` with every part of `to` and its start. An item is made from `input_bytes`.
    /// The calling thread takes part.
    pub fn each_part<T: Send>(
        &self,
        to: &mut [T],
        input_bytes: usize,
        each: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let Some(pool) = (to.len() * input_bytes > SERIAL_BYTES).then(|| self.pool()).flatten()
        else {
            return each(0, to);
        };
        let len = PART_BYTES.div_ceil(input_bytes);
        let parts = to.chunks_mut(len).enumerate();
        let (helpers, parts) = (pool.current_num_threads().min(parts.len() - 1), Mutex::new(parts));
        let next = || lock(&parts).next();
        let drain = || std::iter::from_fn(next).for_each(|(index, to)| each(index * len, to));
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| drain()));
            drain();
        });
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let helpers = std::thread::available_parallelism().ok()?.get().min(MOST_THREADS) - 1;
            let pool = ThreadPoolBuilder::new().thread_name(|_| "occlude-copy".into());
            (helpers > 0).then(|| pool.num_threads(helpers).build().ok())?
        };
        self.0.get_or_init(start).as_ref()
    }
}
