//! The tools that Debian has too old or not at all, at fixed versions, in `target/tools`.

use crate::process::{root, run, stdout};
use crate::python::Environment;
use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub const WINDOWS: &str = "x86_64-pc-windows-msvc";
pub const WASM: &str = "wasm32-unknown-unknown";

const FROM_CONDA_FORGE: [&str; 3] =
    ["spirv-tools=2026.4", "mesa-lavapipe=26.2.3", "vulkan-validation-layers=1.4.328"];
/// conda-forge has no standard library for wasm32 at 1.95, so that target gets a compiler of its own.
const RUST_FOR_WASM: &str = "1.96.0";

/// The oldest Python and numpy that the package takes, and the libraries whose arrays it reads.
const PYTHON: [&str; 6] =
    ["python=3.10", "numpy=1.26", "pytorch-cpu=2.5", "jax=0.4", "jaxlib=0.4=cpu*", "pytest"];

pub struct Tools(PathBuf);

impl Tools {
    /// Installs them, unless the same versions are there.
    pub fn install() -> Result<Self> {
        let tools = Self(root().join("target/tools"));
        // The standard library must be of the compiler's own version.
        let rustc = stdout(Command::new("rustc").arg("--version"))?;
        let version = rustc.split(' ').nth(1).context("rustc gave no version")?;
        let windows = format!("rust-std-{WINDOWS}={version}");
        let wanted = format!("{FROM_CONDA_FORGE:?} {PYTHON:?} {windows} {RUST_FOR_WASM}");
        let receipt = tools.0.join("installed.txt");
        if fs::read_to_string(&receipt).is_ok_and(|installed| installed == wanted) {
            return Ok(tools);
        }
        run(tools.create("conda").args(FROM_CONDA_FORGE).arg(windows))?;
        // Its dependencies are a C toolchain, which the system has.
        let host = format!("rust-std-{}-unknown-linux-gnu", std::env::consts::ARCH);
        let rust = ["rust", &host, &format!("rust-std-{WASM}")];
        let rust = rust.map(|package| format!("{package}={RUST_FOR_WASM}"));
        run(tools.create("wasm").arg("--no-deps").args(rust))?;
        run(tools.create("python").args(PYTHON))?;
        fs::write(receipt, wanted)?;
        Ok(tools)
    }

    /// Makes an environment of the packages that follow as arguments.
    fn create(&self, folder: &str) -> Command {
        let mut conda = Command::new("micromamba");
        conda.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]);
        conda.arg(self.0.join(folder));
        conda
    }

    pub fn python(&self) -> Environment {
        Environment(self.0.join("python"))
    }

    pub fn spirv_val(&self) -> PathBuf {
        self.0.join("conda/bin/spirv-val")
    }

    pub fn lavapipe(&self) -> PathBuf {
        self.0.join(format!("conda/share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH))
    }

    /// The variables that select the validation layer. Its manifest names no folder.
    pub fn validation_layer(&self) -> [(&str, PathBuf); 2] {
        let manifests = self.0.join("conda/share/vulkan/explicit_layer.d");
        [("VK_LAYER_PATH", manifests), ("LD_LIBRARY_PATH", self.0.join("conda/lib"))]
    }

    pub fn wasm_rustc(&self) -> PathBuf {
        self.0.join("wasm/bin/rustc")
    }

    pub fn windows_sysroot(&self) -> PathBuf {
        self.0.join("conda")
    }
}
