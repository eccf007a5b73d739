//! Runs occlude's kernels on a Vulkan device.
//!
//! | To | Start at |
//! |---|---|
//! | Get answers for a slice of rays | [`Tracer`] |
//! | Record a trace on your own `ash` device | [`Device::lend`] and [`GpuScene`] |
//! | Run and time a flat kernel | [`FlatJob`] |
//! | Run a shader of your own | [`Pipeline`] and [`Device::run`] |

#![allow(unsafe_code, reason = "this crate wraps Vulkan")]

mod answer;
mod bake;
mod buffer;
mod commands;
mod device;
mod error;
mod executable;
mod flat;
mod instance;
mod job;
mod layout;
mod loader;
mod pace;
mod physical;
mod pipeline;
mod render;
mod submit;
#[doc(hidden)]
pub mod testing;
mod tree;

pub use answer::Answer;
pub use buffer::Buffer;
pub use commands::Commands;
pub use device::{Device, DeviceOptions};
pub use error::Error;
pub use executable::Executable;
pub use flat::{FlatJob, FlatRays};
pub use job::{GpuRays, Job};
pub use physical::{DeviceInfo, DeviceKind, Limits, devices};
pub use pipeline::{Binding, Bound, Pipeline, Shader};
pub use render::View;
pub use tree::{GpuScene, Staging, Trace, Tracer, TreeJob};
pub use {ash, gpu_allocator, occlude_pack as pack, occlude_shaders as shaders};

// What is hidden serves the workspace's other crates, and is no promise to users.
#[doc(hidden)]
pub use {answer::Counters, device::Owned, job::RayRun, layout::Layout};

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/embedding-device.md")]
#[doc = include_str!("../../../docs/embedding-shader.md")]
struct TheManualCompiles;

/// Nothing that this crate guards is left half-changed by a panic, so poison means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
