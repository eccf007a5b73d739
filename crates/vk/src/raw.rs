//! The parts of a pipeline of any stage, for Vulkan calls of the caller's own on a [`Device`].

use crate::context::Destroy;
use crate::device::Device;
use crate::memory::allocate;
use ash::vk;
use occlude_trace::backend::Memory;
use occlude_trace::{Buffer, Error};

pub use crate::context::Owned;
pub use crate::error::failed;
pub use crate::layout::{DescriptorSet, Layout};

/// Takes over `handle`, and calls `destroy` on it when the result is dropped. That is one of ash's
/// methods, such as [`ash::Device::destroy_pipeline`].
///
/// # Safety
/// `destroy` is sound to call then: the handle is this device's, and no longer in use.
pub unsafe fn own<H: Copy>(device: &Device, handle: H, destroy: Destroy<H>) -> Owned<H> {
    // SAFETY: the caller's promise.
    unsafe { device.context().own(handle, destroy) }
}

/// A device-local buffer with more uses than binding and copying.
///
/// # Safety
/// The device has enabled the features that `usage` needs.
pub unsafe fn buffer(
    device: &Device,
    usage: vk::BufferUsageFlags,
    size: u64,
) -> Result<Buffer, Error> {
    allocate(device.context(), size, Memory::Device, usage)
}

/// A layout whose binding `i` is one descriptor of `types[i]`.
///
/// # Safety
/// The device allows this stage, these descriptors and this many bytes of push constants.
pub unsafe fn layout(
    device: &Device,
    stage: vk::ShaderStageFlags,
    types: &[vk::DescriptorType],
    push_bytes: u32,
) -> Result<Layout, Error> {
    // SAFETY: the caller's promise.
    unsafe { Layout::new(device.context(), stage, types, push_bytes) }
}

/// A shader module of `spirv`, which may lie at any alignment.
///
/// # Safety
/// The SPIR-V is valid for this device.
pub unsafe fn shader_module(
    device: &Device,
    spirv: &[u8],
) -> Result<Owned<vk::ShaderModule>, Error> {
    // SAFETY: the caller's promise.
    unsafe { crate::layout::shader_module(device.context(), spirv) }
}
