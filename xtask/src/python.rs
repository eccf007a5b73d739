//! `cargo xtask python`: builds the Python package, installs it and checks it.

use crate::packaging::commit_working_tree;
use crate::process::{self, root};
use crate::setup;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const TOOLS: [&str; 4] = ["maturin==1.17.3", "mypy==2.5.0", "pytest==9.2.0", "ruff==0.17.8"];

/// A folder that holds a Python and its packages.
pub struct Environment(pub PathBuf);

/// Build the Python wheel, and run ruff, mypy, the check of the stubs and pytest on it
#[derive(clap::Args)]
pub struct Args {
    /// Install missing system packages first (Debian and Ubuntu)
    #[arg(long)]
    pub setup: bool,
}

pub fn run(args: Args) -> Result<()> {
    setup::require(&[&setup::LOADER, &setup::MESA, &setup::PYTHON], args.setup)?;
    let environment = Environment(root().join("target/python"));
    let python = if cfg!(windows) { "python" } else { "python3" };
    process::run(Command::new(python).args(["-m", "venv"]).arg(&environment.0))?;
    process::run(environment.module("pip install --quiet").args(TOOLS))?;
    environment.step("ruff format --check --no-cache")?;
    environment.step("ruff check --no-cache")?;

    // In the tests' profile, only pyo3 and the module itself are left to compile.
    let wheels = tempfile::tempdir()?;
    process::run(environment.module("maturin build --profile dev --out").arg(wheels.path()))?;
    let wheel = fs::read_dir(&wheels)?.next().context("maturin has made no wheel")??.path();
    // pip would take the last build, which has the same version, for this one.
    process::run(
        environment.module("pip install --quiet --force-reinstall --no-deps").arg(&wheel),
    )?;
    process::run(environment.module("pip install --quiet").arg(&wheel))?;
    environment.step("mypy")?;
    environment.step("mypy.stubtest occlude._core --mypy-config-file pyproject.toml")?;
    environment.step("pytest --quiet")
}

impl Environment {
    /// Installs the package as its users do, from Git and optimized, and runs its tests.
    pub fn test_install_from_git(&self) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let url = commit_working_tree(folder.path())?;
        let package = format!("git+{url}#subdirectory=crates/python");
        let mut install = self.module("pip install --quiet --force-reinstall --no-deps");
        process::run(install.arg(package).current_dir(&folder))?;
        self.step("pytest --quiet")
    }

    fn step(&self, arguments: &str) -> Result<()> {
        eprintln!("\n$ python -m {arguments}");
        process::run(&mut self.module(arguments))
    }

    /// `python -m`, in the package's folder.
    fn module(&self, arguments: &str) -> Command {
        let python = Path::new(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
        let mut command = Command::new(self.0.join(python));
        command.arg("-m").args(arguments.split(' ')).current_dir(root().join("crates/python"));
        command.env("MYPY_CACHE_DIR", self.0.join("mypy-cache"));
        command.envs([("PIP_DISABLE_PIP_VERSION_CHECK", "1"), ("PIP_ROOT_USER_ACTION", "ignore")]);
        command
    }
}
