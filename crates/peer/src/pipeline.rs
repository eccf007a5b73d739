//! A ray-tracing pipeline with its shader binding table.

use crate::context::{Addressed, Context};
use occlude_shaders::ProgramId;
use occlude_vk::ash::{self, vk};
use occlude_vk::raw::{DescriptorSet, Layout, Owned, failed};
use occlude_vk::{Buffer, Commands, Error};
use std::sync::Arc;
use std::time::Duration;

/// The programs of one query.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shaders {
    generate: ProgramId,
    miss: ProgramId,
    closest_hit: Option<ProgramId>,
}

pub(crate) const OCCLUSION: Shaders = Shaders {
    generate: ProgramId::PeerOcclusionRgen,
    miss: ProgramId::PeerOcclusionRmiss,
    closest_hit: None,
};

pub(crate) const CLOSEST: Shaders = Shaders {
    generate: ProgramId::PeerClosestRgen,
    miss: ProgramId::PeerClosestRmiss,
    closest_hit: Some(ProgramId::PeerClosestRchit),
};

pub(crate) const CLOSEST_INSTANCE: Shaders = Shaders {
    generate: ProgramId::PeerInstanceRgen,
    miss: ProgramId::PeerInstanceRmiss,
    closest_hit: Some(ProgramId::PeerInstanceRchit),
};

type Stage = vk::ShaderStageFlags;
const STRUCTURE: vk::DescriptorType = vk::DescriptorType::ACCELERATION_STRUCTURE_KHR;
const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
/// Ray generation, miss and hit, in this order.
const GROUPS: usize = 3;

pub(crate) struct Pipeline {
    raw: Owned<vk::Pipeline>,
    layout: Layout,
    /// One record for each group, each at the start of a region of its own.
    regions: [vk::StridedDeviceAddressRegionKHR; GROUPS],
    _table: Addressed,
    context: Arc<Context>,
}

/// Rays and the buffer for their answers, bound to a pipeline.
pub(crate) struct Launch {
    count: u32,
    set: DescriptorSet,
    _buffers: [Buffer; 2],
}

impl Pipeline {
    pub fn new(context: &Arc<Context>, shaders: &Shaders) -> Result<Self, Error> {
        let types = [STRUCTURE, STORAGE, STORAGE];
        // SAFETY: the device has ray tracing, and every device takes 4 bytes of push constants.
        let layout =
            unsafe { Layout::new(context.device.context(), Stage::RAYGEN_KHR, &types, 4) }?;
        let raw = compile(context, shaders, &layout)?;

        let Context { handle_size, table_alignment, record_size, .. } = **context;
        // SAFETY: the pipeline has this many groups.
        let handles = unsafe {
            let (api, size) = (&context.pipelines, GROUPS * handle_size);
            api.get_ray_tracing_shader_group_handles(raw.raw(), 0, GROUPS as u32, size)
        };
        let handles = handles.map_err(failed("vkGetRayTracingShaderGroupHandlesKHR"))?;
        let step = record_size.next_multiple_of(table_alignment);
        let mut table = vec![0; GROUPS * step as usize];
        for (record, handle) in table.chunks_mut(step as usize).zip(handles.chunks(handle_size)) {
            record[..handle_size].copy_from_slice(handle);
        }
        let usage = vk::BufferUsageFlags::SHADER_BINDING_TABLE_KHR;
        let table = context.upload(usage, &table, table_alignment)?;
        let regions = std::array::from_fn(|group| vk::StridedDeviceAddressRegionKHR {
            device_address: table.address + group as u64 * step,
            stride: record_size,
            size: record_size,
        });
        Ok(Self { raw, layout, regions, _table: table, context: context.clone() })
    }

    /// # Safety
    /// All are of the pipeline's device. `scene` is a top level that outlives the result. The
    /// buffers hold `count` rays that Vulkan allows, at most 2^22, and room for their answers.
    pub unsafe fn bind(
        &self,
        scene: vk::AccelerationStructureKHR,
        count: u32,
        buffers: [Buffer; 2],
    ) -> Result<Launch, Error> {
        let (device, set) = (&self.context.device, self.layout.new_set()?);
        let write = |binding, ty| {
            vk::WriteDescriptorSet::default()
                .dst_set(set.raw)
                .dst_binding(binding)
                .descriptor_type(ty)
        };
        let scenes = [scene];
        let ranges = [device.descriptor(&buffers[0])?, device.descriptor(&buffers[1])?];
        let mut scenes = vk::WriteDescriptorSetAccelerationStructureKHR::default()
            .acceleration_structures(&scenes);
        let writes = [
            write(0, STRUCTURE).descriptor_count(1).push_next(&mut scenes),
            write(1, STORAGE).buffer_info(&ranges[..1]),
            write(2, STORAGE).buffer_info(&ranges[1..]),
        ];
        // SAFETY: the set is new, and the writes fit its layout.
        unsafe { device.raw().2.update_descriptor_sets(&writes, &[]) };
        Ok(Launch { count, set, _buffers: buffers })
    }

