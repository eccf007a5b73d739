//! Writes CSV with columns of text that a spreadsheet leaves as text.

use crate::{Error, write_whole};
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

/// Writes a CSV file in UTF-8, whole or not at all. Each row needs a cell for each name.
pub fn write_csv<'a>(
    path: impl AsRef<Path>,
    names: &[&str],
    rows: impl IntoIterator<Item = impl IntoIterator<Item = Cell<'a>>>,
) -> Result<(), Error> {
    write_whole(path, |out| {
        let (mut writer, mut field) = (csv::Writer::from_writer(out), String::new());
        writer.write_record(names).map_err(as_io)?;
        for row in rows {
            for cell in row {
                field.clear();
                match cell {
                    Cell::Number(value) => write!(field, "{value}").map_err(io::Error::other)?,
                    Cell::Text(text) => guard(text, &mut field),
                }
                writer.write_field(&field).map_err(as_io)?;
            }
            writer.write_record(None::<&str>).map_err(as_io)?;
        }
        writer.flush()
    })
}

/// Unlike the crate's conversion, this keeps the kind, by which callers know a closed pipe.
fn as_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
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
