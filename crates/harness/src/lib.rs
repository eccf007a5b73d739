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

mod bench;
mod check;
mod contender;
mod counters;
mod entrant;
mod error;
mod flat;
mod leaks;
mod model;
mod oracle;
mod rays;
mod report;
mod suite;
mod timing;

pub use bench::Bench;
pub use error::Error;
pub use model::Model;
pub use oracle::{Oracle, Verdict};
pub use rays::{LeakRays, RaySet};
pub use report::{
    Claim, DeviceSummary, Errors, HostTrip, LeakCount, Loss, Measurement, Outcome, Picture, Report,
    Skipped, Work,
};
pub use suite::{Rays, SuiteOptions};
pub use timing::Timing;

// These serve xtask, and are no promise to users.
#[doc(hidden)]
pub use {bench::matching, report::markdown};
