//! Reading and writing through the public interface, on real files.

mod glb;
mod gltf;
mod meshes;
mod models;
mod outputs;
mod tables;

use occlude_mesh::{Error, Mesh};
use std::fmt::Debug;
use std::path::Path;

/// Saves `bytes` under `name` in a new folder, and reads them with `read`.
fn through<T>(name: &str, bytes: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    read(&path)
}

fn mesh(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, Error> {
    through(name, bytes, |path| Mesh::read(path))
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, Error>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains(cause), "{message:?} should say {cause:?}");
}

/// The same text as other systems and editors save it.
fn respellings(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let mut all: Vec<Vec<u8>> = vec![utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    all.extend(["\r\n", "\r", " \n", "\n\n", "\n  "].map(|end| text.replace('\n', end).into()));
    all.extend([format!("\u{feff}{text}"), format!("\n{text}\x1a")].map(String::into_bytes));
    all.push(text.trim_end().into());
    all
}
