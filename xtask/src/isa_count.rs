//! `cargo xtask isa-count`: what each flat kernel costs in instructions, on GPUs present or not.

#[cfg(feature = "count")]
mod measure;
#[cfg(feature = "count")]
mod report;
#[cfg(feature = "count")]
mod survey;

use crate::compiler::CompilerArgs;
use crate::setup;
use anyhow::Result;
use std::path::PathBuf;

/// Count the flat kernels' instructions for each triangle
#[derive(clap::Args)]
pub struct Args {
    /// An AMD chip by Mesa's name (polaris10, navi21), `dxil`, or `device` for the GPU that is
    /// present. SPIR-V is always counted
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[arg(default_values = ["dxil", "tahiti", "gfx1100", "device"])]
    target: Vec<String>,
    /// Count only the kernels that match, with `*` and `?` wild
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    kernel: Vec<String>,
    /// Count your own triangle test too
    #[arg(long, value_name = "FILE")]
    custom: Vec<PathBuf>,
    /// The device that the target `device` means, by number or name
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Mark what changed since an earlier `--json`
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// Write each listing as DIR/TARGET/KERNEL.txt
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    compile: CompilerArgs,
    /// Internal: RADV is posing as this chip. Print its counts as JSON
    #[arg(long, hide = true)]
    posing_as: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    if args.compile.setup && args.posing_as.is_none() {
        setup::require(&[&setup::LOADER, &setup::MESA], true)?;
    }
    let _compiler = args.compile.ready(true)?;
    #[cfg(feature = "count")]
    survey::run(&args, _compiler)?;
    Ok(())
}
