//! Checks that occlude can be packaged, installed and depended on from outside the checkout.

use crate::process::{cargo, root, run, stdout};
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// Crates whose presence in a build means a C or C++ compiler, CMake or an SDK.
const NATIVE: [&str; 5] = ["bindgen", "cc", "cmake", "pkg-config", "shaderc-sys"];

const TETRAHEDRON: &str =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

pub fn check() -> Result<()> {
    let outside = Outside { folder: tempfile::tempdir()? };
    outside.install_packages()?;
    let url = commit_working_tree(outside.folder.path())?;
    outside.install(outside.cargo("install --locked --git").args([&url, "occlude"]), "from-git")?;
    outside.depend(&url, "occlude-pack", &["ash"])?;
    outside.depend(&url, "occlude-vk", &[])
}

/// A folder outside the checkout.
struct Outside {
    folder: TempDir,
}

impl Outside {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Cargo without optimization and with one target folder, so that dependencies build once.
    ///
    /// The workspace's folder will not do: cargo takes its builds for those of a git checkout.
    fn cargo(&self, arguments: &str) -> Command {
        let mut command = cargo(arguments);
        command.current_dir(&self.folder).env("CARGO_TARGET_DIR", self.path("target"));
        command.envs([("CARGO_PROFILE_DEV_OPT_LEVEL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "false")]);
        command.envs([("CARGO_INCREMENTAL", "0"), ("CXX", "no-c++"), ("CMAKE", "no-cmake")]);
        command
    }

    /// Installing builds every package, so `cargo package` need not do so too.
    fn install_packages(&self) -> Result<()> {
        const VERSION: &str = concat!("-", env!("CARGO_PKG_VERSION"));
        let package = "package --locked --workspace --exclude xtask --exclude occlude-python --allow-dirty --no-verify";
        run(self.cargo(package).arg("--no-metadata").current_dir(root()))?;
        let mut install = self.cargo(&format!("install --locked --path occlude{VERSION}"));
        for archive in fs::read_dir(self.path("target/package"))? {
            let archive = archive?;
            let file = archive.file_name().to_string_lossy().into_owned();
            let Some(name) = file.strip_suffix(&format!("{VERSION}.crate")) else { continue };
            run(Command::new("tar").arg("-xzf").arg(archive.path()).current_dir(&self.folder))?;
            if name != "occlude" {
                install
                    .args(["--config", &format!("patch.crates-io.{name}.path='{name}{VERSION}'")]);
            }
        }
        self.install(&mut install, "from-packages")
    }

    /// Installs the binary, and has it run a benchmark and a bake.
    fn install(&self, install: &mut Command, name: &str) -> Result<()> {
        let prefix = self.path(name);
        run(install.args(["--debug", "--root"]).arg(&prefix))?;
        fs::write(prefix.join("solid.obj"), TETRAHEDRON)?;
        for arguments in [
            "bench --quick --mesh solid.obj --kernel watertight-x1-f32-storage",
            "bake solid.obj -o open.csv",
        ] {
            let mut occlude = Command::new(prefix.join("bin/occlude"));
            stdout(occlude.args(arguments.split(' ')).current_dir(&prefix))?;
        }
        let baked = fs::read_to_string(prefix.join("open.csv"))?;
        ensure!(baked == "open\n1\n1\n1\n1\n", "the binary {name} baked {baked:?}");
        Ok(())
    }

    /// Builds a new crate on `name`, whose build must hold nothing native and nothing `unwanted`.
    fn depend(&self, url: &str, name: &str, unwanted: &[&str]) -> Result<()> {
        let user = self.path(&format!("uses-{name}"));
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

/// The URL of a repository in `folder` that holds the files as they are now, committed or not.
pub fn commit_working_tree(folder: &Path) -> Result<String> {
    let repository = folder.join("occlude.git");
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", root()).current_dir(root());
        run(git.args(["-c", "user.name=xtask", "-c", "user.email="]).args(arguments.split(' ')))
    };
    git("init --quiet --initial-branch=main")?;
    git("add --all")?;
    git("commit --quiet --no-gpg-sign --no-verify --message=Snapshot")?;
    let path = repository.to_string_lossy().replace('\\', "/");
    Ok(format!("file:///{}", path.trim_start_matches('/')))
}
