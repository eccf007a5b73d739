//! Makes the builder's references to quads. A long diagonal quad fills little of its AABB, so
//! it is pre-split into several, after Karras and Aila, "Fast Parallel Construction of
//! High-Quality Bounding Volume Hierarchies" (2013). Each one's leaf stores the whole quad.

use super::quads::Quad;
use crate::bvh::{Reference, padded};
use crate::parallel;
use crate::polygon::{clip, vector_area};
use crate::rounding::{power_of_two_below, wide};
use glam::DVec3;
use obvhs::aabb::Aabb;
use occlude_shaders::layout::{CELL_OVERLAP, gamma};
use rayon::prelude::*;

/// An AABB within this factor of [`Part::projected_area`] is not split.
/// Splitting a wall that fills its AABB would only push a likely blocker down the BVH.
const TIGHT: f64 = 2.0;
/// A split must be able to save this many times the mean AABB's area, which bounds their number.
const MIN_GAIN: f64 = 2.0;
const MAX_SPLIT_DEPTH: u32 = 8;

/// The part of space in which one reference to a pre-split quad counts a hit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub quad: u32,
    /// The least corner, which it holds, and the greatest, which it does not.
    pub corners: [[f32; 3]; 2],
}

/// The half area that a split must be able to save.
pub(super) fn min_gain(quads: &[Quad]) -> f64 {
    MIN_GAIN * parallel::sum(quads, |quad| f64::from(quad.bounds().half_area()))
        / quads.len() as f64
}

/// References that together cover every hit that the triangle test can report, and their cells.
/// A reference's primitive is the index of its quad, or of its cell plus the number of quads.
/// The quads that `is_bundled` marks get none.
pub(super) fn references(
    quads: &[Quad],
    min_gain: f64,
    is_bundled: &[bool],
) -> (Vec<Reference>, Vec<Cell>) {
    let is_free = |&(index, _): &(usize, &Quad)| is_bundled.get(index) != Some(&true);
    let own_cells = |(index, quad): (usize, &Quad)| {
        cells(quad, min_gain).into_iter().map(move |corners| Cell { quad: index as u32, corners })
    };
    let cells: Vec<Cell> =
        quads.par_iter().enumerate().filter(is_free).flat_map_iter(own_cells).collect();

    let whole = |(index, quad): (usize, &Quad)| Part::new(index, quad, &triangles(quad)).reference;
    let part = |(index, cell): (usize, &Cell)| {
        let quad = &quads[cell.quad as usize];
        Part::new(quads.len() + index, quad, &near_cell(quad, cell.corners)).reference
    };
    let mut references = Vec::with_capacity(quads.len() + cells.len());
    references.par_extend(quads.par_iter().enumerate().map(whole));
    references.par_extend(cells.par_iter().enumerate().map(part));
    // A split quad has two cells or more, so the last reference is always a part.
    for own in cells.chunk_by(|a, b| a.quad == b.quad) {
        references.swap_remove(own[0].quad as usize);
    }
    references.retain(|it| is_bundled.get(it.primitive as usize) != Some(&true));
    (references, cells)
}

/// The corners of a quad's cells, or nothing if it stays whole.
fn cells(quad: &Quad, min_gain: f64) -> Vec<[[f32; 3]; 2]> {
    const ALL_SPACE: [[f32; 3]; 2] = [[f32::MIN; 3], [f32::MAX; 3]];
    let mut cells = Vec::new();
    if f64::from(quad.bounds().half_area()) > min_gain {
        split(quad, &triangles(quad).map(Vec::from), ALL_SPACE, min_gain, 0, &mut cells);
    }
    cells
}

fn triangles(quad: &Quad) -> [[DVec3; 3]; 2] {
    let [a, b, c, d] = quad.vertices.map(wide);
    [[a, b, c], [d, b, c]]
}

/// Appends the cells that `cell` divides into. `polygons` are the quad's two triangles within it.
fn split(
    quad: &Quad,
    polygons: &[Vec<DVec3>; 2],
    cell: [[f32; 3]; 2],
    min_gain: f64,
    depth: u32,
    cells: &mut Vec<[[f32; 3]; 2]>,
) {
    let Part { reference, min, max, projected_area } = Part::new(0, quad, polygons);
    // Far from the origin an AABB can be mostly padding, which no split removes.
    let unpadded = Aabb::new(min.as_vec3a(), max.as_vec3a()).half_area();
    let gain =
        (f64::from(reference.bounds.half_area()) - TIGHT * projected_area).min(unpadded.into());
    let axis = (max - min).max_position();
    // A multiple of a power of two near the middle, so that neighbours split at the same plane.
    let step = power_of_two_below((max - min)[axis] / 2.0);
    let plane = f64::from((((min + max)[axis] / 2.0 / step).round() * step) as f32);
    if gain > min_gain && depth < MAX_SPLIT_DEPTH && min[axis] < plane && plane < max[axis] {
        for (side, new_corner) in [(-1.0, 1), (1.0, 0)] {
            let half =
                polygons.each_ref().map(|polygon| clip(polygon, |v| side * (v[axis] - plane)));
            let mut cell = cell;
            cell[new_corner][axis] = plane as f32;
            split(quad, &half, cell, min_gain, depth + 1, cells);
        }
    } else if depth > 0 {
        cells.push(cell);
    }
}

/// The parts of a quad's triangles whose hits may round into a cell: see docs/numerics.md.
fn near_cell(quad: &Quad, corners: [[f32; 3]; 2]) -> [Vec<DVec3>; 2] {
    let bounds = quad.bounds();
    let size = f64::from(bounds.diagonal().max_element());
    let coordinates = bounds.min.abs().max(bounds.max.abs()).as_dvec3();
    // The last term covers a GPU that flushes subnormals.
    let overlap = (size + coordinates) * gamma(CELL_OVERLAP) + 8.0 * f64::from(f32::MIN_POSITIVE);
    let [min, max] = [wide(corners[0]) - overlap, wide(corners[1]) + overlap];
    triangles(quad).map(|triangle| {
        (0..3).fold(triangle.into(), |polygon: Vec<DVec3>, axis| {
            clip(&clip(&polygon, |v| v[axis] - min[axis]), |v| max[axis] - v[axis])
        })
    })
}

/// A reference, with what decides whether to split it.
struct Part {
    reference: Reference,
    min: DVec3,
    max: DVec3,
    /// Summed over the three axes. No splitting can bring the AABBs' half area below this.
    projected_area: f64,
}

impl Part {
    fn new(primitive: usize, quad: &Quad, polygons: &[impl AsRef<[DVec3]>; 2]) -> Self {
        let (mut min, mut max, mut area, mut projected_area) = (DVec3::MAX, DVec3::MIN, 0.0, 0.0);
        for polygon in polygons.iter().map(AsRef::as_ref) {
            for &vertex in polygon {
                (min, max) = (min.min(vertex), max.max(vertex));
            }
            let normal = vector_area(polygon);
            area += normal.length();
            projected_area += normal.abs().element_sum();
        }
        let bounds = padded(min, max, quad.bounds().diagonal().max_element());
        let reference =
            Reference { bounds, area: area as f32, cost: 1.0, primitive: primitive as u32 };
        Self { reference, min, max, projected_area }
    }
}
