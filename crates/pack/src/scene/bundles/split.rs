//! Divides slivers among the children of a node by binned SAH, within the node's frame.
//!
//! The plain BVH's builder does not serve. Its cost grows more slowly than the count, so where all
//! AABBs overlap it peels off a few at a time. Nor can it part slivers that cross at their middles.

use super::Sliver;
use glam::Vec4;
use obvhs::aabb::Aabb;

const BINS: usize = 16;
/// A part whose cost a split leaves above this share lies across the frame, and is better split in its own.
const WORTH_SPLITTING: f64 = 0.9;

pub(super) struct Part<'a> {
    pub slivers: &'a mut [Sliver],
    pub bounds: Aabb,
}

impl<'a> Part<'a> {
    fn new(slivers: &'a mut [Sliver]) -> Self {
        let bounds = slivers.iter().fold(Aabb::empty(), |all, it| all.union(&it.bounds));
        Self { slivers, bounds }
    }

    fn cost(&self) -> f64 {
        Bin { bounds: self.bounds, count: self.slivers.len() }.cost()
    }
}

/// Two to four parts of two slivers or more. Unless `by_sah`, they are equal parts.
pub(super) fn parts(slivers: &mut [Sliver], by_sah: bool) -> Vec<Part<'_>> {
    let first = if by_sah && slivers.len() > 4 { Plane::cheapest(slivers) } else { None };
    let Some(first) = first else {
        return slivers.chunks_mut(slivers.len().div_ceil(4)).map(Part::new).collect();
    };
    let (mut open, mut done) = (Vec::from(first.split(slivers)), Vec::new());
    while open.len() + done.len() < 4
        && let Some(at) = (0..open.len()).max_by(|&a, &b| open[a].cost().total_cmp(&open[b].cost()))
    {
        let part = open.swap_remove(at);
        match Plane::cheapest(part.slivers).filter(|it| it.cost < WORTH_SPLITTING * part.cost()) {
            Some(plane) => open.extend(plane.split(part.slivers)),
            None => done.push(part),
        }
    }
    done.append(&mut open);
    done
}

/// What slivers are binned by: their centre, and their size, which tells those along the frame from those across.
fn keys(sliver: &Sliver) -> Vec4 {
    sliver.bounds.center().extend(sliver.bounds.half_area().sqrt())
}

#[derive(Clone, Copy)]
struct Binning {
    least: Vec4,
    scale: Vec4,
}

impl Binning {
    fn new(slivers: &[Sliver]) -> Self {
        let (least, greatest) = (slivers.iter().map(keys))
            .fold((Vec4::MAX, Vec4::MIN), |(least, greatest), it| {
                (least.min(it), greatest.max(it))
            });
        let extent = (greatest - least).max(Vec4::splat(BINS as f32 * f32::MIN_POSITIVE));
        Self { least, scale: BINS as f32 / extent }
    }

    fn bins(&self, sliver: &Sliver) -> [usize; 4] {
        ((keys(sliver) - self.least) * self.scale).to_array().map(|it| (it as usize).min(BINS - 1))
    }
}

/// Slivers whose bin for `key` is under `bin` go left.
struct Plane {
    binning: Binning,
    key: usize,
    bin: usize,
    cost: f64,
}

impl Plane {
    /// `None` if no plane separates them.
    fn cheapest(slivers: &[Sliver]) -> Option<Self> {
        let binning = Binning::new(slivers);
        let mut all_bins = [[Bin::EMPTY; BINS]; 4];
        for sliver in slivers {
            for (bins, bin) in all_bins.iter_mut().zip(binning.bins(sliver)) {
                bins[bin].add(&Bin { bounds: sliver.bounds, count: 1 });
            }
        }
        let mut best: Option<Self> = None;
        for (key, bins) in all_bins.iter().enumerate() {
            let filled = (0..BINS).filter(|&bin| bins[bin].count > 0);
            let (mut left, mut right, mut right_costs) = (Bin::EMPTY, Bin::EMPTY, [0.0; BINS]);
            for bin in filled.clone().rev() {
                right_costs[bin] = right.add(&bins[bin]).cost();
            }
            for bin in filled {
                let cost = left.cost() + right_costs[bin];
                if left.count > 0 && best.as_ref().is_none_or(|it| cost < it.cost) {
                    best = Some(Self { binning, key, bin, cost });
                }
                left.add(&bins[bin]);
            }
        }
        best
    }

    fn split<'a>(&self, slivers: &'a mut [Sliver]) -> [Part<'a>; 2] {
        let mut middle = 0;
        for at in 0..slivers.len() {
            let goes_left = self.binning.bins(&slivers[at])[self.key] < self.bin;
            slivers.swap(at, middle);
            middle += usize::from(goes_left);
        }
        <[_; 2]>::from(slivers.split_at_mut(middle)).map(Part::new)
    }
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Aabb::INVALID, count: 0 };

    fn add(&mut self, other: &Self) -> &Self {
        (self.bounds, self.count) = (self.bounds.union(&other.bounds), self.count + other.count);
        self
    }

    fn cost(&self) -> f64 {
        // Up to four leaves share a node.
        let count = if self.count == 1 { 1 } else { self.count.next_multiple_of(4) };
        f64::from(self.bounds.half_area()) * count as f64
    }
}
