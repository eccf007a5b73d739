//! The `occlude` binary, run as users run it.

mod bake;
mod bench;
mod commands;
mod far;
mod files;
mod foliage;
mod render;
mod shapes;
mod study;
mod trace;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A new folder in which the binary runs, with Vulkan's validation on.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| std::fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The rows of numbers in a CSV file with a header.
    fn table(&self, name: &str) -> Vec<Vec<f64>> {
        let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
        self.read(name).lines().skip(1).map(row).collect()
    }

    /// `arguments` are separated by blanks.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_occlude"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env("OCCLUDE_VALIDATION", "1");
        command
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Runs a command that must fail with one message, which holds `cause`.
    #[track_caller]
    fn fails(&self, arguments: &str, cause: &str) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        assert!(
            matches!(status.code(), Some(1 | 2)) && stdout.is_empty(),
            "{arguments}: {message}"
        );
        assert!(message.contains(cause), "{arguments}: {message:?} should say {cause:?}");
        assert_eq!(message.matches("error:").count(), 1, "{arguments}: {message}");
    }
}

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// What a command that succeeds says on standard error.
#[track_caller]
fn messages(folder: &Folder, arguments: &str) -> String {
    let output = folder.command(arguments).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{arguments}: {messages}");
    messages
}

#[track_caller]
fn assert_within(values: &[f64], range: std::ops::RangeInclusive<f64>) {
    assert!(
        !values.is_empty() && values.iter().all(|value| range.contains(value)),
        "{values:?} are not all in {range:?}"
    );
}

/// A PNG file's bytes, and its width.
fn png(folder: &Folder, name: &str) -> (Vec<u8>, usize) {
    let file = std::io::Cursor::new(std::fs::read(folder.path(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width;
    (bytes, width as usize)
}