    /// Traces a launch in rows of at most `width` rays.
    ///
    /// # Safety
    /// The launch was bound by this pipeline.
    pub unsafe fn time(&self, launch: &Launch, width: u32) -> Result<Duration, Error> {
        self.context.device.time(|commands| {
            // SAFETY: the caller's promise.
            unsafe { self.trace(commands, launch, width.min(launch.count)) };
            Ok(())
        })
    }

    /// # Safety
    /// The commands are of the pipeline's device, and the launch was bound by this pipeline.
    unsafe fn trace<'a>(&'a self, commands: &Commands<'a>, launch: &'a Launch, width: u32) {
        let (device, api) = (self.context.device.raw().2, &self.context.pipelines);
        let (raw, layout) = (commands.next_raw(), self.layout.raw());
        let point = vk::PipelineBindPoint::RAY_TRACING_KHR;
        let [generate, miss, hit] = &self.regions;
        let height = launch.count.div_ceil(width);
        // SAFETY: every device can launch 2^22 rays along either axis, and the shader
        // stops at `count`.
        unsafe {
            device.cmd_bind_pipeline(raw, point, self.raw.raw());
            device.cmd_bind_descriptor_sets(raw, point, layout, 0, &[launch.set.raw], &[]);
            device.cmd_push_constants(
                raw,
                layout,
                Stage::RAYGEN_KHR,
                0,
                &launch.count.to_ne_bytes(),
            );
            api.cmd_trace_rays(raw, generate, miss, hit, &Default::default(), width, height, 1);
        }
    }
}

fn compile(
    context: &Context,
    shaders: &Shaders,
    layout: &Layout,
) -> Result<Owned<vk::Pipeline>, Error> {
    type Kind = vk::RayTracingShaderGroupTypeKHR;
    const UNUSED: u32 = vk::SHADER_UNUSED_KHR;
    let device = &context.device;
    let ids = [shaders.generate, shaders.miss].into_iter().chain(shaders.closest_hit);
    let code = ids.map(|id| device.programs().get(id.name()).unwrap_or_default());
    // SAFETY: these are this crate's own shaders, and the device has ray tracing.
    let modules = code.map(|code| unsafe { device.context().shader_module(code) });
    let modules = modules.collect::<Result<Vec<_>, _>>()?;
    let stage = |(module, stage): (&Owned<_>, _)| {
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.raw()).name(c"main")
    };
    let kinds = [Stage::RAYGEN_KHR, Stage::MISS_KHR, Stage::CLOSEST_HIT_KHR];
    let stages: Vec<_> = modules.iter().zip(kinds).map(stage).collect();
    let group = |kind, general, closest_hit| {
        vk::RayTracingShaderGroupCreateInfoKHR::default()
            .ty(kind)
            .general_shader(general)
            .closest_hit_shader(closest_hit)
            .any_hit_shader(UNUSED)
            .intersection_shader(UNUSED)
    };
    let groups: [_; GROUPS] = [
        group(Kind::GENERAL, 0, UNUSED),
        group(Kind::GENERAL, 1, UNUSED),
        group(Kind::TRIANGLES_HIT_GROUP, UNUSED, shaders.closest_hit.map_or(UNUSED, |_| 2)),
    ];
    let info = vk::RayTracingPipelineCreateInfoKHR::default()
        .stages(&stages)
        .groups(&groups)
        .max_pipeline_ray_recursion_depth(1)
        .layout(layout.raw());
    // SAFETY: the shaders fit the layout, and commands borrow the pipeline as they run.
    unsafe {
        let (now, uncached) = (vk::DeferredOperationKHR::null(), vk::PipelineCache::null());
        let made = context.pipelines.create_ray_tracing_pipelines(now, uncached, &[info], None);
        let made = made.map_err(|(_, result)| failed("vkCreateRayTracingPipelinesKHR")(result))?;
        Ok(device.context().own(made[0], ash::Device::destroy_pipeline))
    }
}
