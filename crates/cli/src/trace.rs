//! `occlude trace`: answers a table of rays.

use crate::scenes::Scenes;
use crate::{Global, input, progress};
use anyhow::{Context, Result};
use occlude_mesh::{Mesh, TableFormat, check_output, read_rays};
use occlude_pack::{Hit, Scene, SceneOptions, Storage};
use occlude_vk::Tracer;
use std::path::PathBuf;

/// Say which of a table's rays a mesh blocks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  occlude trace model.obj rays.csv -o answers.csv")]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    mesh: PathBuf,
    /// A .npy or CSV file with the columns ox oy oz dx dy dz [tmin tmax]
    rays: PathBuf,
    /// The .npy or .csv file to write, in the rays' order
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Find each ray's closest hit, and write the columns occluded t triangle u v
    #[arg(long)]
    closest: bool,
    /// Snap vertices to a 16-bit grid, which takes less of the GPU's memory
    #[arg(long)]
    compact: bool,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output = &args.output;
    check_output(output, [&args.mesh, &args.rays])?;
    let format = TableFormat::of(output).context("the output's name must end in .npy or .csv")?;
    let (device, (mesh, scene, rays)) = global.open_during(|| prepare(&args))?;
    let mut scenes = Scenes::new(&device, &mesh, &scene, &args.rays)?;
    let blocked = if args.closest {
        let hits = in_steps(&rays, |rays| scenes.trace(rays, Tracer::closest))?;
        let rows: Vec<_> = hits.iter().copied().map(hit_row).collect();
        format.write_numbers(output, ["occluded", "t", "triangle", "u", "v"], &rows)?;
        hits.iter().flatten().count()
    } else {
        let answers = in_steps(&rays, |rays| scenes.trace(rays, Tracer::occluded))?;
        format.write_flags(output, "occluded", &answers)?;
        answers.iter().filter(|&&blocked| blocked).count()
    };
    input::note_if_empty(&scene, &args.mesh);
    if args.compact {
        let moved = scene.quantization();
        eprintln!(
            "Compact storage moved a vertex by at most {:.2e}, and collapsed {} triangles.",
            moved.displacement, moved.collapsed
        );
    }
    eprintln!("{blocked} of {} rays are blocked. Wrote {}.", rays.len(), output.display());
    Ok(())
}

fn prepare(args: &Args) -> Result<(Mesh, Scene, Vec<[f64; 8]>)> {
    let (mesh, rays) = (Mesh::read(&args.mesh)?, read_rays(&args.rays)?);
    let storage = if args.compact { Storage::Compact } else { Storage::Exact };
    let options = SceneOptions { storage, triangle_map: args.closest };
    let scene = Scene::pack(&input::triangles(&mesh, &args.mesh)?, options)?;
    Ok((mesh, scene, rays))
}

/// Traces in steps, only so that progress can be shown.
fn in_steps<A>(
    rays: &[[f64; 8]],
    mut trace: impl FnMut(&[[f64; 8]]) -> Result<Vec<A>>,
) -> Result<Vec<A>> {
    let bar = progress::bar("Tracing", rays.len());
    let mut answers = Vec::with_capacity(rays.len());
    for step in rays.chunks(1 << 22) {
        answers.extend(trace(step)?);
        bar.inc(step.len() as u64);
    }
    Ok(answers)
}

fn hit_row(hit: Option<Hit>) -> [f64; 5] {
    match hit {
        Some(Hit { t, triangle, barycentrics: [u, v] }) => {
            [1.0, t.into(), triangle.into(), u.into(), v.into()]
        }
        None => [0.0, f64::INFINITY, -1.0, 0.0, 0.0],
    }
}
