//! What all benchmarks share: the device, the choice of kernels and the effort.

use crate::kernel::Kernel;
use crate::timing::Schedule;
use crate::{Error, Report, WgslRuntime};
use occlude_gpu::Gpu;
use occlude_vk::{Device, DeviceKind};
use std::sync::Arc;
use std::time::Duration;
use wildmatch::WildMatch;

/// Every ray set and every sample follows from this.
pub const SEED: u64 = 1;

/// Runs benchmarks on a device: [`Bench::flat`], [`Bench::suite`] and [`Bench::leaks`].
pub struct Bench<'a> {
    /// Trades precision for time, with fewer rays and fewer repeats.
    pub quick: bool,
    /// The kernels to run, as globs in which `*` and `?` are wild. Empty means the usual ones.
    pub kernels: Vec<String>,
    /// Names for clones of the device that have [other programs](Device::with_programs). Each of
    /// the BVH's kernels also runs on each of them, as `kernel@name`, interleaved with the rest.
    pub variants: Vec<(String, Device)>,
    /// With this, the suite and the leak test also know the kernel `tree-wgsl`.
    pub wgsl: Option<Arc<dyn WgslRuntime>>,
    /// Is told what is happening, for a progress display.
    pub progress: &'a (dyn Fn(&str) + Sync),
    pub(crate) device: Gpu,
}

impl std::fmt::Debug for Bench<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bench").field("kernels", &self.kernels).finish_non_exhaustive()
    }
}

impl Bench<'_> {
    /// Benchmarks of the device's programs. The driver's ray tracing takes part if the device was
    /// opened with [`ray_tracing`](occlude_vk::DeviceOptions::ray_tracing). It and the flat kernels
    /// need Vulkan.
    pub fn new(device: impl Into<Gpu>) -> Self {
        let device = device.into();
        Self {
            quick: false,
            kernels: vec![],
            variants: vec![],
            wgsl: None,
            progress: &|_| (),
            device,
        }
    }

    pub(crate) fn on_software(&self) -> bool {
        self.device.kind() == DeviceKind::Software
    }

    pub(crate) fn flat_kernels(&self) -> impl Iterator<Item = Kernel> {
        self.device.vulkan().into_iter().flat_map(|it| it.programs().kernels()).map(Kernel::Flat)
    }

    pub(crate) fn suite_kernels(&self) -> impl Iterator<Item = Kernel> {
        self.wgsl.iter().map(|_| Kernel::Wgsl).chain(Kernel::SUITE)
    }

    pub(crate) fn is_available(&self, kernel: &Kernel) -> bool {
        self.ray_tracer().is_ok() || !matches!(kernel, Kernel::Driver(_))
    }

    /// The device, if the driver's own ray tracing runs on it.
    pub(crate) fn ray_tracer(&self) -> Result<&Device, occlude_vk::Error> {
        let device = self.device.vulkan().filter(|device| device.info().ray_tracing);
        device.ok_or_else(|| occlude_vk::Error::Unsupported("the ray-tracing pipeline".into()))
    }

    pub(crate) fn report(&self) -> Report {
        let mut report = Report::new(&self.device);
        let compiler = self.device.vulkan().and_then(|device| device.programs().compiler.as_ref());
        report.notes.extend(compiler.map(|name| format!("Compiled by {name}.")));
        report
    }

    /// A schedule that gives a GPU `budget`. A software driver is slow, and has no clock to raise.
    pub(crate) fn schedule(&self, budget: Duration) -> Schedule {
        let budget = if self.quick { budget / 4 } else { budget };
        match self.on_software() {
            true => Schedule {
                warm_up: Duration::ZERO,
                budget,
                once_if_over: Duration::from_millis(500),
            },
            false => Schedule {
                // After a pause, an H100 needs most of a second to regain its clock.
                warm_up: Duration::from_millis(if self.quick { 250 } else { 1000 }),
                budget,
                once_if_over: Duration::MAX,
            },
        }
    }

    /// Those of `known` that the globs name, or that are `usual` if there are no globs.
    pub(crate) fn choose(
        &self,
        mut known: Vec<Kernel>,
        usual: impl Fn(&Kernel) -> bool,
    ) -> Result<Vec<Kernel>, Error> {
        known.retain(|it| usual(it) || !self.kernels.is_empty());
        matching(known, &self.kernels, Kernel::name)
    }
}

/// The device that the flat kernels need.
pub(crate) fn vulkan(device: &Gpu) -> Result<&Device, occlude_vk::Error> {
    let unsupported =
        || occlude_vk::Error::Unsupported("the flat kernels, which need Vulkan".into());
    device.vulkan().ok_or_else(unsupported)
}

/// The kernels whose names match a glob, or all if there is none. Every glob must match some.
pub fn matching<T>(
    mut kernels: Vec<T>,
    globs: &[String],
    name: impl Fn(&T) -> String,
) -> Result<Vec<T>, Error> {
    let matches = |glob: &str, kernel: &T| WildMatch::new(glob).matches(&name(kernel));
    if let Some(glob) = globs.iter().find(|glob| !kernels.iter().any(|it| matches(glob, it))) {
        let mut examples: Vec<String> = kernels.iter().map(&name).collect();
        // One for each test, which is what comes before the lanes.
        examples.dedup_by(|a, b| a.split("-x").next() == b.split("-x").next());
        return Err(Error::NoKernel { glob: glob.clone(), examples: examples.join(", ") });
    }
    kernels.retain(|it| globs.is_empty() || globs.iter().any(|glob| matches(glob, it)));
    Ok(kernels)
}
