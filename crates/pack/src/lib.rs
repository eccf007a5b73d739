//! Packs triangles into GPU-ready bytes for occlusion queries.
//!
//! [`Triangles`] checks a mesh, and [`Scene::pack`] builds its BVH for the HLSL in [`INCLUDES`].
//! [`validate()`] checks such bytes, and [`BvhStats`] measures them. [`flat`] packs a few hundred
//! triangles without a BVH.

#![warn(missing_debug_implementations)]

mod bvh;
mod error;
pub mod flat;
mod grid;
mod lift;
mod origin;
mod polygon;
mod ray;
mod rounding;
mod scene;
mod triangles;
mod validate;

pub use error::Error;
pub use grid::Quantization;
pub use occlude_shaders::INCLUDES;
pub use ray::{Hit, Ray};
pub use scene::{Scene, SceneOptions, Storage};
pub use triangles::{Indices, Positions, Triangles};
pub use validate::{BvhStats, ValidationError, validate};
