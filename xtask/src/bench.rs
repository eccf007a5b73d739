//! `cargo xtask bench`: builds `occlude` in release mode and runs its benchmark.

use crate::process::cargo;
use crate::setup;
use anyhow::Result;
use std::ffi::OsString;

/// Build in release mode and run `occlude bench`
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// Arguments for `occlude bench`, and `--setup` to install missing system packages first
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

pub fn run(Args { mut arguments }: Args) -> Result<()> {
    // A GPU's own driver may be all that there is, so without `--setup` the binary has the say.
    if arguments.extract_if(.., |argument| argument == "--setup").count() > 0 {
        setup::require(&[&setup::LOADER, &setup::MESA], true)?;
    }
    let status = cargo("run --release --package occlude -- bench").args(arguments).status()?;
    // Cargo or the binary has given its one message already.
    std::process::exit(status.code().unwrap_or(1))
}
