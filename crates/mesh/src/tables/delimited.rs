//! Text tables as spreadsheets and scripts save them: any usual separator, with a header or
//! without, and with titles, comments and blank rows.

use super::numbers::{self, ADVICE, Numbers};
use super::{Schema, Table};
use crate::error::Parsed;
use crate::text::{self, quote};
use csv::StringRecord;
use std::borrow::Cow;

/// A blank stands for any run of blanks and tabs.
const SEPARATORS: [u8; 5] = *b",;\t| ";
/// How many lines may come before the first row.
const TOP_LINES: usize = 100;

/// Where the rows start, and where each of the schema's columns lies in them.
struct Layout<'a, const N: usize> {
    body: &'a str,
    separator: u8,
    places: [Option<usize>; N],
    /// The cells that may hold something.
    filled: std::ops::Range<usize>,
}

pub(super) fn parse<const N: usize>(schema: &Schema<N>, bytes: &[u8]) -> Parsed<Table<N>> {
    let text = text::decode(bytes);
    let text = text.trim_end_matches(['\0', '\x1a']);
    let top: Vec<_> = text::lines(text).take(TOP_LINES).map(|line| whole(text, line.1)).collect();
    let layout = match find_header(schema, text, &top)? {
        Some(layout) => layout,
        None if top.len() < TOP_LINES && top.iter().all(|line| is_comment(line)) => {
            return Ok(Table { rows: Vec::new(), optional: 0 });
        }
        None => find_first_row(schema, text, &top)?,
    };
    let (mut rows, mut numbers, mut doubt) = (Vec::new(), Numbers::default(), None);
    for_each_row(layout.body, layout.separator, |cells, end| {
        // An identifier such as `#12` may start a row that is no comment.
        let is_number = |place: &Option<usize>| numbers::parse(cells.get((*place)?)?);
        let has_id = layout.places.iter().all(|&place| place != Some(0));
        if cells[0].starts_with('#')
            && is_comment(cells[0])
            && !(has_id && is_number(&layout.places[0]).is_some())
        {
            return Ok(());
        }
        // Counting lines takes a pass over the text, so only a message does it.
        let end = text.len() - layout.body.len() + end;
        let row = || text::lines(&text[..end]).last().map_or(1, |line| line.0);
        if let Some(label) = cells.iter().find(|cell| !cell.is_empty()).filter(|c| is_summary(c)) {
            return Err(format!("row {}: {} sums up other rows; remove it", row(), quote(label)));
        }
        let mut values = schema.defaults;
        for (column, place) in layout.places.iter().enumerate() {
            let Some(place) = *place else { continue };
            let at =
                || format!("row {}, column {} ({})", row(), place + 1, schema.columns[column][0]);
            let cell = cells.get(place).copied().unwrap_or_default();
            values[column] = numbers.parse(cell).map_err(|why| format!("{}: {why}", at()))?;
            if doubt.is_none() && numbers.in_doubt() {
                doubt = Some(format!("{}: {} can be read two ways; {ADVICE}", at(), quote(cell)));
            }
        }
        let is_stray = |&place: &usize| !layout.filled.contains(&place) && !cells[place].is_empty();
        if let Some(place) = (0..cells.len()).find(is_stray) {
            let cell = quote(cells[place]);
            return Err(format!(
                "row {}, column {}: {cell} lies outside the table",
                row(),
                place + 1
            ));
        }
        (schema.check)(&values).map_err(|why| format!("row {}: {why}", row()))?;
        rows.push(values);
        Ok(())
    })?;
    match doubt {
        Some(doubt) if numbers.in_doubt() => Err(doubt),
        _ => {
            Ok(Table { rows, optional: layout.places[schema.required..].iter().flatten().count() })
        }
    }
}

fn find_header<'a, const N: usize>(
    schema: &Schema<N>,
    text: &'a str,
    top: &[&'a str],
) -> Parsed<Option<Layout<'a, N>>> {
    let is_above_data = |line: &&&str| !Row::of(line).is_some_and(|row| row.is_all_numbers);
    for (above, &line) in top.iter().take_while(is_above_data).enumerate() {
        for mut separator in SEPARATORS {
            // NumPy writes its header as a comment, separated in any way.
            let cells = split(line.trim_start_matches(['#', '%', '/']), separator);
            let names: Vec<_> = cells.iter().map(|cell| plain_name(cell)).collect();
            let named = |aliases: &[&'static str]| {
                aliases.iter().copied().find(|&a| names.iter().any(|n| n == a))
            };
            let found = schema.columns.map(named);
            if found[..schema.required].contains(&None) {
                continue;
            }
            let first_row = top[above + 1..].iter().find(|line| !is_comment(line));
            if is_comment(line) {
                // A comment that only mentions the names is no header.
                let Some(row) = first_row.and_then(|row| Row::of(row)) else { continue };
                if row.filled.end != names.len() {
                    continue;
                }
                separator = row.separator;
            }
            check_names(schema, &found, &names)?;
            let places = found.map(|name| names.iter().position(|n| Some(n.as_str()) == name));
            let body = &text[offset(text, line) + line.len()..];
            let end = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            return Ok(Some(Layout { body, separator, places, filled: 0..end }));
        }
    }
    Ok(None)
}

