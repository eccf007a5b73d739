//! Compute pipelines, and the buffers that are bound to them.

use crate::context::{Context, Owned};
use crate::error::failed;
use crate::layout::{DescriptorSet, Layout};
use crate::memory::{GRANULE, descriptor};
use crate::{debug_as_name, lock};
use ash::vk;
use occlude_trace::backend::{require, within};
use occlude_trace::{Buffer, Error, Limits};
use std::sync::{Arc, Mutex};

/// How a kernel reads one of its buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A storage buffer.
    Storage,
    /// A uniform buffer, HLSL's `cbuffer`.
    Uniform,
    /// A uniform texel buffer, HLSL's `Buffer<T>`.
    Texel {
        /// The format of a texel.
        format: vk::Format,
        /// The size of a texel in that format.
        bytes: u32,
    },
}

impl Binding {
    fn descriptor_type(self) -> vk::DescriptorType {
        match self {
            Self::Storage => vk::DescriptorType::STORAGE_BUFFER,
            Self::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Texel { .. } => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        }
    }

    /// The size of the largest [`Buffer`] that the device can make and bind in this way.
    pub(crate) fn max_bytes(self, limits: &Limits) -> u64 {
        self.max_range(limits).min(limits.allocation_bytes) / GRANULE * GRANULE
    }

    fn max_range(self, limits: &Limits) -> u64 {
        match self {
            Self::Storage => limits.storage_bytes.into(),
            Self::Uniform => limits.uniform_bytes.into(),
            Self::Texel { bytes, .. } => u64::from(limits.texels) * u64::from(bytes),
        }
    }

    /// Refuses a range that the device cannot bind in this way.
    fn check(self, context: &Context, range: &vk::DescriptorBufferInfo) -> Result<(), Error> {
        let own = &context.physical.limits;
        let (what, alignment) = match self {
            Self::Storage => ("bytes in a storage buffer", own.min_storage_buffer_offset_alignment),
            Self::Uniform => ("bytes in a uniform buffer", own.min_uniform_buffer_offset_alignment),
            Self::Texel { .. } => {
                ("bytes in a texel buffer", own.min_texel_buffer_offset_alignment)
            }
        };
        within(what, range.range, self.max_range(context.limits()))?;
        require(range.offset.is_multiple_of(alignment), || {
            format!("the offset {} is not a multiple of the device's {alignment}", range.offset)
        })
    }
}

/// A compute shader and what it takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shader<'a> {
    /// The SPIR-V, at any alignment, with the entry point `main`.
    pub spirv: &'a [u8],
    /// Bindings 0, 1, 2 and so on of set 0.
    pub bindings: &'a [Binding],
    /// The values of the 32-bit specialization constants 0, 1, 2 and so on.
    pub constants: &'a [u32],
    /// The size of the push constants: a multiple of 4, at most 128.
    pub push_bytes: u32,
}

/// A compiled [`Shader`]. Clones share it.
#[derive(Clone)]
pub struct Pipeline(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub raw: Owned<vk::Pipeline>,
    pub layout: Layout,
    pub push_bytes: u32,
    bindings: Vec<Binding>,
    /// The sets of dropped [`Bound`]s, so that binding for each submission allocates nothing.
    spare_sets: Mutex<Vec<DescriptorSet>>,
}

debug_as_name!(Pipeline);

