//! The driver's acceleration structures: built for fast tracing, and compacted.

use crate::context::Context;
use occlude_trace::backend::within;
use occlude_vk::ash::{self, vk};
use occlude_vk::pack::{Instance, Transform, Triangles};
use occlude_vk::raw::failed;
use occlude_vk::{Buffer, Error};
use std::sync::Arc;
use std::time::Duration;

type Level = vk::AccelerationStructureTypeKHR;
type BuildInfo<'a> = vk::AccelerationStructureBuildGeometryInfoKHR<'a>;
pub(crate) type Mode = vk::BuildAccelerationStructureModeKHR;
pub(crate) type Preference = vk::BuildAccelerationStructureFlagsKHR;
const INPUT: vk::BufferUsageFlags =
    vk::BufferUsageFlags::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;

/// One acceleration structure and its memory.
pub(crate) struct Structure {
    pub raw: vk::AccelerationStructureKHR,
    pub bytes: u64,
    /// The device's time for building it, and for compacting it.
    pub build_time: Duration,
    context: Arc<Context>,
    _buffer: Buffer,
}

impl Drop for Structure {
    fn drop(&mut self) {
        // SAFETY: every submission that uses a structure is waited for while it is borrowed.
        unsafe { self.context.structures.destroy_acceleration_structure(self.raw, None) };
    }
}

/// Valid primitives on the device, for one level.
pub(crate) struct Input {
    level: Level,
    geometry: vk::AccelerationStructureGeometryKHR<'static>,
    count: u32,
    context: Arc<Context>,
    _buffers: Vec<Buffer>,
}

// SAFETY: the geometry holds device addresses, and no pointer but null ones.
unsafe impl Send for Input {}

impl Input {
    /// For a bottom level, which holds the triangles.
    pub fn of_triangles(context: &Arc<Context>, mesh: &Triangles<'_>) -> Result<Self, Error> {
        let (size, limit) = (mesh.len() as u64, context.max_triangles.min(u32::MAX.into()));
        within("triangles for its ray tracing", size, limit)?;
        let vertices = context.upload(INPUT, bytemuck::cast_slice(mesh.vertices()), 4)?;
        let indices = context.upload(INPUT, bytemuck::cast_slice(mesh.indices()), 4)?;
        let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
            .vertex_format(vk::Format::R32G32B32_SFLOAT)
            .vertex_data(vk::DeviceOrHostAddressConstKHR { device_address: vertices.address })
            .vertex_stride(size_of::<[f32; 3]>() as u64)
            .max_vertex(mesh.vertices().len().saturating_sub(1) as u32)
            .index_type(vk::IndexType::UINT32)
            .index_data(vk::DeviceOrHostAddressConstKHR { device_address: indices.address });
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::TRIANGLES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { triangles });
        let (context, _buffers) = (context.clone(), vec![vertices.buffer, indices.buffer]);
        Ok(Self { level: Level::BOTTOM_LEVEL, geometry, count: size as u32, context, _buffers })
    }

    /// For a top level over these bottom levels, which it must not outlive.
    pub fn of_instances(
        context: &Arc<Context>,
        meshes: &[Structure],
        instances: &[Instance],
    ) -> Result<Self, Error> {
        // A record has 24 bits for the caller's index.
        let (size, limit) = (instances.len() as u64, context.max_instances.min(1 << 24));
        within("instances for its ray tracing", size, limit)?;
        let addresses: Vec<_> = meshes.iter().map(Structure::address).collect();
        let record = |(index, instance): (usize, &Instance)| {
            let address = addresses.get(instance.mesh as usize).ok_or_else(|| {
                Error::InvalidArgument(format!("instance {index} names a mesh that is not there"))
            })?;
            if !is_invertible(&instance.transform) {
                return Err(Error::Unsupported(format!(
                    "instances whose transform has no inverse, such as number {index}"
                )));
            }
            Ok(instance_record(index as u32, &instance.transform, *address))
        };
        // No ray meets an instance whose mask is 0, and lavapipe crashes on one.
        let visible = instances.iter().enumerate().filter(|(_, instance)| instance.mask != 0);
        let records = visible.map(record).collect::<Result<Vec<_>, _>>()?;
        let uploaded = context.upload(INPUT, records.as_flattened(), 16)?;
        let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default()
            .data(vk::DeviceOrHostAddressConstKHR { device_address: uploaded.address });
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances });
        let (count, _buffers) = (records.len() as u32, vec![uploaded.buffer]);
        Ok(Self { level: Level::TOP_LEVEL, geometry, count, context: context.clone(), _buffers })
    }

    /// The structure that is fastest to trace.
    pub fn build(self) -> Result<Structure, Error> {
        let mut builder = Builder::new(self, Preference::ALLOW_COMPACTION)?;
        builder.structure.build_time = builder.run(Mode::BUILD)?;
        builder.structure.compacted(builder.input.level)
    }
}

/// A structure with the memory to build it again and again.
pub(crate) struct Builder {
    structure: Structure,
    input: Input,
    flags: Preference,
    scratch_address: vk::DeviceAddress,
    pub scratch: Buffer,
}

impl Builder {
    /// It prefers fast tracing, and `allows` no more than it must.
    pub fn new(input: Input, allows: Preference) -> Result<Self, Error> {
        let (context, flags) = (&input.context, Preference::PREFER_FAST_TRACE | allows);
        let geometries = [input.geometry.flags(vk::GeometryFlagsKHR::OPAQUE)];
        let info = BuildInfo::default().ty(input.level).flags(flags).geometries(&geometries);
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        let (api, on_device) = (&context.structures, vk::AccelerationStructureBuildTypeKHR::DEVICE);
        // SAFETY: there is one count for the one geometry.
        unsafe {
            api.get_acceleration_structure_build_sizes(on_device, &info, &[input.count], &mut sizes)
        };
        let structure = Structure::empty(context, input.level, sizes.acceleration_structure_size)?;
        let bytes = sizes.build_scratch_size.max(sizes.update_scratch_size);
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let scratch = context.buffer(usage, bytes, context.scratch_alignment)?;
        Ok(Self {
            structure,
            input,
            flags,
            scratch_address: scratch.address,
            scratch: scratch.buffer,
        })
    }

