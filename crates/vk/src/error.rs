//! Vulkan's failures as the tracer's errors.

use ash::vk;
use gpu_allocator::AllocationError;
use occlude_trace::Error;

/// For `map_err`: the error for a failure of the Vulkan function `call`.
pub fn failed(call: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| match result {
        vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
        vk::Result::ERROR_OUT_OF_HOST_MEMORY
        | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
        | vk::Result::ERROR_OUT_OF_POOL_MEMORY => Error::OutOfMemory(call),
        result => Error::Driver { call, result: format!("{result:?}") },
    }
}

pub(crate) fn allocation_failed(error: AllocationError) -> Error {
    match error {
        // The allocator reports exhausted host memory as `Internal`.
        AllocationError::OutOfMemory | AllocationError::Internal(_) => {
            Error::OutOfMemory("vkAllocateMemory")
        }
        AllocationError::FailedToMap(_) => Error::OutOfMemory("vkMapMemory"),
        other => Error::Unsupported(format!("an allocation ({other})")),
    }
}

pub(crate) fn no_driver(cause: impl std::fmt::Display) -> Error {
    Error::NoDriver(format!(
        "no Vulkan driver was found ({cause}); install your GPU's driver and the Vulkan loader, or \
         for a software driver on Debian and Ubuntu, libvulkan1 and mesa-vulkan-drivers"
    ))
}

pub(crate) const NO_VALIDATION_LAYER: &str = "Vulkan's validation layer was not found; install \
    the Vulkan SDK, or on Debian and Ubuntu, vulkan-validationlayers";
