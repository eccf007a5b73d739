//! Writes results as `.npy` or CSV.

use crate::{Error, text, write_whole};
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};
use std::io::{self, Write};
use std::path::Path;

/// A format for results. Each file is written whole or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// NumPy's array format, without names.
    Npy,
    /// Comma-separated text, with a header.
    Csv,
}

impl TableFormat {
    /// The format that a file's extension names, in any case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match text::extension(path.as_ref()).as_str() {
            "npy" => Some(Self::Npy),
            "csv" => Some(Self::Csv),
            _ => None,
        }
    }

    /// Writes one column of booleans, which CSV spells 0 and 1.
    pub fn write_flags(
        self,
        path: impl AsRef<Path>,
        name: &str,
        flags: &[bool],
    ) -> Result<(), Error> {
        write_whole(path, |out| match self {
            Self::Npy => write_npy(out, &[flags.len()], flags),
            Self::Csv => {
                write_header(out, &[name])?;
                flags.iter().try_for_each(|&flag| out.write_all(if flag { b"1\n" } else { b"0\n" }))
            }
        })
    }

    /// Writes `N` columns of numbers. One column makes a one-dimensional `.npy`.
    pub fn write_numbers<const N: usize>(
        self,
        path: impl AsRef<Path>,
        names: [&str; N],
        rows: &[[f64; N]],
    ) -> Result<(), Error> {
        write_whole(path, |out| match self {
            Self::Npy if N == 1 => write_npy(out, &[rows.len()], rows.as_flattened()),
            Self::Npy => write_npy(out, &[rows.len(), N], rows.as_flattened()),
            Self::Csv => {
                write_header(out, &names)?;
                let ends = (1..=N).map(|column| if column < N { ',' } else { '\n' }).cycle();
                let mut cells = rows.as_flattened().iter().zip(ends);
                cells.try_for_each(|(value, end)| write!(out, "{value}{end}"))
            }
        })
    }
}

fn write_header(out: &mut dyn Write, names: &[&str]) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(names)?;
    writer.flush()
}

fn write_npy<T: AutoSerialize + Copy>(
    out: &mut dyn Write,
    shape: &[usize],
    elements: &[T],
) -> io::Result<()> {
    let shape: Vec<_> = shape.iter().map(|&size| size as u64).collect();
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(elements.iter().copied())?;
    writer.finish()
}
