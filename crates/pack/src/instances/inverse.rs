//! The matrix that takes a ray to an instance's object space, and the margins that cover its error.
//! docs/numerics.md derives them.

use crate::Triangles;
use crate::rounding;
use glam::{DAffine3, DMat3, DVec3, Vec3};
use occlude_shaders::layout::{INSTANCE_ERROR, MARGIN_BITS, TRANSFORM_ERROR, gamma};

/// The bits of a float that lie under those of a margin.
pub(crate) const MARGIN_SHIFT: u32 = 31 - MARGIN_BITS;
/// Margins stay under this, so that the slab test cannot overflow.
pub(crate) const MARGIN_LIMIT: f64 = 4.0 * Triangles::MAX_COORDINATE;

/// How far rounding may move an instance.
pub(crate) struct Errors {
    matrix: DMat3,
    /// The mesh's largest magnitude on each axis.
    extent: DVec3,
    /// On each world axis, the most that the magnitudes of a vertex's terms sum to.
    pub terms: DVec3,
    /// On each world axis, the most that a vertex rounds by.
    pub vertex: DVec3,
    /// That, and what the slab test adds in object space.
    total: DVec3,
}

impl Errors {
    pub fn new(transform: &DAffine3, extent: DVec3) -> Self {
        let (matrix, magnitudes) = (transform.matrix3, transform.matrix3.abs());
        let reach = magnitudes * extent;
        let terms = reach + transform.translation.abs();
        // A GPU may flush a subnormal factor, product or sum to zero.
        let factors = magnitudes * DVec3::ONE + extent.element_sum();
        let flushed = factors * f64::from(f32::MIN_POSITIVE) + 2f64.powi(-100);
        let vertex = terms * gamma(TRANSFORM_ERROR) + flushed;
        let total = vertex + reach.max_element() * gamma(INSTANCE_ERROR);
        Self { matrix, extent, terms, vertex, total }
    }

    /// The least margin on an axis of the mesh, given that row of the inverse.
    pub fn margin(&self, axis: usize, row: DVec3) -> f64 {
        let residual = self.matrix.transpose() * row - DVec3::AXES[axis];
        residual.abs().dot(self.extent)
            + row.abs().dot(self.total)
            + self.extent.max_element() / Triangles::MAX_COORDINATE
    }

    /// The inverse's rows, and the word that holds their margins.
    pub fn inverse(&self) -> ([Vec3; 3], u32) {
        let exact = self.thickened().inverse();
        let mut margins = 0;
        let rows = [0, 1, 2].map(|axis| {
            // A GPU may flush a subnormal to zero.
            let mut row = exact.row(axis).as_vec3().map(|x| if x.is_normal() { x } else { 0.0 });
            let mut margin = self.margin(axis, row.as_dvec3());
            let largest = f64::from(row.abs().max_element());
            if largest >= Triangles::MAX_COORDINATE || margin > 0.75 * MARGIN_LIMIT {
                (row, margin) = (Vec3::ZERO, self.margin(axis, DVec3::ZERO));
            }
            let bits = rounding::up(margin).max(f32::MIN_POSITIVE).to_bits();
            margins = margins << MARGIN_BITS | bits.div_ceil(1 << MARGIN_SHIFT);
            row
        });
        (rows, margins)
    }

    /// The matrix, with a short normal in place of each column that adds less thickness than rounding does.
    ///
    /// The inverse then has least-squares rows for the axes that remain. Its row for a lost axis is
    /// a long normal, which confines the ray to the instance's plane. A row of zeros would need
    /// a smaller margin, but an oblique ray would test every quad that it passes over.
    fn thickened(&self) -> DMat3 {
        let mut columns = [0, 1, 2].map(|axis| self.matrix.col(axis));
        // Gram-Schmidt, taking first the column that adds the most.
        let (mut residuals, mut order, mut basis) = (columns, [0, 1, 2], [DVec3::X; 3]);
        for rank in 0..3 {
            let thickness = [0, 1, 2].map(|axis| residuals[axis].length() * self.extent[axis]);
            order[rank..].sort_unstable_by(|&a, &b| thickness[b].total_cmp(&thickness[a]));
            let axis = order[rank];
            let mut normal = residuals[axis].normalize_or(DVec3::X);
            if thickness[axis] <= normal.abs().dot(self.total) {
                normal = match rank {
                    0 => normal,
                    1 => basis[0].any_orthonormal_vector(),
                    _ => basis[0].cross(basis[1]),
                };
                columns[axis] = normal * normal.abs().dot(self.total) / self.extent.max_element();
            }
            basis[rank] = normal;
            residuals = residuals.map(|residual| residual - normal * normal.dot(residual));
        }
        DMat3::from_cols(columns[0], columns[1], columns[2])
    }
}
