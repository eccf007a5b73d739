//! Queries against a packed tree.

mod job;
mod launch;
mod scene;
mod stream;
mod tracer;

pub use job::TreeJob;
pub use launch::Trace;
pub use scene::{GpuScene, Staging};
pub use tracer::Tracer;
