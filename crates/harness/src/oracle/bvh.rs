//! The oracle's own BVH: plain median splits in `f64`.

use glam::DVec3;

pub struct Node {
    pub bounds: [DVec3; 2],
    contents: Contents,
}

enum Contents {
    Triangles(Vec<u32>),
    Halves(Box<(Node, Node)>),
}

impl Node {
    /// `items` holds each triangle's index with any point of it. It must not be empty.
    pub fn build(
        items: &mut [(u32, glam::Vec3)],
        triangle: &(impl Fn(u32) -> [DVec3; 3] + Sync),
    ) -> Self {
        const LEAF: usize = 6;
        if items.len() <= LEAF {
            let bounds = enclose(items.iter().flat_map(|item| triangle(item.0)));
            return Self {
                bounds,
                contents: Contents::Triangles(items.iter().map(|i| i.0).collect()),
            };
        }
        let sample = items.iter().step_by(items.len().div_ceil(64));
        let [min, max] = enclose(sample.map(|item| item.1.as_dvec3()));
        let (axis, half) = ((max - min).max_position(), items.len() / 2);
        items.select_nth_unstable_by(half, |a, b| a.1[axis].total_cmp(&b.1[axis]));
        let (low, high) = items.split_at_mut(half);
        let halves = rayon::join(|| Self::build(low, triangle), || Self::build(high, triangle));
        let bounds = enclose(halves.0.bounds.into_iter().chain(halves.1.bounds));
        Self { bounds, contents: Contents::Halves(Box::new(halves)) }
    }

    /// Offers `found` the triangles in the AABBs that `wanted` accepts, until it returns true.
    pub fn any(
        &self,
        wanted: &impl Fn([DVec3; 2]) -> bool,
        found: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        wanted(self.bounds)
            && match &self.contents {
                Contents::Triangles(indices) => indices.iter().any(|&index| found(index)),
                Contents::Halves(halves) => {
                    halves.0.any(wanted, found) || halves.1.any(wanted, found)
                }
            }
    }
}

fn enclose(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    points.fold([DVec3::MAX, DVec3::MIN], |[min, max], point| [min.min(point), max.max(point)])
}
