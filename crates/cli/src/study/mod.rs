//! What `occlude sun` and `occlude sky` share.

mod output;
pub mod sky;
pub mod sun;

use crate::render::ViewArgs;
use crate::sources::{BlockerArgs, Files};
use crate::{Global, ignore_closed_pipe, input, progress};
use anyhow::{Context, Result};
use occlude_bake::{Baker, Compass, Error, Grid, Sensors, Study};
use occlude_mesh::write_png;
use output::Format;
use std::cell::OnceCell;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    mut_arg("size", |size| size.default_value("1920x1200")),
    mut_arg("fov", |fov| fov.default_value("30")),
    mut_arg("up", |up| up.help("The model's vertical axis. Only glTF, which is y, can do without")
        .help_heading(None)),
)]
pub struct StudyArgs {
    /// An OBJ, STL, PLY, glTF or GLB file
    mesh: PathBuf,
    /// The file to write: .csv with a row for each cell, or .ply with the coloured cells.
    /// - is CSV on standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The size of a cell, in the model's units [default: one that suits the model]
    #[arg(long, value_name = "SIZE", value_parser = input::distance, conflicts_with = "points")]
    grid: Option<f64>,
    /// Measure at the points of a .npy or CSV file with the columns x y z [nx ny nz]
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    #[command(flatten)]
    blockers: BlockerArgs,
    /// Study every face from its front, and not from the side that sees the sky
    #[arg(long)]
    keep_winding: bool,
    /// Also draw the result, with a legend and a north arrow
    #[arg(long, value_name = "FILE.png")]
    picture: Option<PathBuf>,
    /// How far north is turned clockwise, seen from above: from +y if z is up, or -z if y is up
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, allow_negative_numbers = true)]
    north: f64,
    #[command(flatten, next_help_heading = "The picture")]
    view: ViewArgs,
    /// The picture's heading [default: what it shows]
    #[arg(long, value_name = "TEXT", requires = "picture")]
    title: Option<String>,
}

/// What the values are called in the CSV's header and in the closing line.
struct Wording {
    column: &'static str,
    subject: String,
}

impl StudyArgs {
    fn run(
        &self,
        global: &Global,
        wording: Wording,
        measure: impl for<'a> FnOnce(&Baker, Sensors<'a>, Compass) -> Result<Study<'a>, Error>,
    ) -> Result<()> {
        let Self { mesh, blockers, points, output, picture, .. } = self;
        let (format, title) = (Format::of(output)?, self.title.as_deref());
        let up = self.view.known_up(mesh).with_context(|| {
            format!("{} does not say which way is up: add --up z or --up y", mesh.display())
        })?;
        let (compass, view) = (Compass::new(up, self.north)?, self.view.of(mesh));

        let (sources, surface) = (OnceCell::new(), OnceCell::new());
        let (device, (sources, surface, grid)) = global.open_during(|| {
            let read =
                Files { mesh, blockers, points, directions: &None, output, picture }.read()?;
            let sources = sources.get_or_init(|| read);
            let packed = sources.surface(mesh)?.with_up(Some(up.axis()));
            let surface = surface.get_or_init(|| packed.keep_winding(self.keep_winding));
            picture.iter().try_for_each(|_| view.check_chart(surface, title))?;
            let starts: Vec<_> =
                sources.model.parts().iter().map(|at| at.triangles.start).collect();
            let grid = points.is_none().then(|| Grid::new(surface, compass, &starts, self.grid));
            Ok((sources, surface, grid.transpose()?))
        })?;
        let points = sources.points.as_deref().unwrap_or_default();
        let sensors = grid.as_ref().map_or(Sensors::Points(points), Sensors::Cells);

        let baker = Baker::new(&device, surface)?;
        let study = measure(&baker, sensors, compass)?;
        let size = grid.as_ref().map(Grid::size);
        // Drawing comes first, so that its failure replaces no output.
        let draw = |_| baker.chart(&study, &view, title, progress::of("Drawing"));
        let pixels = picture.as_ref().map(draw).transpose()?;
        ignore_closed_pipe(match format {
            Format::Csv => {
                output::table(output, &study, sources.model.parts(), size, wording.column)
            }
            Format::Ply => output::cells(output, &study),
        })?;
        if let (Some(path), Some(pixels)) = (picture, pixels) {
            write_png(path, view.size, &pixels)?;
        }
        note!("{}", output::closing_line(output, &study, size, &wording.subject));
        Ok(())
    }
}
