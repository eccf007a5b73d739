//! `occlude bake`: how much of the sky each vertex, texel or point sees.

pub mod report;
mod texture;

use crate::render::ViewArgs;
use crate::sources::{BlockerArgs, Files, Sources};
use crate::{Global, ignore_closed_pipe, input, progress};
use anyhow::{Context, Result, bail};
use occlude_bake::{Baker, Directions, Spread, Summary, Surface, Up, View};
use occlude_mesh::{Mesh, TableFormat, read_directions, write_png};
use std::path::PathBuf;

/// Bake ambient occlusion or sun hours into vertices, a texture or points
#[derive(clap::Args)]
#[command(after_help = "Examples:
  occlude bake model.glb -o shaded.glb --picture shaded.png
  occlude bake model.glb -o shaded.glb --texture 2048 --context floor.obj
  occlude bake town.obj -o hours.csv --points windows.csv --directions sun.csv")]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    mesh: PathBuf,
    /// The file to write: .glb or .ply with vertex colours, .csv or .npy with a value for each
    /// vertex, or with --texture .glb or .png. - is CSV on standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Bake into the UV layout, in images of this many texels a side
    #[arg(long, value_name = "SIZE", conflicts_with = "points", value_parser = clap::value_parser!(u32).range(1..=16384))]
    texture: Option<u32>,
    /// Which of a glTF file's UV sets to bake into
    #[arg(long, value_name = "N", default_value_t = 0, requires = "texture")]
    uv: u32,
    /// Bake at the points of a .npy or CSV file with the columns x y z [nx ny nz]
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// A .npy or CSV file with the columns dx dy dz [weight], pointing towards the light.
    /// With weights, the result is the sum of those that are open
    #[arg(long, value_name = "FILE")]
    directions: Option<PathBuf>,
    /// Rays of ambient occlusion for each vertex, texel or point [default: 1024, or 256 for a texel]
    #[arg(long, value_name = "N", conflicts_with = "directions")]
    samples: Option<usize>,
    /// Ignore whatever is further away than this, which may be inf [default: a tenth of the mesh's
    /// diagonal, and no limit with --points or --directions]
    #[arg(long, value_name = "D", value_parser = input::distance)]
    distance: Option<f64>,
    #[command(flatten)]
    blockers: BlockerArgs,
    /// Bake every face from its front, and not from the side that is seen
    #[arg(long)]
    keep_winding: bool,
    /// Also draw the result
    #[arg(long, value_name = "FILE.png")]
    picture: Option<PathBuf>,
    #[command(flatten, next_help_heading = "The picture")]
    view: ViewArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Table(TableFormat),
    Ply,
    Glb,
    Png,
}

/// All that is read from files.
struct Inputs {
    sources: Sources,
    normals: Vec<Option<[[f32; 3]; 3]>>,
    directions: Directions,
}

/// A bake that is ready to run.
struct Job<'a> {
    args: &'a Args,
    format: Format,
    inputs: &'a Inputs,
    baker: Baker<'a>,
    /// If there is to be a picture.
    view: Option<View>,
}

/// A bake whose output has been written.
struct Done {
    /// What got values, such as "8 vertices".
    what: String,
    spread: Option<Spread>,
    summary: Summary,
    picture: Option<Vec<[u8; 3]>>,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let format = args.format()?;
    let view = args.picture.as_ref().map(|_| args.view.of(&args.mesh));
    let inputs = std::cell::OnceCell::new();
    let (device, (inputs, surface)) = global.open_during(|| {
        let read = args.read()?;
        let inputs = inputs.get_or_init(|| read);
        let surface = args.surface(inputs)?;
        view.iter().try_for_each(|view| view.check(&surface))?;
        Ok((inputs, surface))
    })?;
    let job = Job { args: &args, format, inputs, baker: Baker::new(&device, &surface)?, view };
    let done = match (&inputs.sources.points, args.texture) {
        (Some(points), _) => job.points(points)?,
        (None, Some(size)) => job.textures(size)?,
        (None, None) => job.vertices()?,
    };
    if let (Some(path), Some(view), Some(picture)) = (&args.picture, &job.view, &done.picture) {
        write_png(path, view.size, picture)?;
    }
    if format == Format::Glb {
        for file in inputs.sources.model.missing_files() {
            note!("The .glb lacks {file}.");
        }
    }
    note!("{}", job.report(&done));
    Ok(())
}

