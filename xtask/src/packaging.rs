//! Checks that occlude can be packaged, installed and depended on from outside the checkout.

use crate::process::{cargo, root, run, stdout};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Crates whose presence in a build means a C or C++ compiler, CMake or an SDK.
const NATIVE: [&str; 5] = ["bindgen", "cc", "cmake", "pkg-config", "shaderc-sys"];

const TETRAHEDRON: &str =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

pub fn check() -> Result<()> {
    let metadata = stdout(cargo("metadata --no-deps --format-version 1").current_dir(root()))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let scratch = tempfile::tempdir()?;
    let outside = Outside {
        folder: scratch.path(),
        target: metadata["target_directory"].as_str().context("no target folder")?.into(),
    };
    let packages = metadata["packages"].as_array().context("no packages")?;
    let published = packages.iter().filter(|package| package["publish"].is_null());
    outside.install_packages(published.filter_map(|package| package["name"].as_str()))?;

    let url = outside.commit_working_tree()?;
    outside.install(outside.cargo("install --locked --git").args([&url, "occlude"]), "from-git")?;
    outside.depend(&url, "occlude-pack", &["ash"])?;
    outside.depend(&url, "occlude-vk", &[])
}

/// A folder outside the checkout.
struct Outside<'a> {
    folder: &'a Path,
    target: PathBuf,
}

impl Outside<'_> {
    /// Cargo with the workspace's target folder and profile, so that dependencies build only once.
    fn cargo(&self, arguments: &str) -> Command {
        let mut command = cargo(arguments);
        command.current_dir(self.folder).env("CARGO_TARGET_DIR", &self.target);
        command.envs([("CARGO_PROFILE_DEV_OPT_LEVEL", "1"), ("CARGO_PROFILE_DEV_DEBUG", "false")]);
        command
    }

    /// Installing builds every package, so `cargo package` need not do so too.
    fn install_packages<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        let package = "package --locked --workspace --exclude xtask --allow-dirty --no-verify";
        run(cargo(package).current_dir(root()))?;
        let mut install = self.cargo("install --locked --path");
        let unpacked = |name| format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        install.arg(unpacked("occlude"));
        for name in names {
            let archive = self.target.join("package").join(unpacked(name) + ".crate");
            run(Command::new("tar").arg("-xzf").arg(archive).current_dir(self.folder))?;
            if name != "occlude" {
                let patch = format!("patch.crates-io.{name}.path='{}'", unpacked(name));
                install.args(["--config", &patch]);
            }
        }
        self.install(&mut install, "from-packages")
    }

    /// Installs the binary, and has it run a benchmark and a bake.
    fn install(&self, install: &mut Command, name: &str) -> Result<()> {
        let prefix = self.folder.join(name);
        run(install.args(["--debug", "--root"]).arg(&prefix))?;
        fs::write(prefix.join("solid.obj"), TETRAHEDRON)?;
        for arguments in
            ["bench --quick --kernel watertight-x1-f32-storage", "bake solid.obj -o open.csv"]
        {
            let mut occlude = Command::new(prefix.join("bin/occlude"));
            stdout(occlude.args(arguments.split(' ')).current_dir(&prefix))?;
        }
        let baked = fs::read_to_string(prefix.join("open.csv"))?;
        ensure!(baked == "open\n1\n1\n1\n1\n", "the binary {name} baked {baked:?}");
        Ok(())
    }

    /// The URL of a repository that holds the files as they are now, committed or not.
    fn commit_working_tree(&self) -> Result<String> {
        let repository = self.target.join("snapshot.git");
        let git = |arguments: &str| {
            let mut git = Command::new("git");
            git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", root()).current_dir(root());
            run(git.args(["-c", "user.name=xtask", "-c", "user.email="]).args(arguments.split(' ')))
        };
        git("init --quiet --initial-branch=main")?;
        git("add --all")?;
        git("commit --quiet --allow-empty --no-gpg-sign --no-verify --message=Snapshot")?;
        let path = repository.to_string_lossy().replace('\\', "/");
        Ok(format!("file:///{}", path.trim_start_matches('/')))
    }

    /// Builds a new crate on `name`, whose build must hold nothing native and nothing `unwanted`.
    fn depend(&self, url: &str, name: &str, unwanted: &[&str]) -> Result<()> {
        let user = self.folder.join(format!("uses-{name}"));
        fs::create_dir_all(user.join("src"))?;
        let manifest = format!(
            "[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n{name} = {{ git = '{url}' }}\n"
        );
        fs::write(user.join("Cargo.toml"), manifest)?;
        fs::write(
            user.join("src/lib.rs"),
            format!("pub use {}::Error;\n", name.replace('-', "_")),
        )?;
        fs::copy(root().join("Cargo.lock"), user.join("Cargo.lock"))?;
        run(self.cargo("build").current_dir(&user))?;
        let tree =
            stdout(self.cargo("tree --edges normal,build --prefix none").current_dir(&user))?;
        for used in tree.lines().filter_map(|line| line.split(' ').next()) {
            ensure!(!NATIVE.contains(&used) && !unwanted.contains(&used), "{name} pulls in {used}");
        }
        Ok(())
    }
}
