//! STL, binary and text. The crates for it round text to `f32` or drop a second solid.

use crate::error::Parsed;
use crate::polygons::{Polygons, check_size};
use crate::text::{self, at_line, quote};

/// A title of 80 bytes, and the number of facets.
const HEADER: usize = 84;
/// A normal, three vertices and two spare bytes.
const FACET: usize = 50;

pub(super) fn parse(bytes: &[u8], empty: Polygons) -> Parsed<Polygons> {
    // A binary file's title may start with "solid" too, so the size decides. Text in the place of
    // the count claims over 150 million facets, which is beyond the limit.
    let binary = bytes.split_first_chunk::<HEADER>().map(|(&[.., a, b, c, d], body)| {
        let (facets, rest) = body.as_chunks::<FACET>();
        // Zeros at the end are padding, unless the count claims them.
        let written = facets.iter().rposition(|facet| *facet != [0; FACET]).map_or(0, |at| at + 1);
        match u32::from_le_bytes([a, b, c, d]) {
            // A program that streams its facets may never fill in the count.
            0 | u32::MAX if rest.is_empty() => (written, &facets[..written]),
            count => (count as usize, &facets[..(count as usize).clamp(written, facets.len())]),
        }
    });
    match binary {
        Some((count, facets)) if count == facets.len() && check_size(0, count).is_ok() => {
            Ok(parse_binary(facets, empty))
        }
        _ => match (text::decode(bytes), binary) {
            (text, Some((count, facets))) if text.trim_end_matches('\0').contains('\0') => {
                check_size(0, count)?;
                Err(format!(
                    "the header declares {count} triangles, but the file holds {}: it is cut short or corrupt",
                    facets.len()
                ))
            }
            (text, _) => parse_text(text.trim_end_matches('\0'), empty),
        },
    }
}

fn parse_binary(facets: &[[u8; FACET]], mut polygons: Polygons) -> Polygons {
    for facet in facets {
        let floats = facet.as_chunks::<4>().0;
        let vertex = |i: usize| [0, 1, 2].map(|k| f64::from(f32::from_le_bytes(floats[i + k])));
        let first = polygons.positions.len() as u32;
        polygons.positions.extend([3, 6, 9].map(vertex));
        polygons.add_face(&[first, first + 1, first + 2]);
    }
    polygons
}

fn parse_text(text: &str, polygons: Polygons) -> Parsed<Polygons> {
    let mut reader = TextReader { polygons, ..TextReader::default() };
    for (number, line) in text::lines(text) {
        reader.line(line).map_err(at_line(number))?;
    }
    if reader.ended { Ok(reader.polygons) } else { Err("it is cut short: no `endsolid`".into()) }
}

#[derive(Default)]
struct TextReader {
    polygons: Polygons,
    face: Vec<u32>,
    ended: bool,
}

impl TextReader {
    fn line(&mut self, line: &str) -> Parsed<()> {
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                self.face.push(self.polygons.positions.len() as u32);
                self.polygons.positions.push(text::position(&mut words)?);
                self.ended = false;
            } else if is("normal") {
                // Exporters write all kinds of things for a normal that they could not work out.
                words.nth(2);
            } else if is("endloop") {
                if self.face.len() < 3 {
                    return Err("a facet needs three vertices".into());
                }
                self.polygons.add_face(&self.face);
                self.face.clear();
            } else if is("solid") || is("endsolid") || is("end") {
                if !self.face.is_empty() {
                    return Err("a facet has no `endloop`".into());
                }
                self.ended = !is("solid");
                // The rest is a name.
                if let (false, Some(details)) = (self.ended, &mut self.polygons.details) {
                    details.begin_part(|part| part.name = Vec::from_iter(words).join(" "));
                }
                break;
            } else if is("color") {
                break;
            } else if !["facet", "outer", "loop", "endfacet"].into_iter().any(is) {
                return Err(format!("{} is not an STL keyword", quote(word)));
            }
        }
        Ok(())
    }
}
