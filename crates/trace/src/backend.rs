//! What a backend provides: memory, submission and waiting. It holds no algorithm.

#![allow(unsafe_code, reason = "the tracer's soundness rests on a backend's promises")]

use crate::buffer::Buffer;
use crate::commands::CommandList;
use crate::error::Error;
use crate::limits::{DeviceKind, Limits};
use std::fmt::Debug;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use crate::buffer::Allocation;
pub use crate::commands::Command;
pub use crate::error::{require, within};

/// Where a buffer lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Where kernels read fastest.
    Device,
    /// Cached, coherent host memory that kernels can reach, mapped at a multiple of 256 bytes.
    Host,
}

/// A GPU API, as the tracer needs it.
///
/// # Safety
/// Each method does as it says, here and in [`Fence`].
pub unsafe trait Backend: Debug + Send + Sync {
    /// The kind of the device.
    fn kind(&self) -> DeviceKind;

    /// Whether it runs the programs with work stealing, and not their plain twins.
    fn has_work_stealing(&self) -> bool;

    /// The limits in force.
    fn limits(&self) -> &Limits;

    /// A buffer of `bytes` bytes, which may be 0, with unspecified contents.
    fn allocate(&self, bytes: u64, memory: Memory) -> Result<Buffer, Error>;

    /// Starts the commands, which see all that earlier submissions wrote, and keeps their buffers
    /// alive until they have run. It compiles each program once, at its first use. After an error
    /// nothing runs.
    fn submit(&self, list: CommandList) -> Result<Box<dyn Fence>, Error>;
}

/// A backend's submitted work. Dropping it waits for the work.
pub trait Fence: Debug + Send {
    /// Whether [`Fence::wait`] would return at once.
    fn is_finished(&self) -> bool;

    /// Blocks until the work has ended, and the host sees what it wrote to [`Memory::Host`].
    fn wait(self: Box<Self>) -> Result<(), Error>;
}

/// Locks state that a panic cannot leave half-changed, so that poison means nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
