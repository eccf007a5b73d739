//! `occlude info`: what a mesh file holds.

use crate::Global;
use anyhow::Result;
use occlude_mesh::Measures;
use std::io::{Write, stdout};
use std::path::PathBuf;

/// Describe a mesh: its size, area and box, and whether it is closed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  occlude info model.glb --json")]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    mesh: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, _: &Global) -> Result<()> {
    let Measures { triangles, vertices, area, bounds, is_closed: closed, .. } =
        Measures::read(&args.mesh)?;
    let mut out = stdout().lock();
    if args.json {
        let info = serde_json::json!({
            "triangles": triangles,
            "vertices": vertices,
            "area": area,
            "min": bounds.map(|[min, _]| min),
            "max": bounds.map(|[_, max]| max),
            "closed": closed,
        });
        return Ok(writeln!(out, "{info}")?);
    }
    let Some([min, max]) = bounds else {
        return Ok(writeln!(out, "no triangles, {vertices} vertices")?);
    };
    writeln!(out, "triangles  {triangles}\nvertices   {vertices}\narea       {area:?}")?;
    writeln!(out, "min        {min:?}\nmax        {max:?}")?;
    Ok(writeln!(out, "closed     {}", if closed { "yes" } else { "no" })?)
}
