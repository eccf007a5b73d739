//! One reader for each mesh format.

mod obj;
mod ply;
mod stl;

use crate::error::parse_file;
use crate::{Error, Mesh, text};
use std::path::Path;

pub(crate) fn read(path: &Path) -> Result<Mesh, Error> {
    parse_file(path, |bytes| {
        let polygons = match text::extension(path).as_str() {
            "obj" => obj::parse(bytes),
            "ply" => ply::parse(bytes),
            "stl" => stl::parse(bytes),
            _ => Err("a mesh's name must end in .obj, .ply or .stl".into()),
        };
        polygons?.triangulate()
    })
}
