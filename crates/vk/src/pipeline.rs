//! Compute pipelines, and the buffers that are bound to them.

use crate::buffer::GRANULE;
use crate::error::{require, within};
use crate::{Buffer, Device, Error, Layout, Owned};
use ash::vk;
use std::sync::Arc;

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
    pub(crate) fn max_bytes(self, device: &Device) -> u64 {
        self.max_range(device).min(device.info().limits.allocation_bytes) / GRANULE * GRANULE
    }

    fn max_range(self, device: &Device) -> u64 {
        let limits = device.info().limits;
        match self {
            Self::Storage => limits.storage_bytes.into(),
            Self::Uniform => limits.uniform_bytes.into(),
            Self::Texel { bytes, .. } => u64::from(limits.texels) * u64::from(bytes),
        }
    }

    /// Refuses a range that the device cannot bind in this way.
    fn check(self, device: &Device, range: &vk::DescriptorBufferInfo) -> Result<(), Error> {
        let own = &device.core.physical.limits;
        let (what, alignment) = match self {
            Self::Storage => ("bytes in a storage buffer", own.min_storage_buffer_offset_alignment),
            Self::Uniform => ("bytes in a uniform buffer", own.min_uniform_buffer_offset_alignment),
            Self::Texel { .. } => {
                ("bytes in a texel buffer", own.min_texel_buffer_offset_alignment)
            }
        };
        within(what, range.range, self.max_range(device))?;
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
    device: Device,
}

impl Pipeline {
    /// Compiles a shader.
    ///
    /// # Safety
    /// The SPIR-V is valid for this device, and `shader` describes it truly.
    pub unsafe fn new(device: &Device, shader: &Shader<'_>) -> Result<Self, Error> {
        // SAFETY: the caller's promise.
        unsafe { Self::create(device, shader, Default::default()) }
    }

    /// Compiles a shader without bounds checks on its storage buffers, where the device lets us say
    /// so. NVIDIA's driver adds them unasked, and they cost the tree's walk a tenth of its time.
    ///
    /// # Safety
    /// As for [`Pipeline::new`].
    pub(crate) unsafe fn unchecked(device: &Device, shader: &Shader<'_>) -> Result<Self, Error> {
        let mut robustness = vk::PipelineRobustnessCreateInfoEXT::default()
            .storage_buffers(vk::PipelineRobustnessBufferBehaviorEXT::DISABLED);
        let mut info = vk::ComputePipelineCreateInfo::default();
        if device.pipeline_robustness {
            info = info.push_next(&mut robustness);
        }
        // SAFETY: the caller's promise. Whoever dispatches vouches for the bounds in any case.
        unsafe { Self::create(device, shader, info) }
    }

    /// # Safety
    /// As for [`Pipeline::new`], and the device has enabled what `info` asks for.
    pub(crate) unsafe fn create(
        device: &Device,
        shader: &Shader<'_>,
        info: vk::ComputePipelineCreateInfo<'_>,
    ) -> Result<Self, Error> {
        for binding in shader.bindings {
            if let Binding::Texel { format, .. } = *binding {
                check_texel_format(device, format)?;
            }
        }
        let stage = vk::ShaderStageFlags::COMPUTE;
        let types: Vec<_> = shader.bindings.iter().map(|b| b.descriptor_type()).collect();
        // SAFETY: these types need no feature, and the caller vouches for the rest.
        let (layout, module) = unsafe {
            let layout = Layout::new(device, stage, &types, shader.push_bytes)?;
            (layout, device.shader_module(shader.spirv)?)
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
            let made = device.core.raw.create_compute_pipelines(Default::default(), &[info], None);
            let made = made.map_err(|(_, result)| Error::of("vkCreateComputePipelines")(result))?;
            device.own(made[0], ash::Device::destroy_pipeline)
        };
        let (bindings, push_bytes) = (shader.bindings.to_vec(), shader.push_bytes);
        Ok(Self(Arc::new(Compiled { raw, layout, push_bytes, bindings, device: device.clone() })))
    }

    /// Gives the pipeline a buffer for each of its bindings, in their order.
    pub fn bind(&self, buffers: &[&Buffer]) -> Result<Bound, Error> {
        buffers.iter().try_for_each(|buffer| self.0.device.core.check_same(buffer.core()))?;
        let ranges: Vec<_> = buffers.iter().map(|buffer| buffer.whole()).collect();
        // SAFETY: the buffers are this device's, allow every binding, and are kept by the result.
        unsafe { self.bind_raw(&ranges, buffers) }
    }

    /// # Safety
    /// Each range lies in a buffer of this device that allows its binding, and that is among `keep`
    /// or outlives the result.
    pub(crate) unsafe fn bind_raw(
        &self,
        ranges: &[vk::DescriptorBufferInfo],
        keep: &[&Buffer],
    ) -> Result<Bound, Error> {
        let Compiled { device, bindings, layout, .. } = &*self.0;
        require(ranges.len() == bindings.len(), || {
            format!("{} buffers were given for {} bindings", ranges.len(), bindings.len())
        })?;
        let (pool, set) = layout.new_set(device)?;
        let mut views = vec![];
        for ((number, &binding), range) in (0..).zip(bindings).zip(ranges) {
            binding.check(device, range)?;
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(number)
                .descriptor_type(binding.descriptor_type());
            let handle;
            let write = if let Binding::Texel { format, bytes } = binding {
                let info = vk::BufferViewCreateInfo::default()
                    .buffer(range.buffer)
                    .format(format)
                    .offset(range.offset)
                    .range(range.range - range.range % u64::from(bytes));
                // SAFETY: the format, size and offset were checked, and the result keeps the view.
                let view = unsafe {
                    let view = device.core.raw.create_buffer_view(&info, None);
                    let view = view.map_err(Error::of("vkCreateBufferView"))?;
                    device.own(view, ash::Device::destroy_buffer_view)
                };
                handle = [view.raw()];
                views.push(view);
                write.texel_buffer_view(&handle)
            } else {
                write.buffer_info(std::slice::from_ref(range))
            };
            // SAFETY: the set is new, and the write fits its layout.
            unsafe { device.core.raw.update_descriptor_sets(&[write], &[]) };
        }
        let buffers = keep.iter().copied().cloned().collect();
        Ok(Bound { set, _pool: pool, _views: views, _buffers: buffers, pipeline: self.clone() })
    }
}

/// A pipeline with its buffers, ready to dispatch. It keeps both alive.
pub struct Bound {
    pub(crate) set: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
    _views: Vec<Owned<vk::BufferView>>,
    _buffers: Vec<Buffer>,
    pub(crate) pipeline: Pipeline,
}

fn check_texel_format(device: &Device, format: vk::Format) -> Result<(), Error> {
    let (instance, physical, _) = device.raw();
    // SAFETY: the handles belong together.
    let offered = unsafe { instance.get_physical_device_format_properties(physical, format) };
    if offered.buffer_features.contains(vk::FormatFeatureFlags::UNIFORM_TEXEL_BUFFER) {
        return Ok(());
    }
    Err(Error::Unsupported(format!("texel buffers of format {format:?}")))
}
