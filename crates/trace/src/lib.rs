//! The tracer of occlude, written once over any GPU backend. `occlude-vk` and `occlude-cuda` open a [`Device`].
//!
//! | To | Start at |
//! |---|---|
//! | Get answers for a slice of rays | [`Tracer::occluded`] |
//! | Trace rays that lie on the device | [`Tracer::record`] and [`Device::submit`] |
//! | Build and refit a scene on the device | [`DynamicScene`] |
//! | Get the builder that suits the work | [`AdaptiveTracer`] |
//! | Trace strided tensors that lie on the device | [`arrays`] |
//! | Run long work in short submissions | [`Tracer::run_batches`] |
//! | Add a backend | [`backend::Backend`] |

#![warn(missing_debug_implementations)]

mod adaptive;
mod answer;
pub mod arrays;
pub mod backend;
mod batch;
mod buffer;
mod build;
mod commands;
mod device;
mod error;
mod limits;
mod origins;
pub mod query;
mod rows;
mod staging;
mod stream;
mod tracer;
mod workers;

pub use adaptive::AdaptiveTracer;
pub use answer::{Answer, InstanceHit};
pub use batch::{BatchSize, Progress};
pub use buffer::Buffer;
pub use build::{DynamicScene, MeshOptions, Update};
pub use commands::CommandList;
pub use device::{AsDevice, Device, Submission};
pub use error::Error;
pub use limits::{DeviceKind, Limits};
pub use origins::ByOrigin;
pub use tracer::Tracer;
pub use {occlude_pack as pack, occlude_shaders as shaders};
