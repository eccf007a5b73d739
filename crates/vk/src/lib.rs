//! Runs occlude's kernels on a Vulkan device. It is the Vulkan backend of [`occlude_trace`].
//!
//! | To | Start at |
//! |---|---|
//! | Get answers for a slice of rays | [`Tracer`] |
//! | Trace rays that lie on the device | [`Tracer::record`] |
//! | Record a trace on your own `ash` device | [`Device::lend`] and [`GpuScene`] |
//! | Run a flat kernel | [`FlatJob`] |
//! | Run a compute shader of your own | [`Pipeline`] and [`Device::run`] |
//!
//! ```
//! use occlude_vk::pack::{Ray, Scene, Triangles};
//! use occlude_vk::{Device, Tracer};
//!
//! let vertices = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
//! let scene = Scene::pack(&Triangles::indexed(&vertices, &[[0, 1, 2]])?, Default::default())?;
//! let tracer = Tracer::new(&Device::new()?, &scene)?;
//! let rays = [1.0, -1.0].map(|z| Ray::new([0.2, 0.2, 0.0], [0.0, 0.0, z]));
//! assert_eq!(tracer.occluded(&rays)?, [true, false]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![allow(unsafe_code, reason = "this crate wraps Vulkan")]
#![warn(missing_debug_implementations)]

// From the bottom up: instance, physical, context; memory, layout, pipeline, commands; queue,
// recording, backend, device; and the rest. A module imports only from those below it.
mod backend;
mod commands;
mod context;
mod device;
mod error;
mod executable;
mod flat;
mod instance;
mod layout;
mod lent;
mod loader;
mod memory;
mod physical;
mod pipeline;
mod queue;
mod recording;
pub mod testing;

pub use commands::Commands;
pub use device::{Device, DeviceOptions};
pub use executable::Executable;
pub use flat::{FlatJob, FlatRays, Job};
pub use lent::{GpuScene, Staging, Trace};
pub use occlude_trace::{
    AdaptiveTracer, Answer, Buffer, CommandList, DeviceKind, DynamicScene, Error, InstanceHit,
    Limits, MeshOptions, Progress, Submission, Tracer, Update, query,
};
pub use physical::{DeviceInfo, devices};
pub use pipeline::{Binding, Bound, Pipeline, Shader};
pub use recording::Recording;
pub use {ash, gpu_allocator, occlude_pack as pack, occlude_shaders as shaders};

/// The parts of a pipeline of any stage, for Vulkan calls of the caller's own. [`Device::context`]
/// makes them.
pub mod raw {
    pub use crate::context::{Context, Owned};
    pub use crate::error::failed;
    pub use crate::layout::{DescriptorSet, Layout};
}

use occlude_trace::backend::lock;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/embedding-device.md")]
#[doc = include_str!("../../../docs/embedding-shader.md")]
#[doc = include_str!("../../../docs/instances.md")]
#[doc = include_str!("../../../docs/wgsl.md")]
#[doc = include_str!("../../../docs/moving-scenes.md")]
struct TheManualCompiles;

/// Implements `Debug` as the type's name alone, where its fields are only handles.
macro_rules! debug_as_name {
    ($type:ty) => {
        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($type)).finish_non_exhaustive()
            }
        }
    };
}
use debug_as_name;
