//! Whether AABBs cover a triangle together, as those of a pre-split one must.

use super::decode::Aabb;
use crate::aabb::around;
use crate::polygon::clip;
use crate::rounding::wide;
use crate::triangles::Triangle;
use glam::DVec3;
use occlude_shaders::layout::{COORDINATE_PADDING, VERTEX_ERROR, gamma};

type Polygon = Vec<DVec3>;

/// Whether `aabbs` hold every point of the triangle, wherever the triangle test may move it.
pub(super) fn is_covered(triangle: Triangle, aabbs: impl Iterator<Item = Aabb>) -> bool {
    let padding = padding(triangle);
    let mut uncovered = vec![Polygon::from(triangle.map(wide))];
    for [min, max] in aabbs {
        if holds([min, max], triangle, &triangle.map(wide)) {
            return true;
        }
        let subtract = |polygon: Polygon| match cut(polygon.clone(), [min + padding, max - padding])
        {
            (inside, _) if inside.is_empty() => vec![polygon],
            (_, outside) => outside,
        };
        uncovered = uncovered.into_iter().flat_map(subtract).collect();
    }
    uncovered.is_empty()
}

/// Whether one AABB holds these points of the triangle, wherever the triangle test may move them.
pub(super) fn holds([min, max]: Aabb, triangle: Triangle, points: &[DVec3]) -> bool {
    let padding = padding(triangle);
    points.iter().all(|it| it.cmpge(min + padding).all() && it.cmple(max - padding).all())
}

fn padding(triangle: Triangle) -> f64 {
    let [min, max] = around(triangle.map(wide));
    // The budget is to first order: a builder does not pad for the rounding of its padding.
    (max - min).max_element() * gamma(VERTEX_ERROR) * (1.0 - gamma(COORDINATE_PADDING))
}

/// The part of a polygon inside an AABB, and the parts outside.
pub(super) fn cut(mut inside: Polygon, [min, max]: Aabb) -> (Polygon, Vec<Polygon>) {
    let mut outside = Vec::new();
    for (axis, side, plane) in (0..3).flat_map(|axis| [(axis, 1.0, min), (axis, -1.0, max)]) {
        let height = |vertex: DVec3| side * (vertex[axis] - plane[axis]);
        if inside.iter().any(|&vertex| height(vertex) < 0.0) {
            outside.push(clip(&inside, |vertex| -height(vertex)));
            inside = clip(&inside, height);
        }
    }
    (inside, outside)
}
