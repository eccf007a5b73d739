//! `cargo xtask portability`: the checks that take other drivers, compilers and systems.

mod fast_math;
mod tools;
mod wasm;
mod wgsl;

use crate::process::{self, cargo, root};
use crate::{packaging, ptx, setup, shaders, sources};
use anyhow::Result;
use occlude_shaders::Program;
use std::process::Command;
use tools::{Tools, WINDOWS};

/// From Debian's `chromium-common`.
const SWIFTSHADER: &str = "/usr/lib/chromium/vk_swiftshader_icd.json";

/// Check the SPIR-V with a current validator, the PTX with ptxas, the kernels on SwiftShader, on a
/// Mesa that fuses multiply-adds and under fast math, the WGSL under wgpu and in Chromium, the
/// packer as WebAssembly, the installs of the crates and of the Python package, and the build for
/// Windows. It needs Debian and micromamba
#[derive(clap::Args)]
pub struct Args {
    /// Install missing system packages first
    #[arg(long)]
    setup: bool,
}

pub fn run(args: Args) -> Result<()> {
    let needs =
        [&setup::LOADER, &setup::VALIDATION, &setup::SHADERC, &setup::PORTABILITY, &setup::GIT];
    setup::require(&needs, args.setup)?;
    let tools = Tools::install()?;

    eprintln!("\nValidating every SPIR-V module");
    for program in Program::all() {
        let vulkan = if sources::is_glsl(&program) { "vulkan1.2" } else { "vulkan1.1" };
        let mut validate = Command::new(tools.spirv_val());
        process::run(validate.args(["--target-env", vulkan]).arg(shaders::committed(&program)))?;
    }

    eprintln!("\nAssembling every PTX module");
    ptx::assemble()?;

    eprintln!("\nTesting on SwiftShader");
    process::run(kernel_tests().env("VK_ICD_FILENAMES", SWIFTSHADER))?;

    eprintln!("\nTesting on a current Mesa, and under fast math");
    let mut tests = kernel_tests();
    tests.env("VK_ICD_FILENAMES", tools.lavapipe());
    // Under Debian's layer, which predates maximal reconvergence, work stealing would be off.
    tests.envs(tools.validation_layer());
    tests.env("OCCLUDE_FAST_MATH", fast_math::build()?);
    process::run(tests.args(["--", "--include-ignored"]))?;

    eprintln!("\nTesting the WGSL under wgpu and in Chromium");
    wgsl::check(&tools)?;

    eprintln!("\nTesting the packer as WebAssembly");
    wasm::check(&tools)?;

    eprintln!("\nInstalling the crates from packages and from Git");
    packaging::check()?;

    eprintln!("\nInstalling the Python package from Git, beside torch and JAX");
    tools.python().test_install_from_git()?;

    eprintln!("\nChecking the build for Windows");
    check_windows(&tools)
}

fn check_windows(tools: &Tools) -> Result<()> {
    // A dependency compiles C for its target. A check links nothing, so an empty archive will do.
    let archiver = root().join("target/empty-archive");
    let script = "#!/bin/sh\nfor it; do case $it in -out:*) : > \"${it#-out:}\"; esac; done\n";
    std::fs::write(&archiver, script)?;
    process::run(Command::new("chmod").arg("+x").arg(&archiver))?;
    let sysroot = tools.windows_sysroot();
    let flags = format!("target.{WINDOWS}.rustflags=['--sysroot', {sysroot:?}, '-Dwarnings']");
    let mut check = cargo("check --locked --workspace --all-targets --target");
    check.env(format!("CC_{WINDOWS}"), "true").env(format!("AR_{WINDOWS}"), archiver);
    process::run(check.args([WINDOWS, "--config", &flags]).current_dir(root()))
}

/// The leak and oracle tests. Asking for the whole workspace reuses the build of `xtask test`.
fn kernel_tests() -> Command {
    let mut tests = cargo("test --locked --workspace --all-features --test harness");
    tests.current_dir(root()).env_remove("VK_DRIVER_FILES");
    tests
}
