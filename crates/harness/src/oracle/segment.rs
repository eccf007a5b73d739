//! One ray against one triangle: exactly, and with room for rounding.

use super::number::{Estimate, Exact, Number, Vector, cross, difference, dot};
use crate::model::widen;
use glam::DVec3;
use occlude_pack::Ray;
use std::cmp::Ordering;

/// A ray in `f64`. The range starts at zero or later, and only its end may be infinite.
#[derive(Clone, Copy)]
pub struct Segment {
    pub origin: DVec3,
    pub direction: DVec3,
    pub range: [f64; 2],
}

/// What a ray does at a triangle's edge.
#[derive(Clone, Copy, PartialEq)]
pub enum Edges {
    /// It meets every triangle that has the edge.
    Closed,
    /// It passes on one side, as if its origin were moved by (δ, δ², δ³), so crossings can be counted.
    Sided,
}

impl Segment {
    /// `None` for a ray that nothing can block, whatever its range.
    pub fn new(ray: &Ray) -> Option<Self> {
        let (origin, direction) = (widen(ray.origin), widen(ray.direction));
        let sound = origin.is_finite() && direction.is_finite() && direction != DVec3::ZERO;
        let range = [f64::from(ray.tmin.max(0.0)), f64::from(ray.tmax)];
        (sound && !ray.tmin.is_nan() && range[0] < range[1]).then_some(Self {
            origin,
            direction,
            range,
        })
    }

    /// Each end of the range moved outwards by a share of itself.
    pub fn stretched(self, share: f64) -> Self {
        Self { range: [self.range[0] * (1.0 - share), self.range[1] * (1.0 + share)], ..self }
    }

    /// Whether the ray passes through the triangle within its open range, decided exactly.
    /// A triangle that it sees edge-on, or that has no area, is never passed through.
    pub fn crosses(&self, triangle: [DVec3; 3], edges: Edges) -> bool {
        let estimate = self.crosses_in::<Estimate>(triangle, edges);
        estimate.or_else(|| self.crosses_in::<Exact>(triangle, edges)) == Some(true)
    }

    /// `t` and the weights of the second and third vertex, for a triangle that the ray crosses.
    pub fn crossing(&self, triangle: [DVec3; 3]) -> (f64, [f64; 2]) {
        let Volumes { weights: [_, second, third], sum, scaled_t } =
            self.volumes::<Exact>(triangle);
        (scaled_t.over(&sum), [second.over(&sum), third.over(&sum)])
    }

    fn volumes<N: Number>(&self, triangle: [DVec3; 3]) -> Volumes<N> {
        let (origin, direction) = (lift(self.origin), lift(self.direction));
        let [a, b, c] = triangle.map(|vertex| difference::<N>(&lift(vertex), &origin));
        let faces = [cross(&b, &c), cross(&c, &a), cross(&a, &b)];
        let weights = faces.each_ref().map(|face| dot(face, &direction));
        let sum = weights[0].plus(&weights[1]).plus(&weights[2]);
        Volumes { weights, sum, scaled_t: dot(&faces[0], &a) }
    }

    fn crosses_in<N: Number>(&self, triangle: [DVec3; 3], edges: Edges) -> Option<bool> {
        let Volumes { weights, sum, scaled_t } = self.volumes::<N>(triangle);
        let facing = sum.sign()?;
        if facing.is_eq() {
            return Some(false);
        }
        for (corner, weight) in weights.iter().enumerate() {
            let mut side = weight.sign()?;
            if side.is_eq() && edges == Edges::Sided {
                // The weight's gradient with respect to the origin.
                let [from, to] = [1, 2].map(|step| lift::<N>(triangle[(corner + step) % 3]));
                for slope in cross(&difference(&from, &to), &lift(self.direction)) {
                    side = side.then(slope.sign()?);
                }
            }
            if side == facing.reverse() {
                return Some(false);
            }
        }
        let compare = |end| scaled_t.minus(&sum.times(&N::new(end))).sign();
        let [start, end] = self.range;
        let before_end = end.is_infinite() || compare(end)? == facing.reverse();
        Some(before_end && compare(start)? == facing)
    }

    /// Whether the ray, ends included, can meet the triangle once each vertex may move by
    /// `slack(vertex)` on each axis. It computes in `f64`, whose rounding is far below any slack.
    ///
    /// The point with weights w can be anywhere in a box whose walls are linear in w. The ray
    /// meets that box if it enters no slab after it has left another: a set of half-planes in w.
    pub fn can_touch(&self, triangle: [DVec3; 3], slack: impl Fn(DVec3) -> f64) -> bool {
        let slack = DVec3::from(triangle.map(slack));
        let mut limits = vec![];
        let mut enters = vec![DVec3::splat(self.range[0])];
        let mut leaves =
            Vec::from_iter(Some(DVec3::splat(self.range[1])).filter(|t| t.is_finite()));
        for axis in 0..3 {
            let offset = DVec3::from(triangle.map(|vertex| vertex[axis] - self.origin[axis]));
            let step = self.direction[axis];
            if step == 0.0 {
                limits.extend([slack + offset, slack - offset]);
            } else {
                enters.push(offset / step - slack / step.abs());
                leaves.push(offset / step + slack / step.abs());
            }
        }
        limits.extend(
            enters.iter().flat_map(|&enter| leaves.iter().map(move |&leave| leave - enter)),
        );
        !limits.into_iter().fold(DVec3::AXES.to_vec(), clip).is_empty()
    }

    /// Whether the ray, ends included, meets a box.
    pub fn meets_box(&self, [min, max]: [DVec3; 2]) -> bool {
        let [mut enter, mut leave] = self.range;
        for axis in 0..3 {
            let (low, high) = (min[axis] - self.origin[axis], max[axis] - self.origin[axis]);
            let step = self.direction[axis];
            let (near, far) = match step.partial_cmp(&0.0) {
                Some(Ordering::Greater) => (low / step, high / step),
                Some(Ordering::Less) => (high / step, low / step),
                _ if low > 0.0 || high < 0.0 => return false,
                _ => continue,
            };
            (enter, leave) = (enter.max(near), leave.min(far));
        }
        enter <= leave
    }
}

/// Signed volumes which, divided by `sum`, are the barycentric weights and `t`.
struct Volumes<N> {
    weights: [N; 3],
    sum: N,
    scaled_t: N,
}

fn lift<N: Number>(v: DVec3) -> Vector<N> {
    [N::new(v.x), N::new(v.y), N::new(v.z)]
}

/// The part of a convex polygon of weights w where `limit · w >= 0`.
fn clip(polygon: Vec<DVec3>, limit: DVec3) -> Vec<DVec3> {
    let mut kept = vec![];
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        let (here, there) = (limit.dot(from), limit.dot(to));
        if here >= 0.0 {
            kept.push(from);
        }
        if (here >= 0.0) != (there >= 0.0) {
            // A sum of positive terms, so even a tiny weight keeps its precision.
            kept.push((from * there.abs() + to * here.abs()) / (here.abs() + there.abs()));
        }
    }
    kept
}
