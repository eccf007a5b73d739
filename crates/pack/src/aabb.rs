//! AABBs in `f64`, each the least and the greatest corner.

use glam::DVec3;

pub(crate) fn around<const N: usize>(points: [DVec3; N]) -> [DVec3; 2] {
    points[1..].iter().fold([points[0]; 2], |[min, max], &point| [min.min(point), max.max(point)])
}

pub(crate) fn union<V: Copy + From<DVec3> + Into<DVec3>>(a: [V; 2], b: [V; 2]) -> [V; 2] {
    [a[0].into().min(b[0].into()).into(), a[1].into().max(b[1].into()).into()]
}

pub(crate) fn half_area([min, max]: [DVec3; 2]) -> f64 {
    let size = max - min;
    (size.x + size.y) * size.z + size.x * size.y
}
