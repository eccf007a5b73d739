//! Why a benchmark could not run.

/// Why a benchmark could not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The triangles could not be packed.
    #[error(transparent)]
    Pack(#[from] occlude_pack::Error),
    /// Rays start on a surface, and there is none.
    #[error("{0} has no triangle with an area, so there is nothing to aim rays at")]
    NoSurface(String),
    /// Leaks are defined for closed meshes alone.
    #[error("{0} is not closed, so it has no inside to leak from; use a closed mesh")]
    NotClosed(String),
    /// The mesh is closed, but flat or too thin.
    #[error("{0} encloses no room for rays to start in; use a thicker mesh")]
    NoInside(String),
    /// A tiling would need indices wider than 32 bits.
    #[error("{0} has too many vertices for that many copies; ask for fewer")]
    TooManyCopies(String),
}
