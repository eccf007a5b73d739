//! The tools that Debian has too old or not at all, at fixed versions, in `target/tools`.

use crate::process::{root, run, stdout};
use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub const WINDOWS: &str = "x86_64-pc-windows-msvc";

const FROM_CONDA_FORGE: [&str; 3] =
    ["spirv-tools=2026.4", "mesa-lavapipe=26.2.3", "vulkan-validation-layers=1.4.328"];

pub struct Tools(PathBuf);

impl Tools {
    /// Installs them, unless the same versions are there.
    pub fn install() -> Result<Self> {
        let tools = Self(root().join("target/tools"));
        // The standard library must be of the compiler's own version.
        let rustc = stdout(Command::new("rustc").arg("--version"))?;
        let version = rustc.split(' ').nth(1).context("rustc gave no version")?;
        let windows = format!("rust-std-{WINDOWS}={version}");
        let wanted = format!("{FROM_CONDA_FORGE:?} {windows}");
        let receipt = tools.0.join("installed.txt");
        if fs::read_to_string(&receipt).is_ok_and(|installed| installed == wanted) {
            return Ok(tools);
        }
        let mut conda = Command::new("micromamba");
        conda.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]);
        run(conda.arg(tools.0.join("conda")).args(FROM_CONDA_FORGE).arg(windows))?;
        fs::write(receipt, wanted)?;
        Ok(tools)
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

    pub fn windows_sysroot(&self) -> PathBuf {
        self.0.join("conda")
    }
}
