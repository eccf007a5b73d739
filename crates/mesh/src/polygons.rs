//! Faces as files give them, checked and cut into triangles.

use crate::Mesh;
use crate::details::Details;
use crate::error::Parsed;
use earcut::Earcut;
use glam::{DVec2, DVec3};
use std::collections::BTreeSet;

/// The time to cut a face that crosses itself grows faster than its size.
const MAX_CORNERS: usize = 1 << 17;

/// What every reader fills. Faces may come before the vertices that they use.
#[derive(Default)]
pub(crate) struct Polygons {
    pub positions: Vec<[f64; 3]>,
    corners: Vec<u32>,
    /// The number of corners in each face.
    sizes: Vec<usize>,
    /// What follows each `mtllib` of an OBJ file.
    pub libraries: Vec<String>,
    /// Present if the reader is to fill it.
    pub details: Option<Box<Details>>,
}

impl Polygons {
    pub fn with_details() -> Self {
        Self { details: Some(Box::default()), ..Self::default() }
    }

    /// Makes room for what a small file asks for, so that a lack of memory is an error.
    pub fn reserve(&mut self, vertices: usize, triangles: usize) -> Parsed<()> {
        (self.positions, self.corners) = (room(vertices)?, room(3 * triangles)?);
        self.sizes = room(triangles)?;
        Ok(())
    }

    pub fn add_face(&mut self, corners: &[u32]) {
        self.corners.extend(corners);
        self.sizes.push(corners.len());
        if let Some(details) = &mut self.details {
            details.triangles += corners.len().saturating_sub(2);
        }
    }

    /// Gives n - 2 triangles for a face of n corners, in the faces' order.
    pub fn triangulate(self) -> Parsed<(Mesh, Details)> {
        let Self { positions, corners, sizes, libraries, details } = self;
        let mut details = *details.unwrap_or_default();
        details.obj.libraries = libraries;
        details.close_parts();
        let of_faces = std::mem::take(&mut details.obj.corners);
        let count = sizes.iter().map(|size| size.saturating_sub(2)).sum();
        check_size(positions.len(), count)?;
        if let Some(vertex) = positions.iter().position(|&v| !DVec3::from(v).is_finite()) {
            let position = positions[vertex];
            return Err(format!("vertex {vertex} (counting from 0) is not finite: {position:?}"));
        }
        let mut triangles = room(count)?;
        let mut cutter = Cutter::default();
        let mut rest = &corners[..];
        for (number, &size) in sizes.iter().enumerate() {
            let first = corners.len() - rest.len();
            let mut keep_details = |cut: &[[u32; 3]]| {
                if let Some(of_face) = of_faces.get(first..first + size) {
                    let picked = cut.as_flattened().iter().map(|&corner| of_face[corner as usize]);
                    details.obj.corners.extend(picked);
                }
            };
            let face;
            (face, rest) = rest.split_at(size);
            if let Some(vertex) = face.iter().find(|&&vertex| vertex as usize >= positions.len()) {
                return Err(format!(
                    "face {number} uses vertex {vertex} (both counting from 0), but there are only {} vertices",
                    positions.len()
                ));
            }
            match *face {
                // Some exporters save loose points and edges as faces.
                [] | [_] | [_, _] => {}
                [a, b, c] => {
                    triangles.push([a, b, c]);
                    keep_details(&[[0, 1, 2]]);
                }
                _ if size > MAX_CORNERS => {
                    return Err(format!(
                        "face {number} has {size} corners, and the limit is {MAX_CORNERS}; export triangles"
                    ));
                }
                _ => {
                    let cut = cutter.cut(face.iter().map(|&v| positions[v as usize].into()));
                    triangles.extend(cut.iter().map(|t| t.map(|corner| face[corner as usize])));
                    keep_details(cut);
                }
            }
        }
        Ok((Mesh { positions, triangles }, details))
    }
}

fn room<T>(count: usize) -> Parsed<Vec<T>> {
    let mut empty = Vec::new();
    empty
        .try_reserve_exact(count)
        .map_err(|_| "there is not enough memory for all its triangles")?;
    Ok(empty)
}

