//! Buffers on the device and on the host, and copies between them.

use crate::device::Core;
use crate::error::within;
use crate::{Device, Error, Owned, lock};
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use std::sync::Arc;
use std::time::Duration;

/// Kernels read whole `uint4`s, and Vulkan has no empty buffers.
pub(crate) const GRANULE: u64 = 16;
/// The most host memory that one upload or download borrows.
const STAGING_BYTES: u64 = 32 << 20;

/// Device memory that kernels can bind as a storage, uniform or uniform texel buffer. Clones
/// share it.
#[derive(Clone)]
pub struct Buffer(Arc<Inner>);

struct Inner {
    raw: Owned<vk::Buffer>,
    memory: Memory,
    size: u64,
}

struct Memory {
    allocation: Allocation,
    core: Arc<Core>,
}

impl Drop for Memory {
    fn drop(&mut self) {
        // This fails only for an allocation of another allocator.
        let _ = lock(&self.core.allocator).free(std::mem::take(&mut self.allocation));
    }
}

impl Buffer {
    fn new(
        device: &Device,
        size: u64,
        location: MemoryLocation,
        more_usage: vk::BufferUsageFlags,
    ) -> Result<Self, Error> {
        type Usage = vk::BufferUsageFlags;
        let core = &device.core;
        within("bytes in one allocation", padded(size), core.limits().allocation_bytes)?;
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let mut info = vk::BufferCreateInfo::default().size(padded(size)).usage(usage | more_usage);
        if let families @ [_, _, ..] = core.families() {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(families);
        }
        // SAFETY: the size is not zero, and commands borrow a buffer until they have run.
        let (raw, mut requirements) = unsafe {
            let raw = core.raw.create_buffer(&info, None).map_err(Error::of("vkCreateBuffer"))?;
            let requirements = core.raw.get_buffer_memory_requirements(raw);
            (device.own(raw, ash::Device::destroy_buffer), requirements)
        };
        // Mapped memory is then aligned for any type that kernels share with the host.
        requirements.alignment = requirements.alignment.max(256);
        let allocate = |location| {
            lock(&core.allocator).allocate(&AllocationCreateDesc {
                name: "occlude",
                requirements,
                location,
                linear: true,
                allocation_scheme: AllocationScheme::GpuAllocatorManaged,
            })
        };
        let allocation = match allocate(location) {
            // An integrated GPU's own heap can be a few hundred megabytes.
            Err(_) if location == MemoryLocation::GpuOnly => allocate(MemoryLocation::GpuToCpu),
            allocation => allocation,
        };
        let allocation = allocation.map_err(Error::of_allocator)?;
        let memory = Memory { allocation, core: core.clone() };
        let at = &memory.allocation;
        // SAFETY: the memory was allocated to this buffer's requirements, and outlives it.
        unsafe { core.raw.bind_buffer_memory(raw.raw(), at.memory(), at.offset()) }
            .map_err(Error::of("vkBindBufferMemory"))?;
        Ok(Self(Arc::new(Inner { raw, memory, size })))
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// The handle.
    pub fn raw(&self) -> vk::Buffer {
        self.0.raw.raw()
    }

    /// All of the buffer, as a descriptor takes it.
    pub fn whole(&self) -> vk::DescriptorBufferInfo {
        vk::DescriptorBufferInfo { buffer: self.raw(), offset: 0, range: padded(self.size()) }
    }

    pub(crate) fn core(&self) -> &Core {
        &self.0.raw.core
    }
}

fn padded(size: u64) -> u64 {
    size.max(1).checked_next_multiple_of(GRANULE).unwrap_or(u64::MAX)
}

/// Cached, coherent host memory that the device can reach.
pub(crate) struct HostBuffer(Buffer);

impl HostBuffer {
    pub fn new(device: &Device, size: u64) -> Result<Self, Error> {
        Buffer::new(device, size, MemoryLocation::GpuToCpu, Default::default()).map(Self)
    }

    pub fn buffer(&self) -> &Buffer {
        &self.0
    }

