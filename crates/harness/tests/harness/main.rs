//! The oracle and the ray sets on their own, then every kernel against the oracle.
//!
//! `OCCLUDE_KERNELS=DIR` tests a folder that `cargo xtask shaders --out` wrote.
//! `OCCLUDE_DEVICE=cuda` runs the same tests on CUDA, but for those of the flat kernels and examples.
//! `OCCLUDE_VALIDATION=0` waives the validation layer, on a machine that lacks it.

mod adaptive;
mod array_scenes;
mod arrays;
mod building;
mod cases;
mod crossings;
mod cutouts;
mod fast_math;
mod flat;
mod instances;
mod leaks;
mod lift;
mod meaning;
mod oracle;
mod oriented;
mod rays;
mod report;
mod rows;
mod suite;
mod support;
mod top_level;
mod traversal;
mod visible;
