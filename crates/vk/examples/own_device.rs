//! A trace on an engine's own ash device, over its buffers and in its command buffer.

#![allow(unsafe_code, reason = "an engine makes its own Vulkan calls")]

use occlude_vk::ash::{self, vk};
use occlude_vk::gpu_allocator::MemoryLocation;
use occlude_vk::gpu_allocator::vulkan::{
    AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use occlude_vk::pack::{Ray, Scene, Triangles};
use occlude_vk::{Answer, Device, GpuScene};
use std::sync::{Arc, Mutex};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Where the answers start in the engine's buffer. Every device allows this alignment.
const ANSWERS_AT: usize = 256;

fn main() -> Result<()> {
    let roof = [[-1.0, 2.0, -1.0], [1.0, 2.0, -1.0], [1.0, 2.0, 1.0], [-1.0, 2.0, 1.0]];
    let scene =
        Scene::pack(&Triangles::indexed(&roof, &[[0, 1, 2], [0, 2, 3]])?, Default::default())?;
    let rays = [0.5, 1.5].map(|x| Ray::new([x, 0.0, 0.0], [0.0, 1.0, 0.0]));
    // SAFETY: each object is destroyed once, after its last use and after what was made from it.
    let blocked = unsafe {
        let engine = Engine::start()?;
        let blocked = trace(&engine, &scene, &rays)?;
        engine.stop();
        blocked
    };
    println!("blocked: {blocked:?}");
    assert_eq!(blocked, [Some(true), Some(false)]);
    Ok(())
}

unsafe fn trace(engine: &Engine, scene: &Scene, rays: &[Ray]) -> Result<Vec<Option<bool>>> {
    let (ray_bytes, answer_bytes) = (size_of_val(rays), rays.len() * size_of::<u32>());
    // SAFETY: the engine outlives all that is made here, and `submit_and_wait` ends every use.
    unsafe {
        let (buffer, mut memory) = engine.host_buffer(ANSWERS_AT + answer_bytes)?;
        let mapped = memory.mapped_slice_mut().ok_or("not mapped")?;
        mapped[..ray_bytes].copy_from_slice(bytemuck::cast_slice(rays));
        let range = |offset: usize, size: usize| {
            vk::DescriptorBufferInfo::default()
                .buffer(buffer)
                .offset(offset as u64)
                .range(size as u64)
        };
        let commands = engine.begin()?;

        // Once for each device, scene and pair of buffers:
        let allocator = Some(engine.allocator.clone());
        let device = Device::lend(&engine.instance, engine.physical, &engine.device, allocator)?;
        let (scene, staging) = GpuScene::record_upload(&device, scene, commands)?;
        let trace = scene.bind_occlusion(range(0, ray_bytes), range(ANSWERS_AT, answer_bytes))?;

        // Each frame, followed by a barrier to whatever reads the answers:
        trace.record(commands, rays.len())?;
        let written = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
        let flags = vk::DependencyFlags::empty();
        engine.device.cmd_pipeline_barrier(commands, from, to, flags, &[written], &[], &[]);

        engine.submit_and_wait(commands)?;
        drop(staging);
        let words =
            memory.mapped_slice().ok_or("not mapped")?[ANSWERS_AT..][..answer_bytes].chunks(4);
        let blocked =
            words.map(|word| bool::from_raw(bytemuck::pod_read_unaligned(word))).collect();
        engine.device.destroy_buffer(buffer, None);
        engine.allocator.lock().unwrap().free(memory)?;
        Ok(blocked)
    }
}

/// What an engine already has: Vulkan 1.1, with no feature or extension.
struct Engine {
    _entry: ash::Entry,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    device: ash::Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    allocator: Arc<Mutex<Allocator>>,
}

#[allow(unsafe_op_in_unsafe_fn, reason = "nearly every line is a Vulkan call")]
impl Engine {
    unsafe fn start() -> Result<Self> {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = entry.create_instance(&info, None)?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("no device")?;
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family = families.iter().position(|f| f.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let family = family.ok_or("no compute queue")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let device = instance.create_device(physical, &info, None)?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let (queue, pool) =
            (device.get_device_queue(family, 0), device.create_command_pool(&info, None)?);
        let allocator = Arc::new(Mutex::new(Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: Default::default(),
        })?));
        Ok(Self { _entry: entry, instance, physical, device, queue, pool, allocator })
    }

    unsafe fn host_buffer(
        &self,
        size: usize,
    ) -> Result<(vk::Buffer, occlude_vk::gpu_allocator::vulkan::Allocation)> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        let buffer = self.device.create_buffer(&info, None)?;
        let memory = self.allocator.lock().unwrap().allocate(&AllocationCreateDesc {
            name: "rays and answers",
            requirements: self.device.get_buffer_memory_requirements(buffer),
            location: MemoryLocation::GpuToCpu,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?;
        self.device.bind_buffer_memory(buffer, memory.memory(), memory.offset())?;
        Ok((buffer, memory))
    }

    unsafe fn begin(&self) -> Result<vk::CommandBuffer> {
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.pool)
            .command_buffer_count(1);
        let commands = self.device.allocate_command_buffers(&info)?[0];
        self.device.begin_command_buffer(commands, &Default::default())?;
        Ok(commands)
    }

    unsafe fn submit_and_wait(&self, commands: vk::CommandBuffer) -> Result<()> {
        self.device.end_command_buffer(commands)?;
        let info = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
        self.device.queue_submit(self.queue, &[info], vk::Fence::null())?;
        Ok(self.device.queue_wait_idle(self.queue)?)
    }

    unsafe fn stop(self) {
        drop(self.allocator);
        self.device.destroy_command_pool(self.pool, None);
        self.device.destroy_device(None);
        self.instance.destroy_instance(None);
    }
}
