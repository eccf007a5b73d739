//! Parallel work whose result does not depend on the number of threads.

use rayon::prelude::*;
use std::iter::Sum;

/// Runs both, on two threads only if `items`, the size of the smaller job, is worth one.
pub(crate) fn join<A: Send, B: Send>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items < 256 { (a(), b()) } else { rayon::join(a, b) }
}

/// Sums in fixed blocks, so that it always rounds alike.
pub(crate) fn sum<T: Sync, S: Sum + Send>(items: &[T], term: impl Fn(&T) -> S + Sync) -> S {
    let blocks = items.par_chunks(1 << 12).map(|block| block.iter().map(&term).sum());
    blocks.collect::<Vec<S>>().into_iter().sum()
}
