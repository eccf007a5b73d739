//! Finds the table at the top of a text, as spreadsheets and scripts save it: with any usual
//! separator, with a header or without, and below titles and comments.

use super::cells::split;
use super::numbers;
use super::schema::Schema;
use crate::error::Parsed;
use crate::text::{self, quote};

/// A blank stands for any run of blanks and tabs.
const SEPARATORS: [u8; 5] = *b",;\t| ";
/// How many lines may come before the first row.
const TOP_LINES: usize = 100;

/// Where the rows start, and where each of the schema's columns lies in them.
pub(super) struct Layout<const N: usize> {
    pub start: usize,
    pub separator: u8,
    pub places: [Option<usize>; N],
    /// The cells that may hold something.
    pub filled: std::ops::Range<usize>,
    /// If there is a header, its other columns, named for a message.
    pub unused: Option<Vec<String>>,
}

pub(super) fn find<const N: usize>(schema: &Schema<N>, text: &str) -> Parsed<Layout<N>> {
    let text = text.trim_end_matches(['\0', '\x1a']);
    let top: Vec<_> = text::lines(text).take(TOP_LINES).map(|line| whole(text, line.1)).collect();
    let has_no_row = |line: &&str| is_comment(line) || row_count(line) == Some(0);
    match find_header(schema, text, &top)? {
        Some(layout) => Ok(layout),
        None if top.len() < TOP_LINES && top.iter().all(has_no_row) => Ok(Layout {
            start: text.len(),
            separator: b',',
            places: [None; N],
            filled: 0..0,
            unused: None,
        }),
        None => find_first_row(schema, text, &top),
    }
}

fn find_header<const N: usize>(
    schema: &Schema<N>,
    text: &str,
    top: &[&str],
) -> Parsed<Option<Layout<N>>> {
    let is_above_data = |line: &&&str| !Row::of(line).is_some_and(|row| row.is_all_numbers);
    for (above, &line) in top.iter().take_while(is_above_data).enumerate() {
        for mut separator in SEPARATORS {
            // NumPy writes its header as a comment, separated in any way.
            let header = split(line.trim_start_matches(['#', '%', '/']), separator);
            let Some(places) = schema.places(&header) else { continue };
            let is_row = |line: &&&str| !is_comment(line) && row_count(line).is_none();
            let first_row = top[above + 1..].iter().find(is_row).copied().unwrap_or_default();
            if is_comment(line) {
                // A comment that only mentions the names is no header.
                match Row::of(first_row) {
                    Some(row) if row.filled.end == header.len() => separator = row.separator,
                    _ => continue,
                }
            }
            schema.check_unused(&header, &places)?;
            let end = header.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            let first_row = split(first_row, separator);
            let label = |place: usize| match &*header[place] {
                "" => {
                    first_row.get(place).filter(|c| !c.is_empty()).map(|_| (place + 1).to_string())
                }
                name => Some(quote(name)),
            };
            let unused = (0..end).filter(|&place| !places.contains(&Some(place)));
            let unused = Some(unused.filter_map(label).collect());
            let start = offset(text, line) + line.len();
            return Ok(Some(Layout { start, separator, places, filled: 0..end, unused }));
        }
    }
    Ok(None)
}

/// Without a header the columns are in the schema's order.
fn find_first_row<'a, const N: usize>(
    schema: &Schema<N>,
    text: &'a str,
    top: &[&'a str],
) -> Parsed<Layout<N>> {
    let usage = schema.usage();
    let first = top.iter().enumerate().find_map(|(above, line)| Some((above, Row::of(line)?)));
    let (above, Row { separator, filled, .. }) =
        first.ok_or_else(|| format!("found neither the header {usage} nor rows of numbers"))?;
    let has_count = above > 0 && row_count(top[above - 1]).is_some();
    let start = above - usize::from(has_count);
    for title in &top[..start] {
        let cells = split(title, separator);
        let width = cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_header = width + 1 >= filled.len() && width <= filled.len() && width >= 3;
        if !is_comment(title)
            && (is_header || cells.first().is_some_and(|cell| numbers::parse(cell).is_some()))
        {
            return Err(format!("{} is neither numbers nor the header {usage}", quote(title)));
        }
    }
    schema.check_width(filled.len())?;
    // pandas heads columns that have no names with 0, 1, 2, and spells no float as an integer.
    let counts_up = split(top[above], separator).iter().zip(0..).all(|(c, i)| *c == i.to_string());
    let is_float = |cell: &&String| numbers::parse(cell).is_some() && cell.parse::<i64>().is_err();
    let floats = |row: &&str| split(row, separator).iter().filter(is_float).count();
    // 0, 1, 2 is a likely point, but 0 to 5 is no likely ray.
    if counts_up && (filled.len() >= 6 || top.get(above + 1).map(floats) == Some(filled.len())) {
        return Err(format!("the first row may be column numbers or data; add the header {usage}"));
    }
    let places = std::array::from_fn(|column| filled.clone().nth(column));
    Ok(Layout { start: offset(text, top[start]), separator, places, filled, unused: None })
}

/// A line that is mostly numbers.
struct Row {
    separator: u8,
    filled: std::ops::Range<usize>,
    is_all_numbers: bool,
}

impl Row {
    /// Takes the separator that gives the most numbers.
    fn of(line: &str) -> Option<Self> {
        let numbers = |cells: &[String]| cells.iter().filter_map(|c| numbers::parse(c)).count();
        let splits = SEPARATORS.into_iter().rev().map(|s| (s, split(line, s)));
        let (separator, cells) = splits.max_by_key(|(_, cells)| numbers(cells))?;
        let is_filled = |cell: &String| !cell.is_empty();
        let filled = cells.iter().position(is_filled)?..cells.iter().rposition(is_filled)? + 1;
        let numbers = numbers(&cells);
        let is_all_numbers = numbers == filled.len() && numbers >= 3;
        let is_row = !is_comment(line) && numbers >= 2 && 2 * numbers > filled.len();
        is_row.then_some(Self { separator, filled, is_all_numbers })
    }
}

/// The number on a line that holds nothing else. Scanners count their points so.
pub(super) fn row_count(line: &str) -> Option<usize> {
    text::trim(line).trim_end_matches(SEPARATORS.map(char::from)).parse().ok()
}

/// Starts with `#`, but is not a spreadsheet's error, such as `#N/A`, `#DIV/0!` or `#NAME?`.
pub(super) fn is_comment(line: &str) -> bool {
    let word = line.trim_start().split(|c| SEPARATORS.map(char::from).contains(&c)).next();
    word.is_some_and(|word| word.starts_with('#') && word != "#N/A" && !word.ends_with(['!', '?']))
}

/// Where a slice of `text` starts.
fn offset(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

/// A trimmed line with its leading tabs again, since they may stand for empty cells.
fn whole<'a>(text: &'a str, line: &'a str) -> &'a str {
    let start = offset(text, line);
    &text[text[..start].trim_end_matches([' ', '\t']).len()..start + line.len()]
}
