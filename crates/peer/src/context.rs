//! A device with ray tracing enabled, and buffers that it reaches by address.

use occlude_vk::ash::{khr, vk};
use occlude_vk::{Buffer, Device, Error};

/// A device, with the ray-tracing extensions' functions and limits.
pub(crate) struct Context {
    pub device: Device,
    pub structures: khr::acceleration_structure::Device,
    pub pipelines: khr::ray_tracing_pipeline::Device,
    pub max_triangles: u64,
    pub max_instances: u64,
    pub scratch_alignment: u64,
    pub handle_size: usize,
    /// Where each part of a shader binding table may start.
    pub table_alignment: u64,
    /// The stride of a shader binding table's records.
    pub record_size: u64,
}

/// A buffer, and an address in it that has the alignment that was asked for.
pub(crate) struct Addressed {
    pub buffer: Buffer,
    pub address: vk::DeviceAddress,
    offset: u64,
}

impl Context {
    pub fn new(device: &Device) -> Result<Self, Error> {
        if !device.info().ray_tracing {
            let what = "the ray-tracing pipeline, or was opened without `ray_tracing`";
            return Err(Error::Unsupported(what.into()));
        }
        let (instance, physical, raw) = device.raw();
        let mut structure = vk::PhysicalDeviceAccelerationStructurePropertiesKHR::default();
        let mut pipeline = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default();
        let mut both = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut structure)
            .push_next(&mut pipeline);
        // SAFETY: the device has both extensions.
        unsafe { instance.get_physical_device_properties2(physical, &mut both) };
        let handle_size = pipeline.shader_group_handle_size;
        Ok(Self {
            device: device.clone(),
            structures: khr::acceleration_structure::Device::new(instance, raw),
            pipelines: khr::ray_tracing_pipeline::Device::new(instance, raw),
            max_triangles: structure.max_primitive_count,
            max_instances: structure.max_instance_count,
            scratch_alignment: structure.min_acceleration_structure_scratch_offset_alignment.into(),
            handle_size: handle_size as usize,
            table_alignment: pipeline.shader_group_base_alignment.into(),
            record_size: handle_size
                .next_multiple_of(pipeline.shader_group_handle_alignment)
                .into(),
        })
    }

    /// Room for `size` bytes. A buffer's own alignment need not be the one that its use demands.
    pub fn buffer(
        &self,
        usage: vk::BufferUsageFlags,
        size: u64,
        alignment: u64,
    ) -> Result<Addressed, Error> {
        let usage = usage | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        // SAFETY: ray tracing comes with device addresses, and the buffer is made to have one.
        let (start, buffer) = unsafe {
            let buffer = self.device.buffer_for(usage, size + alignment)?;
            let info = vk::BufferDeviceAddressInfo::default()
                .buffer(self.device.descriptor(&buffer)?.buffer);
            (self.device.raw().2.get_buffer_device_address(&info), buffer)
        };
        let address = start.next_multiple_of(alignment);
        Ok(Addressed { buffer, address, offset: address - start })
    }

    /// A buffer with `bytes` at its aligned address.
    pub fn upload(
        &self,
        usage: vk::BufferUsageFlags,
        bytes: &[u8],
        alignment: u64,
    ) -> Result<Addressed, Error> {
        let room = self.buffer(usage, bytes.len() as u64, alignment)?;
        self.device.write(&room.buffer.slice(room.offset..room.buffer.size())?, bytes)?;
        Ok(room)
    }
}
