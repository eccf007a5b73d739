//! `occlude render`: a picture with sun shadows and ambient occlusion.

use crate::{Global, input, progress};
use anyhow::{Context, Result, ensure};
use occlude_bake::View;
use occlude_mesh::{Mesh, check_output, write_png};
use occlude_pack::Scene;
use occlude_vk::Tracer;
use std::path::PathBuf;
use std::str::FromStr;

/// Draw a mesh with sun shadows and ambient occlusion
#[derive(clap::Args)]
#[command(after_help = "Examples:
  occlude render model.glb -o model.png
  occlude render room.obj -o room.png --up z --eye 4,-3,1.6 --look-at 0,0,1 --fov 70")]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    mesh: PathBuf,
    /// The .png file to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// The model's vertical axis [default: z for STL, otherwise y]
    #[arg(long, ignore_case = true)]
    up: Option<Up>,
    /// Where the camera is [default: where it sees the whole mesh]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    eye: Option<[f64; 3]>,
    /// What the camera looks at [default: the middle of the mesh]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    look_at: Option<[f64; 3]>,
    /// The horizontal field of view
    #[arg(long, value_name = "DEGREES", default_value_t = 50.0)]
    fov: f64,
    /// The direction towards the sun [default: high, in front and to the left]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    sun: Option<[f64; 3]>,
    /// Rays of ambient occlusion for each pixel
    #[arg(long, value_name = "N", default_value_t = 128)]
    samples: usize,
    /// The length of those rays [default: a tenth of the mesh's diagonal]
    #[arg(long, value_name = "D", value_parser = input::distance)]
    distance: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Up {
    Y,
    Z,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let Args { mesh: path, output, size, up, eye, look_at, fov, sun, samples, distance } = args;
    check_output(&output, [&path])?;
    ensure!(input::has_extension(&output, "png"), "the output's name must end in .png");
    let up = match up.unwrap_or(if input::has_extension(&path, "stl") { Up::Z } else { Up::Y }) {
        Up::Y => [0.0, 1.0, 0.0],
        Up::Z => [0.0, 0.0, 1.0],
    };
    let view = View { size, up, eye, target: look_at, field: fov, sun, samples, distance };

    let mesh = &mut Mesh::default();
    let (device, (triangles, scene)) = global.open_during(|| {
        *mesh = input::mesh_with_faces(&path)?;
        let triangles = input::triangles(mesh, &path)?;
        let scene = Scene::pack(&triangles, Default::default())?;
        Ok((triangles, scene))
    })?;
    let bar = progress::bar("Rendering", size[0] as usize * size[1] as usize);
    let tracer = Tracer::new(&device, &scene)?;
    let picture = occlude_bake::render(&tracer, &triangles, &view, |done| bar.inc(done as u64))?;
    drop(bar);
    write_png(&output, size, &picture)?;
    note!("Wrote {}.", output.display());
    Ok(())
}

fn size(text: &str) -> Result<[u32; 2]> {
    numbers(text).context("it must be a width and a height, such as 1920x1080")
}

fn vector(text: &str) -> Result<[f64; 3]> {
    numbers(text).context("it must be three numbers, such as 1,-2.5,0")
}

fn numbers<T: FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let numbers = text.split([',', 'x', 'X']).map(|part| part.trim().parse().ok());
    numbers.collect::<Option<Vec<T>>>()?.try_into().ok()
}
