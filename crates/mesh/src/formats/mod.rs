//! The mesh formats, one to a module.

mod gltf;
mod obj;
mod ply;
mod shaded_ply;
mod stl;

use crate::error::parse_file;
use crate::{Error, Mesh, text};
use std::path::Path;

pub(crate) use shaded_ply::write_shaded_ply;

pub(crate) fn read(path: &Path) -> Result<Mesh, Error> {
    parse_file(path, |bytes| {
        let polygons = match text::extension(path).as_str() {
            "gltf" | "glb" => gltf::parse(bytes, path.parent().unwrap_or(path)),
            "obj" => obj::parse(bytes),
            "ply" => ply::parse(bytes),
            "stl" => stl::parse(bytes),
            _ => Err("a mesh's name must end in .obj, .stl, .ply, .gltf or .glb".into()),
        };
        polygons?.triangulate()
    })
}
