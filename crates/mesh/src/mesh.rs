//! A triangle mesh and its measures.

use crate::error::{Parsed, parse_file};
use crate::polygons::Polygons;
use crate::split::Split;
use crate::{Error, formats, measures, write_whole};
use glam::{DMat3, DVec3};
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
        measures::area(&self.positions, &self.triangles, DMat3::IDENTITY)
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
        measures::rim(&self.positions, &self.triangles).is_some_and(|rim| rim.is_empty())
    }

    fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        measures::gather(&self.positions, &self.triangles).map(|corners| corners.map(DVec3::from))
    }
}
