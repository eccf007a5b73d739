//! `occlude sky`: the sky view factor.

use super::{StudyArgs, Wording};
use crate::{Global, progress};
use anyhow::Result;
use occlude_bake::Directions;

/// Study how much open sky each part of a model sees: 1 on a free roof, 0.5 on a free wall
#[derive(clap::Args)]
#[command(after_help = "Examples:
  occlude sky town.obj --up z -o sky.csv --picture sky.png
  occlude sky house.glb -o sky.ply --grid 0.1 --context street.glb")]
pub struct Args {
    /// Rays for each cell or point
    #[arg(long, value_name = "N", default_value_t = 1024)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=Directions::MAX as i64))]
    samples: u32,
    #[command(flatten)]
    study: StudyArgs,
}

pub fn run(Args { samples, study }: Args, global: &Global) -> Result<()> {
    let wording = Wording { column: "sky", subject: "sky view".into() };
    study.run(global, wording, |baker, sensors, compass| {
        baker.sky_view(sensors, compass, samples as usize, progress::of("Tracing"))
    })
}
