//! What can be wrong with a scene's bytes.

use occlude_shaders::layout::BVH_DEPTH;

/// The first fault found in a scene's bytes. Addresses count units of 16 bytes, and triangles
/// count from 0 in the mesh's order.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ValidationError {
    /// This many bytes are not whole units.
    #[error("{0} bytes are not a whole number of 16-byte units")]
    Length(usize),
    /// The first word is not a tag of this release.
    #[error("the first word is {0:#010x}, which marks no scene of this release")]
    UnknownTag(u32),
    /// The traversal would read this part of the layout at this address, which is outside the bytes.
    #[error("the {0} at address {1} lies outside the bytes")]
    OutOfBounds(&'static str, i64),
    /// This field of the header is not finite, or outside its range.
    #[error("the header's {0} is out of range")]
    Header(&'static str),
    /// The header allows fewer iterations than a traversal may need.
    #[error("the header allows {allowed} iterations, but a traversal may need {needed}")]
    IterationBound {
        /// The header's bound.
        allowed: u32,
        /// One for each node, two for each quad or instance, and one for each mesh that is entered.
        needed: u64,
    },
    /// A node of an instanced scene lies at this odd address.
    #[error("the node at address {0} is not aligned to 32 bytes")]
    MisalignedNode(i64),
    /// The node at this address has two parents, or is its own ancestor.
    #[error("the node at address {0} is reached twice")]
    SharedNode(i64),
    /// The node at this address would overflow the traversal's stack.
    #[error("the node at address {0} lies deeper than the stack's {BVH_DEPTH} levels")]
    TooDeep(i64),
    /// An AABB of the node at this address would overflow the slab test.
    #[error("an AABB of the node at address {0} is not finite, or far outside the scene")]
    BadAabb(i64),
    /// The oriented node at this address could round a ray by more than it widens it.
    #[error("the frame of the oriented node at address {0} is out of range")]
    BadFrame(i64),
    /// A vertex of the record at this address is not finite, or beyond what the header allows.
    #[error("a vertex at address {0} is not finite, or exceeds the header's largest coordinate")]
    BadVertex(i64),
    /// A vertex of the record at this address rounds as it is decoded, so compilers may disagree on it.
    #[error("a vertex at address {0} does not decode exactly from the grid")]
    InexactGrid(i64),
    /// The record at this address holds a triangle that the mesh does not.
    #[error("a triangle at address {0} is not one of the mesh's")]
    ForeignTriangle(i64),
    /// The primitive ID table misnames a triangle of the record at this address, or its vertex order.
    #[error("a triangle at address {0} does not match its entry in the primitive ID table")]
    WrongPrimitiveId(i64),
    /// No leaf holds this triangle.
    #[error("triangle {0} is in no leaf")]
    MissingTriangle(usize),
    /// A ray could hit this triangle and miss its AABBs.
    #[error("triangle {0} is not covered by its AABBs with their padding")]
    UncoveredTriangle(usize),
    /// A hit on this triangle could count twice or not at all.
    #[error("the cells of triangle {0} do not partition space, or reach beyond their AABBs")]
    BadCells(usize),
    /// The mesh is closed, but not without the triangles that are marked as twins.
    #[error("skipping the twins would open the closed mesh")]
    BadTwins,
    /// The bytes are an instanced scene where a mesh is due, or the reverse.
    #[error(
        "the bytes are of the wrong kind: an instanced scene needs `validate_instanced`, and its meshes exact storage, primitive ID tables and no oriented nodes"
    )]
    WrongKind,
    /// The leaf at this address names an instance that does not exist, or that another leaf names too.
    #[error("the leaf at address {0} names no instance, or one that has a leaf already")]
    ForeignInstance(i64),
    /// No leaf holds this instance, although it can block a ray.
    #[error("instance {0} is in no leaf")]
    MissingInstance(usize),
    /// This instance is stored with another transform or mask, or names no mesh.
    #[error("instance {0} does not match its stored transform, mask or mesh")]
    WrongInstance(usize),
    /// A ray could hit this instance and miss its mesh's AABBs.
    #[error("the inverse of instance {0} is out of range, or its margins do not cover its error")]
    BadInverse(usize),
    /// A ray could hit this instance and miss its AABBs in the top level.
    #[error("instance {0} is not covered by its AABBs with their padding")]
    UncoveredInstance(usize),
    /// This triangle is stored with other UVs, alphas or another alpha mask.
    #[error("the cut-out of triangle {0} is not the caller's")]
    WrongCutout(usize),
    /// A fault within the mesh of this index. Addresses of its own parts count from its start.
    #[error("in mesh {0}, {1}")]
    InMesh(usize, Box<ValidationError>),
}
