//! Packs triangles into GPU-ready bytes for occlusion queries.

pub mod bake;
mod error;
mod grid;
#[doc(hidden)]
pub mod hierarchy;
mod lift;
mod ray;
mod rounding;
mod triangles;

pub use error::Error;
pub use grid::Quantization;
pub use ray::{Hit, Ray};
pub use triangles::{Indices, Positions, Triangles};
