//! Reads a table of either format in batches.

use super::delimited::TextRows;
use super::npy::{self, NpyRows};
use super::schema::Schema;
use crate::Error;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

pub(super) struct Reader<const N: usize> {
    path: PathBuf,
    rows: Rows<N>,
    pub shape: Shape,
}

enum Rows<const N: usize> {
    Npy(NpyRows<N>),
    Text(Box<TextRows<N>>),
}

/// What the top of a file says of its table.
#[derive(Default)]
pub(super) struct Shape {
    pub count: Option<usize>,
    /// How many of the optional columns there are.
    pub optional: usize,
    pub has_header: bool,
    pub unused: Vec<String>,
}

impl<const N: usize> Reader<N> {
    pub fn open(path: &Path, schema: &'static Schema<N>) -> Result<Self, Error> {
        let file = File::open(path).map_err(Error::reading(path))?;
        let mut magic = Vec::new();
        let mut start = (&file).take(npy::MAGIC.len() as u64);
        start.read_to_end(&mut magic).map_err(Error::reading(path))?;
        let opened = if magic == npy::MAGIC {
            NpyRows::open(schema, file).map(|(rows, shape)| (Rows::Npy(rows), shape))
        } else if magic.starts_with(b"PK\x03\x04") {
            Err("it is a workbook or an .npz archive; save the table as CSV or .npy".into())
        } else {
            let text = TextRows::open(schema, Cursor::new(magic).chain(file));
            text.map(|(rows, shape)| (Rows::Text(Box::new(rows)), shape))
        };
        let (rows, shape) = opened.map_err(Error::invalid(path))?;
        Ok(Self { path: path.into(), rows, shape })
    }

    pub fn read(&mut self, limit: usize) -> Result<Vec<[f64; N]>, Error> {
        match &mut self.rows {
            Rows::Npy(rows) => rows.read(limit),
            Rows::Text(rows) => rows.read(limit),
        }
        .map_err(Error::invalid(&self.path))
    }
}
