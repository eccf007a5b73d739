//! PLY, text and binary, in either byte order.

use crate::error::Parsed;
use crate::polygons::{Polygons, check_size, strip};
use crate::text::{self, at_line, one_line, quote};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::ScalarType::{Double, Float};
use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType,
};

const END_HEADER: &[u8] = b"end_header";

pub(super) fn parse(bytes: &[u8], empty: Polygons) -> Parsed<Polygons> {
    let parser = Parser::<Record>::new();
    // A text file may be in UTF-16, so a byte-order mark is dealt with before the header.
    let decoded = encoding_rs::Encoding::for_bom(bytes).map(|_| text::decode(bytes));
    let bytes = decoded.as_ref().map_or(bytes, |text| text.as_bytes());
    let (head, mut body) = split_header(bytes)?;
    let header = parse_header(&parser, head, empty.details.is_some())?;
    let text;
    let polygons = if header.encoding == Encoding::Ascii {
        text = text::decode(bytes);
        let in_header = |(_, line): &(usize, &str)| line.as_bytes() != END_HEADER;
        let mut lines = text::lines(&text).skip_while(in_header).skip(1);
        let polygons = read_elements(&header, empty, |element| {
            let (number, line) = lines.next().ok_or("the file is cut short")?;
            parse_line(line, element).map_err(at_line(number))
        })?;
        body = lines.next().unwrap_or_default().1.as_bytes();
        polygons
    } else {
        read_elements(&header, empty, |element| {
            match header.encoding {
                Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut body, element),
                _ => parser.read_little_endian_element(&mut body, element),
            }
            .map_err(|error| format!("the file is cut short or corrupt ({})", one_line(error)))
        })?
    };
    if body.iter().any(|&byte| byte != 0 && !byte.is_ascii_whitespace()) {
        return Err("it holds more than its header declares; the counts there are wrong".into());
    }
    Ok(polygons)
}

/// Splits after the line `end_header`.
fn split_header(bytes: &[u8]) -> Parsed<(&[u8], &[u8])> {
    let start = bytes.trim_ascii_start();
    if !start.starts_with(b"ply") {
        return Err("this is not a PLY file: it does not start with `ply`".into());
    }
    // Binary data may start with either byte, so the first line shows how lines end.
    let lone_cr = start.starts_with(b"ply\r") && !start.starts_with(b"ply\r\n");
    let mut length = 0;
    for line in bytes.split_inclusive(|&byte| byte == if lone_cr { b'\r' } else { b'\n' }) {
        length += line.len();
        if line.trim_ascii() == END_HEADER {
            return Ok(bytes.split_at(length));
        }
    }
    Err("it is cut short: no `end_header`".into())
}

fn parse_header(parser: &Parser<Record>, head: &[u8], with_colours: bool) -> Parsed<Header> {
    let mut tidy = String::new();
    for (number, line) in text::lines(&text::decode(head)) {
        let plain = with_plain_name(line, number, with_colours);
        if parser.read_header_line(&plain).is_err() {
            return Err(format!("line {number}: {} is not valid in a PLY header", quote(line)));
        }
        tidy.extend([&plain, "\n"]);
    }
    let header = parser
        .read_header(&mut Reader::new(tidy.as_bytes()))
        .map_err(|error| format!("the header is not valid: {}", one_line(error)))?;
    let count = |name| header.elements.get(name).map_or(0, |element| element.count);
    check_size(count("vertex"), count("face"))?;
    let vertex = header.elements.get("vertex").ok_or("the header has no `element vertex`")?;
    let is_scalar = |axis: &str| {
        vertex.properties.get(axis).is_some_and(|p| matches!(p.data_type, PropertyType::Scalar(_)))
    };
    if let Some(axis) = ["x", "y", "z"].into_iter().find(|axis| !is_scalar(axis)) {
        return Err(format!("vertices have no property `{axis}`"));
    }
    for faces in ["face", "tristrips"].iter().filter_map(|&name| header.elements.get(name)) {
        let has_corners = faces.properties.values().any(|property| {
            is_corners(&property.name) && matches!(property.data_type, PropertyType::List(..))
        });
        if faces.count > 0 && !has_corners {
            return Err("faces have no list `vertex_indices`".into());
        }
    }
    Ok(header)
}

/// A name may be anything but blanks, while the crate takes only distinct identifiers.
fn with_plain_name(line: &str, number: usize, with_colours: bool) -> String {
    let words: Vec<_> = line.split_whitespace().collect();
    let is_used = |name: &str| {
        axis_of(name).is_some() || is_corners(name) || with_colours && channel_of(name).is_some()
    };
    match words[..] {
        ["property", "list", size, item, name, ..] if !is_used(name) => {
            format!("property list {size} {item} line{number}")
        }
        ["property", kind, name, ..] if kind != "list" && !is_used(name) => {
            format!("property {kind} line{number}")
        }
        ["element", name, count] if !matches!(name, "vertex" | "face" | "tristrips") => {
            format!("element element-of-line-{number} {count}")
        }
        _ => words.join(" "),
    }
}

