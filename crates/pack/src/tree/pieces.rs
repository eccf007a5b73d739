//! The boxes that stand for the quads in the tree. A long oblique quad fills
//! little of its box, so it is cut into pieces with a box each, after Karras
//! and Aila, "Fast Parallel Construction of High-Quality Bounding Volume
//! Hierarchies" (2013). Every piece's leaf holds the whole quad.

use super::quads::Quad;
use glam::{DVec3, Vec3, Vec3A};
use obvhs::aabb::Aabb;
use rayon::prelude::*;

/// All or part of a quad.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    /// It holds every hit on the piece that the triangle test can report.
    pub bounds: Aabb,
    pub area: f32,
    pub quad: u32,
}

/// A box this many times the piece's shadows is tight enough. Cutting a wall
/// that fills its box would only push a likely blocker down the tree.
const TIGHT: f64 = 2.0;
/// A cut must stand to save this many mean boxes, which also bounds the number of pieces.
const LEAST_GAIN: f64 = 2.0;
const MOST_HALVINGS: u32 = 8;

/// Pieces that cover the quads.
pub(super) fn cut(quads: &[Quad]) -> Vec<Piece> {
    let total: f64 = quads.iter().map(|quad| f64::from(quad.bounds().half_area())).sum();
    let least_gain = LEAST_GAIN * total / quads.len() as f64;
    let whole = |(index, quad): (usize, &Quad)| Part::new(index, quad, &triangles(quad));
    let mut pieces: Vec<Piece> = quads.par_iter().enumerate().map(|q| whole(q).piece).collect();
    let mut more = Vec::new();
    for (index, quad) in quads.iter().enumerate() {
        if f64::from(pieces[index].bounds.half_area()) > least_gain {
            halve(index, quad, &triangles(quad).map(Vec::from), least_gain, 0, &mut more);
            pieces[index] = more.pop().unwrap_or(pieces[index]);
        }
    }
    pieces.append(&mut more);
    pieces
}

fn triangles(quad: &Quad) -> [[DVec3; 3]; 2] {
    let [a, b, c, d] = quad.vertices.map(|v| Vec3::from(v).as_dvec3());
    [[a, b, c], [d, b, c]]
}

/// Appends the pieces of what is left of a quad's two triangles.
fn halve(
    index: usize,
    quad: &Quad,
    polygons: &[Vec<DVec3>; 2],
    least_gain: f64,
    halvings: u32,
    pieces: &mut Vec<Piece>,
) {
    let Part { piece, min, max, shadows } = Part::new(index, quad, polygons);
    let gain = f64::from(piece.bounds.half_area()) - TIGHT * shadows;
    let axis = (max - min).max_position();
    // A multiple of a power of two near the middle, so that one plane cuts the neighbours too.
    let step = crate::rounding::power_of_two_below((max - min)[axis] / 2.0);
    let plane = ((min + max)[axis] / 2.0 / step).round() * step;
    if gain > least_gain && halvings < MOST_HALVINGS && min[axis] < plane && plane < max[axis] {
        for side in [-1.0, 1.0] {
            let half =
                polygons.each_ref().map(|polygon| clip(polygon, |v| side * (v[axis] - plane)));
            halve(index, quad, &half, least_gain, halvings + 1, pieces);
        }
    } else {
        pieces.push(piece);
    }
}

/// The part of a convex polygon where `height` is not negative.
fn clip(polygon: &[DVec3], height: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        if start >= 0.0 {
            kept.push(from);
        }
        if (start < 0.0) != (end < 0.0) {
            kept.push(from + (to - from) * (start / (start - end)));
        }
    }
    kept
}

/// A piece, with what decides whether to cut it.
struct Part {
    piece: Piece,
    min: DVec3,
    max: DVec3,
    /// The area of its shadows along the three axes: the least that boxes around it can have.
    shadows: f64,
}

impl Part {
    fn new(index: usize, quad: &Quad, polygons: &[impl AsRef<[DVec3]>; 2]) -> Self {
        let (mut min, mut max, mut area, mut shadows) = (DVec3::MAX, DVec3::MIN, 0.0, 0.0);
        for polygon in polygons.iter().map(AsRef::as_ref) {
            for &vertex in polygon {
                (min, max) = (min.min(vertex), max.max(vertex));
            }
            let fan = polygon.windows(2).skip(1);
            let normal: DVec3 =
                fan.map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0])).sum();
            area += normal.length() / 2.0;
            shadows += normal.abs().element_sum() / 2.0;
        }
        let bounds = padded(min.as_vec3a(), max.as_vec3a(), quad);
        Self { piece: Piece { bounds, area: area as f32, quad: index as u32 }, min, max, shadows }
    }
}

fn padded(min: Vec3A, max: Vec3A, quad: &Quad) -> Aabb {
    // The triangle test moves a vertex by up to 2^-20 of its distance, which exceeds
    // the hit's by at most the quad's size. The box test rounds a plane by up to
    // 3 * 2^-24 of its coordinate, and a cut and the padding itself round too.
    let size = quad.bounds().diagonal().max_element();
    let padding = size * 2f32.powi(-20) + min.abs().max(max.abs()) * 2f32.powi(-21);
    Aabb::new(min - padding, max + padding)
}
