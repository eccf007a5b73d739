//! Tables of rays, points and directions, as `.npy` or as text such as CSV.

mod cells;
mod delimited;
mod labelled;
mod layout;
mod npy;
mod numbers;
mod reader;
mod schema;
mod write;

use crate::Error;
use glam::DVec3;
use reader::Reader;
use schema::{DIRECTIONS, POINTS, RAYS};
use std::path::Path;

pub use labelled::{Cell, write_csv};
pub use write::{Element, TableFormat, TableWriter};

/// Reads a whole table of rays, as [`RayReader`] does a batch.
pub fn read_rays(path: impl AsRef<Path>) -> Result<Vec<[f64; 8]>, Error> {
    RayReader::open(path)?.read(usize::MAX)
}

/// Reads rays batch by batch, as `ox oy oz dx dy dz tmin tmax`. The range defaults to 0 and infinity.
pub struct RayReader(Reader<8>);

impl RayReader {
    /// Opens a table and finds its columns.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Reader::open(path.as_ref(), &RAYS).map(Self)
    }

    /// The next rays, up to `limit` of them. There are fewer only at the table's end.
    pub fn read(&mut self, limit: usize) -> Result<Vec<[f64; 8]>, Error> {
        self.0.read(limit)
    }

    /// The number of rays, if the file says so before them.
    pub fn count(&self) -> Option<usize> {
        self.0.shape.count
    }

    /// The columns that are passed over, named for a message.
    pub fn unused(&self) -> &[String] {
        &self.0.shape.unused
    }
}

/// Points, all finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    /// `x y z nx ny nz`. A point without a normal has zeros for it.
    pub rows: Vec<[f64; 6]>,
    /// The columns that were passed over, named for a message.
    pub unused: Vec<String>,
}

/// Reads points as `x y z [nx ny nz]`.
pub fn read_points(path: impl AsRef<Path>) -> Result<Points, Error> {
    let path = path.as_ref();
    let mut reader = Reader::open(path, &POINTS)?;
    if !matches!(reader.shape.optional, 0 | 3) {
        return Err(Error::invalid(path)("a normal needs all of the columns nx, ny and nz".into()));
    }
    let rows = reader.read(usize::MAX)?;
    if !reader.shape.has_header && may_be_colours(&rows) {
        return Err(Error::invalid(path)(
            "columns 4 to 6 may be a colour or a normal; scale normals to length 1, or name the \
             columns in a header, as x y z nx ny nz or x y z r g b"
                .into(),
        ));
    }
    Ok(Points { rows, unused: reader.shape.unused })
}

/// Scanners save `x y z r g b`. Colours are never negative, and seldom all of length 1.
fn may_be_colours(rows: &[[f64; 6]]) -> bool {
    let mut triples = rows.iter().map(|row| DVec3::from_slice(&row[3..]));
    triples.clone().all(|triple| triple.min_element() >= 0.0)
        && triples.any(|triple| triple != DVec3::ZERO && (triple.length() - 1.0).abs() > 0.1)
}

/// Directions, each finite and not zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Directions {
    /// The directions, of any length.
    pub vectors: Vec<[f64; 3]>,
    /// One weight each, finite and not negative, if the file has them.
    pub weights: Option<Vec<f64>>,
    /// The columns that were passed over, named for a message.
    pub unused: Vec<String>,
}

/// Reads directions as `dx dy dz [weight]`.
pub fn read_directions(path: impl AsRef<Path>) -> Result<Directions, Error> {
    let mut reader = Reader::open(path.as_ref(), &DIRECTIONS)?;
    let rows = reader.read(usize::MAX)?;
    Ok(Directions {
        vectors: rows.iter().map(|&[x, y, z, _]| [x, y, z]).collect(),
        weights: (reader.shape.optional > 0).then(|| rows.iter().map(|row| row[3]).collect()),
        unused: reader.shape.unused,
    })
}
