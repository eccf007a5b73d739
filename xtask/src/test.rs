//! `cargo xtask test`: every check that a change must pass.

use crate::process::{self, cargo, root};
use crate::{python, setup, shaders};
use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Run rustfmt, clippy, the stale-shader check, the tests, the examples, `cargo doc` and the
/// checks of the Python package
#[derive(clap::Args)]
pub struct Args {
    /// Install missing system packages first (Debian and Ubuntu)
    #[arg(long)]
    setup: bool,
}

pub fn run(args: Args) -> Result<()> {
    let needs = [&setup::LOADER, &setup::MESA, &setup::VALIDATION, &setup::SHADERC];
    setup::require(&needs, args.setup)?;
    step("fmt --all --check")?;
    step("clippy --locked --workspace --all-targets --all-features -- --deny warnings")?;
    shaders::check()?;
    step("test --locked --workspace --all-features --no-fail-fast")?;
    run_examples()?;
    step("doc --locked --workspace --exclude xtask --no-deps")?;
    python::run(python::Args { setup: args.setup })?;
    // Linux lets cargo do what fails on Windows, and then reports the executable as deleted.
    ensure!(std::env::current_exe()?.exists(), "cargo has replaced the running xtask");
    Ok(())
}

fn step(arguments: &str) -> Result<()> {
    eprintln!("\n$ cargo {arguments}");
    process::run(cargo(arguments).current_dir(root()).env("RUSTDOCFLAGS", "--deny warnings"))
}

/// Asks for the whole workspace, since one package alone would rebuild with fewer features.
fn run_examples() -> Result<()> {
    let build = "build --locked --workspace --all-features --examples --message-format json-render-diagnostics";
    for line in process::stdout(cargo(build).current_dir(root()))?.lines() {
        let message: Value = serde_json::from_str(line).context("cargo's message is not JSON")?;
        if let Some(example) = message["executable"].as_str() {
            eprintln!("\n$ {example}");
            let mut example = std::process::Command::new(example);
            if message["target"]["name"] == "quality" {
                example.args([
                    "flip",
                    "crates/cli/tests/bake-faults/crate.obj",
                    "target/flipped.ply",
                ]);
            }
            process::run(example.current_dir(root()).env("OCCLUDE_VALIDATION", "1"))?;
        }
    }
    Ok(())
}
