//! A triangle as seen from a point on it or near it.

use super::unit;
use super::{clearance, reach};
use glam::DVec3;

pub struct Facet {
    /// The triangle's index.
    pub index: u32,
    /// Relative to the point. One that is the point itself comes first.
    pub corners: [DVec3; 3],
    /// A unit vector, by winding.
    pub normal: DVec3,
    pub reach: f64,
    /// How far from its plane an origin must lie.
    pub clearance: f64,
    /// At most the distance from the point.
    pub distance: f64,
    /// The least height, across its longest edge.
    pub width: f64,
}

impl Facet {
    /// `None` for a triangle without area, which blocks nothing that its neighbours do not.
    pub fn new(index: u32, triangle: [DVec3; 3], point: DVec3) -> Option<Self> {
        let mut corners = triangle.map(|corner| corner - point);
        corners.rotate_left(triangle.iter().position(|&corner| corner == point).unwrap_or(0));
        let [a, b, c] = corners;
        let area = (b - a).cross(c - a);
        let normal = Some(unit(area)).filter(|&normal| normal != DVec3::ZERO)?;
        let reach = reach(point, triangle);
        let mut distance = gap(DVec3::ZERO, [a.min(b).min(c), a.max(b).max(c)]);
        let mut longest = 0f64;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let length = from.distance(to);
            distance = distance.max(normal.cross(to - from).dot(from) / length);
            longest = longest.max(length);
        }
        Some(Self {
            index,
            corners,
            normal,
            reach,
            clearance: clearance(point, normal, reach),
            distance: distance.max(normal.dot(a).abs()),
            width: area.dot(normal) / longest,
        })
    }

    pub fn has_corner_here(&self) -> bool {
        self.corners[0] == DVec3::ZERO
    }

    pub fn touches(&self) -> bool {
        self.distance <= self.clearance
    }

    /// Whether rounding can tilt it any way, so that its plane means nothing.
    pub fn is_sliver(&self) -> bool {
        self.width < self.clearance
    }

    /// Whether it faces the other way, as nearly as rounding lets the two sides of a sheet.
    pub fn is_back_of(&self, other: &Self) -> bool {
        let tilt = |f: &Self| f.clearance * (0.25 / f.width + 2.0 / f.reach);
        (self.normal + other.normal).length() <= tilt(self) + tilt(other)
    }

    /// How much it counts towards the normal at its first corner: its angle there (Thürmer and
    /// Wüthrich 1998), and next to nothing for a sliver.
    pub fn weight(&self) -> f64 {
        let [_, b, c] = self.corners.map(unit);
        b.cross(c).length().atan2(b.dot(c)) * (self.width / self.clearance).min(1.0)
    }

    /// How far `point` lies in front of its plane.
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    /// Whether a step from in front of it goes through it, or ends within its rounding error.
    pub fn stops(&self, from: DVec3, to: DVec3) -> bool {
        let (start, end, error) = (self.height(from), self.height(to), self.clearance / 2.0);
        let nearest = if end < 0.0 { from.lerp(to, start / (start - end)) } else { to };
        let [a, b, c] = self.corners;
        let is_inside =
            |(p, q): (DVec3, DVec3)| unit(self.normal.cross(q - p)).dot(nearest - p) >= -error;
        end < error
            && gap(nearest, [a.min(b).min(c), a.max(b).max(c)]) <= error
            && [(a, b), (b, c), (c, a)].into_iter().all(is_inside)
    }

    pub fn centre(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / 3.0
    }

    /// How far its highest corner lies along `up`.
    pub fn top(&self, up: DVec3) -> f64 {
        DVec3::from(self.corners.map(|corner| corner.dot(up))).max_element()
    }
}

/// The largest coordinate difference between a point and the nearest one of a box.
pub fn gap(point: DVec3, [min, max]: [DVec3; 2]) -> f64 {
    (min - point).max(point - max).max_element().max(0.0)
}
