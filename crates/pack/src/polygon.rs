//! Convex polygons in space: what is left of a triangle after clipping.

use glam::DVec3;

/// The part of a polygon where `height` is not negative.
pub(crate) fn clip(polygon: &[DVec3], height: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        if start >= 0.0 {
            kept.push(from);
        }
        if (start < 0.0) != (end < 0.0) {
            kept.push(from + (to - from) * (start / (start - end)));
        }
    }
    kept
}

/// The normal whose length is the polygon's area.
pub(crate) fn vector_area(polygon: &[DVec3]) -> DVec3 {
    let fan = polygon.windows(2).skip(1);
    fan.map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0])).sum::<DVec3>() / 2.0
}
