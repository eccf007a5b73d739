//! Scenes, ray sets, an exact oracle, timing and reports for occlude's kernels.
//!
//! ```no_run
//! use occlude_harness::{Bench, Measurement, Model};
//!
//! let device = occlude_vk::Device::new()?;
//! let report = Bench::new(&device).flat(&[Model::torus()])?;
//! println!("{:?}", Measurement::recommended(&report.results).map(|best| &best.kernel));
//! # Ok::<(), occlude_harness::Error>(())
//! ```

#![warn(missing_debug_implementations)]

mod bench;
mod builds;
mod check;
mod counters;
mod error;
mod flat;
mod job;
mod kernel;
mod leaks;
mod model;
mod oracle;
mod prepared;
mod rays;
mod repeatable;
mod report;
mod room;
mod run;
mod suite;
mod timing;
mod transform;
mod wgsl;

pub use bench::{Bench, SEED, matching};
pub use error::Error;
pub use job::{BvhJob, Counters};
pub use model::Model;
pub use oracle::{Oracle, Verdict};
pub use rays::{LeakRays, RaySet};
pub use report::{
    BuildTime, Claim, DeviceSummary, Errors, HostTrip, LeakCount, Loss, Measurement, Outcome,
    ParityCount, Picture, Report, Skipped, Work, markdown,
};
pub use suite::{Rays, SuiteOptions};
pub use timing::Timing;
pub use wgsl::{Uploaded, WgslRuntime};
