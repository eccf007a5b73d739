//! `occlude devices`: what Vulkan offers on this machine.

use crate::Global;
use anyhow::{Result, ensure};
use std::io::{Write, stdout};

/// List the Vulkan devices that `--device` can choose from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  occlude devices")]
pub struct Args {}

pub fn run(_: Args, _: &Global) -> Result<()> {
    let devices = occlude_vk::devices()?;
    ensure!(!devices.is_empty(), occlude_vk::Error::NoDriver("it lists no device".into()));
    Ok(devices.iter().try_for_each(|device| writeln!(stdout(), "{device}"))?)
}
