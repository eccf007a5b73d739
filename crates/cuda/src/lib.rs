//! Runs occlude's kernels on NVIDIA's CUDA driver, which is loaded at run time. It is the CUDA
//! backend of [`occlude_trace`], and needs no toolkit.
//!
//! | To | Start at |
//! |---|---|
//! | Get a device for a [`Tracer`](occlude_trace::Tracer) | [`Device::open`] |
//! | Use memory that another library allocated | [`Device::wrap`] |
//! | Work in the order of that library's stream, with no wait | [`Device::stream`] |
//!
//! CUDA does not survive a fork. In the child, each call gives [`Error::Forked`], and nothing that
//! is dropped is freed.

#![allow(unsafe_code, reason = "this crate wraps CUDA")]
#![warn(missing_debug_implementations)]

// From the bottom up: driver, info, context; event, kernels, memory; launch, backend, stream,
// device. A module imports only from those below it.
mod backend;
mod context;
mod device;
mod driver;
mod event;
mod info;
mod kernels;
mod launch;
mod memory;
mod stream;

pub use device::Device;
pub use event::Mark;
pub use info::{DeviceInfo, devices};
pub use occlude_trace::{self as trace, Error};
pub use stream::Stream;

use occlude_trace::backend::lock;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/cuda.md")]
struct TheManualCompiles;
