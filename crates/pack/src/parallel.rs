//! Parallel work whose result does not depend on the number of threads.

use rayon::prelude::*;
use std::iter::Sum;
use std::ops::{Add, Range};

/// Runs both, on two threads only if `items`, the size of the smaller job, is worth one.
pub(crate) fn join<A: Send, B: Send>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items < 256 { (a(), b()) } else { rayon::join(a, b) }
}

/// Merges what `block` makes of each part of the items. The parts are fixed, so it always rounds alike.
#[inline]
pub(crate) fn reduce<T: Sync, R: Send>(
    items: &[T],
    block: impl Fn(&[T]) -> R + Sync,
    merge: impl Fn(R, R) -> R,
) -> R {
    const BLOCK: usize = 1 << 12;
    if items.len() <= 4 * BLOCK {
        return block(items);
    }
    let (first, rest) = items.split_at(BLOCK);
    let rest: Vec<R> = rest.par_chunks(BLOCK).map(&block).collect();
    rest.into_iter().fold(block(first), merge)
}

pub(crate) fn sum<T: Sync, S>(items: &[T], term: impl Fn(&T) -> S + Sync) -> S
where
    S: Sum + Add<Output = S> + Send,
{
    reduce(items, |block| block.iter().map(&term).sum(), S::add)
}

/// Items sorted into up to 256 buckets. Each bucket keeps their order.
pub(crate) struct Buckets<T> {
    /// Blocks that are sorted on their own, and where each bucket starts in them.
    blocks: Vec<(Vec<T>, Vec<u32>)>,
}

impl<T: Copy + Default + Send> Buckets<T> {
    /// `fill` is given a range of the numbers below `count`, and appends their items, each with its bucket.
    pub fn new(
        count: u32,
        buckets: usize,
        fill: impl Fn(Range<u32>, &mut Vec<(u8, T)>) + Sync,
    ) -> Self {
        const BLOCK: u32 = 1 << 12;
        let sort = |unsorted: &mut Vec<_>, block: u32| {
            unsorted.clear();
            fill(block * BLOCK..count.min((block + 1) * BLOCK), unsorted);
            let mut starts = vec![0; buckets + 1];
            unsorted.iter().for_each(|&(bucket, _)| starts[usize::from(bucket)] += 1);
            (0..buckets).for_each(|bucket| starts[bucket + 1] += starts[bucket]);
            let mut sorted = vec![T::default(); unsorted.len()];
            for &(bucket, item) in unsorted.iter().rev() {
                let start = &mut starts[usize::from(bucket)];
                *start -= 1;
                sorted[*start as usize] = item;
            }
            (sorted, starts)
        };
        Self {
            blocks: (0..count.div_ceil(BLOCK)).into_par_iter().map_init(Vec::new, sort).collect(),
        }
    }

    pub fn get(&self, bucket: usize) -> impl Iterator<Item = T> {
        let blocks = self.blocks.iter();
        blocks
            .flat_map(move |(items, starts)| {
                &items[starts[bucket] as usize..starts[bucket + 1] as usize]
            })
            .copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_keep_the_order_of_their_items_across_blocks() {
        let bucket = |item: &u32| (item * item % 7) as u8;
        let buckets = Buckets::new(10_000, 7, |block, items| {
            items.extend(block.map(|item| (bucket(&item), item)));
        });
        let mut sorted = Vec::from_iter(0..10_000);
        sorted.sort_by_key(bucket);
        assert!((0..7).flat_map(|it| buckets.get(it)).eq(sorted));
    }

    #[test]
    fn reduce_merges_every_item_in_order() {
        let items = Vec::from_iter(0..30_000);
        assert!(reduce(&items, <[_]>::to_vec, |a, b| [a, b].concat()) == items);
    }
}
