//! Builds a four-wide BVH over AABBs. It does not know what they hold.
//!
//! [`binned_sah`] builds a binary BVH from the top, [`reinsertion`] improves it, and [`collapse`]
//! makes it four wide and orders the children. [`encode`](mod@encode) writes the nodes for the GPU,
//! where their [`format`](mod@format) puts them, with each AABB quantized by [`interval`].
//! Subtrees of [`oriented`] nodes come ready-made.

mod binned_sah;
mod collapse;
mod encode;
mod format;
pub(crate) mod interval;
mod oriented;
mod reinsertion;

pub(crate) use collapse::{Arena, Child, Kind, Node, any_hit_estimate, bounds_of, max_nodes};
pub(crate) use encode::{ADDRESS_LIMIT, Encoded, Output, Unit, encode};
pub(crate) use format::Format;
pub(crate) use oriented::{Frame, ORIENTED_COST, Subtree, least_reach};

use glam::DVec3;
use obvhs::aabb::Aabb;
use occlude_shaders::layout::{COORDINATE_PADDING, VERTEX_ERROR, gamma};

/// An AABB around a primitive, or around a part of one that was pre-split.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub bounds: Aabb,
    /// The one-sided area of what blocks rays in the AABB. Likely blockers are visited first.
    pub area: f32,
    /// The work of testing it, in nodes or quads.
    pub cost: f32,
    pub primitive: u32,
}

/// Pads for the rounding of the slab test, and of the triangle test on a quad of this size: see docs/numerics.md.
pub(crate) fn padded(min: DVec3, max: DVec3, size: f32) -> Aabb {
    let (min, max) = (min.as_vec3a(), max.as_vec3a());
    let padding = size * gamma(VERTEX_ERROR) as f32
        + min.abs().max(max.abs()) * gamma(COORDINATE_PADDING) as f32;
    Aabb::new(min - padding, max + padding)
}

/// The root's children. The references include those of the `subtrees`.
pub(crate) fn build<'a>(
    references: &[Reference],
    subtrees: &[Subtree<'a>],
    format: Format,
    arena: &'a Arena,
) -> &'a [Child<'a>] {
    if references.is_empty() {
        return &[];
    }
    let mut nodes = binned_sah::build(references, reinsertion::TOP_NODES);
    reinsertion::improve(&mut nodes);
    collapse::collapse(&nodes, references, subtrees, format, arena)
}
