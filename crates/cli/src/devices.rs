//! `occlude devices`: what Vulkan offers on this machine.

use crate::Global;
use anyhow::Result;
use std::io::{Write, stdout};

/// List the Vulkan devices that `--device` can choose from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  occlude devices")]
pub struct Args {}

pub fn run(_: Args, _: &Global) -> Result<()> {
    let devices = occlude_vk::devices()?;
    Ok(devices.iter().try_for_each(|device| writeln!(stdout(), "{device}"))?)
}
