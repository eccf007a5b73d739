//! Why work could not be done on the device.

use ash::vk;
use gpu_allocator::AllocationError;

/// Why work could not be done on the device.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Vulkan's loader or a driver is not installed.
    #[error(
        "no Vulkan driver was found ({0}); install your GPU's driver and the Vulkan loader, or \
         for a software driver on Debian and Ubuntu, libvulkan1 and mesa-vulkan-drivers"
    )]
    NoDriver(String),
    /// Validation was asked for, and its layer is not installed.
    #[error(
        "Vulkan's validation layer was not found; install the Vulkan SDK, or on Debian and \
         Ubuntu, vulkan-validationlayers"
    )]
    NoValidationLayer,
    /// No usable device fits what was asked for.
    #[error("no usable Vulkan device{}; choose one of these by number or name:\n{}",
        wanted.as_ref().map(|name| format!(" matches {name:?}")).unwrap_or_default(),
        found.join("\n"))]
    NoDevice {
        /// The number or name that was asked for.
        wanted: Option<String>,
        /// A line for each device, with the reason where it was rejected.
        found: Vec<String>,
    },
    /// The device lacks something that this call needs.
    #[error("this device does not support {0}")]
    Unsupported(String),
    /// Something exceeds one of the device's [`Limits`](crate::Limits).
    #[error("too large for this device: {size} {what}, where its limit is {limit}")]
    TooLarge {
        /// What is counted, such as "bytes in a storage buffer".
        what: &'static str,
        /// How many were needed.
        size: u64,
        /// How many are allowed.
        limit: u64,
    },
    /// The device's or the host's memory ran out.
    #[error("out of memory in {0}; close other programs that use the GPU, or use a smaller scene")]
    OutOfMemory(&'static str),
    /// The device was reset or removed. Drop everything made from it, and open it again.
    #[error("the Vulkan device was lost, as after a driver reset; try again")]
    DeviceLost,
    /// A kernel gave no answer for a ray, as when a software driver cuts a long walk short.
    #[error(
        "the driver stopped before it had answered ray {ray} (counting from 0); software drivers \
         limit a shader's loops, so use a real GPU"
    )]
    Unfinished {
        /// The first such ray.
        ray: usize,
    },
    /// An object of one [`Device`](crate::Device) was used with another.
    #[error("an object that was made on one device was used with another")]
    WrongDevice,
    /// The arguments of a call do not fit together.
    #[error("invalid argument: {0}")]
    InvalidArgument(String),
    /// What the validation layer reported.
    #[error("Vulkan validation failed:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
    /// A Vulkan call failed for another reason.
    #[error("{call} failed with {result:?}")]
    Vulkan {
        /// The Vulkan function.
        call: &'static str,
        /// What it returned.
        result: vk::Result,
    },
}

impl Error {
    pub(crate) const OUT_OF_HEAP: Self = Self::OutOfMemory("the host's heap");

    /// For `map_err`: the error for a failure of the Vulkan function `call`.
    #[doc(hidden)]
    pub fn of(call: &'static str) -> impl Fn(vk::Result) -> Self {
        move |result| match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_POOL_MEMORY => Self::OutOfMemory(call),
            result => Self::Vulkan { call, result },
        }
    }

    pub(crate) fn of_allocator(error: AllocationError) -> Self {
        match error {
            // The allocator reports exhausted host memory as `Internal`.
            AllocationError::OutOfMemory | AllocationError::Internal(_) => {
                Self::OutOfMemory("vkAllocateMemory")
            }
            AllocationError::FailedToMap(_) => Self::OutOfMemory("vkMapMemory"),
            other => Self::Unsupported(format!("an allocation ({other})")),
        }
    }
}

/// Refuses a `size` above its `limit`.
pub(crate) fn within(what: &'static str, size: u64, limit: impl Into<u64>) -> Result<(), Error> {
    let limit = limit.into();
    if size > limit { Err(Error::TooLarge { what, size, limit }) } else { Ok(()) }
}

/// Refuses arguments for which `holds` is false.
pub(crate) fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::InvalidArgument(otherwise())) }
}
