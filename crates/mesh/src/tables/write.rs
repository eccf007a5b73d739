//! Writes results as `.npy` or CSV.

use crate::output::Output;
use crate::{Error, is_standard_output, text};
use std::io::{self, Seek, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

/// A format for results. Each file is written whole or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// NumPy's array format, without names. One column makes a one-dimensional array.
    Npy,
    /// Comma-separated text, with a header.
    Csv,
}

impl TableFormat {
    /// The format that a file's extension names, in any case. Standard output takes CSV.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match text::extension(path.as_ref()).as_str() {
            "npy" => Some(Self::Npy),
            "csv" => Some(Self::Csv),
            _ => is_standard_output(path).then_some(Self::Csv),
        }
    }

    /// Writes `N` columns of numbers.
    pub fn write_numbers<const N: usize>(
        self,
        path: impl AsRef<Path>,
        names: [&str; N],
        rows: &[[f64; N]],
    ) -> Result<(), Error> {
        let mut writer = TableWriter::create(path, self, names)?;
        writer.write(rows.iter().copied())?;
        writer.finish()
    }
}

/// What a table may hold: `f64`, `u32`, or `bool`, which CSV spells 0 and 1.
pub trait Element: Copy {
    /// NumPy's name for the type.
    const NPY_TYPE: &str;
    /// Appends the value as `.npy` holds it.
    fn write_binary(self, out: &mut Vec<u8>);
    /// Appends the value as CSV spells it.
    fn write_text(self, out: &mut Vec<u8>) -> io::Result<()>;
}

impl Element for bool {
    const NPY_TYPE: &str = "|b1";

    fn write_binary(self, out: &mut Vec<u8>) {
        out.push(self.into());
    }

    fn write_text(self, out: &mut Vec<u8>) -> io::Result<()> {
        out.write_all(if self { b"1" } else { b"0" })
    }
}

impl Element for f64 {
    const NPY_TYPE: &str = "<f8";

    fn write_binary(self, out: &mut Vec<u8>) {
        out.extend(self.to_le_bytes());
    }

    fn write_text(self, out: &mut Vec<u8>) -> io::Result<()> {
        write!(out, "{self}")
    }
}

impl Element for u32 {
    const NPY_TYPE: &str = "<u4";

    fn write_binary(self, out: &mut Vec<u8>) {
        out.extend(self.to_le_bytes());
    }

    fn write_text(self, out: &mut Vec<u8>) -> io::Result<()> {
        write!(out, "{self}")
    }
}

/// Writes `N` columns of `f64`, `u32` or `bool`, batch by batch. Dropping it unfinished changes no file.
pub struct TableWriter<T, const N: usize> {
    path: PathBuf,
    format: TableFormat,
    output: Output,
    /// Bytes that the output has yet to get.
    pending: Vec<u8>,
    rows: u64,
    element: PhantomData<T>,
}

impl<T: Element, const N: usize> TableWriter<T, N> {
    /// Begins a table.
    pub fn create(
        path: impl AsRef<Path>,
        format: TableFormat,
        names: [&str; N],
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut pending = Vec::new();
        match format {
            TableFormat::Npy => pending = Self::npy_header(0),
            TableFormat::Csv => {
                let header = csv::Writer::from_writer(&mut pending).write_record(names);
                header.map_err(|error| Error::writing(path)(error.into()))?;
            }
        }
        let output = Output::create(path).map_err(Error::writing(path))?;
        Ok(Self { path: path.into(), format, output, pending, rows: 0, element: PhantomData })
    }

    /// Adds rows.
    pub fn write(&mut self, rows: impl IntoIterator<Item = [T; N]>) -> Result<(), Error> {
        let written = rows.into_iter().try_for_each(|row| self.write_row(row));
        written.map_err(Error::writing(&self.path))
    }

    /// Ends the table, and puts it in the place of any earlier file.
    pub fn finish(self) -> Result<(), Error> {
        let Self { path, format, mut output, mut pending, rows, .. } = self;
        let finish = || {
            let header = Self::npy_header(rows);
            match (format, &mut output) {
                (TableFormat::Npy, Output::File { draft, .. }) => {
                    draft.write_all(&pending)?;
                    draft.rewind()?;
                    pending = header;
                }
                (TableFormat::Npy, Output::Stream(_)) => {
                    pending[..header.len()].copy_from_slice(&header);
                }
                (TableFormat::Csv, _) => {}
            }
            output.writer().write_all(&pending)?;
            output.finish()
        };
        finish().map_err(Error::writing(&path))
    }

    fn write_row(&mut self, row: [T; N]) -> io::Result<()> {
        for (column, value) in (1..).zip(row) {
            match self.format {
                TableFormat::Npy => value.write_binary(&mut self.pending),
                TableFormat::Csv => {
                    value.write_text(&mut self.pending)?;
                    self.pending.push(if column < N { b',' } else { b'\n' });
                }
            }
        }
        self.rows += 1;
        // An .npy header counts the rows, and a pipe cannot go back to it.
        let must_wait =
            matches!((self.format, &self.output), (TableFormat::Npy, Output::Stream(_)));
        if self.pending.len() >= 1 << 16 && !must_wait {
            self.output.writer().write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }

    /// 128 bytes for any number of rows, so that the last count can overwrite the first.
    fn npy_header(rows: u64) -> Vec<u8> {
        let shape = if N == 1 { format!("({rows},)") } else { format!("({rows}, {N})") };
        let fields =
            format!("{{'descr': '{}', 'fortran_order': False, 'shape': {shape}, }}", T::NPY_TYPE);
        [super::npy::MAGIC, &[1, 0, 118, 0], format!("{fields:117}\n").as_bytes()].concat()
    }
}
