//! Why triangles could not be packed.

/// Why triangles could not be packed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A coordinate is NaN or infinite.
    #[error("vertex {vertex} (counting from 0) is not finite: {position:?}")]
    VertexNotFinite {
        /// The vertex's index.
        vertex: usize,
        /// Its coordinates.
        position: [f64; 3],
    },
    /// A coordinate is too large for queries to be right.
    #[error(
        "vertex {vertex} (counting from 0) is too far out: {position:?} exceeds {limit:e}; scale the mesh down"
    )]
    VertexTooLarge {
        /// The vertex's index.
        vertex: usize,
        /// Its coordinates.
        position: [f64; 3],
        /// The largest magnitude allowed.
        limit: f64,
    },
    /// A triangle names a vertex that does not exist.
    #[error("triangle {triangle} uses vertex {index}, but there are only {vertices} vertices")]
    IndexOutOfRange {
        /// The triangle's index.
        triangle: usize,
        /// The index that it holds.
        index: u32,
        /// The number of vertices.
        vertices: usize,
    },
    /// The indices, or the vertices where there are none, do not come in threes.
    #[error("{indices} indices do not make whole triangles: the count must be a multiple of 3")]
    PartialTriangle {
        /// The number of indices, or of vertices where there are no indices.
        indices: usize,
    },
    /// The packed scene would not fit the 4 GiB that a shader can address.
    #[error(
        "{triangles} triangles would pack to more than 4 GiB; split the mesh or use compact storage"
    )]
    SceneTooLarge {
        /// The number of triangles.
        triangles: usize,
    },
    /// A stride leaves no room for a position.
    #[error("a stride of {stride} bytes is too short for three f32 coordinates")]
    StrideTooShort {
        /// The stride in bytes.
        stride: usize,
    },
    /// No flat kernel reads this record in this precision.
    #[error(
        "{record} cannot be packed as {precision}: edges and planes take f32 or f16, and vertices f32, q16 or q10"
    )]
    NoSuchLayout {
        /// What was to be stored.
        record: crate::flat::Record,
        /// How it was to be stored.
        precision: crate::flat::Precision,
    },
}
