//! Whether a triangle's references count each hit on it exactly once.

use super::coverage;
use super::decode::{Aabb, Quad};
use crate::aabb::around;
use crate::rounding::wide;
use crate::triangles::Triangle;
use glam::DVec3;
use occlude_shaders::layout::{CELL_OVERLAP, gamma};

/// Whether the cells are disjoint and fill space.
pub(super) fn is_partition(cells: &[Aabb]) -> bool {
    let overlap = |a: &Aabb, b: &Aabb| a[0].max(b[0]).cmplt(a[1].min(b[1])).all();
    let is_disjoint =
        (0..cells.len()).all(|at| !cells[..at].iter().any(|it| overlap(it, &cells[at])));
    // Counting planes in place of lengths gives volumes that do not round.
    let planes = [0, 1, 2].map(|axis| {
        let all = cells.iter().chain([&Quad::ALL_SPACE]);
        Vec::from_iter(all.flatten().map(|corner| corner[axis]))
    });
    let volume = |[min, max]: &Aabb| -> u128 {
        let within =
            |axis: usize| planes[axis].iter().filter(|&&x| min[axis] <= x && x < max[axis]).count();
        (0..3).map(|axis| within(axis) as u128).product()
    };
    is_disjoint && cells.iter().map(volume).sum::<u128>() == volume(&Quad::ALL_SPACE)
}

/// Whether a reference's AABB holds every point of the triangle that may round into its cell.
pub(super) fn is_covered(triangle: Triangle, quad: &Quad) -> bool {
    let [min, max] = around(triangle.map(wide));
    // A little less than a builder's, which rounds.
    let scale = (max - min).max_element() + min.abs().max(max.abs());
    let overlap: DVec3 = scale * gamma(CELL_OVERLAP) * 0.999;
    let cell = [quad.cell[0] - overlap, quad.cell[1] + overlap];
    let (near, _) = coverage::cut(triangle.map(wide).into(), cell);
    coverage::holds(quad.safe_bounds, triangle, &near)
}
