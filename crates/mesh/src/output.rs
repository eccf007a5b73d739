//! Writing a file whole or not at all.

use crate::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Writes a file, so that a failure or an interruption leaves any earlier one as it was.
///
/// `contents` gets a buffered writer. A link is followed, and permissions are kept.
pub fn write_whole(
    path: impl AsRef<Path>,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        contents(&mut out)?;
        out.flush()
    };
    let write = || {
        if is_stream(path) {
            return fill(&File::create(path)?);
        }
        let (draft, target) = draft_for(path)?;
        fill(draft.as_file())?;
        draft.as_file().sync_all()?;
        draft.persist(target)?;
        Ok(())
    };
    write().map_err(|cause| Error::Write { path: path.into(), cause })
}

/// Writes rows of sRGB pixels, from the top, as a PNG file, whole or not at all.
pub fn write_png(
    path: impl AsRef<Path>,
    [width, height]: [u32; 2],
    pixels: &[[u8; 3]],
) -> Result<(), Error> {
    write_whole(path, |out| {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.as_flattened())?;
        Ok(writer.finish()?)
    })
}

/// Refuses an output that is one of the inputs or that cannot be written. Call it before long work.
pub fn check_output(
    path: impl AsRef<Path>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let check = || {
        if is_stream(path) {
            return Ok(());
        }
        // Comparing opens both, and opening a pipe would disturb it.
        let is_output =
            |input: &Path| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
        if inputs.into_iter().any(|input| is_output(input.as_ref())) {
            return Err(io::Error::other("it is also an input; choose another name"));
        }
        draft_for(path).map(drop)
    };
    check().map_err(|cause| Error::Write { path: path.into(), cause })
}

/// A pipe or a device, which must be written to and not replaced.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// An empty file beside the one that `path` leads to, and that one's path.
fn draft_for(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&target).ok();
    let folder = target.parent().filter(|folder| folder.is_dir());
    let refusal = match (&old, folder) {
        (Some(old), _) if old.is_dir() => "it is a folder; name a file",
        (Some(old), _) if old.permissions().readonly() => "it is read-only",
        (_, None) => "its folder does not exist",
        (_, Some(folder)) => {
            // Unlike `tempfile`'s own files, this one gets the user's usual permissions.
            let create = |path: &Path| File::create_new(path);
            let draft = tempfile::Builder::new().prefix(".occlude-").make_in(folder, create)?;
            if let Some(old) = old {
                draft.as_file().set_permissions(old.permissions())?;
            }
            return Ok((draft, target));
        }
    };
    Err(io::Error::other(refusal))
}
