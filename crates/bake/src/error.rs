//! Why a bake or a picture failed.

/// Why a bake or a picture failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The mesh could not be packed.
    #[error(transparent)]
    Pack(#[from] occlude_pack::Error),
    /// The device failed, or the caller cancelled.
    #[error(transparent)]
    Trace(#[from] occlude_trace::Error),
    /// An argument cannot be used, for the reason given.
    #[error("{0}")]
    InvalidArgument(String),
}

pub(crate) fn require(holds: bool, why: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::InvalidArgument(why())) }
}
