//! Why a benchmark could not run.

/// Why a benchmark could not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The triangles could not be packed.
    #[error(transparent)]
    Pack(#[from] occlude_pack::Error),
    /// The device could not do the work.
    #[error(transparent)]
    Device(#[from] occlude_vk::Error),
    /// The bytes that the device built for this scene fail validation.
    #[error("the BVH that this device built for {0} is not valid; please report it: {1}")]
    InvalidBvh(String, occlude_pack::ValidationError),
    /// A glob names no kernel of the benchmark that was asked for.
    #[error("no kernel matches {glob:?}; this command has names such as {examples}")]
    NoKernel {
        /// The glob.
        glob: String,
        /// Some names that there are.
        examples: String,
    },
    /// A user's set of rays is empty.
    #[error("{0} holds no rays, so there is nothing to time")]
    NoRays(String),
    /// A text is no report.
    #[error("this is not a report that `occlude bench --json` wrote: {0}")]
    Json(#[from] serde_json::Error),
    /// A report is in another version of the format.
    #[error("this report has schema {0}, and this release reads schema 1; use a newer release")]
    Schema(u32),
    /// The chart could not be drawn.
    #[error("cannot draw the chart: {0}")]
    Chart(String),
    /// Rays start on a surface, and there is none.
    #[error("{0} has no triangle with an area, so there is nothing to aim rays at")]
    NoSurface(String),
    /// Leaks are defined for closed meshes alone.
    #[error("{0} is not closed, so it has no inside to leak from; use a closed mesh")]
    NotClosed(String),
    /// The mesh is closed, but flat or too thin.
    #[error("{0} encloses no room for rays to start in; use a thicker mesh")]
    NoInside(String),
    /// An instance cannot be placed.
    #[error("instance {0} names a mesh that is not there, or its transform is not finite")]
    BadInstance(usize),
    /// The flat kernels know no instances.
    #[error(
        "{0} has instances, which the flat kernels do not take; use the suite or the leak test"
    )]
    Instanced(String),
    /// A tiling would need indices wider than 32 bits.
    #[error("{0} has too many vertices for that many copies; ask for fewer")]
    TooManyCopies(String),
}