/// Refuses a header that leaves open which column is meant.
fn check_names<const N: usize>(
    schema: &Schema<N>,
    found: &[Option<&str>; N],
    names: &[String],
) -> Parsed<()> {
    for (aliases, found) in schema.columns.iter().zip(found) {
        // Passing over `tmax_m` or `sun hours` would change the result without a word.
        let is_like = |name: &&String| aliases.iter().any(|a| a.len() >= 4 && name.contains(a));
        match (found, names.iter().find(is_like)) {
            (Some(name), _) if names.iter().filter(|other| other == name).count() > 1 => {
                return Err(format!("two columns are named {name}"));
            }
            (None, Some(like)) => {
                let (like, name) = (quote(like), aliases[0]);
                return Err(format!(
                    "if the column {like} is {name}, name it so; if not, remove it"
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Without a header the columns are in the schema's order.
fn find_first_row<'a, const N: usize>(
    schema: &Schema<N>,
    text: &'a str,
    top: &[&'a str],
) -> Parsed<Layout<'a, N>> {
    let usage = schema.usage();
    let first = top.iter().enumerate().find_map(|(above, line)| Some((above, Row::of(line)?)));
    let (above, Row { separator, filled, .. }) =
        first.ok_or_else(|| format!("found neither the header {usage} nor rows of numbers"))?;
    for title in &top[..above] {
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
    let counts_up = split(top[above], separator).iter().zip(0..).all(|(c, i)| *c == i.to_string());
    if counts_up && top.get(above + 1).is_some_and(|row| row.matches('.').count() == filled.len()) {
        return Err(format!("the first row may be column numbers or data; add the header {usage}"));
    }
    let places = std::array::from_fn(|column| filled.clone().nth(column));
    Ok(Layout { body: &text[offset(text, top[above])..], separator, places, filled })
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

/// Visits each row that holds something, with its trimmed cells and the offset of its end.
fn for_each_row(
    text: &str,
    separator: u8,
    mut visit: impl FnMut(&[&str], usize) -> Parsed<()>,
) -> Parsed<()> {
    let by_blanks = separator == b' ';
    let text: Cow<str> = if by_blanks { text.replace('\t', " ").into() } else { text.into() };
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(1 << 12);
    let (mut reader, mut record) = (builder.from_reader(text.as_bytes()), StringRecord::new());
    while reader.read_record(&mut record).map_err(text::one_line)? {
        let last = record.iter().next_back().unwrap_or_default();
        let at_end = reader.position().byte() as usize == text.len();
        if at_end && last.trim_end().contains(['\n', '\r']) && !text.trim_end().ends_with('"') {
            return Err(format!("the quotation mark before {} is never closed", quote(last)));
        }
        // A quote after a blank does not count as one for the crate.
        let cells = record.iter().map(|cell| text::trim(cell).trim_matches('"'));
        let cells: Vec<_> = cells.filter(|cell| !(by_blanks && cell.is_empty())).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            visit(&cells, reader.position().byte() as usize)?;
        }
    }
    Ok(())
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let mut all = Vec::new();
    let collect = |cells: &[&str], _| {
        all = cells.iter().map(|&cell| cell.to_owned()).collect();
        Ok(())
    };
    for_each_row(line, separator, collect).map_or(Vec::new(), |()| all)
}

/// Lower-case letters and digits, without a unit in brackets: `T_max (m)` is `tmax`.
fn plain_name(cell: &str) -> String {
    let name = cell.split(['(', '[']).next().unwrap_or_default();
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Starts with `#`, but is not a spreadsheet's error, such as `#N/A`, `#DIV/0!` or `#NAME?`.
fn is_comment(line: &str) -> bool {
    let word = line.trim_start().split(|c| SEPARATORS.map(char::from).contains(&c)).next();
    word.is_some_and(|word| word.starts_with('#') && word != "#N/A" && !word.ends_with(['!', '?']))
}

fn is_summary(label: &str) -> bool {
    let words = ["total", "totals", "subtotal", "grandtotal", "sum", "average", "mean"];
    label.starts_with(char::is_alphabetic) && words.contains(&plain_name(label).as_str())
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
