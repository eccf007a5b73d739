//! Why a file could not be read or written.

use std::io;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written. Each message names the file and is complete.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused to read the file.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file could not be written. Whatever was there before is unchanged.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// The file is corrupt, ambiguous, beyond a limit or in a form that is not supported.
    #[error("{}: {reason}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong and where.
        reason: String,
    },
    /// A material's alpha cannot be read. [`Transparency::Opaque`](crate::Transparency) needs none.
    #[error("{}: {reason}", path.display())]
    Alpha {
        /// The model's file.
        path: PathBuf,
        /// The material, its texture and what is wrong.
        reason: String,
    },
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.into(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }

    pub(crate) fn unwritable(path: &Path) -> impl Fn(String) -> Self {
        move |reason| Self::writing(path)(io::Error::other(reason))
    }

    pub(crate) fn alpha(path: &Path) -> impl Fn(String) -> Self {
        move |reason| Self::Alpha { path: path.into(), reason }
    }

    pub(crate) fn invalid(path: &Path) -> impl Fn(String) -> Self {
        move |reason| Self::Invalid { path: path.into(), reason }
    }
}

/// What a parser returns: a value, or the reason for [`Error::Invalid`].
pub(crate) type Parsed<T> = Result<T, String>;

/// Reads a whole file and parses it, naming the file in any error.
pub(crate) fn parse_file<T>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> Parsed<T>,
) -> Result<T, Error> {
    let bytes = std::fs::read(path).map_err(Error::reading(path))?;
    parse(&bytes).map_err(Error::invalid(path))
}
