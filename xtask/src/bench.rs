//! `cargo xtask bench`: builds `occlude` in release mode and runs its benchmark.

use crate::process::{cargo, root};
use crate::{setup, shaders};
use anyhow::Result;
use std::ffi::OsString;
use std::process::Command;

const OWN_OPTIONS: &str = "\
Options of `cargo xtask bench` itself:
      --setup              Install missing system packages first (Debian and Ubuntu)
      --compiler <NAME>    Time kernels freshly compiled by `shaderc` or `dxc`
      --custom <FILE>      Rank your own triangle test with the others
";

/// Build in release mode and run `occlude bench`
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// Arguments for `occlude bench`, among which may be `--setup`, `--compiler` and `--custom`
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

pub fn run(Args { mut arguments }: Args) -> Result<()> {
    if arguments.iter().any(|argument| argument == "--help" || argument == "-h") {
        println!("{OWN_OPTIONS}");
    }
    // A GPU's own driver may be all that there is, so without `--setup` the binary has the say.
    let install = arguments.extract_if(.., |argument| argument == "--setup").count() > 0;
    if install {
        setup::require(&[&setup::LOADER, &setup::MESA], true)?;
    }
    let compile = take_compile_options(&mut arguments);
    if compile.is_empty() {
        // Otherwise an edit to the HLSL would be timed as if it had no effect.
        shaders::check()?;
    } else {
        let folder = root().join("target/kernels");
        let setup = install.then_some("--setup");
        exit_on_failure(cargo("xtask shaders --out").arg(&folder).args(compile).args(setup))?;
        arguments.extend(["--kernels".into(), folder.into()]);
    }
    exit_on_failure(cargo("run --release --package occlude -- bench").args(arguments))
}

/// Removes `--compiler` and `--custom` with their values.
fn take_compile_options(arguments: &mut Vec<OsString>) -> Vec<OsString> {
    let mut value_follows = false;
    let is_for_compiler = |argument: &mut OsString| {
        let argument = argument.to_string_lossy();
        let is_option = matches!(argument.split('=').next(), Some("--compiler" | "--custom"));
        std::mem::replace(&mut value_follows, is_option && !argument.contains('=')) || is_option
    };
    arguments.extract_if(.., is_for_compiler).collect()
}

/// A command that fails has given its one message already.
fn exit_on_failure(command: &mut Command) -> Result<()> {
    match command.status()? {
        status if status.success() => Ok(()),
        status => std::process::exit(status.code().unwrap_or(1)),
    }
}
