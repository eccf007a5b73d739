//! Whether rounding can explain an answer.

use super::Oracle;
use super::flattened::{Primitive, Triangle};
use super::patches::{can_touch, slack};
use super::segment::{Edges, Segment};
use occlude_pack::{Hit, Ray};
use occlude_trace::InstanceHit;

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
                true => self.can_block(segment, |_| false),
                false => !self.must_block(segment),
            })
        })
    }

    /// Judges an answer to a closest-hit query in a scene without instances. A hit is exact if it
    /// names the oracle's triangle. It is wrong, whatever it names, unless the ray can meet that
    /// triangle at that `t` and those barycentrics, and nothing must block it earlier.
    pub fn judge_closest(&self, ray: &Ray, hit: Option<Hit>) -> Verdict {
        self.judge_closest_instance(ray, hit.map(|hit| InstanceHit { hit, instance: 0 }))
    }

    /// The same for a hit that names its instance.
    pub fn judge_closest_instance(&self, ray: &Ray, hit: Option<InstanceHit>) -> Verdict {
        let Some(hit) = hit else { return self.judge(ray, false) };
        if !self.can_hit_first(ray, hit) {
            return Verdict::Wrong;
        }
        Verdict::of(self.closest_instance(ray).map(primitive) == Some(primitive(hit)), || true)
    }

    /// Judges a count of crossings. Where the ray passes near no rim of a surface, and has no end
    /// near one, the wrong parity is always wrong.
    pub fn judge_count(&self, ray: &Ray, count: u32) -> Verdict {
        let exact = self.count(ray);
        Verdict::of(count == exact, || {
            Segment::new(ray).is_some_and(|segment| {
                let (most, parity_is_certain) = self.most_crossings(segment);
                (self.fewest_crossings(segment, |_| false)..=most).contains(&(count as usize))
                    && (!parity_is_certain || count % 2 == exact % 2)
            })
        })
    }

    /// Judges whether the ends of the ray's range see each other. A triangle that an end lies on
    /// must not block it, and one that an end lies very near need not.
    pub fn judge_visible(&self, ray: &Ray, visible: bool) -> Verdict {
        let Some(segment) = Segment::new(ray) else { return Verdict::of(visible, || false) };
        let position = segment.origin.abs().max_element();
        let holds_an_end = |triangle, of_reach: f64, of_position: f64| {
            let margin = of_reach * reach(&segment, triangle) + of_position * position;
            let mut ends = segment.range.into_iter().filter(|t| t.is_finite());
            ends.any(|t| Segment { range: [t, t], ..segment }.can_touch(triangle, |_| margin))
        };
        // As near as rounding a point on the triangle to `f32` leaves it.
        let lies_on = |triangle| holds_an_end(triangle, 1.0 / 4.0, Self::ROUNDING / 16.0);
        let lies_near = |triangle| holds_an_end(triangle, 16.0, 2.0 * Self::ROUNDING);
        let blocks = |_, triangle| segment.crosses(triangle, Edges::Closed) && !lies_on(triangle);
        Verdict::of(visible != self.any_near(&segment, blocks), || match visible {
            true => self.fewest_crossings(segment, lies_near) == 0,
            false => self.can_block(segment, lies_on),
        })
    }

    /// Whether a hit is exact or within the bound, which needs no search beyond it.
    pub(crate) fn can_hit_first(
        &self,
        ray: &Ray,
        named @ InstanceHit { hit, .. }: InstanceHit,
    ) -> bool {
        let found = Segment::new(ray).zip(self.scene.get(primitive(named), self.mask));
        let Some((segment, triangle @ [a, b, c])) = found else { return false };
        let t = f64::from(hit.t);
        let [start, end] = segment.stretched(Self::ROUNDING).range;
        if !(start..=end).contains(&t) || t.is_infinite() {
            return false;
        }
        let [second, third] = hit.barycentrics.map(f64::from);
        // The weights are rounded too, so the point that they name has the farthest vertex's slack.
        let named = a + second * (b - a) + third * (c - a);
        let reach = reach(&segment, triangle);
        let at_t = Segment { range: [t, t], ..segment }.stretched(Self::ROUNDING);
        named.is_finite()
            && at_t.can_touch([named; 3], |_| 2.0 * reach)
            && can_touch(&at_t, triangle)
            && !self.must_block(Segment { range: [segment.range[0], t], ..segment })
    }

    fn can_block(&self, segment: Segment, ignored: impl Fn(Triangle) -> bool) -> bool {
        let longest = segment.stretched(Self::ROUNDING);
        self.any_near(&longest, |_, triangle| can_touch(&longest, triangle) && !ignored(triangle))
    }

    fn must_block(&self, segment: Segment) -> bool {
        self.fewest_crossings(segment, |_| false) > 0
    }
}

fn primitive(InstanceHit { hit, instance }: InstanceHit) -> Primitive {
    Primitive { instance, triangle: hit.triangle }
}

/// The slack of the triangle's farthest vertex.
fn reach(segment: &Segment, triangle: Triangle) -> f64 {
    triangle.map(|vertex| slack(segment, vertex)).into_iter().fold(0.0, f64::max)
}
