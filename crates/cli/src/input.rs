//! Arguments that several commands read alike.

use anyhow::{Context, Result, ensure};
use occlude_mesh::{Mesh, is_standard_output};
use occlude_pack::{Indices, Positions, Triangles};
use std::path::Path;
use std::str::FromStr;

/// A mesh with something to look at.
pub fn mesh_with_faces(path: &Path) -> Result<Mesh> {
    let mesh = Mesh::read(path)?;
    require_faces(!mesh.triangles.is_empty(), path)?;
    Ok(mesh)
}

pub fn require_faces(has_faces: bool, path: &Path) -> Result<()> {
    ensure!(has_faces, "{} has no triangles; export it with faces", path.display());
    Ok(())
}

/// Queries are fine without triangles, but that is seldom what was meant.
pub fn note_if_empty(triangles: usize, path: &Path) {
    if triangles == 0 {
        note!("{} has no triangles, so nothing is blocked.", path.display());
    }
}

/// Names the columns of a table that were passed over.
pub fn note_unused(path: &Path, columns: &[String]) {
    if !columns.is_empty() {
        let noun = if columns.len() == 1 { "column" } else { "columns" };
        note!("{}: not using the {noun} {}.", path.display(), columns.join(", "));
    }
}

/// An output's name in a message.
pub fn output_name(path: &Path) -> String {
    if is_standard_output(path) { "to standard output".into() } else { path.display().to_string() }
}

/// Parses the value of `--distance`.
pub fn distance(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|&distance: &f64| distance as f32 > 0.0)
        .context("it must be a number above 0")
}

/// Checks the mesh that was read from `path`, which an error names.
pub fn triangles<'a>(mesh: &'a Mesh, path: &Path) -> Result<Triangles<'a>> {
    let indices = Indices::U32(mesh.triangles.as_flattened());
    Triangles::new(Positions::F64(&mesh.positions), indices)
        .with_context(|| path.display().to_string())
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Such as `1,-2.5,0` or `1920x1080`.
pub fn numbers<T: FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let numbers = text.split([',', 'x', 'X']).map(|part| part.trim().parse().ok());
    numbers.collect::<Option<Vec<T>>>()?.try_into().ok()
}
