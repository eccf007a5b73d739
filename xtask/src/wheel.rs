//! Tools that their makers publish on PyPI, at fixed versions, in `target/tools`.

use crate::process::{root, run};
use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// A requirement for pip, as `NAME==VERSION`.
pub struct Wheel(pub &'static str);

impl Wheel {
    /// Unpacks it unless that has been done, and returns its folder.
    pub fn install(&self) -> Result<PathBuf> {
        let tools = root().join("target/tools");
        let folder = tools.join(self.0.replace("==", "-"));
        if !folder.exists() {
            fs::create_dir_all(&tools)?;
            let draft = tempfile::tempdir_in(tools)?;
            let mut pip = Command::new("python3");
            pip.args(["-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", self.0]);
            pip.env("PIP_ROOT_USER_ACTION", "ignore").env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
            run(pip.arg("--target").arg(draft.path()))
                .with_context(|| format!("installing {} takes Linux and pip", self.0))?;
            // A wheel need not mark its programs as such.
            run(Command::new("chmod").args(["-R", "+x"]).arg(draft.path()))?;
            fs::rename(draft.path(), &folder)?;
        }
        Ok(folder)
    }
}
