//! Checks a scene's bytes, whichever builder wrote them.

mod cells;
mod coverage;
mod cutouts;
mod decode;
mod error;
mod frames;
mod instances;
mod mesh;
mod stats;

pub use error::ValidationError;
pub use instances::validate_instanced;
pub use stats::BvhStats;

use crate::Triangles;

/// Checks that traversing `bytes` is safe, and gives the guaranteed answers for `triangles`.
///
/// Every address must be in bounds and aligned, the depth must fit the stack, and the header's bound
/// on iterations must suffice. The leaves must hold every triangle that can block a ray and no other,
/// under its own index, and its AABBs must cover it with the padding that rounding needs. The cells
/// of a pre-split triangle must count each hit once, and skipping the twins must leave a closed mesh closed.
///
/// Any bytes may be passed, at any alignment.
pub fn validate(bytes: &[u8], triangles: &Triangles) -> Result<(), ValidationError> {
    let bvh = decode::decode(decode::Units::new(bytes)?)?;
    if bvh.transforms.is_some() {
        return Err(ValidationError::WrongKind);
    }
    mesh::check(&bvh, triangles)
}
