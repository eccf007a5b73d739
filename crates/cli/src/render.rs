//! `occlude render`: a picture with sun shadows and ambient occlusion.

use crate::alpha::AlphaArgs;
use crate::{Global, input, progress};
use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use occlude_bake::{Baker, Lighting, Surface, Up, View};
use occlude_mesh::{check_output, write_png};
use std::path::{Path, PathBuf};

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
    #[command(flatten)]
    view: ViewArgs,
    /// The direction towards the sun [default: high, in front and to the left]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    sun: Option<[f64; 3]>,
    /// Rays of ambient occlusion for each pixel
    #[arg(long, value_name = "N", default_value_t = Lighting::default().samples)]
    samples: usize,
    /// The length of those rays [default: a tenth of the mesh's diagonal]
    #[arg(long, value_name = "D", value_parser = input::distance)]
    distance: Option<f64>,
    #[command(flatten)]
    alpha: AlphaArgs,
}

/// The camera of any command that draws.
#[derive(clap::Args)]
pub struct ViewArgs {
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// The model's vertical axis [default: z for STL, otherwise y]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(["y", "z"]).map(up))]
    up: Option<Up>,
    /// Where the camera is [default: where it sees the whole mesh]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    eye: Option<[f64; 3]>,
    /// What the camera looks at [default: the middle of the mesh]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    look_at: Option<[f64; 3]>,
    /// The horizontal field of view
    #[arg(long, value_name = "DEGREES", default_value_t = View::default().field)]
    fov: f64,
}

impl ViewArgs {
    /// The view of the mesh in this file.
    pub fn of(&self, mesh: &Path) -> View {
        let up =
            self.up.unwrap_or(if input::has_extension(mesh, "stl") { Up::Z } else { Up::Y }).axis();
        View { size: self.size, up, eye: self.eye, target: self.look_at, field: self.fov }
    }

    /// The vertical, if the user or the format states it.
    pub fn known_up(&self, mesh: &Path) -> Option<Up> {
        let is_gltf = ["gltf", "glb"].iter().any(|name| input::has_extension(mesh, name));
        self.up.or(is_gltf.then_some(Up::Y))
    }
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let Args { mesh: path, output, view, sun, samples, distance, alpha } = args;
    check_output(&output, [&path])?;
    ensure!(input::has_extension(&output, "png"), "the output's name must end in .png");
    let (view, lighting) = (view.of(&path), Lighting { sun, samples, distance });

    let (device, surface) = global.open_during(|| {
        let scenery = alpha.scenery_with_faces(&path)?;
        check_output(&output, &scenery.files)?;
        Surface::to_render(scenery.assembly).with_context(|| path.display().to_string())
    })?;
    let picture =
        Baker::new(&device, &surface)?.render(&view, &lighting, progress::of("Rendering"))?;
    write_png(&output, view.size, &picture)?;
    note!("Wrote {}.", output.display());
    Ok(())
}

fn up(axis: String) -> Up {
    if axis.eq_ignore_ascii_case("y") { Up::Y } else { Up::Z }
}

fn size(text: &str) -> Result<[u32; 2]> {
    input::numbers(text).context("it must be a width and a height, such as 1920x1080")
}

fn vector(text: &str) -> Result<[f64; 3]> {
    input::numbers(text).context("it must be three numbers, such as 1,-2.5,0")
}
