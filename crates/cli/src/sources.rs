//! The files of a command that puts values on a surface: `bake`, `sun` and `sky`.

use crate::alpha::AlphaArgs;
use crate::input;
use anyhow::{Context, Result, ensure};
use occlude_bake::Surface;
use occlude_mesh::{Model, Scenery, check_output, read_points};
use std::path::{Path, PathBuf, absolute};

/// What blocks rays.
#[derive(clap::Args)]
pub struct BlockerArgs {
    /// Another mesh that blocks rays and gets no values. It may be given several times
    #[arg(long, value_name = "MESH")]
    context: Vec<PathBuf>,
    #[command(flatten)]
    alpha: AlphaArgs,
}

/// What the command line names.
pub struct Files<'a> {
    pub mesh: &'a PathBuf,
    pub blockers: &'a BlockerArgs,
    pub points: &'a Option<PathBuf>,
    pub directions: &'a Option<PathBuf>,
    pub output: &'a PathBuf,
    pub picture: &'a Option<PathBuf>,
}

/// The geometry in those files.
pub struct Sources {
    pub model: Model,
    context: Vec<Scenery>,
    alpha: AlphaArgs,
    pub points: Option<Vec<[f64; 6]>>,
}

impl Files<'_> {
    /// Reads the geometry, and makes sure that the outputs can be written and destroy no input.
    pub fn read(&self) -> Result<Sources> {
        if let Some(picture) = self.picture {
            ensure!(input::has_extension(picture, "png"), "the picture's name must end in .png");
            ensure!(
                absolute(picture)? != absolute(self.output)?,
                "the picture and the output need different names"
            );
        }
        let BlockerArgs { context, alpha } = self.blockers;
        let tables = self.points.iter().chain(self.directions);
        self.check_outputs(tables.chain([self.mesh]).chain(context))?;
        let points = self.points.as_ref().map(|path| {
            read_points(path).inspect(|points| input::note_unused(path, &points.unused))
        });
        let points = points.transpose()?.map(|points| points.rows);

        let model = Model::read(self.mesh)?;
        self.check_outputs(model.files().iter())?;
        let context = context.iter().map(|path| alpha.scenery_with_faces(path));
        let context = context.collect::<Result<Vec<_>>>()?;
        self.check_outputs(context.iter().flat_map(|scenery| &scenery.files))?;
        if points.is_none() {
            input::require_faces(!model.mesh().triangles.is_empty(), self.mesh)?;
        } else if context.is_empty() {
            input::note_if_empty(model.mesh().triangles.len(), self.mesh);
        }
        Ok(Sources { model, context, alpha: *alpha, points })
    }

    fn check_outputs<'a>(&self, inputs: impl Iterator<Item = &'a PathBuf> + Clone) -> Result<()> {
        let mut outputs = [self.output].into_iter().chain(self.picture);
        Ok(outputs.try_for_each(|output| check_output(output, inputs.clone()))?)
    }
}

impl Sources {
    /// An error names `path`, which is the mesh's.
    pub fn surface(&self, path: &Path) -> Result<Surface<'_>> {
        let context = self.context.iter().map(|scenery| scenery.assembly.borrowed());
        Surface::with_context(self.alpha.assembly(&self.model)?, context)
            .with_context(|| path.display().to_string())
    }
}
