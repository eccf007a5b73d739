//! Packs triangles into GPU-ready bytes for occlusion queries.
//!
//! [`Triangles`] checks a mesh, and [`Scene::pack`] builds its BVH for the HLSL in [`INCLUDES`],
//! or for the same as [`WGSL`].
//! [`Scene::instanced`] places meshes many times, and [`Scene::with_cutouts`] adds alpha masks.
//! An [`assembly`] picks among these for a model from a file.
//! [`validate()`] checks such bytes, and [`BvhStats`] measures them. [`flat`] packs a few hundred
//! triangles without a BVH.

#![warn(missing_debug_implementations)]

mod aabb;
pub mod assembly;
mod bvh;
mod disjoint_sets;
mod error;
pub mod flat;
mod grid;
mod instances;
mod lift;
mod origin;
mod parallel;
mod polygon;
mod ray;
mod rounding;
mod scene;
mod triangles;
mod validate;

// Shared with `occlude-bake`.
#[doc(hidden)]
pub use disjoint_sets::DisjointSets;
pub use error::Error;
pub use grid::Quantization;
pub use instances::{
    AlphaMask, Cutout, Cutouts, Geometry, IDENTITY, Instance, TopLevel, Transform, Wrap,
    world_vertex,
};
pub use occlude_shaders::{INCLUDES, WGSL};
pub use ray::{Hit, Ray};
pub use scene::{Scene, SceneOptions, Storage};
pub use triangles::{Indices, Positions, Triangles};
pub use validate::{BvhStats, ValidationError, validate, validate_instanced};
