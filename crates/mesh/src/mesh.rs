//! A triangle mesh and its measures.

use crate::error::{Parsed, parse_file};
use crate::polygons::Polygons;
use crate::split::Split;
use crate::{Error, formats, write_whole};
use glam::DVec3;
use std::path::Path;

/// Triangles in the file's own coordinates.
///
/// [`Mesh::read`] gives finite positions and indices that are in range.
/// The measures pass over a triangle whose indices are not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The vertices in the file's order, with those that no face uses.
    pub positions: Vec<[f64; 3]>,
    /// Indices into `positions`, wound as the file's faces are.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// The most triangles that a file may hold, instances included.
    pub const MAX_TRIANGLES: usize = 1 << 27;

    /// The most vertices that a file may hold, instances included.
    pub const MAX_VERTICES: usize = 3 * Self::MAX_TRIANGLES;

    /// Reads a mesh file, in the format that its extension names.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        parse_file(path, |bytes| Ok(formats::parse(path, bytes, Polygons::default())?.0))
    }

    /// Writes a binary PLY file in which each vertex has one of `values`: as `quality`, and as
    /// a grey that runs from black at 0 to white at `white`.
    pub fn write_shaded(
        &self,
        path: impl AsRef<Path>,
        values: &[f64],
        white: f64,
    ) -> Result<(), Error> {
        self.write_coloured(path, values, |value| [(255.0 * value / white).round() as u8; 3])
    }

    /// As [`Mesh::write_shaded`], with the sRGB colour that `colour` gives for each value.
    pub fn write_coloured(
        &self,
        path: impl AsRef<Path>,
        values: &[f64],
        colour: impl Fn(f64) -> [u8; 3],
    ) -> Result<(), Error> {
        write_whole(path, |out| formats::write_shaded_ply(out, self, values, colour))
    }

    /// As [`Mesh::write_shaded`], with a value for each corner of each triangle. A vertex is split
    /// where its corners' values differ.
    pub fn write_shaded_corners(
        &self,
        path: impl AsRef<Path>,
        values: &[[f32; 3]],
        white: f64,
    ) -> Result<(), Error> {
        self.check_corner_values(values).map_err(Error::unwritable(path.as_ref()))?;
        let split = Split::new(self.positions.len(), &self.triangles, values, white as f32);
        let positions = split.sources().map(|vertex| self.positions[vertex]).collect();
        let values: Vec<_> = split.values.into_iter().map(f64::from).collect();
        Self { positions, triangles: split.triangles }.write_shaded(path, &values, white)
    }

    pub(crate) fn check_corner_values(&self, values: &[[f32; 3]]) -> Parsed<()> {
        let (given, triangles) = (values.len(), self.triangles.len());
        if given != triangles {
            Err(format!("there are values for {given} of {triangles} triangles"))
        } else if values.as_flattened().iter().any(|value| value.is_nan()) {
            Err("a value is not a number".into())
        } else if self.corners().count() != triangles {
            Err("a triangle's index is out of range".into())
        } else {
            Ok(())
        }
    }

    /// The sum of the triangles' areas.
    pub fn area(&self) -> f64 {
        self.corners().fold(0.0, |sum, [a, b, c]| sum + (b - a).cross(c - a).length() / 2.0)
    }

    /// The least and greatest corner of the triangles' box, or `None` if there are none.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let boxes = self.corners().flatten().map(|v| [v; 2]);
        let whole = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        Some(whole.map(Into::into))
    }

    /// Whether there are triangles, and every edge lies in an even number of them.
    /// Vertices at one position count as one, and winding does not matter.
    pub fn is_closed(&self) -> bool {
        // Adding zero turns -0.0 into 0.0.
        let place = |vertex: &u32| self.positions[*vertex as usize].map(|x| (x + 0.0).to_bits());
        let mut by_place: Vec<u32> = (0..=u32::MAX).take(self.positions.len()).collect();
        by_place.sort_unstable_by_key(place);
        let mut welded = vec![0; by_place.len()];
        for same in by_place.chunk_by(|a, b| place(a) == place(b)) {
            same.iter().for_each(|&vertex| welded[vertex as usize] = same[0]);
        }
        let sides = self.gather(&welded).flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
        let mut edges: Vec<_> =
            sides.filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b))).collect();
        edges.sort_unstable();
        !edges.is_empty() && edges.chunk_by(|a, b| a == b).all(|uses| uses.len() % 2 == 0)
    }

    fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.gather(&self.positions).map(|corners| corners.map(DVec3::from))
    }

    /// What `per_vertex` holds for each triangle's corners.
    fn gather<T: Copy>(&self, per_vertex: &[T]) -> impl Iterator<Item = [T; 3]> {
        self.triangles.iter().filter_map(|triangle| {
            let [a, b, c] = triangle.map(|vertex| per_vertex.get(vertex as usize).copied());
            Some([a?, b?, c?])
        })
    }
}
