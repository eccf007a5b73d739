//! Finds the system packages that a command needs, and installs them on Debian and Ubuntu.

use crate::process::{run, stdout};
use anyhow::{Result, bail};
use std::path::Path;
use std::process::{Command, Stdio};

/// Something that a command needs from the system.
pub struct Need {
    /// What it is, for people on any system.
    pub what: &'static str,
    /// The Debian and Ubuntu packages that provide it.
    pub packages: &'static [&'static str],
    /// Environment variables by which a user supplies a copy from elsewhere.
    pub unless_set: &'static [&'static str],
}

pub const LOADER: Need =
    Need { what: "the Vulkan loader", packages: &["libvulkan1"], unless_set: &["VULKAN_SDK"] };

pub const MESA: Need = Need {
    what: "Mesa's Vulkan drivers, lavapipe among them",
    packages: &["mesa-vulkan-drivers"],
    unless_set: &["VK_DRIVER_FILES", "VK_ICD_FILENAMES"],
};

pub const VALIDATION: Need = Need {
    what: "the Vulkan validation layers",
    packages: &["vulkan-validationlayers"],
    unless_set: &["VULKAN_SDK", "VK_LAYER_PATH"],
};

pub const SHADERC: Need = Need {
    what: "shaderc's libraries and the C++ library that they link to",
    packages: &["libshaderc-dev", "glslang-dev", "spirv-tools", "g++"],
    unless_set: &["SHADERC_LIB_DIR", "VULKAN_SDK"],
};

pub const PORTABILITY: Need = Need {
    what: "Chromium and its SwiftShader, a C++ compiler, Node.js and pip",
    packages: &["chromium", "chromium-common", "g++", "nodejs", "python3-pip"],
    unless_set: &[],
};

pub const PIP: Need = Need {
    what: "pip, to fetch Slang and NVRTC",
    packages: &["python3-pip"],
    unless_set: &["VIRTUAL_ENV"],
};

pub const PYTHON: Need = Need {
    what: "Python 3.10 with venv",
    packages: &["python3-venv"],
    unless_set: &["VIRTUAL_ENV"],
};

pub const GIT: Need = Need { what: "Git", packages: &["git"], unless_set: &["GIT_EXEC_PATH"] };

/// Installs what is missing if `install` is set, and otherwise fails with what to install.
///
/// Only Debian's packages can be looked up. Elsewhere, whatever misses a piece names it.
pub fn require(needs: &[&Need], install: bool) -> Result<()> {
    if !Path::new("/etc/debian_version").exists() {
        if install {
            eprintln!("--setup installs on Debian and Ubuntu only. This command needs:");
            needs.iter().for_each(|need| eprintln!("  {}", need.what));
        }
        return Ok(());
    }
    let mut packages = Vec::new();
    for need in needs {
        let supplied = need.unless_set.iter().any(|name| std::env::var_os(name).is_some());
        let missing: Vec<_> =
            need.packages.iter().copied().filter(|name| !supplied && !is_installed(name)).collect();
        if !missing.is_empty() {
            eprintln!("Missing {}: {}", need.what, missing.join(" "));
            packages.extend(missing);
        }
    }
    if packages.is_empty() {
        return Ok(());
    }
    if !install {
        bail!("add --setup, or run `sudo apt-get install {}`", packages.join(" "));
    }
    run(apt_get()?.arg("update"))?;
    run(apt_get()?.args(["install", "--yes", "--no-install-recommends"]).args(packages))
}

fn is_installed(package: &str) -> bool {
    let mut query = Command::new("dpkg-query");
    query.args(["--show", "--showformat=${db:Status-Status}\n", package]).stderr(Stdio::null());
    query.output().is_ok_and(|out| out.stdout.split(|&c| c == b'\n').any(|l| l == b"installed"))
}

fn apt_get() -> Result<Command> {
    let is_root = stdout(Command::new("id").arg("-u"))?.trim() == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    Ok(command)
}
