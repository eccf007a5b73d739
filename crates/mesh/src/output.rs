//! Writing a file whole or not at all.

use crate::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

/// Writes a file, so that a failure or an interruption leaves any earlier one as it was.
///
/// `contents` gets a buffered writer. A link is followed, permissions are kept, and `-` is
/// standard output.
pub fn write_whole(
    path: impl AsRef<Path>,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let write = || {
        let mut output = Output::create(path)?;
        contents(output.writer())?;
        output.finish()
    };
    write().map_err(Error::writing(path))
}

/// Refuses an output that is one of the inputs or that cannot be written. Call it before long work.
pub fn check_output(
    path: impl AsRef<Path>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let check = || {
        if is_standard_output(path) || is_stream(path) {
            return Ok(());
        }
        // Comparing opens both, and opening a pipe would disturb it.
        let is_output =
            |input: &Path| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
        if inputs.into_iter().any(|input| is_output(input.as_ref())) {
            return Err(io::Error::other("it is also an input; choose another name"));
        }
        Output::create(path).map(drop)
    };
    check().map_err(Error::writing(path))
}

/// Whether an output's path is `-`.
pub fn is_standard_output(path: impl AsRef<Path>) -> bool {
    path.as_ref().as_os_str() == "-"
}

/// An output that is being written.
pub(crate) enum Output {
    /// The draft has no name until it is finished, so even a killed process leaves nothing behind.
    File {
        draft: BufWriter<File>,
        target: PathBuf,
    },
    Stream(BufWriter<Box<dyn Write + Send>>),
}

impl Output {
    pub fn create(path: &Path) -> io::Result<Self> {
        const BUFFER: usize = 1 << 16;
        let stream = |out| Ok(Self::Stream(BufWriter::with_capacity(BUFFER, out)));
        if is_standard_output(path) {
            return stream(Box::new(io::stdout()));
        }
        if is_stream(path) {
            return stream(Box::new(File::create(path)?));
        }
        let target = follow_links(path)?;
        let refusal = match (fs::metadata(&target), target.parent().filter(|f| f.is_dir())) {
            (Ok(old), _) if old.is_dir() => "it is a folder; name a file",
            (Ok(old), _) if old.permissions().readonly() => "it is read-only",
            (_, None) => "its folder does not exist",
            (_, Some(folder)) => {
                let draft = BufWriter::with_capacity(BUFFER, tempfile::tempfile_in(folder)?);
                return Ok(Self::File { draft, target });
            }
        };
        Err(io::Error::other(refusal))
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::File { draft, .. } => draft,
            Self::Stream(stream) => stream,
        }
    }

    /// Puts the draft in the target's place.
    pub fn finish(mut self) -> io::Result<()> {
        self.writer().flush()?;
        let Self::File { draft, target } = self else { return Ok(()) };
        let folder = target.parent().unwrap_or(&target);
        // Only a file with a name can replace another in one step.
        let name = |path: &Path| name_draft(draft.get_ref(), path);
        let named =
            tempfile::Builder::new().prefix("occlude-").suffix(".part").make_in(folder, name)?;
        if let Ok(old) = fs::metadata(&target) {
            fs::set_permissions(named.path(), old.permissions())?;
        }
        named.persist(&target)?;
        Ok(())
    }
}

/// Links the draft where the system can, and copies it otherwise.
fn name_draft(mut draft: &File, path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let open = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(draft));
        draft.sync_all()?;
        if linkat(CWD, open, CWD, path, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
    }
    draft.rewind()?;
    let mut copy = File::create_new(path)?;
    let copied = io::copy(&mut draft, &mut copy).and_then(|_| copy.sync_all());
    copied.inspect_err(|_| drop(fs::remove_file(path)))
}

/// A pipe or a device, which must be written to and not replaced.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Where a path leads. Unlike with `fs::canonicalize`, nothing need be there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(next);
    }
    Err(io::Error::other("its links run in a circle"))
}
