//! The oracle and the ray sets on their own, then every kernel against the oracle.
//!
//! `OCCLUDE_KERNELS=DIR` tests a folder that `cargo xtask shaders --out` wrote.

mod cases;
mod flat;
mod meaning;
mod oracle;
mod rays;
mod report;
mod suite;
mod support;
