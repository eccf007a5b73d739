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
    /// A local origin that was given holds a NaN or an infinity.
    #[error("the local origin is not finite: {origin:?}")]
    OriginNotFinite {
        /// Its coordinates.
        origin: [f64; 3],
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
    /// An instanced scene would not fit the 4 GiB that a shader can address.
    #[error(
        "{instances} instances of meshes with {triangles} triangles would pack to more than 4 GiB; split the scene"
    )]
    InstancedSceneTooLarge {
        /// The number of triangles in all meshes.
        triangles: usize,
        /// The number of instances.
        instances: usize,
    },
    /// Compact storage was asked for a scene with instances or cut-outs.
    #[error("instances and cut-outs need exact storage, not compact")]
    CompactInstances,
    /// An instance names a mesh that does not exist.
    #[error("instance {instance} uses mesh {mesh}, but there are only {meshes} meshes")]
    MeshOutOfRange {
        /// The instance's index.
        instance: usize,
        /// The index that it holds.
        mesh: u32,
        /// The number of meshes.
        meshes: usize,
    },
    /// A transform holds a NaN or an infinity.
    #[error("the transform of instance {instance} (counting from 0) is not finite")]
    TransformNotFinite {
        /// The instance's index.
        instance: usize,
    },
    /// A transform takes a vertex, or a term of one, too far out for queries to be right.
    #[error(
        "the transform of instance {instance} (counting from 0) takes its mesh beyond {limit:e}; scale the scene down"
    )]
    TransformTooLarge {
        /// The instance's index.
        instance: usize,
        /// The largest magnitude allowed.
        limit: f64,
    },
    /// The new transforms are not one for each instance.
    #[error("{transforms} transforms were given for a scene of {instances} instances")]
    TransformCount {
        /// The number of transforms.
        transforms: usize,
        /// The number of instances.
        instances: usize,
    },
    /// A mesh's cut-outs are not one for each triangle.
    #[error("mesh {mesh} has {triangles} triangles, but {cutouts} cut-outs")]
    CutoutCount {
        /// The mesh's index.
        mesh: usize,
        /// The number of cut-outs.
        cutouts: usize,
        /// The number of triangles.
        triangles: usize,
    },
    /// A triangle names an alpha mask that does not exist.
    #[error(
        "triangle {triangle} of mesh {mesh} uses alpha mask {mask}, but there are only {masks} masks"
    )]
    MaskOutOfRange {
        /// The mesh's index.
        mesh: usize,
        /// The triangle's index in it.
        triangle: usize,
        /// The index that it holds.
        mask: usize,
        /// The number of masks.
        masks: usize,
    },
    /// An alpha mask's size is zero, too large, or not that of its texels.
    #[error(
        "alpha mask {mask} of mesh {mesh} has the size {size:?} and {texels} texels: it needs width times height texels, and sides from 1 to 2^30 - 1"
    )]
    MaskSize {
        /// The mesh's index.
        mesh: usize,
        /// The mask's index.
        mask: usize,
        /// Its width and height.
        size: [u32; 2],
        /// The number of its texels.
        texels: usize,
    },
    /// An alpha mask's cutoff is NaN.
    #[error("the cutoff of alpha mask {mask} of mesh {mesh} is not a number")]
    CutoffNotANumber {
        /// The mesh's index.
        mesh: usize,
        /// The mask's index.
        mask: usize,
    },
    /// A triangle with an alpha mask has a UV that is NaN or infinite.
    #[error("the UVs of triangle {triangle} of mesh {mesh} are not finite: {uvs:?}")]
    UvNotFinite {
        /// The mesh's index.
        mesh: usize,
        /// The triangle's index in it.
        triangle: usize,
        /// Its UVs.
        uvs: [[f32; 2]; 3],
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
