//! Tables of rays, points and directions, as `.npy` or as text such as CSV.

mod delimited;
mod npy;
mod numbers;
mod write;

use crate::Error;
use crate::error::{Parsed, parse_file};
use std::path::Path;

pub use write::TableFormat;

/// Reads rays as `ox oy oz dx dy dz tmin tmax`. The range defaults to 0 and infinity.
pub fn read_rays(path: impl AsRef<Path>) -> Result<Vec<[f64; 8]>, Error> {
    const RAYS: Schema<8> = Schema {
        columns: [
            &["ox", "originx", "x"],
            &["oy", "originy", "y"],
            &["oz", "originz", "z"],
            &["dx", "directionx", "dirx"],
            &["dy", "directiony", "diry"],
            &["dz", "directionz", "dirz"],
            &["tmin", "mint", "tnear"],
            &["tmax", "maxt", "tfar"],
        ],
        required: 6,
        defaults: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, f64::INFINITY],
        // A ray that is not finite has a defined answer.
        check: |_| Ok(()),
    };
    parse_file(path.as_ref(), |bytes| Ok(RAYS.parse(bytes)?.rows))
}

/// Reads points as `x y z nx ny nz`. A point without a normal gets zeros for it.
pub fn read_points(path: impl AsRef<Path>) -> Result<Vec<[f64; 6]>, Error> {
    const POINTS: Schema<6> = Schema {
        columns: [
            &["x", "px", "positionx"],
            &["y", "py", "positiony"],
            &["z", "pz", "positionz"],
            &["nx", "normalx"],
            &["ny", "normaly"],
            &["nz", "normalz"],
        ],
        required: 3,
        defaults: [0.0; 6],
        check: |row| finite(row),
    };
    parse_file(path.as_ref(), |bytes| match POINTS.parse(bytes)? {
        Table { rows, optional: 0 | 3 } => Ok(rows),
        _ => Err("a normal needs all of the columns nx, ny and nz".into()),
    })
}

/// Directions, each finite and not zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Directions {
    /// The directions, of any length.
    pub vectors: Vec<[f64; 3]>,
    /// One weight each, finite and not negative, if the file has them.
    pub weights: Option<Vec<f64>>,
}

/// Reads directions as `dx dy dz [weight]`.
pub fn read_directions(path: impl AsRef<Path>) -> Result<Directions, Error> {
    const DIRECTIONS: Schema<4> = Schema {
        columns: [
            &["dx", "directionx", "dirx", "x"],
            &["dy", "directiony", "diry", "y"],
            &["dz", "directionz", "dirz", "z"],
            &["weight", "weights", "w", "hours"],
        ],
        required: 3,
        defaults: [0.0; 4],
        check: |row| match *row {
            [0.0, 0.0, 0.0, _] => Err("the direction is zero".into()),
            [.., weight @ ..0.0] => Err(format!("the weight {weight} is negative")),
            _ => finite(row),
        },
    };
    let Table { rows, optional } = parse_file(path.as_ref(), |bytes| DIRECTIONS.parse(bytes))?;
    Ok(Directions {
        vectors: rows.iter().map(|&[x, y, z, _]| [x, y, z]).collect(),
        weights: (optional > 0).then(|| rows.iter().map(|row| row[3]).collect()),
    })
}

fn finite(row: &[f64]) -> Parsed<()> {
    match row.iter().position(|x| !x.is_finite()) {
        Some(at) => Err(format!("{} is not a finite number", row[at])),
        None => Ok(()),
    }
}

/// What one kind of table holds.
struct Schema<const N: usize> {
    /// Each column's names, the usual one first and the others in order of preference.
    columns: [&'static [&'static str]; N],
    /// How many of the first columns must be there.
    required: usize,
    defaults: [f64; N],
    check: fn(&[f64; N]) -> Parsed<()>,
}

struct Table<const N: usize> {
    rows: Vec<[f64; N]>,
    /// How many of the optional columns the file has.
    optional: usize,
}

impl<const N: usize> Schema<N> {
    fn parse(&self, bytes: &[u8]) -> Parsed<Table<N>> {
        if bytes.starts_with(npy::MAGIC) {
            npy::parse(self, bytes)
        } else if bytes.starts_with(b"PK\x03\x04") {
            Err("it is a workbook or an .npz archive; save the table as CSV or .npy".into())
        } else {
            delimited::parse(self, bytes)
        }
    }

    /// Checks the width of a table whose columns have no names.
    fn check_width(&self, width: usize) -> Parsed<()> {
        if width == self.required || width == N {
            return Ok(());
        }
        Err(format!("it has {width} columns, but needs {} or {N}: {}", self.required, self.usage()))
    }

    /// Such as `x y z [nx ny nz]`.
    fn usage(&self) -> String {
        let names = self.columns.map(|names| names[0]);
        format!("{} [{}]", names[..self.required].join(" "), names[self.required..].join(" "))
    }
}
