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
    with_plain_cause(bytes, polygons)?.triangulate()
}

/// Names what exports and downloads leave in a mesh's place, since no parser would.
pub(crate) fn with_plain_cause<T>(bytes: &[u8], parsed: Parsed<T>) -> Parsed<T> {
    parsed.map_err(|why| match bytes {
        [] => "the file is empty".into(),
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => "it is compressed; unpack it first".into(),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            "it is only a Git LFS pointer; get the file with `git lfs pull`".into()
        }
        _ => why,
    })
}

pub(crate) fn is_gltf(path: &Path) -> bool {
    matches!(text::extension(path).as_str(), "gltf" | "glb")
}

/// Where the relative paths in a file start.
pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
