//! `--opaque`, which every command that traces takes, and the reading that depends on it.

use crate::input;
use anyhow::{Result, anyhow};
use occlude_mesh::{Error, Model, Scenery, Transparency};
use occlude_pack::assembly::Assembly;
use std::path::Path;

#[derive(clap::Args, Clone, Copy)]
pub struct AlphaArgs {
    /// Let every triangle block everywhere, whatever the alpha of its glTF material
    #[arg(long)]
    opaque: bool,
}

impl AlphaArgs {
    /// A mesh file with its instances.
    pub fn scenery(self, path: &Path) -> Result<Scenery> {
        Scenery::read(path, self.transparency()).map_err(with_remedy)
    }

    /// The same for a mesh that must have something to look at.
    pub fn scenery_with_faces(self, path: &Path) -> Result<Scenery> {
        let scenery = self.scenery(path)?;
        input::require_faces(!scenery.assembly.is_empty(), path)?;
        Ok(scenery)
    }

    pub fn assembly(self, model: &Model) -> Result<Assembly<'_>> {
        model.assembly(self.transparency()).map_err(with_remedy)
    }

    fn transparency(self) -> Transparency {
        if self.opaque { Transparency::Opaque } else { Transparency::Cutouts }
    }
}

fn with_remedy(error: Error) -> anyhow::Error {
    match error {
        Error::Alpha { .. } => anyhow!("{error}. With --opaque, its faces block everywhere"),
        other => other.into(),
    }
}
