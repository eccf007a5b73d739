//! Packs triangles into GPU-ready bytes for occlusion queries.

mod error;
mod grid;
mod lift;
mod ray;
mod rounding;
mod triangles;

pub use error::Error;
pub use grid::Quantization;
pub use ray::{Hit, Ray};
pub use triangles::{Indices, Positions, Triangles};
