//! Tables that are Markdown, and line up in a terminal.

use std::fmt::{self, Formatter};

/// Writes a table and an empty line.
pub fn table<'a>(
    f: &mut Formatter,
    header: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> fmt::Result {
    let header = header.into_iter().map(String::from).collect();
    let escaped = |row: Vec<String>| row.iter().map(|cell| text(cell)).collect();
    let mut rows: Vec<Vec<String>> = [header].into_iter().chain(rows).map(escaped).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    for row in rows {
        row.iter().zip(&widths).try_for_each(|(cell, width)| write!(f, "| {cell:width$} "))?;
        writeln!(f, "|")?;
    }
    writeln!(f)
}

/// Keeps a name from acting as Markdown.
pub fn text(name: &str) -> String {
    let escape = |name: String, markup| name.replace(markup, &format!("\\{markup}"));
    "\\|<[*`".chars().fold(printable(name), escape)
}

/// Keeps a name from acting on a terminal or breaking XML.
pub fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}

/// A count with its thousands separated.
pub fn count(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A measured value to three digits, or to the unit where it has more.
pub fn figure(value: f64) -> String {
    match value {
        100.0.. => count(value.round() as u64),
        10.0.. => format!("{value:.1}"),
        1.0.. | 0.0 => format!("{value:.2}"),
        0.1.. => format!("{value:.3}"),
        _ => format!("{value:.4}"),
    }
}

/// A cell that may have nothing to say.
pub fn optional<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "–".into(), show)
}

/// The spread of a timing, which one run does not have.
pub(super) fn spread(share: Option<f64>) -> String {
    optional(share, |share| format!("±{:.1}%", 100.0 * share))
}
