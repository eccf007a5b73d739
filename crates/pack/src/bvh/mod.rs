//! Builds a four-wide BVH over AABBs. It does not know what they hold.
//!
//! [`binned_sah`] builds a binary BVH from the top, [`reinsertion`] improves it, and [`collapse`]
//! makes it four wide and orders the children. [`interval`] quantizes an AABB for the GPU.

mod binned_sah;
mod collapse;
pub(crate) mod interval;
mod reinsertion;

pub(crate) use collapse::{Child, Kind, bounds_of};
use obvhs::aabb::Aabb;

/// An AABB around a primitive, or around a part of one that was pre-split.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub bounds: Aabb,
    /// The one-sided area of what blocks rays in the AABB. Likely blockers are visited first.
    pub area: f32,
    pub primitive: u32,
}

/// The root's children. A leaf holds up to `leaf_size` references, from 1 to `COMPACT_LEAF_QUADS`.
pub(crate) fn build(references: &[Reference], leaf_size: u32) -> Vec<Child> {
    if references.is_empty() {
        return Vec::new();
    }
    let mut nodes = binned_sah::build(references, reinsertion::TOP_NODES);
    reinsertion::improve(&mut nodes);
    collapse::collapse(&nodes, references, leaf_size)
}
