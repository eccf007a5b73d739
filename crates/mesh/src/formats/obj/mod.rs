//! Wavefront OBJ. The crates for it round to `f32`, reorder vertices or misread concave faces.

mod details;

use crate::error::Parsed;
use crate::polygons::Polygons;
use crate::text::{self, at_line, quote};
use details::DetailReader;
use std::borrow::Cow;

pub(super) fn parse(bytes: &[u8], polygons: Polygons) -> Parsed<Polygons> {
    let text = text::decode(bytes);
    let mut reader = Reader { polygons, ..Reader::default() };
    let mut extras = DetailReader::default();
    for_each_statement(&text, |statement| {
        reader.statement(statement)?;
        if let Some(details) = &mut reader.polygons.details {
            extras.statement(statement, reader.polygons.positions.len(), details);
        }
        Ok(())
    })?;
    match reader.unknown {
        Some(word) if reader.polygons.positions.is_empty() => {
            Err(format!("this is not an OBJ file: it has no vertices, and a line starts {word}"))
        }
        _ if reader.face.len() < 3 && reader.ends_in_face && !text.ends_with(['\n', '\r']) => {
            Err("the file is cut short in the middle of a face".into())
        }
        _ => Ok(reader.polygons),
    }
}

/// Visits each statement without its comment, with continued lines joined.
fn for_each_statement(text: &str, mut visit: impl FnMut(&str) -> Parsed<()>) -> Parsed<()> {
    let lines = text::lines(text).map(|(number, line)| (number, without_comment(line)));
    let mut lines = lines.peekable();
    while let Some((number, line)) = lines.next() {
        let mut statement = Cow::from(line);
        while let Some(start) = statement.strip_suffix('\\') {
            // A name, such as a Windows folder's, may end in a backslash too.
            let next = lines.next_if(|(_, next)| !starts_statement(next)).unwrap_or_default().1;
            let length = start.len();
            statement.to_mut().replace_range(length.., " ");
            *statement.to_mut() += next;
        }
        visit(&statement).map_err(at_line(number))?;
    }
    Ok(())
}

fn starts_statement(line: &str) -> bool {
    line.split_once(char::is_whitespace).is_some_and(|(keyword, _)| {
        has_name(line) || matches!(keyword, "v" | "V" | "vt" | "vn" | "f" | "F" | "fo" | "l" | "p")
    })
}

fn without_comment(line: &str) -> &str {
    match line.split_once('#') {
        Some((statement, _)) if has_name(statement) => without_remark(line),
        Some((statement, _)) => statement.trim_end(),
        None => line,
    }
}

/// Exporters put the sign in names, as in `Material #25`, so there it must stand alone.
pub(super) fn without_remark(line: &str) -> &str {
    line.split_once(" # ").map_or(line, |(statement, _)| statement.trim_end())
}

fn is_face(keyword: &str) -> bool {
    matches!(keyword, "f" | "F" | "fo")
}

fn has_name(statement: &str) -> bool {
    matches!(statement.split_whitespace().next(), Some("o" | "g" | "mtllib" | "usemtl"))
}

#[derive(Default)]
struct Reader {
    polygons: Polygons,
    face: Vec<u32>,
    ends_in_face: bool,
    /// The first keyword that this reader does not know, quoted.
    unknown: Option<String>,
}

impl Reader {
    fn statement(&mut self, statement: &str) -> Parsed<()> {
        let mut words = statement.split_whitespace();
        let Some(keyword) = words.next() else { return Ok(()) };
        self.ends_in_face = is_face(keyword);
        match keyword {
            // A weight or a colour may follow.
            "v" | "V" => self.polygons.positions.push(text::position(&mut words)?),
            _ if self.ends_in_face => {
                self.face.clear();
                for corner in words {
                    self.face.push(vertex_of(corner, self.polygons.positions.len())?);
                }
                self.polygons.add_face(&self.face);
            }
            "surf" | "bsp" | "bzp" | "cdp" => {
                return Err("free-form surfaces are not supported; export polygons".into());
            }
            "call" => return Err("`call` is not supported; export a single file".into()),
            "vt" | "vn" | "s" | "l" | "p" | "curv2" => {}
            "mtllib" => {
                self.polygons.libraries.push(statement.replacen(keyword, "", 1).trim().into())
            }
            _ if has_name(statement) => {}
            // Exporters add statements of their own, but those are words. Anything else is damage.
            _ if is_word(keyword) => drop(self.unknown.get_or_insert_with(|| quote(keyword))),
            _ => return Err(format!("{} is not an OBJ statement", quote(keyword))),
        }
        Ok(())
    }
}

fn is_word(keyword: &str) -> bool {
    keyword.bytes().all(|c| c.is_ascii_alphabetic() || c == b'_')
}

/// The vertex in `v`, `v/vt`, `v//vn` or `v/vt/vn`, counting from 0.
fn vertex_of(corner: &str, vertices_so_far: usize) -> Parsed<u32> {
    let end = corner.bytes().position(|c| c == b'/').unwrap_or(corner.len());
    let vertex = match corner[..end].parse::<i64>() {
        Ok(0) => return Err("a face uses vertex 0, but OBJ counts from 1".into()),
        Ok(forward @ 1..) => forward - 1,
        Ok(backward) => vertices_so_far as i64 + backward,
        Err(_) => return Err(format!("{} is not a vertex number", quote(corner))),
    };
    u32::try_from(vertex).map_err(|_| {
        format!("a face uses vertex {}, but {vertices_so_far} come before it", &corner[..end])
    })
}
