//! Whether rounding can explain an answer.

use super::Oracle;
use super::segment::{Edges, Segment};
use glam::DVec3;
use occlude_pack::{Hit, Ray};
use std::collections::HashMap;

/// How an answer compares with the oracle's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is the exact answer.
    Exact,
    /// It differs, within [`Oracle::ROUNDING`].
    WithinBound,
    /// It differs beyond the bound. A leak through a shared edge or vertex is always wrong.
    Wrong,
}

impl Verdict {
    fn of(exact: bool, within_bound: impl FnOnce() -> bool) -> Self {
        match exact {
            true => Self::Exact,
            false if within_bound() => Self::WithinBound,
            false => Self::Wrong,
        }
    }
}

impl Oracle {
    /// Judges an answer to an occlusion query.
    pub fn judge(&self, ray: &Ray, blocked: bool) -> Verdict {
        Verdict::of(blocked == self.occluded(ray), || {
            Segment::new(ray).is_some_and(|segment| match blocked {
                true => self.can_block(segment),
                false => !self.must_block(segment),
            })
        })
    }

    /// Judges an answer to a closest-hit query. A hit is exact if it names the oracle's triangle.
    /// It is wrong, whatever it names, unless the ray can meet that triangle at that `t` and
    /// those barycentrics, and nothing must block it earlier.
    pub fn judge_closest(&self, ray: &Ray, hit: Option<Hit>) -> Verdict {
        let Some(hit) = hit else { return self.judge(ray, false) };
        if !Segment::new(ray).is_some_and(|segment| self.can_hit_first(segment, hit)) {
            return Verdict::Wrong;
        }
        Verdict::of(self.closest(ray).is_some_and(|exact| exact.triangle == hit.triangle), || true)
    }

    fn can_hit_first(&self, segment: Segment, hit: Hit) -> bool {
        let t = f64::from(hit.t);
        let [start, end] = segment.stretched(Self::ROUNDING).range;
        if hit.triangle as usize >= self.len() || !(start..=end).contains(&t) || t.is_infinite() {
            return false;
        }
        let triangle @ [a, b, c] = self.triangle(hit.triangle as usize);
        let [second, third] = hit.barycentrics.map(f64::from);
        // The weights are rounded too, so the point that they name has the farthest vertex's slack.
        let named = a + second * (b - a) + third * (c - a);
        let reach = triangle.map(|vertex| slack(&segment, vertex)).into_iter().fold(0.0, f64::max);
        let at_t = Segment { range: [t, t], ..segment }.stretched(Self::ROUNDING);
        named.is_finite()
            && at_t.can_touch([named; 3], |_| 2.0 * reach)
            && can_touch(&at_t, triangle)
            && !self.must_block(Segment { range: [segment.range[0], t], ..segment })
    }

    fn can_block(&self, segment: Segment) -> bool {
        let longest = segment.stretched(Self::ROUNDING);
        self.any_near(&longest, |_, triangle| can_touch(&longest, triangle))
    }

    /// Whether the ray is blocked however the vertices move, those at one position moving alike.
    ///
    /// Join the triangles that it can touch into patches, across the edges that it can touch. If
    /// it can touch no rim of a patch, and neither of its ends can touch the patch, no movement
    /// changes the parity of its crossings. An odd count then proves that one remains.
    fn must_block(&self, segment: Segment) -> bool {
        let shortest = segment.stretched(-Self::ROUNDING);
        if shortest.range[0] >= shortest.range[1] {
            return false;
        }
        let mut triangles = self.select(&shortest, |triangle| can_touch(&shortest, triangle));
        triangles.sort_by_key(|&(_, triangle)| positions(triangle));
        triangles.dedup_by_key(|&mut (_, triangle)| positions(triangle));

        let touched_edges = |triangle| {
            edges(triangle).filter(|&[a, b]| can_touch(&shortest, [a, b, b])).map(positions)
        };
        let mut sharing: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, &(_, triangle)) in triangles.iter().enumerate() {
            touched_edges(triangle).for_each(|edge| sharing.entry(edge).or_default().push(index));
        }
        let ends = shortest.range.map(|t| Segment { range: [t, t], ..shortest });
        let ends = || ends.iter().filter(|end| end.range[0].is_finite());

        let mut seen = vec![false; triangles.len()];
        (0..triangles.len()).any(|first| {
            let (mut pending, mut sealed, mut odd) = (vec![first], true, false);
            while let Some(index) = pending.pop() {
                if std::mem::replace(&mut seen[index], true) {
                    continue;
                }
                let triangle = triangles[index].1;
                odd ^= shortest.crosses(triangle, Edges::Sided);
                sealed &= !ends().any(|end| can_touch(end, triangle));
                for neighbours in touched_edges(triangle).filter_map(|edge| sharing.remove(&edge)) {
                    sealed &= neighbours.len() % 2 == 0;
                    pending.extend(neighbours);
                }
            }
            sealed && odd
        })
    }
}

fn slack(segment: &Segment, vertex: DVec3) -> f64 {
    Oracle::ROUNDING * (vertex - segment.origin).abs().max_element()
}

fn can_touch(segment: &Segment, triangle: [DVec3; 3]) -> bool {
    segment.can_touch(triangle, |vertex| slack(segment, vertex))
}

/// A triangle's edges, without those that have no length.
fn edges([a, b, c]: [DVec3; 3]) -> impl Iterator<Item = [DVec3; 2]> {
    [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| from != to)
}

/// A key that is equal for the same points in any order. Adding zero turns -0 into 0.
fn positions<const N: usize>(points: [DVec3; N]) -> [[u64; 3]; N] {
    let mut key = points.map(|point| (point + 0.0).to_array().map(f64::to_bits));
    key.sort_unstable();
    key
}
