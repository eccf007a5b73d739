//! What the text formats share: decoding, lines and numbers.

use crate::error::Parsed;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

/// What a byte-order mark says, or else UTF-8. Bytes that are no UTF-8 are read as Windows-1252,
/// in which older exporters save names.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _, has_errors) = UTF_8.decode(bytes);
    if !has_errors || Encoding::for_bom(bytes).is_some() {
        return text;
    }
    let legacy = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    let runs = bytes.utf8_chunks().flat_map(|run| [run.valid().into(), legacy(run.invalid())]);
    String::from_iter(runs).into()
}

/// What a byte-order mark says, or else UTF-8.
pub(crate) fn decode_stream(bytes: impl Read) -> impl Read {
    let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    builder.encoding(Some(UTF_8)).bom_override(true).strip_bom(true).build(bytes)
}

/// The lines that are not blank, trimmed and numbered from 1. They may end in LF, CRLF or CR.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(trim)).filter(|(_, line)| !line.is_empty())
}

/// Also drops what joined files and DOS leave behind: a byte-order mark, an end-of-file mark.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\x1a')
}

/// Adds the line's number to a reason.
pub(crate) fn at_line(number: usize) -> impl Fn(String) -> String {
    move |reason| format!("line {number}: {reason}")
}

pub(crate) fn number(word: &str) -> Parsed<f64> {
    word.parse().map_err(|_| {
        let hint = if word.contains(',') { "; write decimals with a point" } else { "" };
        format!("{} is not a number{hint}", quote(word))
    })
}

/// The next three words as coordinates.
pub(crate) fn position<'a>(words: &mut impl Iterator<Item = &'a str>) -> Parsed<[f64; 3]> {
    let mut next = || number(words.next().ok_or("a vertex needs three coordinates")?);
    Ok([next()?, next()?, next()?])
}

/// The start of a file's text, safe to print.
pub(crate) fn quote(text: &str) -> String {
    const SHOWN: usize = 40;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// A file's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A library's message, which may quote the file, made short and safe to print.
pub(crate) fn one_line(error: impl ToString) -> String {
    let message = error.to_string();
    let words = message.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").chars().take(200).collect()
}
