//! Packs triangles into GPU-ready bytes for occlusion queries.

pub mod bake;
mod error;
pub mod flat;
mod grid;
#[doc(hidden)]
pub mod hierarchy;
mod lift;
mod origin;
mod ray;
mod rounding;
mod tree;
mod triangles;

pub use error::Error;
pub use grid::Quantization;
pub use occlude_shaders::INCLUDES;
pub use ray::{Hit, Ray};
pub use tree::{Scene, SceneOptions, Storage};
pub use triangles::{Indices, Positions, Triangles};
