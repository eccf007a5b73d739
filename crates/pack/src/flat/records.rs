//! What each test stores for a triangle.

use super::{Layout, Precision, Record};
use glam::{DMat3, DVec3, DVec4, Vec4};
use half::f16;

/// A record, with values that its precision holds exactly. `packet.hlsli` names the rows.
pub(super) type Rows = [Vec4; 3];

type Round = fn(f64) -> f64;

/// The record of a triangle in stored coordinates, or `None` if it cannot have one.
pub(super) fn rows(layout: Layout, triangle: [DVec3; 3]) -> Option<Rows> {
    let round: Round = match layout.precision {
        Precision::F16 => |x| f16::from_f64(x).into(),
        _ => |x| f64::from(x as f32),
    };
    let rows = match layout.record {
        Record::Edges => edges(triangle, round)?,
        Record::Planes => planes(triangle, round)?,
        Record::Vertices => triangle.map(|vertex| vertex.extend(0.0)),
    };
    Some(rows.map(|row| row.as_vec4()))
}

fn edges([a, b, c]: [DVec3; 3], round: Round) -> Option<[DVec4; 3]> {
    let has_area = |first: DVec3, second| first.cross(second) != DVec3::ZERO;
    let rows = [a, b - a, c - a].map(|row| row.map(round));
    (has_area(b - a, c - a) && has_area(rows[1], rows[2])).then(|| rows.map(|row| row.extend(0.0)))
}

fn planes([a, b, c]: [DVec3; 3], round: Round) -> Option<[DVec4; 3]> {
    let to_triangle = DMat3::from_cols(b - a, c - a, (b - a).cross(c - a).try_normalize()?);
    let normals = [0, 1, 2].map(|row| to_triangle.inverse().row(row).map(round));
    // Offsets are fitted to the rounded normals, so that the planes are right at the centroid.
    let (centroid, wanted) = ((a + b + c) / 3.0, DVec3::new(1.0, 1.0, 0.0) / 3.0);
    let to_unit = DMat3::from_cols(normals[0], normals[1], normals[2]).transpose();
    let offsets = (wanted - to_unit * centroid).map(round);

    // A sliver's planes overflow, or round to nearly parallel ones that enclose a long strip.
    // Drop it if a vertex moves by more than its longest edge and more than `f16` rounding explains.
    let longest_edge = a.distance(b).max(b.distance(c)).max(c.distance(a));
    let allowed = longest_edge.max(2.0 * f64::from(f16::EPSILON));
    let stays = |(vertex, unit): (DVec3, DVec3)| {
        vertex.distance(to_unit.inverse() * (unit - offsets)) <= allowed
    };
    let is_faithful = [(a, DVec3::ZERO), (b, DVec3::X), (c, DVec3::Y)].into_iter().all(stays);
    is_faithful.then(|| [0, 1, 2].map(|row| normals[row].extend(offsets[row])))
}
