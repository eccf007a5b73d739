//! Fits the axes of a frame to some slivers.

use super::Sliver;
use crate::aabb::{around, half_area};
use crate::rounding::wide;
use crate::scene::quads::Quad;
use arrayvec::ArrayVec;
use glam::{DMat3, DVec2, DVec3, Mat3A};

/// The most slivers that are looked at.
const SAMPLES: usize = 16;

pub(super) type Vertices = [DVec3; 4];

/// A rotation that takes the slivers' mean direction to x, and their widest spread across it to y.
/// It is the identity where that makes their AABBs no smaller.
pub(super) fn rotation(slivers: &[Sliver], quads: &[Quad]) -> Mat3A {
    let count = slivers.len().min(SAMPLES);
    let sample = |index: usize| slivers[(2 * index + 1) * slivers.len() / (2 * count)].quad;
    let samples: ArrayVec<Vertices, SAMPLES> =
        (0..count).map(|index| quads[sample(index) as usize].vertices.map(wide)).collect();

    let along = aligned_sum(samples.iter().map(direction)).normalize_or(DVec3::X);
    let (u, v) = along.any_orthonormal_pair();
    let points = samples.as_flattened();
    let centre = points.iter().sum::<DVec3>() / points.len() as f64;
    // Squared as complex numbers, opposite offsets agree. Half the angle of their sum is the principal axis.
    let squared = |&point: &DVec3| {
        let offset = DVec2::new((point - centre).dot(u), (point - centre).dot(v));
        offset.rotate(offset)
    };
    let doubled = points.iter().map(squared).sum::<DVec2>().normalize_or(DVec2::X);
    let widest = (doubled + DVec2::X).normalize_or(DVec2::Y);
    let across = widest.x * u + widest.y * v;
    let fitted = DMat3::from_cols(along, across, along.cross(across)).transpose();

    let area = |matrix: DMat3| -> f64 {
        samples.iter().map(|it| half_area(around(it.map(|v| matrix * v)))).sum()
    };
    if area(fitted) < area(DMat3::IDENTITY) { fitted.as_mat3().into() } else { Mat3A::IDENTITY }
}

/// Along a sliver's middle line. Its longest edge may be a diagonal, which is off by its whole width.
pub(super) fn direction(vertices: &Vertices) -> DVec3 {
    let centre = vertices.iter().sum::<DVec3>() / 4.0;
    aligned_sum(vertices.iter().map(|&vertex| vertex - centre))
}

/// The sum of some vectors, each negated if it points away from the sum so far.
fn aligned_sum(vectors: impl Iterator<Item = DVec3>) -> DVec3 {
    vectors.fold(DVec3::ZERO, |sum, it| if sum.dot(it) < 0.0 { sum - it } else { sum + it })
}
