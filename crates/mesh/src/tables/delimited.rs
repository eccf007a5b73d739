//! Reads the rows of a text table.

use super::cells::{Cells, PlainLines};
use super::layout::{self, Layout, is_comment, row_count};
use super::numbers::{self, ADVICE, Numbers};
use super::reader::Shape;
use super::schema::{Schema, plain_name};
use crate::error::Parsed;
use crate::text::{self, one_line, quote};
use std::io::{BufRead, BufReader, Cursor, Read};

/// The table must start within this many bytes.
const TOP_BYTES: u64 = 1 << 20;

pub(super) struct TextRows<const N: usize> {
    schema: &'static Schema<N>,
    layout: Layout<N>,
    cells: Cells<PlainLines<Box<dyn Read + Send>>>,
    lines_above: u64,
    numbers: Numbers,
    /// The message for the first comma that may separate thousands.
    doubt: Option<String>,
    tally: Tally,
}

impl<const N: usize> TextRows<N> {
    pub fn open(
        schema: &'static Schema<N>,
        bytes: impl Read + Send + 'static,
    ) -> Parsed<(Self, Shape)> {
        let mut text = BufReader::new(PlainLines::new(text::decode_stream(bytes)));
        let mut top = Vec::new();
        text.by_ref().take(TOP_BYTES).read_to_end(&mut top).map_err(one_line)?;
        text.by_ref().take(TOP_BYTES).read_until(b'\n', &mut top).map_err(one_line)?;
        let mut layout = layout::find(schema, &String::from_utf8_lossy(&top))?;
        let lines_above = top.drain(..layout.start.min(top.len())).filter(|&c| c == b'\n').count();
        let mut body = PlainLines::new(Box::new(Cursor::new(top).chain(text)) as Box<_>);
        body.tabs_as_blanks = layout.separator == b' ';
        let shape = Shape {
            count: None,
            optional: layout.places[schema.required..].iter().flatten().count(),
            has_header: layout.unused.is_some(),
            unused: layout.unused.take().unwrap_or_default(),
        };
        let rows = Self {
            schema,
            cells: Cells::new(body, layout.separator),
            layout,
            lines_above: lines_above as u64,
            numbers: Numbers::default(),
            doubt: None,
            tally: Tally::default(),
        };
        Ok((rows, shape))
    }

    pub fn read(&mut self, limit: usize) -> Parsed<Vec<[f64; N]>> {
        let Self { schema, layout, numbers, doubt, tally, .. } = self;
        let mut rows = Vec::new();
        while rows.len() < limit {
            let Some((cells, line)) = self.cells.next_row()? else {
                tally.check()?;
                return doubt.take().filter(|_| numbers.in_doubt()).map_or(Ok(rows), Err);
            };
            let row = self.lines_above + line;
            let Some(first) = cells.iter().find(|cell| !cell.is_empty()) else { continue };
            if is_remark(&cells, layout) || tally.is_count(&cells) {
                continue;
            }
            if is_summary(first) {
                return Err(format!("row {row}: {} sums up other rows; remove it", quote(first)));
            }
            let mut values = schema.defaults;
            for (column, place) in layout.places.iter().enumerate() {
                let Some(place) = *place else { continue };
                let at =
                    || format!("row {row}, column {} ({})", place + 1, schema.columns[column][0]);
                let cell = cells.get(place).copied().unwrap_or_default();
                values[column] = numbers.parse(cell).map_err(|why| format!("{}: {why}", at()))?;
                if doubt.is_none() && numbers.in_doubt() {
                    *doubt =
                        Some(format!("{}: {} can be read two ways; {ADVICE}", at(), quote(cell)));
                }
            }
            let is_stray =
                |&place: &usize| !layout.filled.contains(&place) && !cells[place].is_empty();
            if let Some(place) = (0..cells.len()).find(is_stray) {
                let (column, cell) = (place + 1, quote(cells[place]));
                return Err(format!("row {row}, column {column}: {cell} lies outside the table"));
            }
            (schema.check)(&values).map_err(|why| format!("row {row}: {why}"))?;
            rows.push(values);
            tally.seen += 1;
        }
        Ok(rows)
    }
}

/// Holds a file to the lines in it that count rows. A scanner writes one before each scan.
#[derive(Default)]
struct Tally {
    announced: Option<usize>,
    /// Rows since the last count.
    seen: usize,
}

impl Tally {
    /// Takes a lone number for a count, but only where one is due.
    fn is_count(&mut self, cells: &[&str]) -> bool {
        let is_due = self.seen == self.announced.unwrap_or(0);
        let is_count =
            is_due && cells[1..].iter().all(|c| c.is_empty()) && row_count(cells[0]).is_some();
        if is_count {
            *self = Self { announced: row_count(cells[0]), seen: 0 };
        }
        is_count
    }

    fn check(&self) -> Parsed<()> {
        match self.announced.filter(|&count| count != self.seen) {
            Some(count) => Err(format!("a line announces {count} rows, but {} follow", self.seen)),
            None => Ok(()),
        }
    }
}

/// A comment. An identifier such as `#12` may start a row that is none.
fn is_remark<const N: usize>(cells: &[&str], layout: &Layout<N>) -> bool {
    let has_id = || !layout.places.contains(&Some(0));
    let first_value = || numbers::parse(cells.get(layout.places[0]?)?);
    cells[0].starts_with('#') && is_comment(cells[0]) && !(has_id() && first_value().is_some())
}

fn is_summary(label: &str) -> bool {
    let words = ["total", "totals", "subtotal", "grandtotal", "sum", "average", "mean"];
    label.starts_with(char::is_alphabetic) && words.contains(&plain_name(label).as_str())
}