fn is_corners(property: &str) -> bool {
    matches!(property, "vertex_indices" | "vertex_index")
}

fn read_elements(
    header: &Header,
    mut polygons: Polygons,
    mut next: impl FnMut(&ElementDef) -> Parsed<Record>,
) -> Parsed<Polygons> {
    // An element without properties takes no bytes, so the file's end would not stop its loop.
    for element in header.elements.values().filter(|element| !element.properties.is_empty()) {
        let (name, count) = (element.name.as_str(), element.count);
        for i in 1..=count {
            let record = next(element).map_err(|why| format!("{name} {i} of {count}: {why}"))?;
            match name {
                "vertex" => {
                    if let (Some(details), Some(colour)) = (&mut polygons.details, record.colour) {
                        details.set_colour(polygons.positions.len(), colour);
                    }
                    polygons.positions.push(record.position);
                }
                "face" => polygons.add_face(&record.corners),
                "tristrips" => {
                    let strips = record.corners.split(|&vertex| vertex == u32::MAX);
                    strips.flat_map(strip).for_each(|face| polygons.add_face(&face));
                }
                _ => {}
            }
        }
    }
    Ok(polygons)
}

/// Text is read here, not by the crate, so that map coordinates declared `float` keep their digits.
fn parse_line(line: &str, element: &ElementDef) -> Parsed<Record> {
    let mut record = Record::new();
    let mut words = line.split_whitespace();
    let mut word = || words.next().ok_or("there are fewer values than the header declares");
    let whole = |word: &str| {
        let fits = word.parse::<i32>().map_err(|_| format!("{} is not an index", quote(word)));
        fits.map(i32::cast_unsigned)
    };
    for (name, property) in &element.properties {
        if let PropertyType::List(..) = property.data_type {
            for _ in 0..whole(word()?)? {
                let item = word()?;
                if is_corners(name) {
                    record.corners.push(whole(item)?);
                }
            }
            continue;
        }
        let item = word()?;
        if let Some(axis) = axis_of(name) {
            record.position[axis] = text::number(item)?;
        } else if let Some(channel) = channel_of(name) {
            let is_real = matches!(property.data_type, PropertyType::Scalar(Float | Double));
            record.set_channel(channel, item.parse().ok(), is_real);
        }
    }
    // MeshLab writes lists that it does not declare, but only after the indices.
    let starts_with_indices = element.properties.keys().next().is_some_and(|name| is_corners(name));
    match words.next() {
        Some(_) if !starts_with_indices || record.corners.len() < 3 => {
            Err("there are more values than the header declares".into())
        }
        _ => Ok(record),
    }
}

fn axis_of(property: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|&axis| axis == property)
}

fn channel_of(property: &str) -> Option<usize> {
    ["red", "green", "blue"].iter().position(|&channel| channel == property)
}

/// What is kept of one vertex or face. A negative index becomes one that is out of range.
struct Record {
    position: [f64; 3],
    corners: Vec<u32>,
    colour: Option<[f32; 3]>,
}

impl Record {
    /// Whole numbers run up to 255, and real ones up to 1.
    fn set_channel(&mut self, channel: usize, value: Option<f32>, is_real: bool) {
        let white = if is_real { 1.0 } else { 255.0 };
        self.colour.get_or_insert([1.0; 3])[channel] = value.map_or(1.0, |value| value / white);
    }
}

impl PropertyAccess for Record {
    fn new() -> Self {
        Self { position: [0.0; 3], corners: Vec::new(), colour: None }
    }

    #[inline(always)]
    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        if let Some(axis) = axis_of(name) {
            self.position[axis] = match property {
                Property::Double(x) => x,
                Property::Int(x) => x.into(),
                Property::UInt(x) => x.into(),
                narrow => narrow.to_f32_lossy().unwrap_or_default().into(),
            };
        } else if is_corners(name) {
            self.corners = match property {
                Property::ListInt(list) => list.into_iter().map(i32::cast_unsigned).collect(),
                other => match other.to_u32_list() {
                    Some(list) => list,
                    None => return PropertyAccessResult::UnsupportedType,
                },
            };
        } else if let Some(channel) = channel_of(name) {
            let is_real = matches!(property, Property::Float(_) | Property::Double(_));
            self.set_channel(channel, property.to_f32_lossy(), is_real);
        }
        PropertyAccessResult::Set
    }
}
