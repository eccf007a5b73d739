//! Packs triangles into GPU-ready bytes for occlusion queries.

mod error;
mod ray;
mod triangles;

pub use error::Error;
pub use ray::{Hit, Ray};
pub use triangles::{Indices, Positions, Triangles};
