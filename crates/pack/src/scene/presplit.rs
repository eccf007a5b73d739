//! Makes the builder's references to quads. A long diagonal quad fills little of its AABB, so
//! it is pre-split into several, after Karras and Aila, "Fast Parallel Construction of
//! High-Quality Bounding Volume Hierarchies" (2013). Each one's leaf stores the whole quad.

use super::quads::Quad;
use crate::bvh::Reference;
use crate::polygon::{clip, vector_area};
use crate::rounding::{power_of_two_below, wide};
use glam::{DVec3, Vec3A};
use obvhs::aabb::Aabb;
use occlude_shaders::layout::{COORDINATE_PADDING, VERTEX_ERROR, gamma};
use rayon::prelude::*;

/// An AABB within this factor of [`Part::projected_area`] is not split.
/// Splitting a wall that fills its AABB would only push a likely blocker down the BVH.
const TIGHT: f64 = 2.0;
/// A split must be able to save this many times the mean AABB's area, which bounds their number.
const MIN_GAIN: f64 = 2.0;
const MAX_SPLIT_DEPTH: u32 = 8;

/// References that together cover every hit that the triangle test can report.
pub(super) fn references(quads: &[Quad]) -> Vec<Reference> {
    let total: f64 = quads.iter().map(|quad| f64::from(quad.bounds().half_area())).sum();
    let min_gain = MIN_GAIN * total / quads.len() as f64;
    let whole = |(index, quad): (usize, &Quad)| Part::new(index, quad, &triangles(quad)).reference;
    let mut references: Vec<Reference> = quads.par_iter().enumerate().map(whole).collect();
    let mut more = Vec::new();
    for (index, quad) in quads.iter().enumerate() {
        if f64::from(references[index].bounds.half_area()) > min_gain {
            split(index, quad, &triangles(quad).map(Vec::from), min_gain, 0, &mut more);
            references[index] = more.pop().unwrap_or(references[index]);
        }
    }
    references.append(&mut more);
    references
}

fn triangles(quad: &Quad) -> [[DVec3; 3]; 2] {
    let [a, b, c, d] = quad.vertices.map(wide);
    [[a, b, c], [d, b, c]]
}

/// Appends the references for `polygons`, which are a quad's two triangles as clipped so far.
fn split(
    index: usize,
    quad: &Quad,
    polygons: &[Vec<DVec3>; 2],
    min_gain: f64,
    depth: u32,
    references: &mut Vec<Reference>,
) {
    let Part { reference, min, max, projected_area } = Part::new(index, quad, polygons);
    // Far from the origin an AABB can be mostly padding, which no split removes.
    let unpadded = Aabb::new(min.as_vec3a(), max.as_vec3a()).half_area();
    let gain =
        (f64::from(reference.bounds.half_area()) - TIGHT * projected_area).min(unpadded.into());
    let axis = (max - min).max_position();
    // A multiple of a power of two near the middle, so that neighbours split at the same plane.
    let step = power_of_two_below((max - min)[axis] / 2.0);
    let plane = ((min + max)[axis] / 2.0 / step).round() * step;
    if gain > min_gain && depth < MAX_SPLIT_DEPTH && min[axis] < plane && plane < max[axis] {
        for side in [-1.0, 1.0] {
            let half =
                polygons.each_ref().map(|polygon| clip(polygon, |v| side * (v[axis] - plane)));
            split(index, quad, &half, min_gain, depth + 1, references);
        }
    } else {
        references.push(reference);
    }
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
    fn new(index: usize, quad: &Quad, polygons: &[impl AsRef<[DVec3]>; 2]) -> Self {
        let (mut min, mut max, mut area, mut projected_area) = (DVec3::MAX, DVec3::MIN, 0.0, 0.0);
        for polygon in polygons.iter().map(AsRef::as_ref) {
            for &vertex in polygon {
                (min, max) = (min.min(vertex), max.max(vertex));
            }
            let normal = vector_area(polygon);
            area += normal.length();
            projected_area += normal.abs().element_sum();
        }
        let bounds = padded(min.as_vec3a(), max.as_vec3a(), quad);
        let reference = Reference { bounds, area: area as f32, primitive: index as u32 };
        Self { reference, min, max, projected_area }
    }
}

/// Pads for the rounding of the triangle test and the slab test: see docs/numerics.md.
fn padded(min: Vec3A, max: Vec3A, quad: &Quad) -> Aabb {
    let size = quad.bounds().diagonal().max_element();
    let padding = size * gamma(VERTEX_ERROR) as f32
        + min.abs().max(max.abs()) * gamma(COORDINATE_PADDING) as f32;
    Aabb::new(min - padding, max + padding)
}
