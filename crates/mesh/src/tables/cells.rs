//! Cuts a stream of text into rows of cells.

use crate::error::Parsed;
use crate::text::{self, quote};
use csv::StringRecord;
use std::io::{self, Chain, Read};

/// Follows the text. It ends up inside a cell only if a quotation mark is left open.
const END: &str = "\n\x1a\n";

pub(super) struct Cells<R> {
    reader: csv::Reader<Chain<R, &'static [u8]>>,
    record: StringRecord,
    by_blanks: bool,
}

impl<R: Read> Cells<R> {
    /// Lines must end in LF. A blank as the separator stands for any run of blanks.
    pub fn new(text: R, separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let reader = builder.from_reader(text.chain(END.as_bytes()));
        Self { reader, record: StringRecord::new(), by_blanks: separator == b' ' }
    }

    /// The next row's trimmed cells, and the number of its last line, from 1.
    pub fn next_row(&mut self) -> Parsed<Option<(Vec<&str>, u64)>> {
        if !self.reader.read_record(&mut self.record).map_err(text::one_line)? {
            return Ok(None);
        }
        if let Some(open) = self.record.iter().next_back().and_then(|last| last.strip_suffix(END)) {
            return Err(format!("the quotation mark before {} is never closed", quote(open)));
        }
        // A quote after a blank does not count as one for the crate.
        let cells =
            self.record.iter().map(|c| text::trim(c.trim_end_matches('\0')).trim_matches('"'));
        let cells = cells.filter(|cell| !(self.by_blanks && cell.is_empty())).collect();
        Ok(Some((cells, self.reader.position().line() - 1)))
    }
}

/// The cells of one line.
pub(super) fn split(line: &str, separator: u8) -> Vec<String> {
    let mut text = PlainLines::new(line.as_bytes());
    text.tabs_as_blanks = separator == b' ';
    match Cells::new(text, separator).next_row() {
        Ok(Some((cells, _))) => cells.into_iter().map(String::from).collect(),
        _ => Vec::new(),
    }
}

/// Turns CRLF and CR into LF, which is all that the crate counts as a line's end.
pub(super) struct PlainLines<R> {
    text: R,
    after_cr: bool,
    pub tabs_as_blanks: bool,
}

impl<R> PlainLines<R> {
    pub fn new(text: R) -> Self {
        Self { text, after_cr: false, tabs_as_blanks: false }
    }
}

impl<R: Read> Read for PlainLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (length, mut kept) = (self.text.read(buffer)?, 0);
            for at in 0..length {
                let byte = buffer[at];
                buffer[kept] = match byte {
                    b'\r' => b'\n',
                    b'\t' if self.tabs_as_blanks => b' ',
                    other => other,
                };
                kept += usize::from(!(self.after_cr && byte == b'\n'));
                self.after_cr = byte == b'\r';
            }
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}
