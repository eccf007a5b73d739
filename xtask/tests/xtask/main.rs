//! xtask's compiling commands, run as a user runs them.

mod custom;
mod isa_count;
mod sieve;

use std::path::PathBuf;
use std::process::Command;

/// A folder to run xtask in.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// The standard output of a success, or the standard error of a failure.
    fn xtask(&self, arguments: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        // RADV must be visible even where the other tests are held to lavapipe.
        command.env_remove("VK_ICD_FILENAMES").env_remove("VK_DRIVER_FILES");
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}
