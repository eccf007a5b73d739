//! Bounds a mesh in any direction, so that a rotated instance gets a tight AABB in constant time.
//!
//! The support function h(d) is the greatest d·v over the vertices. It is tabulated on a cube map
//! of directions. Being convex, it never exceeds its own bilinear interpolation there.

use crate::bvh::{Child, Kind};
use crate::rounding::wide;
use crate::scene::VerticesOf;
use arrayvec::ArrayVec;
use glam::DVec3;
use occlude_shaders::build::{SUPPORT_CELLS, SUPPORT_SIDE};
use rayon::prelude::*;

const CELLS: usize = SUPPORT_CELLS as usize;
const SIDE: usize = SUPPORT_SIDE as usize;

/// By axis, sign, and the next two components of a direction whose largest is 1 or -1.
#[derive(Clone, Debug)]
pub(super) struct Support(pub Vec<f64>);

impl Support {
    pub fn new(root: &[Child], vertices_of: VerticesOf) -> Self {
        let sample = |index: usize| {
            let face = index / (SIDE * SIDE);
            let across = |step: usize| (step % SIDE) as f64 / CELLS as f64 - 1.0;
            let mut direction = [[1.0, -1.0][face % 2], across(index / SIDE), across(index)];
            direction.rotate_right(face / 2);
            farthest(root, vertices_of, direction.into(), f64::NEG_INFINITY)
        };
        Self((0..6 * SIDE * SIDE).into_par_iter().with_min_len(SIDE * SIDE).map(sample).collect())
    }

    /// An upper bound on d·v, which is exact along an axis. The direction must be finite.
    pub fn along(&self, direction: DVec3) -> f64 {
        let axis = direction.abs().max_position();
        let length = direction[axis].abs();
        if length == 0.0 {
            return 0.0;
        }
        // Counting cells from the centre keeps the precision of a tiny component.
        let [rows, columns] = [1, 2].map(|next| {
            let component = direction[(axis + next) % 3];
            let cells = component.abs() / length * CELLS as f64;
            let inner = (cells as usize).min(CELLS - 1);
            let step = |cells: usize| if component < 0.0 { CELLS - cells } else { CELLS + cells };
            let fraction = cells - inner as f64;
            [(step(inner), 1.0 - fraction), (step(inner + 1), fraction)]
        });
        let face = &self.0[(2 * axis + usize::from(direction[axis] < 0.0)) * SIDE * SIDE..];
        let in_row = |row: usize| columns.map(|(at, weight)| face[row * SIDE + at] * weight);
        length
            * rows
                .iter()
                .map(|&(row, weight)| in_row(row).iter().sum::<f64>() * weight)
                .sum::<f64>()
    }
}

/// The greater of `best` and the support of these subtrees, by branch and bound.
fn farthest(children: &[Child], vertices_of: VerticesOf, direction: DVec3, mut best: f64) -> f64 {
    let bound = |child: &Child| {
        let [min, max] = [child.bounds.min, child.bounds.max].map(|it| it.as_dvec3() * direction);
        min.max(max).element_sum()
    };
    let mut order: ArrayVec<_, 4> = children.iter().map(|child| (bound(child), child)).collect();
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    for (bound, child) in order {
        best = match &child.kind {
            _ if bound <= best => break,
            Kind::Node(node) => farthest(node.children, vertices_of, direction, best),
            Kind::Leaf(primitives) => {
                let vertices = primitives.iter().flat_map(|&primitive| vertices_of(primitive));
                vertices.map(|vertex| wide(vertex).dot(direction)).fold(best, f64::max)
            }
        };
    }
    best
}
