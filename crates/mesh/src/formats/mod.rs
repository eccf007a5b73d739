//! The mesh formats, one to a module.

pub(crate) mod gltf;
pub(crate) mod mtl;
mod obj;
mod ply;
mod shaded_ply;
mod stl;

use crate::details::Details;
use crate::error::Parsed;
use crate::polygons::Polygons;
use crate::{Mesh, text};
use std::path::Path;

pub(crate) use shaded_ply::write_shaded_ply;

/// Fills `empty`, which says whether details are wanted.
pub(crate) fn parse(path: &Path, bytes: &[u8], empty: Polygons) -> Parsed<(Mesh, Details)> {
    let polygons = match text::extension(path).as_str() {
        _ if is_gltf(path) => gltf::parse(bytes, folder(path), empty),
        "obj" => obj::parse(bytes, empty),
        "ply" => ply::parse(bytes, empty),
        "stl" => stl::parse(bytes, empty),
        _ => Err("a mesh's name must end in .obj, .stl, .ply, .gltf or .glb".into()),
    };
    unless_empty(bytes, polygons)?.triangulate()
}

/// A failed export leaves an empty file, and no parser would say so.
pub(crate) fn unless_empty<T>(bytes: &[u8], parsed: Parsed<T>) -> Parsed<T> {
    parsed.map_err(|why| if bytes.is_empty() { "the file is empty".into() } else { why })
}

pub(crate) fn is_gltf(path: &Path) -> bool {
    matches!(text::extension(path).as_str(), "gltf" | "glb")
}

/// Where the relative paths in a file start.
pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
