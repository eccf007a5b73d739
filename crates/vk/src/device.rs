//! A Vulkan device that this crate opened or was lent.

use crate::backend::{Settings, Vulkan};
use crate::commands::Commands;
use crate::context::Context;
use crate::instance::Instance;
use crate::memory;
use crate::physical::{DeviceInfo, Physical, choose};
use crate::pipeline::{Pipeline, Shader};
use crate::queue::Queue;
use crate::recording::Recording;
use ash::vk;
use gpu_allocator::vulkan::Allocator;
use occlude_shaders::SpirvSet;
use occlude_trace::backend::Memory;
use occlude_trace::{Buffer, CommandList, Error, Limits};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// How to open a [`Device`]. Fields will be added, so end a literal with `..Default::default()`.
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

crate::debug_as_name!(DeviceOptions);

/// A Vulkan device. It dereferences to the [`occlude_trace::Device`] that runs on it, which makes
/// buffers and submits queries. Clones share it, also between threads, and whatever is made from it
/// keeps it open.
#[derive(Clone, Debug)]
pub struct Device {
    neutral: occlude_trace::Device,
    pub(crate) vulkan: Arc<Vulkan>,
}

impl std::ops::Deref for Device {
    type Target = occlude_trace::Device;

    fn deref(&self) -> &Self::Target {
        &self.neutral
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
        Ok(Self::on(Context::open(instance, physical)?))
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
        Ok(Self::on(Context::new(instance.clone(), physical, device.clone(), allocator, None)?))
    }

    /// Says that a lent device has the `pipelineRobustness` feature enabled. Scenes that are made
    /// from the result decline the bounds checks that some drivers add unasked, and trace faster.
    ///
    /// # Safety
    /// The device was created with that feature, of `VK_EXT_pipeline_robustness` or Vulkan 1.4.
    pub unsafe fn with_pipeline_robustness(self) -> Self {
        self.with(|settings| settings.pipeline_robustness = true)
    }

    /// Says that a lent device has the `shaderMaximalReconvergence` feature enabled. Queries then
    /// use work stealing, if subgroups have up to 32 lanes, and incoherent rays trace faster.
    ///
    /// # Safety
    /// The device was created with that feature, of `VK_KHR_shader_maximal_reconvergence`.
    pub unsafe fn with_maximal_reconvergence(self) -> Self {
        self.with(|it| it.info.work_stealing = self.context().physical.subgroups_can_steal)
    }

    /// The same device, which runs freshly compiled programs in place of the embedded ones.
    ///
    /// # Safety
    /// `programs` was compiled from this release's entry points, and any custom test in it ends and
    /// touches no buffer.
    pub unsafe fn with_programs(self, programs: SpirvSet) -> Self {
        self.with(|settings| settings.programs = programs)
    }

    fn on(context: Context) -> Self {
        let (info, programs) = (context.physical.info.clone(), SpirvSet::default());
        let pipeline_robustness = context.opened.as_ref().is_some_and(|it| it.pipeline_robustness);
        let context = Arc::new(context);
        // SAFETY: the device was made with one queue of this family.
        let queue =
            context.opened.as_ref().map(|it| Arc::new(unsafe { Queue::new(&context, it.family) }));
        Self::assemble(context, queue, Settings { info, pipeline_robustness, programs })
    }

    /// The same device with other settings, and so with pipelines of its own.
    fn with(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.vulkan.settings.clone();
        change(&mut settings);
        Self::assemble(self.context().clone(), self.vulkan.queue.clone(), settings)
    }

    fn assemble(context: Arc<Context>, queue: Option<Arc<Queue>>, settings: Settings) -> Self {
        let vulkan = Arc::new(Vulkan { context, queue, settings, pipelines: Mutex::default() });
        Self { neutral: occlude_trace::Device::with_backend(vulkan.clone()), vulkan }
    }

    /// What makes the objects of [`raw`](crate::raw).
    pub fn context(&self) -> &Arc<Context> {
        &self.vulkan.context
    }

    /// What the device is. Its limits and features are those in force, after the options.
    pub fn info(&self) -> &DeviceInfo {
        &self.vulkan.settings.info
    }

    /// The programs that it runs.
    pub fn programs(&self) -> &SpirvSet {
        &self.vulkan.settings.programs
    }

    /// The handles, for Vulkan calls of the caller's own.
    pub fn raw(&self) -> (&ash::Instance, vk::PhysicalDevice, &ash::Device) {
        let context = self.context();
        (&context.instance, context.physical.raw, &context.raw)
    }

    /// One of this device's buffers, as a descriptor takes it.
    pub fn descriptor(&self, buffer: &Buffer) -> Result<vk::DescriptorBufferInfo, Error> {
        memory::descriptor(self.context(), buffer)
    }

    /// A device-local buffer with more uses than binding and copying.
    ///
    /// # Safety
    /// The device has enabled the features that `usage` needs.
    pub unsafe fn buffer_for(
        &self,
        usage: vk::BufferUsageFlags,
        size: u64,
    ) -> Result<Buffer, Error> {
        memory::allocate(self.context(), size, Memory::Device, usage)
    }

    /// A range of the caller's own buffer, which stays the caller's to free.
    ///
    /// # Safety
    /// The range starts at a multiple of 4, in a buffer of this device whose usage allows all that
    /// is done with the result. That buffer outlives all such work. No command writes to a range
    /// that overlaps another of its ranges.
    pub unsafe fn import(&self, range: vk::DescriptorBufferInfo) -> Result<Buffer, Error> {
        // SAFETY: the caller's promise.
        unsafe { memory::import(self.context(), range) }
    }

    /// Compiles and binds what `list` needs, to record it into command buffers.
    pub fn prepare(&self, list: CommandList) -> Result<Recording, Error> {
        self.vulkan.prepare(list)
    }

    /// Submits what `record` records, and waits until it has run.
    ///
    /// `record` gets a shared reference, so a nested call cannot swap command buffers with it:
    ///
    /// ```compile_fail,E0308
    /// # fn nested(device: &occlude_vk::Device) -> Result<(), occlude_vk::Error> {
    /// device.run(|outer| device.run(|inner| Ok(std::mem::swap(outer, inner))))
    /// # }
    /// ```
    pub fn run<'a>(
        &'a self,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.run_and_wait(false, record).map(drop)
    }

    /// The same, and returns how long the commands took by the device's timestamps.
    pub fn time<'a>(
        &'a self,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        match self.vulkan.queue()?.timestamp_bits {
            0 => Err(Error::Unsupported("timestamps".into())),
            _ => self.run_and_wait(true, record),
        }
    }

    fn run_and_wait<'a>(
        &'a self,
        timed: bool,
        record: impl FnOnce(&Commands<'a>) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        // SAFETY: the commands borrow what they use for `'a`, which outlasts the wait.
        unsafe { self.vulkan.queue()?.submit(timed, record) }?.wait()
    }
}

impl Pipeline {
    /// Compiles a shader.
    ///
    /// # Safety
    /// The SPIR-V is valid for this device, and `shader` describes it truly.
    pub unsafe fn new(device: &Device, shader: &Shader<'_>) -> Result<Self, Error> {
        // SAFETY: the caller's promise.
        unsafe { Self::create(device.context(), shader, Default::default()) }
    }
}
