//! The files that a model names: buffers, material libraries and textures.

use crate::error::Parsed;
use std::path::{Component, Path, PathBuf};

/// The plain file that a relative path leads to.
pub(crate) fn locate(folder: &Path, name: &str) -> Parsed<PathBuf> {
    let name = name.replace('\\', "/");
    // On Windows even `//host/share` reaches the network.
    let is_rooted = |part| matches!(part, Component::Prefix(_) | Component::RootDir);
    if name.contains("://") || Path::new(&name).components().any(is_rooted) {
        return Err("only a relative path is followed; put the file beside the model".into());
    }
    let path = folder.join(name).canonicalize().map_err(|error| error.to_string())?;
    if path.is_file() { Ok(path) } else { Err("it is not a plain file".into()) }
}

/// As [`locate`], for a glTF file's URI.
pub(crate) fn locate_uri(folder: &Path, uri: &str) -> Parsed<PathBuf> {
    locate(folder, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}

/// The files that exist among some URIs.
pub(crate) fn locate_uris<'a>(
    folder: &Path,
    uris: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = PathBuf> {
    uris.filter(|uri| !uri.starts_with("data:")).filter_map(|uri| locate_uri(folder, uri).ok())
}

pub(crate) fn read(path: &Path) -> Parsed<Vec<u8>> {
    std::fs::read(path).map_err(|error| error.to_string())
}

/// The bytes in a glTF file's URI, or in the file that it names.
pub(crate) fn load_uri(folder: &Path, uri: &str) -> Parsed<Vec<u8>> {
    embedded(uri).unwrap_or_else(|| read(&locate_uri(folder, uri)?))
}

/// The bytes of a `data:` URI, or `None` for any other.
pub(crate) fn embedded(uri: &str) -> Option<Parsed<Vec<u8>>> {
    let data = data_url::DataUrl::process(uri).ok()?.decode_to_vec();
    Some(data.map(|(bytes, _)| bytes).map_err(|error| error.to_string()))
}

/// An image file of a kind that glTF or one of its extensions can hold.
pub(crate) struct Image {
    pub bytes: Vec<u8>,
    pub mime_type: &'static str,
}

impl Image {
    pub fn new(bytes: Vec<u8>) -> Parsed<Self> {
        let has = |at: usize, magic: &[u8]| bytes.get(at..).is_some_and(|b| b.starts_with(magic));
        let kinds = [
            (has(0, b"\x89PNG"), "image/png"),
            (has(0, b"\xff\xd8\xff"), "image/jpeg"),
            (has(8, b"WEBP"), "image/webp"),
            (has(4, b"ftypavif"), "image/avif"),
            (has(0, b"\xabKTX 20"), "image/ktx2"),
            (has(0, b"DDS "), "image/vnd-ms.dds"),
        ];
        let (_, mime_type) = kinds.into_iter().find(|kind| kind.0).ok_or(NOT_PLAIN)?;
        Ok(Self { bytes, mime_type })
    }

    /// Refuses a kind that needs an extension.
    pub fn plain(self) -> Parsed<Self> {
        let is_plain = matches!(self.mime_type, "image/png" | "image/jpeg");
        if is_plain { Ok(self) } else { Err(NOT_PLAIN.into()) }
    }
}

const NOT_PLAIN: &str = "it is neither PNG nor JPEG";