    /// # Safety
    /// No submitted work that uses the buffer is unfinished while the slice lives.
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        let Inner { memory, size, .. } = &*self.0.0;
        memory.allocation.mapped_ptr().map_or(&mut [], |start| {
            // SAFETY: the mapping covers `size` bytes, and only this method reaches it.
            unsafe { std::slice::from_raw_parts_mut(start.as_ptr().cast(), *size as usize) }
        })
    }
}

impl Device {
    /// A device-local buffer of `size` bytes, whose contents are unspecified.
    pub fn buffer(&self, size: u64) -> Result<Buffer, Error> {
        Buffer::new(self, size, MemoryLocation::GpuOnly, Default::default())
    }

    /// The same with more uses than binding and copying.
    ///
    /// # Safety
    /// The device has enabled the features that `usage` needs.
    #[doc(hidden)]
    pub unsafe fn buffer_for(
        &self,
        usage: vk::BufferUsageFlags,
        size: u64,
    ) -> Result<Buffer, Error> {
        Buffer::new(self, size, MemoryLocation::GpuOnly, usage)
    }

    /// A device-local buffer that holds `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer, Error> {
        let buffer = self.buffer(size_of_val(data) as u64)?;
        self.write(&buffer, data)?;
        Ok(buffer)
    }

    /// Copies `data` to the start of `buffer`, and waits until it is there.
    pub fn write<T: Pod>(&self, buffer: &Buffer, data: &[T]) -> Result<(), Error> {
        let data: &[u8] = bytemuck::cast_slice(data);
        let (mut staging, step) = self.staging(data.len())?;
        for (at, piece) in (0..).step_by(step).zip(data.chunks(step)) {
            // SAFETY: `run` has waited for the last copy.
            let staged = unsafe { staging.bytes() };
            staged[..piece.len()].copy_from_slice(piece);
            let size = piece.len() as u64;
            self.run(|commands| commands.copy(staging.buffer(), 0, buffer, at, size))?;
        }
        Ok(())
    }

    /// Copies back all the whole `T`s that `buffer` holds.
    pub fn download<T: Pod>(&self, buffer: &Buffer) -> Result<Vec<T>, Error> {
        let mut data =
            zeroed_vec((buffer.size() as usize).checked_div(size_of::<T>()).unwrap_or(0))?;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut data);
        let (mut staging, step) = self.staging(bytes.len())?;
        for (at, piece) in (0..).step_by(step).zip(bytes.chunks_mut(step)) {
            let size = piece.len() as u64;
            self.run(|commands| commands.copy(buffer, at, staging.buffer(), 0, size))?;
            // SAFETY: `run` has waited for the copy.
            piece.copy_from_slice(&unsafe { staging.bytes() }[..piece.len()]);
        }
        Ok(data)
    }

    /// Measures the bytes a second that the device copies from the host memory that suits it best.
    /// No transfer of rays can be faster. It takes a fraction of a second.
    #[doc(hidden)]
    pub fn upload_rate(&self) -> Result<f64, Error> {
        const COPIES: u32 = 8;
        const ROUNDS: usize = 4;
        let (mut staging, size) = self.staging(usize::MAX)?;
        // SAFETY: the buffer is new. Pages that were never written might all be one page.
        unsafe { staging.bytes() }.fill(1);
        let (from, to) = (staging.buffer(), self.buffer(size as u64)?);
        let mut best = Duration::MAX;
        for queue in [self.compute_queue()?, self.copy_queue()?].repeat(ROUNDS) {
            best = best.min(queue.run(self, |commands| {
                (0..COPIES).try_for_each(|_| commands.copy(from, 0, &to, 0, to.size()))
            })?);
        }
        Ok(size as f64 * f64::from(COPIES) / best.as_secs_f64())
    }

    /// A buffer through which `bytes` can pass, and its size.
    fn staging(&self, bytes: usize) -> Result<(HostBuffer, usize), Error> {
        let largest = STAGING_BYTES.min(self.info().limits.allocation_bytes / GRANULE * GRANULE);
        let size = largest.min(bytes as u64).max(1);
        Ok((HostBuffer::new(self, size)?, size as usize))
    }
}

/// Like `vec![0; len]`, but running out of memory is an error.
pub(crate) fn zeroed_vec<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>, Error> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::OUT_OF_HEAP)
}
