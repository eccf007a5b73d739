//! The oracle's own BVH: plain median splits in `f64`.

use glam::DVec3;
use rayon::prelude::*;

pub struct Node {
    pub bounds: [DVec3; 2],
    contents: Contents,
}

enum Contents {
    Items(Vec<u32>),
    Halves(Box<(Node, Node)>),
}

impl Node {
    /// A BVH over the items that have an AABB, or `None` if none has.
    pub fn over(count: usize, aabb: impl Fn(u32) -> Option<[DVec3; 2]> + Sync) -> Option<Self> {
        let item = |index| aabb(index).map(|[min, max]| (index, min.midpoint(max).as_vec3()));
        let mut items: Vec<_> = (0..count as u32).into_par_iter().filter_map(item).collect();
        (!items.is_empty()).then(|| Self::build(&mut items, &aabb))
    }

    /// `items` holds each one's index and centre.
    fn build(
        items: &mut [(u32, glam::Vec3)],
        aabb: &(impl Fn(u32) -> Option<[DVec3; 2]> + Sync),
    ) -> Self {
        const LEAF: usize = 6;
        if items.len() <= LEAF {
            let bounds = enclose(items.iter().filter_map(|item| aabb(item.0)).flatten());
            return Self { bounds, contents: Contents::Items(items.iter().map(|i| i.0).collect()) };
        }
        let sample = items.iter().step_by(items.len().div_ceil(64));
        let [min, max] = enclose(sample.map(|item| item.1.as_dvec3()));
        let (axis, half) = ((max - min).max_position(), items.len() / 2);
        items.select_nth_unstable_by(half, |a, b| a.1[axis].total_cmp(&b.1[axis]));
        let (low, high) = items.split_at_mut(half);
        let halves = rayon::join(|| Self::build(low, aabb), || Self::build(high, aabb));
        let bounds = enclose(halves.0.bounds.into_iter().chain(halves.1.bounds));
        Self { bounds, contents: Contents::Halves(Box::new(halves)) }
    }

    /// Offers `found` the items in the leaves that `wanted` accepts, until it returns true.
    pub fn any(
        &self,
        wanted: &impl Fn([DVec3; 2]) -> bool,
        found: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        wanted(self.bounds)
            && match &self.contents {
                Contents::Items(indices) => indices.iter().any(|&index| found(index)),
                Contents::Halves(halves) => {
                    halves.0.any(wanted, found) || halves.1.any(wanted, found)
                }
            }
    }
}

pub fn enclose(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    points.fold([DVec3::MAX, DVec3::MIN], |[min, max], point| [min.min(point), max.max(point)])
}
