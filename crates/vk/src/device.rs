//! A device that this crate opened or was lent, and the objects that it frees.

use crate::instance::{Instance, has_extension, one_at_a_time};
use crate::physical::{Physical, RAY_TRACING_EXTENSIONS, choose};
use crate::submit::Queue;
use crate::{DeviceInfo, Error, Limits};
use ash::{khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use std::sync::{Arc, Mutex};

/// How to open a [`Device`].
#[derive(Clone, Default)]
pub struct DeviceOptions {
    /// A device's number or part of its name. Without it the best real GPU is chosen, and a
    /// software driver only when there is nothing else.
    pub device: Option<String>,
    /// Runs the validation layer, synchronization checks included, and turns any message into
    /// [`Error::Validation`]. The environment variable `OCCLUDE_VALIDATION=1` does the same.
    pub validation: bool,
    /// Enables the ray-tracing pipeline if the device has it. Only `occlude-peer` needs it.
    pub ray_tracing: bool,
    /// Lowers the device's own limits, to see how a smaller device would fare.
    pub limits: Limits,
    /// The Vulkan loader to use in place of the system's.
    pub loader: Option<ash::Entry>,
}

/// A Vulkan device. Clones share it, also between threads, and whatever is made from it keeps it
/// open.
#[derive(Clone)]
pub struct Device {
    pub(crate) core: Arc<Core>,
    /// One for each of [`Core::families`].
    pub(crate) queues: Arc<[Queue]>,
    /// Whether a pipeline can decline the driver's bounds checks.
    pub(crate) pipeline_robustness: bool,
    /// Whether a shader can ask that the lanes of a subgroup reconverge after every branch.
    pub(crate) maximal_reconvergence: bool,
}

/// What every object needs in order to be used and freed. Fields drop in this order.
pub(crate) struct Core {
    pub allocator: Arc<Mutex<Allocator>>,
    pub raw: ash::Device,
    pub instance: ash::Instance,
    pub physical: Physical,
    /// `None` on a lent device.
    pub opened: Option<Opened>,
}

/// The parts that exist only where this crate made the device.
pub(crate) struct Opened {
    families: Vec<u32>,
    pub executables: bool,
    pipeline_robustness: bool,
    maximal_reconvergence: bool,
    pub instance: Instance,
    raw: ash::Device,
}

impl Drop for Opened {
    fn drop(&mut self) {
        // SAFETY: every object holds the `Core`, so all are gone, and no work is pending.
        one_at_a_time(|| unsafe { self.raw.destroy_device(None) });
    }
}

impl Device {
    /// Opens the best device.
    pub fn new() -> Result<Self, Error> {
        Self::open(&DeviceOptions::default())
    }

    /// Opens the device that `options` ask for.
    pub fn open(options: &DeviceOptions) -> Result<Self, Error> {
        let validation =
            options.validation || std::env::var_os("OCCLUDE_VALIDATION").is_some_and(|v| v == "1");
        let instance = Instance::new(options.loader.as_ref(), validation)?;
        let mut all = Physical::all(&instance)?;
        let infos: Vec<_> = all.iter().map(|physical| &physical.info).collect();
        let chosen = choose(&infos, options.device.as_deref())?;
        let mut physical = all.swap_remove(chosen);
        physical.info.limits = physical.info.limits.min(options.limits);
        physical.info.ray_tracing &= options.ray_tracing;
        let opened = create(instance, &physical)?;
        let (instance, raw) = (opened.instance.raw.clone(), opened.raw.clone());
        Self::assemble(instance, physical, raw, None, Some(opened))
    }

    /// Borrows the caller's device, and the caller's allocator if there is one. This crate never
    /// submits to a lent device or waits for it, and the calls that would do so return an error.
    ///
    /// # Safety
    /// The three handles belong together, are of Vulkan 1.1 or later, and outlive the result and
    /// everything made from it. The allocator is this device's.
    pub unsafe fn lend(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
        allocator: Option<Arc<Mutex<Allocator>>>,
    ) -> Result<Self, Error> {
        // SAFETY: the caller vouches for the handles.
        let mut physical = unsafe { Physical::describe(instance, physical, 0) }?;
        physical.info.ray_tracing = false;
        Self::assemble(instance.clone(), physical, device.clone(), allocator, None)
    }

    /// Says that a lent device has the `pipelineRobustness` feature enabled. Scenes that are made
    /// from the result decline the bounds checks that some drivers add unasked, and trace faster.
    ///
    /// # Safety
    /// The device was created with that feature, of `VK_EXT_pipeline_robustness` or Vulkan 1.4.
    pub unsafe fn with_pipeline_robustness(self) -> Self {
        Self { pipeline_robustness: true, ..self }
    }

    /// Says that a lent device has the `shaderMaximalReconvergence` feature enabled. Occlusion
    /// queries then use work stealing within a subgroup, and incoherent rays trace faster.
    ///
    /// # Safety
    /// The device was created with that feature, of `VK_KHR_shader_maximal_reconvergence`.
    pub unsafe fn with_maximal_reconvergence(self) -> Self {
        Self { maximal_reconvergence: true, ..self }
    }

    fn assemble(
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
                Arc::new(Mutex::new(allocator.map_err(Error::of_allocator)?))
            }
        };
        let pipeline_robustness = opened.as_ref().is_some_and(|opened| opened.pipeline_robustness);
        let maximal_reconvergence = opened.as_ref().is_some_and(|it| it.maximal_reconvergence);
        let core = Arc::new(Core { allocator, raw, instance, physical, opened });
        // SAFETY: the device was made with one queue of each of these families.
        let queues = core.families().iter().map(|&family| unsafe { Queue::new(&core, family) });
        Ok(Self { queues: queues.collect(), core, pipeline_robustness, maximal_reconvergence })
    }

    /// What the device is. Its limits and `ray_tracing` are those in force, after the options.
    pub fn info(&self) -> &DeviceInfo {
        &self.core.physical.info
    }

    /// The handles, for Vulkan calls of the caller's own.
    pub fn raw(&self) -> (&ash::Instance, vk::PhysicalDevice, &ash::Device) {
        (&self.core.instance, self.core.physical.raw, &self.core.raw)
    }

    /// Takes over `handle`, and calls `destroy` on it when the result is dropped.
    ///
    /// # Safety
    /// `destroy` is sound to call then: the handle is this device's, and no longer in use.
    #[doc(hidden)]
    pub unsafe fn own<H: Copy>(&self, handle: H, destroy: Destroy<H>) -> Owned<H> {
        Owned { handle, destroy, core: self.core.clone() }
    }
}

