//! The parts that compute and ray-tracing pipelines are both made of.

use crate::context::{Context, Owned};
use crate::error::failed;
use ash::vk;
use occlude_trace::Error;
use std::sync::Arc;

/// A pipeline layout of one descriptor set, for compute or any other stage.
#[derive(Debug)]
pub struct Layout {
    raw: Owned<vk::PipelineLayout>,
    set: Owned<vk::DescriptorSetLayout>,
    sizes: Vec<vk::DescriptorPoolSize>,
}

/// A descriptor set, and the pool that it lives in.
#[derive(Debug)]
pub struct DescriptorSet {
    /// The handle.
    pub raw: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
}

impl Layout {
    /// A layout whose binding `i` is one descriptor of `types[i]`.
    ///
    /// # Safety
    /// The device allows this stage, these descriptors and this many bytes of push constants.
    pub unsafe fn new(
        context: &Arc<Context>,
        stage: vk::ShaderStageFlags,
        types: &[vk::DescriptorType],
        push_bytes: u32,
    ) -> Result<Self, Error> {
        let binding = |(number, &ty)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(ty)
                .descriptor_count(1)
                .stage_flags(stage)
        };
        let bindings: Vec<_> = (0..).zip(types).map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the caller vouches for the bindings.
        let set = unsafe {
            let set = context.raw.create_descriptor_set_layout(&info, None);
            let set = set.map_err(failed("vkCreateDescriptorSetLayout"))?;
            context.own(set, ash::Device::destroy_descriptor_set_layout)
        };
        let sets = [set.raw()];
        let push = vk::PushConstantRange { stage_flags: stage, offset: 0, size: push_bytes };
        let push = (push_bytes > 0).then_some(push);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(push.as_slice());
        // SAFETY: the caller vouches for the push constants.
        let raw = unsafe {
            let raw = context.raw.create_pipeline_layout(&info, None);
            let raw = raw.map_err(failed("vkCreatePipelineLayout"))?;
            context.own(raw, ash::Device::destroy_pipeline_layout)
        };
        let sizes = types.iter().map(|&ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
        Ok(Self { raw, set, sizes: sizes.collect() })
    }

    /// The handle.
    pub fn raw(&self) -> vk::PipelineLayout {
        self.raw.raw()
    }

    /// An unwritten descriptor set.
    pub fn new_set(&self) -> Result<DescriptorSet, Error> {
        let (context, raw) = (&self.raw.context, &self.raw.context.raw);
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&self.sizes);
        let layouts = [self.set.raw()];
        // SAFETY: the pool has room for exactly this set. Using the set takes unsafe code.
        unsafe {
            let pool = raw.create_descriptor_pool(&info, None);
            let pool = pool.map_err(failed("vkCreateDescriptorPool"))?;
            let pool = context.own(pool, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool.raw())
                .set_layouts(&layouts);
            let sets = raw.allocate_descriptor_sets(&info);
            Ok(DescriptorSet {
                raw: sets.map_err(failed("vkAllocateDescriptorSets"))?[0],
                _pool: pool,
            })
        }
    }
}

impl Context {
    /// A shader module of `spirv`, which may lie at any alignment.
    ///
    /// # Safety
    /// The SPIR-V is valid for this device.
    pub unsafe fn shader_module(
        self: &Arc<Self>,
        spirv: &[u8],
    ) -> Result<Owned<vk::ShaderModule>, Error> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(spirv))
            .map_err(|cause| Error::InvalidArgument(format!("a shader is not SPIR-V: {cause}")))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the caller vouches for the code, and no command uses a module.
        unsafe {
            let module = self.raw.create_shader_module(&info, None);
            let module = module.map_err(failed("vkCreateShaderModule"))?;
            Ok(self.own(module, ash::Device::destroy_shader_module))
        }
    }
}