    /// The device's time for it. An update must have been allowed, and must follow a build.
    pub fn run(&self, mode: Mode) -> Result<Duration, Error> {
        let Input { level, geometry, count, context, .. } = &self.input;
        let geometries = [geometry.flags(vk::GeometryFlagsKHR::OPAQUE)];
        let source = if mode == Mode::UPDATE { self.structure.raw } else { Default::default() };
        let info = BuildInfo::default()
            .ty(*level)
            .flags(self.flags)
            .mode(mode)
            .geometries(&geometries)
            .src_acceleration_structure(source)
            .dst_acceleration_structure(self.structure.raw)
            .scratch_data(vk::DeviceOrHostAddressKHR { device_address: self.scratch_address });
        let range = [vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(*count)];
        context.device.time(|commands| {
            let (api, next) = (&context.structures, commands.next_raw());
            // SAFETY: the input is valid, and the structure and the scratch have the sizes that the driver asked for.
            unsafe { api.cmd_build_acceleration_structures(next, &[info], &[&range]) };
            Ok(())
        })
    }
}

impl Structure {
    fn address(&self) -> vk::DeviceAddress {
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default()
            .acceleration_structure(self.raw);
        // SAFETY: the structure is alive.
        unsafe { self.context.structures.get_acceleration_structure_device_address(&info) }
    }

    fn empty(context: &Arc<Context>, level: Level, bytes: u64) -> Result<Self, Error> {
        let usage = vk::BufferUsageFlags::ACCELERATION_STRUCTURE_STORAGE_KHR;
        let buffer = context.buffer(usage, bytes, 1)?.buffer;
        let info = vk::AccelerationStructureCreateInfoKHR::default()
            .buffer(context.device.descriptor(&buffer)?.buffer)
            .size(bytes)
            .ty(level);
        // SAFETY: the buffer is large enough, and the result keeps it.
        let raw = unsafe { context.structures.create_acceleration_structure(&info, None) }
            .map_err(failed("vkCreateAccelerationStructureKHR"))?;
        let context = context.clone();
        Ok(Self { raw, bytes, build_time: Duration::ZERO, context, _buffer: buffer })
    }

    fn compacted(self, level: Level) -> Result<Self, Error> {
        let Context { device, structures, .. } = &*self.context;
        let mut compact = Self::empty(&self.context, level, self.compacted_size()?)?;
        let copy = vk::CopyAccelerationStructureInfoKHR::default()
            .src(self.raw)
            .dst(compact.raw)
            .mode(vk::CopyAccelerationStructureModeKHR::COMPACT);
        let copy_time = device.time(|commands| {
            // SAFETY: the source allows compaction, and the target has the size that it needs.
            unsafe { structures.cmd_copy_acceleration_structure(commands.next_raw(), &copy) };
            Ok(())
        })?;
        compact.build_time = self.build_time + copy_time;
        Ok(compact)
    }

    fn compacted_size(&self) -> Result<u64, Error> {
        let Context { device, structures: api, .. } = &*self.context;
        let raw = device.raw().2;
        let kind = vk::QueryType::ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
        let info = vk::QueryPoolCreateInfo::default().query_type(kind).query_count(1);
        let mut size = [0u64];
        // SAFETY: the structure is built, the query is reset before use, and `run` waits.
        unsafe {
            let pool = raw.create_query_pool(&info, None).map_err(failed("vkCreateQueryPool"))?;
            let _owner = device.context().own(pool, ash::Device::destroy_query_pool);
            device.run(|commands| {
                raw.cmd_reset_query_pool(commands.next_raw(), pool, 0, 1);
                let next = commands.next_raw();
                api.cmd_write_acceleration_structures_properties(next, &[self.raw], kind, pool, 0);
                Ok(())
            })?;
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            raw.get_query_pool_results(pool, 0, &mut size, flags)
                .map_err(failed("vkGetQueryPoolResults"))?;
        }
        Ok(size[0])
    }
}

/// Vulkan allows no other transform.
fn is_invertible(transform: &Transform) -> bool {
    let rows = transform.map(|[x, y, z, _]| [x, y, z].map(f64::from));
    transform.as_flattened().iter().all(|x| x.is_finite())
        && glam::DMat3::from_cols_array_2d(&rows).determinant() != 0.0
}

/// The bytes of a `VkAccelerationStructureInstanceKHR`.
fn instance_record(
    index: u32,
    transform: &Transform,
    device_handle: vk::DeviceAddress,
) -> [u8; 64] {
    let both_sides = vk::GeometryInstanceFlagsKHR::TRIANGLE_FACING_CULL_DISABLE.as_raw() as u8;
    let record = vk::AccelerationStructureInstanceKHR {
        transform: vk::TransformMatrixKHR { matrix: bytemuck::cast(*transform) },
        instance_custom_index_and_mask: vk::Packed24_8::new(index, 0xff),
        instance_shader_binding_table_record_offset_and_flags: vk::Packed24_8::new(0, both_sides),
        acceleration_structure_reference: vk::AccelerationStructureReferenceKHR { device_handle },
    };
    // SAFETY: the structure is 64 bytes without padding, and its union is filled.
    unsafe { std::mem::transmute(record) }
}
