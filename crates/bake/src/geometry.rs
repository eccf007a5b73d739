//! Small measures of vectors and triangles.

use glam::{DVec3, Vec3};

pub type Triangle = [DVec3; 3];

pub fn wide(v: [f32; 3]) -> DVec3 {
    Vec3::from(v).as_dvec3()
}

/// The unit vector along `v`, however long or short that is, or zero.
pub fn unit(v: DVec3) -> DVec3 {
    (v / v.abs().max_element()).normalize_or_zero()
}

/// The unit normal by winding, or zero for a triangle without area.
pub fn normal([a, b, c]: Triangle) -> DVec3 {
    unit((b - a).cross(c - a))
}

pub fn area([a, b, c]: Triangle) -> f64 {
    (b - a).cross(c - a).length() / 2.0
}

pub fn longest_edge([a, b, c]: Triangle) -> f64 {
    a.distance(b).max(b.distance(c)).max(c.distance(a))
}

/// The least height, across the longest edge.
pub fn width(triangle: Triangle) -> f64 {
    2.0 * area(triangle) / longest_edge(triangle).max(f64::MIN_POSITIVE)
}

/// The angle at each vertex.
pub fn angles(triangle: Triangle) -> [f64; 3] {
    [0, 1, 2].map(|k| {
        let [a, b] = [1, 2].map(|step| triangle[(k + step) % 3] - triangle[k]);
        a.cross(b).length().atan2(a.dot(b))
    })
}

/// The weights of all three vertices, from those of the second and third.
pub fn weights([u, v]: [f32; 2]) -> DVec3 {
    DVec3::new(1.0 - f64::from(u) - f64::from(v), u.into(), v.into())
}

pub fn interpolate([a, b, c]: Triangle, weights: DVec3) -> DVec3 {
    a + weights.y * (b - a) + weights.z * (c - a)
}

/// The weights that give the projection of `point` onto the triangle's plane.
pub fn barycentrics([a, b, c]: Triangle, point: DVec3) -> DVec3 {
    let across = (b - a).cross(c - a);
    let [a, b, c] = [a - point, b - point, c - point];
    DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|part| part.dot(across)))
        / across.length_squared()
}

/// The weights that give the triangle's closest point to `point`.
pub fn closest_weights(triangle: Triangle, point: DVec3) -> DVec3 {
    let projected = barycentrics(triangle, point);
    if projected.cmpge(DVec3::ZERO).all() {
        return projected;
    }
    let on_edge = |from: usize| {
        let to = (from + 1) % 3;
        let (edge, offset) = (triangle[to] - triangle[from], point - triangle[from]);
        let along =
            (offset.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (offset.distance_squared(along * edge), DVec3::AXES[from].lerp(DVec3::AXES[to], along))
    };
    [1, 2].map(on_edge).into_iter().fold(on_edge(0), |a, b| if b.0 < a.0 { b } else { a }).1
}

/// The least and greatest corner of the points' AABB.
pub fn bounds(points: impl IntoIterator<Item = DVec3>) -> Option<[DVec3; 2]> {
    points.into_iter().map(|point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// The `index`th point of Roberts' R2 sequence, which covers the unit square evenly.
pub fn r2(index: usize) -> [f64; 2] {
    R2_STEPS.map(|step| (0.5 + step * index as f64).fract())
}

pub const R2_STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
