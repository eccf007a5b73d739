//! Scenes and queries from strided arrays that lie on the device, as tensor libraries hold them. The
//! kernels are in `entry/arrays/`.
//!
//! [`Tracer::record_arrays`](crate::Tracer::record_arrays) reads [`Rays`] where they lie, and an
//! [`ArrayScene`] follows vertices and transforms with no help from the host.

#![allow(unsafe_code, reason = "vouches for the accesses of the array kernels")]

mod array;
mod positions;
mod queries;
mod report;
mod scene;
mod track;

pub use array::{Array, Element, Shape, Table};
pub use positions::AFFINE_TOLERANCE;
pub use queries::{Operand, Rays, Results, SurfaceHit};
pub use report::Findings;
pub use scene::{ArrayScene, Changes, MeshChange};
