//! `occlude devices`: what Vulkan and CUDA offer on this machine.

use crate::Global;
use anyhow::Result;
use std::io::{Write, stdout};

/// List the Vulkan and CUDA devices that `--device` can choose from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  occlude devices")]
pub struct Args {}

pub fn run(_: Args, _: &Global) -> Result<()> {
    let devices = occlude_gpu::devices()?;
    Ok(devices.iter().try_for_each(|device| writeln!(stdout(), "{device}"))?)
}
