//! The numbers in a text table, whose decimal mark may be a point or a comma.

use crate::error::Parsed;
use crate::text::quote;

/// Reads cells, and keeps what they show of the file's decimal mark.
#[derive(Default)]
pub(super) struct Numbers {
    saw_point: bool,
    /// A comma that can only be a decimal mark.
    saw_comma: bool,
    /// A comma that may also separate thousands.
    saw_doubt: bool,
}

impl Numbers {
    pub fn parse(&mut self, cell: &str) -> Parsed<f64> {
        let value = parse(cell).ok_or_else(|| match cell {
            "" => "the cell is empty".into(),
            _ => format!("{} is not a plain number", quote(cell)),
        })?;
        match cell.bytes().find(|c| b".,".contains(c)) {
            Some(b'.') => self.saw_point = true,
            Some(_) if may_be_thousands(cell) => self.saw_doubt = true,
            Some(_) => self.saw_comma = true,
            None => {}
        }
        if self.saw_point && (self.saw_comma || self.saw_doubt) {
            return Err(format!("{}: numbers hold both points and commas; {ADVICE}", quote(cell)));
        }
        Ok(value)
    }

    /// Whether the commas so far could be read either way.
    pub fn in_doubt(&self) -> bool {
        self.saw_doubt && !self.saw_comma
    }
}

pub(super) const ADVICE: &str = "save with decimal points and no thousands separators";

/// A cell's value, with a comma taken as the decimal mark.
pub(super) fn parse(cell: &str) -> Option<f64> {
    let respelled = || cell.replace(',', ".").replace('\u{2212}', "-").parse().ok();
    cell.parse().ok().or_else(|| respelled().filter(|_| !cell.ends_with(',')))
}

fn may_be_thousands(cell: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|c| c.is_ascii_digit());
    cell.trim_start_matches(['+', '-', '\u{2212}']).split_once(',').is_some_and(|(high, low)| {
        (1..=3).contains(&high.len()) && !high.starts_with('0') && low.len() == 3 && digits(low)
    })
}
