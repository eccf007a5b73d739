//! The `VkDevice`, and the handles that are destroyed before it.

use crate::error::{allocation_failed, failed};
use crate::instance::{Instance, has_extension, one_at_a_time};
use crate::physical::{Physical, RAY_TRACING_EXTENSIONS};
use ash::{khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use occlude_trace::{Error, Limits};
use std::sync::{Arc, Mutex};

/// A device's handles, which every object keeps alive.
// Fields drop in this order.
pub struct Context {
    pub(crate) allocator: Arc<Mutex<Allocator>>,
    pub(crate) raw: ash::Device,
    pub(crate) instance: ash::Instance,
    pub(crate) physical: Physical,
    /// `None` on a lent device.
    pub(crate) opened: Option<Opened>,
}

crate::debug_as_name!(Context);

/// The parts that exist only where this crate made the device.
pub(crate) struct Opened {
    /// The family of its one queue.
    pub family: u32,
    pub executables: bool,
    pub pipeline_robustness: bool,
    pub instance: Instance,
    raw: ash::Device,
}

impl Drop for Opened {
    fn drop(&mut self) {
        // SAFETY: every object holds the `Context`, so all are gone, and no work is pending.
        one_at_a_time(|| unsafe { self.raw.destroy_device(None) });
    }
}

impl Context {
    pub(crate) fn open(instance: Instance, physical: Physical) -> Result<Self, Error> {
        let opened = create(instance, &physical)?;
        Self::new(opened.instance.raw.clone(), physical, opened.raw.clone(), None, Some(opened))
    }

    pub(crate) fn new(
        instance: ash::Instance,
        physical: Physical,
        raw: ash::Device,
        allocator: Option<Arc<Mutex<Allocator>>>,
        opened: Option<Opened>,
    ) -> Result<Self, Error> {
        // The smallest that the allocator takes. Larger buffers get memory of their own.
        const BLOCK_BYTES: u64 = 4 << 20;
        let allocator = match allocator {
            Some(lent) => lent,
            None => {
                let allocator = Allocator::new(&AllocatorCreateDesc {
                    instance: instance.clone(),
                    device: raw.clone(),
                    physical_device: physical.raw,
                    debug_settings: Default::default(),
                    buffer_device_address: physical.info.ray_tracing,
                    allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
                });
                Arc::new(Mutex::new(allocator.map_err(allocation_failed)?))
            }
        };
        Ok(Self { allocator, raw, instance, physical, opened })
    }

    /// Takes over `handle`, and calls `destroy` on it when the result is dropped. That is one of
    /// ash's methods, such as [`ash::Device::destroy_pipeline`].
    ///
    /// # Safety
    /// `destroy` is sound to call then: the handle is this device's, and no longer in use.
    pub unsafe fn own<H: Copy>(self: &Arc<Self>, handle: H, destroy: Destroy<H>) -> Owned<H> {
        Owned { handle, destroy, context: self.clone() }
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.physical.info.limits
    }

    pub(crate) fn check_validation(&self) -> Result<(), Error> {
        self.opened.as_ref().map_or(Ok(()), |opened| opened.instance.messages.check())
    }

    pub(crate) fn check_same(&self, other: &Self) -> Result<(), Error> {
        if std::ptr::eq(self, other) { Ok(()) } else { Err(Error::WrongDevice) }
    }
}

fn create(instance: Instance, physical: &Physical) -> Result<Opened, Error> {
    let family = physical.compute_family().map_err(|reason| Error::Unsupported(reason.into()))?;
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0]).queue_family_index(family)];
    let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
    let mut extensions = vec![];
    let mut enable_if_offered = |name| {
        let offered = has_extension(&physical.extensions, name);
        extensions.extend(offered.then_some(name));
        offered
    };
    // The specification demands this wherever it is offered.
    enable_if_offered(khr::portability_subset::NAME);

    // Each of these features is mandatory where its extension is offered.
    let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
        .pipeline_executable_info(true);
    let mut addresses =
        vk::PhysicalDeviceBufferDeviceAddressFeatures::default().buffer_device_address(true);
    let mut structures =
        vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default().acceleration_structure(true);
    let mut tracing =
        vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default().ray_tracing_pipeline(true);
    let mut robustness =
        vk::PhysicalDevicePipelineRobustnessFeaturesEXT::default().pipeline_robustness(true);
    let pipeline_robustness = enable_if_offered(ash::ext::pipeline_robustness::NAME);
    if pipeline_robustness {
        info = info.push_next(&mut robustness);
    }
    let executables = enable_if_offered(khr::pipeline_executable_properties::NAME);
    if executables {
        info = info.push_next(&mut statistics);
    }
    let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default()
        .shader_maximal_reconvergence(true);
    if physical.info.work_stealing {
        extensions.push(khr::shader_maximal_reconvergence::NAME);
        info = info.push_next(&mut reconvergence);
    }
    if physical.info.ray_tracing {
        extensions.extend(RAY_TRACING_EXTENSIONS);
        info = info.push_next(&mut addresses).push_next(&mut structures).push_next(&mut tracing);
    }
    let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let info = info.enabled_extension_names(&extensions);
    // SAFETY: the device offers all that `info` asks for.
    let raw = one_at_a_time(|| unsafe { instance.raw.create_device(physical.raw, &info, None) })
        .map_err(failed("vkCreateDevice"))?;
    Ok(Opened { family, executables, pipeline_robustness, instance, raw })
}

pub(crate) type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

/// A Vulkan handle that is destroyed on drop. [`Context::own`] makes one.
pub struct Owned<H: Copy> {
    handle: H,
    destroy: Destroy<H>,
    pub(crate) context: Arc<Context>,
}

impl<H: Copy + std::fmt::Debug> std::fmt::Debug for Owned<H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.handle.fmt(f)
    }
}

impl<H: Copy> Owned<H> {
    /// The handle.
    pub fn raw(&self) -> H {
        self.handle
    }
}

impl<H: Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the caller of `own` vouched for it.
        unsafe { (self.destroy)(&self.context.raw, self.handle, None) };
    }
}