impl Pipeline {
    /// # Safety
    /// As for [`Pipeline::new`], and the device has enabled what `info` asks for.
    pub(crate) unsafe fn create(
        context: &Arc<Context>,
        shader: &Shader<'_>,
        info: vk::ComputePipelineCreateInfo<'_>,
    ) -> Result<Self, Error> {
        for binding in shader.bindings {
            if let Binding::Texel { format, .. } = *binding {
                check_texel_format(context, format)?;
            }
        }
        let stage = vk::ShaderStageFlags::COMPUTE;
        let types: Vec<_> = shader.bindings.iter().map(|b| b.descriptor_type()).collect();
        // SAFETY: these types need no feature, and the caller vouches for the rest.
        let (layout, module) = unsafe {
            let layout = Layout::new(context, stage, &types, shader.push_bytes)?;
            (layout, context.shader_module(shader.spirv)?)
        };
        let entries: Vec<_> = (0..shader.constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
            .collect();
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(shader.constants));
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(module.raw())
            .name(c"main")
            .specialization_info(&constants);
        let info = info.stage(stage).layout(layout.raw());
        // SAFETY: the caller vouches for the shader, and commands borrow the pipeline as they run.
        let raw = unsafe {
            let made = context.raw.create_compute_pipelines(Default::default(), &[info], None);
            let made = made.map_err(|(_, result)| failed("vkCreateComputePipelines")(result))?;
            context.own(made[0], ash::Device::destroy_pipeline)
        };
        let (bindings, push_bytes) = (shader.bindings.to_vec(), shader.push_bytes);
        Ok(Self(Arc::new(Compiled {
            raw,
            layout,
            push_bytes,
            bindings,
            spare_sets: Mutex::default(),
        })))
    }

    /// Gives the pipeline a buffer for each of its bindings, in their order.
    pub fn bind(&self, buffers: &[&Buffer]) -> Result<Bound, Error> {
        let Compiled { raw, bindings, layout, spare_sets, .. } = &*self.0;
        let context = &raw.context;
        require(buffers.len() == bindings.len(), || {
            format!("{} buffers were given for {} bindings", buffers.len(), bindings.len())
        })?;
        let spare = lock(spare_sets).pop();
        let (set, mut views) = (spare.map_or_else(|| layout.new_set(), Ok)?, vec![]);
        for ((number, &binding), buffer) in (0..).zip(bindings).zip(buffers) {
            let range = &descriptor(context, buffer)?;
            binding.check(context, range)?;
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set.raw)
                .dst_binding(number)
                .descriptor_type(binding.descriptor_type());
            let handle;
            let write = if let Binding::Texel { format, bytes } = binding {
                require(range.range >= bytes.into(), || "a texel buffer holds no texel".into())?;
                let info = vk::BufferViewCreateInfo::default()
                    .buffer(range.buffer)
                    .format(format)
                    .offset(range.offset)
                    .range(range.range - range.range % u64::from(bytes));
                // SAFETY: the format, size and offset were checked, and the result keeps the view.
                let view = unsafe {
                    let view = context.raw.create_buffer_view(&info, None);
                    let view = view.map_err(failed("vkCreateBufferView"))?;
                    context.own(view, ash::Device::destroy_buffer_view)
                };
                handle = [view.raw()];
                views.push(view);
                write.texel_buffer_view(&handle)
            } else {
                write.buffer_info(std::slice::from_ref(range))
            };
            // SAFETY: no pending work uses the set, and the write fits its layout.
            unsafe { context.raw.update_descriptor_sets(&[write], &[]) };
        }
        let buffers = buffers.iter().copied().cloned().collect();
        Ok(Bound { set: Some(set), _views: views, _buffers: buffers, pipeline: self.clone() })
    }
}

/// A pipeline with its buffers, ready to dispatch. It keeps both alive.
#[derive(Debug)]
pub struct Bound {
    /// `None` only while it is dropped.
    set: Option<DescriptorSet>,
    _views: Vec<Owned<vk::BufferView>>,
    _buffers: Vec<Buffer>,
    pub(crate) pipeline: Pipeline,
}

impl Bound {
    pub(crate) fn set(&self) -> vk::DescriptorSet {
        self.set.as_ref().map(|set| set.raw).unwrap_or_default()
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        lock(&self.pipeline.0.spare_sets).extend(self.set.take());
    }
}

fn check_texel_format(context: &Context, format: vk::Format) -> Result<(), Error> {
    let (instance, physical) = (&context.instance, context.physical.raw);
    // SAFETY: the handles belong together.
    let offered = unsafe { instance.get_physical_device_format_properties(physical, format) };
    if offered.buffer_features.contains(vk::FormatFeatureFlags::UNIFORM_TEXEL_BUFFER) {
        return Ok(());
    }
    Err(Error::Unsupported(format!("texel buffers of format {format:?}")))
}
