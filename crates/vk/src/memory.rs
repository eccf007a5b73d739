//! Vulkan buffers behind the tracer's [`Buffer`].

use crate::context::{Context, Owned};
use crate::error::{allocation_failed, failed};
use crate::lock;
use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{self, AllocationCreateDesc, AllocationScheme};
use occlude_trace::backend::{Allocation, Memory, require, within};
use occlude_trace::{Buffer, Error};
use std::ptr::NonNull;
use std::sync::Arc;

/// Vulkan has no empty buffers, so sizes are rounded up to a multiple of this.
pub(crate) const GRANULE: u64 = 16;

/// A device need allow only 4,096 allocations, and so many of this size are 64 GiB.
const WORTH_DEDICATING: u64 = 16 << 20;

struct VulkanBuffer {
    raw: vk::Buffer,
    /// Where the caller's range starts in an imported buffer.
    offset: u64,
    /// `None` for an imported buffer.
    owned: Option<(Owned<vk::Buffer>, Block)>,
    context: Arc<Context>,
}

impl Allocation for VulkanBuffer {
    fn mapped(&self) -> Option<NonNull<u8>> {
        Some(self.owned.as_ref()?.1.allocation.mapped_ptr()?.cast())
    }
}

struct Block {
    allocation: vulkan::Allocation,
    context: Arc<Context>,
}

impl Drop for Block {
    fn drop(&mut self) {
        // This fails only for an allocation of another allocator.
        let _ = lock(&self.context.allocator).free(std::mem::take(&mut self.allocation));
    }
}

/// A buffer that can be copied, and bound as a storage, uniform or uniform texel buffer.
pub(crate) fn allocate(
    context: &Arc<Context>,
    size: u64,
    memory: Memory,
    more_usage: vk::BufferUsageFlags,
) -> Result<Buffer, Error> {
    type Usage = vk::BufferUsageFlags;
    let padded = size.max(1).checked_next_multiple_of(GRANULE).unwrap_or(u64::MAX);
    within("bytes in one allocation", padded, context.limits().allocation_bytes)?;
    let usage = Usage::STORAGE_BUFFER
        | Usage::UNIFORM_BUFFER
        | Usage::UNIFORM_TEXEL_BUFFER
        | Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST;
    let info = vk::BufferCreateInfo::default().size(padded).usage(usage | more_usage);
    // SAFETY: the size is not zero, and a submission keeps its buffers until it has run.
    let (raw, mut requirements) = unsafe {
        let raw = context.raw.create_buffer(&info, None).map_err(failed("vkCreateBuffer"))?;
        let requirements = context.raw.get_buffer_memory_requirements(raw);
        (context.own(raw, ash::Device::destroy_buffer), requirements)
    };
    requirements.alignment = requirements.alignment.max(256);
    // In an allocation of its own, a scene beyond the H100's cache traces incoherent rays half again as fast.
    let allocation_scheme = match memory {
        Memory::Device if padded >= WORTH_DEDICATING => {
            AllocationScheme::DedicatedBuffer(raw.raw())
        }
        _ => AllocationScheme::GpuAllocatorManaged,
    };
    let allocate = |location| {
        lock(&context.allocator).allocate(&AllocationCreateDesc {
            name: "occlude",
            requirements,
            location,
            linear: true,
            allocation_scheme,
        })
    };
    let in_host = || allocate(MemoryLocation::GpuToCpu);
    let allocation = match memory {
        // An integrated GPU's own heap can be a few hundred megabytes.
        Memory::Device => allocate(MemoryLocation::GpuOnly).or_else(|_| in_host()),
        Memory::Host => in_host(),
    };
    let block =
        Block { allocation: allocation.map_err(allocation_failed)?, context: context.clone() };
    let at = &block.allocation;
    // SAFETY: the memory was allocated to this buffer's requirements, and outlives it.
    unsafe { context.raw.bind_buffer_memory(raw.raw(), at.memory(), at.offset()) }
        .map_err(failed("vkBindBufferMemory"))?;
    let (raw, owned) = (raw.raw(), Some((raw, block)));
    Ok(Buffer::new(VulkanBuffer { raw, offset: 0, owned, context: context.clone() }, size))
}

/// # Safety
/// As for [`Device::import`](crate::Device::import).
pub(crate) unsafe fn import(
    context: &Arc<Context>,
    vk::DescriptorBufferInfo { buffer: raw, offset, range }: vk::DescriptorBufferInfo,
) -> Result<Buffer, Error> {
    require(range != vk::WHOLE_SIZE, || {
        "a range must be given in bytes, not as WHOLE_SIZE".into()
    })?;
    Ok(Buffer::new(VulkanBuffer { raw, offset, owned: None, context: context.clone() }, range))
}

/// The handle and the range of a buffer, which must be this device's.
pub(crate) fn descriptor(
    context: &Context,
    buffer: &Buffer,
) -> Result<vk::DescriptorBufferInfo, Error> {
    let (memory, offset) = buffer.allocation::<VulkanBuffer>().ok_or(Error::WrongDevice)?;
    context.check_same(&memory.context)?;
    let whole = vk::DescriptorBufferInfo::default().buffer(memory.raw);
    match buffer.size() {
        // A descriptor cannot be empty, and the padding stands in.
        0 if memory.owned.is_some() => Ok(whole.range(GRANULE)),
        0 => Err(Error::InvalidArgument("an empty range cannot be bound".into())),
        size => Ok(whole.offset(memory.offset + offset).range(size)),
    }
}