/// The triangles of a strip, in which every other one is stored reversed.
pub(crate) fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let wind = |(i, &[a, b, c]): (usize, &[u32; 3])| if i % 2 == 0 { [a, b, c] } else { [a, c, b] };
    corners.array_windows::<3>().enumerate().map(wind)
}

/// Refuses a mesh beyond the limits. Readers call it on what a header claims, before the work.
pub(crate) fn check_size(vertices: usize, triangles: usize) -> Parsed<()> {
    let counts =
        [(vertices, Mesh::MAX_VERTICES, "vertices"), (triangles, Mesh::MAX_TRIANGLES, "triangles")];
    match counts.into_iter().find(|(count, limit, _)| count > limit) {
        Some((count, limit, what)) => Err(format!(
            "it declares {count} {what} or more, and the limit is {limit}; if it is not corrupt, split or simplify it"
        )),
        None => Ok(()),
    }
}

/// Cuts one polygon after another, reusing its memory.
#[derive(Default)]
struct Cutter {
    earcut: Earcut<f64>,
    flat: Vec<DVec2>,
    corners: Vec<u32>,
}

impl Cutter {
    /// Triangles of positions in the ring, wound as the ring is.
    fn cut(&mut self, ring: impl Iterator<Item = DVec3> + Clone) -> &[[u32; 3]] {
        self.flatten(ring);
        let n = self.flat.len();
        let turn = |i: usize| {
            let [a, b, c] = [i, i + 1, i + 2].map(|corner| self.flat[corner % n]);
            (b - a).perp_dot(c - b)
        };
        self.corners.clear();
        if !(0..n).all(|i| turn(i) > 0.0) {
            self.earcut.earcut(self.flat.iter().map(DVec2::to_array), &[], &mut self.corners);
            // Three corners in the ring's order have the ring's winding.
            self.corners.as_chunks_mut::<3>().0.iter_mut().for_each(|t| t.sort_unstable());
        }
        if self.corners.is_empty() {
            self.corners.extend((2..n as u32).flat_map(|i| [0, i - 1, i]));
        } else if self.corners.len() < 3 * (n - 2) {
            self.fill_gaps(n as u32);
        }
        self.corners.as_chunks().0
    }

    /// Projects the ring along the main axis of its normal, so that it runs anticlockwise.
    fn flatten(&mut self, ring: impl Iterator<Item = DVec3> + Clone) {
        // Measuring from the first corner keeps the precision of map coordinates.
        let first = ring.clone().next().unwrap_or_default();
        let ring = ring.map(|corner| corner - first);
        let normal: DVec3 = ring.clone().zip(ring.clone().skip(1)).map(|(a, b)| a.cross(b)).sum();
        let axis = normal.abs().max_position();
        let [u, v] = if normal[axis] < 0.0 { [2, 1] } else { [1, 2] }.map(|i| (axis + i) % 3);
        self.flat.clear();
        self.flat.extend(ring.map(|corner| DVec2::new(corner[u], corner[v])));
    }

    /// Ear clipping drops corners that lie on a line. A neighbouring face may share them, which
    /// would open a crack, so each gap that is left gets triangles too.
    fn fill_gaps(&mut self, n: u32) {
        let mut open: BTreeSet<_> = (0..n).map(|i| (i, (i + 1) % n)).collect();
        for &[a, b, c] in self.corners.as_chunks().0 {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if !open.remove(&(from, to)) {
                    open.insert((to, from));
                }
            }
        }
        while let Some((start, mut at)) = open.pop_first() {
            // Where gaps touch, the longest step that stays within this one is its own.
            let next = |open: &BTreeSet<(u32, u32)>, at| {
                let back = open.get(&(at, start));
                back.or_else(|| open.range((at, at)..(at, n)).next_back()).copied()
            };
            while let Some(edge @ (_, to)) = next(&open, at) {
                open.remove(&edge);
                if to == start {
                    break;
                }
                self.corners.extend([start, at, to]);
                at = to;
            }
        }
    }
}