impl Args {
    fn format(&self) -> Result<Format> {
        let named = [("ply", Format::Ply), ("glb", Format::Glb), ("png", Format::Png)];
        let named = named.into_iter().find(|(name, _)| input::has_extension(&self.output, name));
        let format =
            TableFormat::of(&self.output).map(Format::Table).or(named.map(|named| named.1));
        let has_no_uvs = ["ply", "stl"].iter().any(|name| input::has_extension(&self.mesh, name));
        match (format, self.texture, &self.points) {
            (_, Some(_), _) if has_no_uvs => bail!("--texture takes UVs only from glTF or OBJ"),
            (Some(format @ (Format::Glb | Format::Png)), Some(_), _) => Ok(format),
            (_, Some(_), _) => bail!("with --texture, the output's name must end in .glb or .png"),
            (Some(format @ (Format::Table(_) | Format::Ply)), ..) => Ok(format),
            (.., Some(_)) => {
                bail!("with --points, the output's name must end in .csv, .npy or .ply")
            }
            (Some(Format::Glb), ..) => Ok(Format::Glb),
            (Some(Format::Png), ..) => {
                bail!("a .png output needs --texture SIZE; for a picture, use --picture")
            }
            (None, ..) => bail!("the output's name must end in .glb, .ply, .csv or .npy"),
        }
    }

    fn read(&self) -> Result<Inputs> {
        let Self { mesh, blockers, points, directions, output, picture, .. } = self;
        let sources = Files { mesh, blockers, points, directions, output, picture }.read()?;
        let directions = match &self.directions {
            Some(path) => {
                let table = read_directions(path)?;
                input::note_unused(path, &table.unused);
                Directions::given(&table.vectors, table.weights.as_deref())
                    .with_context(|| path.display().to_string())?
            }
            None => {
                let default = if self.texture.is_some() { 256 } else { 1024 };
                Directions::even(self.samples.unwrap_or(default)).context("--samples")?
            }
        };
        let normals = if points.is_some() { Vec::new() } else { sources.model.normals()? };
        Ok(Inputs { sources, normals, directions })
    }

    fn surface<'a>(&self, inputs: &'a Inputs) -> Result<Surface<'a>> {
        let surface = inputs.sources.surface(&self.mesh)?;
        let up = self.view.known_up(&self.mesh).map(Up::axis);
        Ok(surface.with_normals(&inputs.normals).with_up(up).keep_winding(self.keep_winding))
    }
}

impl Job<'_> {
    fn vertices(&self) -> Result<Done> {
        let (Inputs { sources: Sources { model, .. }, directions, .. }, output) =
            (self.inputs, &self.args.output);
        let baked = self.baker.vertices(directions, self.args.distance, progress::of("Baking"))?;
        // Drawing comes first, so that its failure replaces no output.
        let paint = |triangle, at| Some([self.share(baked.at(triangle, at)?); 3]);
        let picture = self.view.as_ref().map(|view| self.baker.picture(view, paint)).transpose()?;
        let shares = |values: &[f32; 3]| values.map(|value| self.share(value.into()) as f32);
        match self.format {
            Format::Table(table) => self.write_table(table, &baked.vertices)?,
            Format::Ply => {
                model.mesh().write_shaded_corners(output, &baked.corners, directions.total())?
            }
            _ => model.write_glb(output, &baked.corners.iter().map(shares).collect::<Vec<_>>())?,
        }
        Ok(Done {
            what: report::counted(baked.vertices.len(), "vertex", "vertices"),
            spread: match self.format {
                Format::Table(_) => Spread::of(baked.vertices.iter().copied()),
                _ => Spread::of(baked.corners.as_flattened().iter().map(|&value| value.into())),
            },
            summary: baked.summary,
            picture,
        })
    }

    fn points(&self, points: &[[f64; 6]]) -> Result<Done> {
        let (directions, output) = (&self.inputs.directions, &self.args.output);
        let baked =
            self.baker.points(points, directions, self.args.distance, progress::of("Baking"))?;
        let draw = |view| {
            let greys: Vec<_> = baked.values.iter().map(|&value| [self.share(value); 3]).collect();
            self.baker.picture_of_points(view, points, &greys)
        };
        let picture = self.view.as_ref().map(draw).transpose()?;
        if let Format::Table(table) = self.format {
            self.write_table(table, &baked.values)?;
        } else {
            let positions = points.iter().map(|&[x, y, z, ..]| [x, y, z]).collect();
            let cloud = Mesh { positions, triangles: Vec::new() };
            cloud.write_shaded(output, &baked.values, directions.total())?;
        }
        Ok(Done {
            what: report::counted(points.len(), "point", "points"),
            spread: Spread::of(baked.values.iter().copied()),
            summary: baked.summary,
            picture,
        })
    }

    fn write_table(&self, format: TableFormat, values: &[f64]) -> Result<()> {
        let written = format.write_numbers(&self.args.output, ["open"], values.as_chunks().0);
        ignore_closed_pipe(written.map_err(Into::into))
    }

    /// A value as a grey from 0 to 1.
    fn share(&self, value: f64) -> f64 {
        value / self.inputs.directions.total().max(f64::MIN_POSITIVE)
    }
}
