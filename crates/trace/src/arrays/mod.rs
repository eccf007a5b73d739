//! Queries on strided arrays that lie on the device, as tensor libraries hold them. The kernels are
//! in `entry/arrays/`.
//!
//! [`Tracer::record_arrays`](crate::Tracer::record_arrays) reads [`Rays`] where they lie, and
//! [`Array::record_gather`] and [`Array::record_transforms`] pack the input of a
//! [`DynamicScene`](crate::DynamicScene).

#![allow(unsafe_code, reason = "vouches for the accesses of the array kernels")]

mod array;
mod queries;
mod transforms;

pub use array::{Array, Element, Shape};
pub use queries::{Operand, Rays, Results, SurfaceHit};
pub use transforms::AFFINE_TOLERANCE;
