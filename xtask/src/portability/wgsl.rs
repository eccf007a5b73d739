//! The WGSL under wgpu and in Chromium. Its crate is a workspace of its own, so all its checks are here.

use super::tools::Tools;
use crate::process::{cargo, root, run};
use crate::wgsl;
use anyhow::Result;
use occlude_shaders::Program;
use std::fs;

pub fn check(tools: &Tools) -> Result<()> {
    // This library must leak, or the tests of the real one prove nothing.
    let program = Program { defines: vec![Program::TRUST_PRECISE.into()], ..wgsl::program() };
    let unpinned = root().join("target/unpinned.wgsl");
    fs::write(&unpinned, wgsl::library(&program)?)?;

    // Not `--locked`: its lock file also lists the dependencies of the other crates, and must follow them.
    for arguments in [
        "fmt --check",
        "clippy --all-targets -- --deny warnings",
        "test --test wgsl -- --include-ignored",
        "run --example shadows -- ../../target/shadows.png",
        "run --bin bench -- --quick --mesh ../harness/tests/cases/t_junction.obj",
    ] {
        eprintln!("\n$ cargo {arguments}");
        let mut step = cargo(arguments);
        step.current_dir(root().join("crates/wgpu")).env("CARGO_TARGET_DIR", root().join("target"));
        // Debian's Mesa fuses no multiply-adds, and so would not leak without the pins either.
        step.env("VK_ICD_FILENAMES", tools.lavapipe()).env_remove("VK_DRIVER_FILES");
        run(step.env("OCCLUDE_UNPINNED_WGSL", &unpinned))?;
    }
    Ok(())
}
