//! `occlude bake`: how much of the sky each point sees.

use crate::{Global, input, progress};
use anyhow::{Context, Result, ensure};
use occlude_bake::{Fan, Probe, Surface};
use occlude_mesh::{Mesh, TableFormat, check_output, read_directions, read_points};
use occlude_pack::{Scene, SceneOptions};
use occlude_vk::Tracer;
use std::path::PathBuf;

/// Give each vertex or point the share of directions that are open
#[derive(clap::Args)]
#[command(after_help = "Examples:
  occlude bake model.glb -o shaded.ply --distance 0.5
  occlude bake town.obj -o hours.csv --points windows.csv --directions sun.csv")]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    mesh: PathBuf,
    /// The file to write: .csv, .npy, or .ply with vertex colours. - is CSV on standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A .npy or CSV file with the columns x y z [nx ny nz] [default: the mesh's vertices]
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// A .npy or CSV file with the columns dx dy dz [weight], pointing away from the points.
    /// With weights, a point gets the sum of those that are open
    #[arg(long, value_name = "FILE")]
    directions: Option<PathBuf>,
    /// Rays for each point, cosine-weighted about its normal, or all round if it has none
    #[arg(long, value_name = "N", default_value_t = 1024, conflicts_with = "directions")]
    samples: usize,
    /// Ignore whatever is further away than this [default: no limit]
    #[arg(long, value_name = "D", value_parser = input::distance)]
    distance: Option<f64>,
}

struct Prepared {
    /// What a PLY file shows: the mesh, or the points alone.
    shown: Mesh,
    scene: Scene,
    probes: Vec<Probe>,
    fan: Fan,
    /// The sum of the directions' weights, if they have any.
    total: Option<f64>,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output = &args.output;
    check_output(output, [&args.mesh].into_iter().chain(&args.points).chain(&args.directions))?;
    let format = TableFormat::of(output);
    let is_ply = input::has_extension(output, "ply");
    ensure!(is_ply || format.is_some(), "the output's name must end in .csv, .npy or .ply");

    let (device, prepared) = global.open_during(|| prepare(&args))?;
    let Prepared { shown, scene, probes, fan, total } = prepared;
    let distance = args.distance.unwrap_or(f64::INFINITY) as f32;
    let bar = progress::bar("Baking", probes.len());
    let tracer = Tracer::new(&device, &scene)?;
    let values = occlude_bake::bake(&tracer, &probes, &fan, distance, |done| bar.inc(done as u64))?;
    drop(bar);
    match format {
        Some(format) => format.write_numbers(output, ["open"], values.as_chunks().0)?,
        None => shown.write_shaded(output, &values, total.unwrap_or(1.0))?,
    }
    input::note_if_empty(&scene, &args.mesh);
    let (points, directions) = (probes.len(), fan.spokes().len());
    let meaning = total.map_or("open share".into(), |total| format!("open weight, out of {total}"));
    note!(
        "Wrote {}: the {meaning}, for {points} points and {directions} directions.",
        input::output_name(output)
    );
    Ok(())
}

fn prepare(args: &Args) -> Result<Prepared> {
    let (fan, total) = match &args.directions {
        Some(path) => {
            let directions = read_directions(path)?;
            input::note_unused(path, &directions.unused);
            let fan = Fan::given(&directions.vectors, directions.weights.as_deref());
            let total = directions.weights.map(|weights| weights.iter().sum());
            (fan.with_context(|| path.display().to_string())?, total)
        }
        None => (Fan::even(args.samples).context("--samples")?, None),
    };
    let points = args.points.as_ref().map(|path| {
        let points = read_points(path).inspect(|points| input::note_unused(path, &points.unused));
        points.map(|points| points.rows)
    });
    let points = points.transpose()?;
    let mesh = if points.is_some() {
        Mesh::read(&args.mesh)?
    } else {
        input::mesh_with_faces(&args.mesh)?
    };
    let name = || args.mesh.display().to_string();
    let surface = Surface::new(&mesh.positions, &mesh.triangles).with_context(name)?;
    let options = SceneOptions { triangle_map: false, ..Default::default() };
    let (scene, probes) = rayon::join(
        || Scene::pack(surface.triangles(), options),
        || points.as_ref().map_or_else(|| surface.vertex_probes(), |at| surface.point_probes(at)),
    );
    let shown = points.map_or(mesh, |points| Mesh {
        positions: points.into_iter().map(|[x, y, z, ..]| [x, y, z]).collect(),
        triangles: Vec::new(),
    });
    Ok(Prepared { shown, scene: scene.with_context(name)?, probes, fan, total })
}