impl Core {
    pub fn limits(&self) -> &Limits {
        &self.physical.info.limits
    }

    /// The families of the queues in use: none if the device is lent, and else the one that
    /// computes and perhaps one that only copies.
    pub fn families(&self) -> &[u32] {
        self.opened.as_ref().map_or(&[], |opened| &opened.families)
    }

    pub fn check_validation(&self) -> Result<(), Error> {
        self.opened.as_ref().map_or(Ok(()), |opened| opened.instance.messages.check())
    }

    pub fn check_same(&self, other: &Self) -> Result<(), Error> {
        if std::ptr::eq(self, other) { Ok(()) } else { Err(Error::WrongDevice) }
    }
}

fn create(instance: Instance, physical: &Physical) -> Result<Opened, Error> {
    let compute = physical.compute_family().map_err(|reason| Error::Unsupported(reason.into()))?;
    let families: Vec<_> = [compute].into_iter().chain(physical.copy_family()).collect();
    let queue = vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0]);
    let queues: Vec<_> = families.iter().map(|&family| queue.queue_family_index(family)).collect();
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
    let maximal_reconvergence = can_reconverge(&instance, physical)?;
    if maximal_reconvergence {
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
        .map_err(Error::of("vkCreateDevice"))?;
    Ok(Opened { families, executables, pipeline_robustness, maximal_reconvergence, instance, raw })
}

/// Whether `shaderMaximalReconvergence` can be enabled.
fn can_reconverge(instance: &Instance, physical: &Physical) -> Result<bool, Error> {
    // An older validation layer rejects the extension's structure and its SPIR-V.
    const INTRODUCED: u32 = vk::make_api_version(0, 1, 3, 276);
    let offered = has_extension(&physical.extensions, khr::shader_maximal_reconvergence::NAME);
    let mut feature = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
    if offered && instance.validates(INTRODUCED)? {
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut feature);
        // SAFETY: the device offers the extension of this structure.
        unsafe { instance.raw.get_physical_device_features2(physical.raw, &mut features) };
    }
    Ok(feature.shader_maximal_reconvergence == vk::TRUE)
}

/// One of ash's `destroy_*` methods, such as [`ash::Device::destroy_pipeline`].
type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

/// A Vulkan handle that is destroyed on drop. [`Device::own`] makes one.
pub struct Owned<H: Copy> {
    handle: H,
    destroy: Destroy<H>,
    pub(crate) core: Arc<Core>,
}

impl<H: Copy> Owned<H> {
    /// The handle.
    pub fn raw(&self) -> H {
        self.handle
    }
}

impl<H: Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the caller of `Device::own` vouched for it.
        unsafe { (self.destroy)(&self.core.raw, self.handle, None) };
    }
}
