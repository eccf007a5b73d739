//! Writes CSV with columns of text that a spreadsheet leaves as text.

use crate::{Error, write_whole};
use rayon::prelude::*;
use std::fmt::Write as _;
use std::io;
use std::path::Path;

/// One cell of a CSV file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A number, with all its digits.
    Number(f64),
    /// Any text. It gets a leading `'` if a spreadsheet would take it for a formula, a number or
    /// a date, or if it starts with one itself.
    Text(&'a str),
}

/// Writes a CSV file in UTF-8, whole or not at all. `row` gives a cell for each name, for each
/// index below `count`. Text beyond ASCII gets a byte-order mark, without which Excel garbles it.
pub fn write_csv<'a, Row: IntoIterator<Item = Cell<'a>>>(
    path: impl AsRef<Path>,
    names: &[&str],
    count: usize,
    row: impl Fn(usize) -> Row + Sync,
) -> Result<(), Error> {
    // The rows that one thread spells out, and that are held at a time.
    const CHUNK: usize = 1 << 10;
    const BATCH: usize = 64 * CHUNK;
    let header = || [names.iter().map(|name| Cell::Text(name))].into_iter();
    let is_wide = |cell| matches!(cell, Cell::Text(text) if !text.is_ascii());
    let needs_mark = (0..count).into_par_iter().any(|at| row(at).into_iter().any(is_wide));
    write_whole(path, |out| {
        out.write_all(if needs_mark { "\u{feff}" } else { "" }.as_bytes())?;
        out.write_all(&spell(header())?)?;
        for first in (0..count).step_by(BATCH) {
            let starts = (first..count.min(first + BATCH)).into_par_iter().step_by(CHUNK);
            let chunks = starts.map(|start| spell((start..count.min(start + CHUNK)).map(&row)));
            chunks.collect::<Vec<_>>().into_iter().try_for_each(|text| out.write_all(&text?))?;
        }
        Ok(())
    })
}

fn spell<'a>(
    rows: impl Iterator<Item = impl IntoIterator<Item = Cell<'a>>>,
) -> io::Result<Vec<u8>> {
    let (mut writer, mut field) = (csv::Writer::from_writer(Vec::new()), String::new());
    for row in rows {
        for cell in row {
            field.clear();
            match cell {
                Cell::Number(value) => write!(field, "{value}").map_err(io::Error::other)?,
                Cell::Text(text) => guard(text, &mut field),
            }
            writer.write_field(&field)?;
        }
        writer.write_record(None::<&str>)?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

fn guard(text: &str, field: &mut String) {
    if text.trim_start().starts_with(['=', '+', '-', '@', '#', '\'']) || is_value(text) {
        field.push('\'');
    }
    field.push_str(text);
}

/// Such as `007`, `3E5`, `1-2`, `Mar 3`, `9 pm` or `TRUE`.
fn is_value(text: &str) -> bool {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    let is_any = |word: &str, all: &str| all.split(' ').any(|one| one.eq_ignore_ascii_case(word));
    let is_month = |word: &str| {
        let starts = |month: &str| month.get(..word.len()).is_some_and(|start| is_any(word, start));
        word.len() >= 3 && MONTHS.split(' ').any(starts)
    };
    // Alone at the start, as in `E5`, these letters make a name.
    let is_mark = |word: &str| is_any(word, "e t a p am pm") && !text.starts_with(word);
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    is_any(text.trim(), "true false")
        || text.contains(|c: char| c.is_ascii_digit()) && words.all(|w| is_mark(w) || is_month(w))
}
