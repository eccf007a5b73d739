//! Scenes, ray sets, an exact oracle, timing and reports for occlude's kernels.

mod error;
mod model;
mod oracle;
mod rays;

pub use error::Error;
pub use model::Model;
pub use oracle::{Oracle, Verdict};
pub use rays::{LeakRays, RaySet};
