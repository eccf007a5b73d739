//! Running a flat kernel, which tries each ray on every triangle in order.

use crate::answer::UNFINISHED;
use crate::error::{require, within};
use crate::pace::short_runs;
use crate::{Binding, Bound, Buffer, Device, Error, Executable, GpuRays, Job, Pipeline, Shader};
use ash::vk;
use occlude_pack::Ray;
use occlude_pack::flat::{Camera, Launch, Packets, Rays};
use occlude_shaders::{Fetch, Kernel, Layout, Texel};
use std::ops::Range;
use std::time::Duration;

/// The most ray-triangle tests in one submission. It is four times the article's picture, which
/// a GPU of 2013 took under 4 ms for.
const MAX_TESTS: u64 = 1 << 30;
/// The fewest that a slow device is given.
const FEWEST_TESTS: u64 = 1 << 23;

/// Where a flat kernel's rays come from. A [`Camera`] and `&`[`GpuRays`] convert to it.
#[derive(Clone, Copy)]
pub enum FlatRays<'a> {
    /// Made in the kernel, one for each pixel. The answers are row by row.
    Camera(Camera),
    /// Read from device memory.
    Buffer(&'a GpuRays),
}

impl From<Camera> for FlatRays<'_> {
    fn from(camera: Camera) -> Self {
        Self::Camera(camera)
    }
}

impl<'a> From<&'a GpuRays> for FlatRays<'a> {
    fn from(rays: &'a GpuRays) -> Self {
        Self::Buffer(rays)
    }
}

/// A [`Job`] that runs a flat kernel. A mesh that is too large for one binding, for the driver's
/// loop limit or for one short submission is walked in pieces.
pub struct FlatJob {
    device: Device,
    /// In the order in which they must run.
    steps: Vec<(Bound, Vec<Launch>)>,
    answers: Vec<Buffer>,
}

impl FlatJob {
    /// Uploads `packets` for a built-in kernel, whose layout they must have.
    pub fn new<'a>(
        device: &Device,
        kernel: &Kernel,
        packets: &Packets,
        rays: impl Into<FlatRays<'a>>,
    ) -> Result<Self, Error> {
        let built_in = Kernel::all().contains(kernel);
        let spirv = occlude_shaders::spirv(&kernel.to_string()).filter(|_| built_in);
        let spirv =
            spirv.ok_or_else(|| Error::InvalidArgument(format!("{kernel} is not built in")))?;
        require(kernel.layout == packets.layout(), || {
            format!("the packets were not packed for {kernel}")
        })?;
        // SAFETY: this is the embedded program for the packets' layout.
        unsafe { Self::with_spirv(device, spirv, packets, rays) }
    }

    /// The same for a freshly compiled kernel.
    ///
    /// # Safety
    /// `spirv` was compiled from this release's `flat.hlsl` for the layout of `packets`, with a
    /// test that ends and touches no buffer.
    #[doc(hidden)]
    pub unsafe fn with_spirv<'a>(
        device: &Device,
        spirv: &[u8],
        packets: &Packets,
        rays: impl Into<FlatRays<'a>>,
    ) -> Result<Self, Error> {
        let (rays, layout) = (rays.into(), packets.layout());
        let from_camera = matches!(rays, FlatRays::Camera(_));
        // SAFETY: the caller's promise.
        let compile = |shader: &Shader| unsafe { Pipeline::new(device, shader) };
        let pipeline = with_shader(device, spirv, layout, from_camera, compile)?;
        let pieces = upload(device, packets)?;
        let mut job = Self { device: device.clone(), steps: vec![], answers: vec![] };
        for Source { buffer, count, runs } in sources(device, layout, rays)? {
            let answers = device.answer_buffer::<bool>(count)?;
            let tests_a_packet = u64::from(count.max(1)) * layout.lanes as u64;
            let [grain, at_once] =
                [FEWEST_TESTS, MAX_TESTS].map(|tests| (tests / tests_a_packet).max(1) as u32);
            for (index, (piece, len)) in pieces.iter().enumerate() {
                let bound = pipeline.bind(&[piece, &buffer, &answers])?;
                let launches_for = |range: Range<u32>| {
                    let resume = index > 0 || range.start > 0;
                    let launch = move |rays: &Rays| {
                        Launch::new(packets, rays.clone(), range.clone(), resume)
                    };
                    runs.iter().map(launch)
                };
                let rehearse =
                    |range| launches_for(range).map(|it| time(device, &bound, &it)).sum();
                let mut launches = vec![];
                // An empty mesh takes one launch too, which writes the answers.
                for start in (0..*len.max(&1)).step_by(at_once as usize) {
                    let range = start..(start + at_once).min(*len);
                    let ranges =
                        short_runs(range, grain, device.info().limits.submission, rehearse)?;
                    launches.extend(ranges.into_iter().flat_map(launches_for));
                }
                job.steps.push((bound, launches));
            }
            // The rehearsal's answers must not pass for a run's.
            device.run(|commands| commands.fill(&answers, UNFINISHED))?;
            job.answers.push(answers);
        }
        Ok(job)
    }
}

impl Job for FlatJob {
    type Answer = bool;

    fn time(&self) -> Result<Duration, Error> {
        let steps = self.steps.iter();
        steps.flat_map(|(bound, all)| all.iter().map(|it| time(&self.device, bound, it))).sum()
    }

    fn answers(&self) -> Result<Vec<bool>, Error> {
        self.device.download_answers(&self.answers)
    }
}

/// Runs a launch that was made for `bound`.
fn time(device: &Device, bound: &Bound, launch: &Launch) -> Result<Duration, Error> {
    // SAFETY: the launch names only packets, rays and answers that are bound.
    device.time(|commands| unsafe {
        commands.dispatch(bound, launch.push_constants(), launch.groups())
    })
}

impl Device {
    /// [`Device::executable`] for a flat kernel, with rays from a camera or else from a buffer.
    ///
    /// # Safety
    /// `spirv` was compiled from this release's `flat.hlsl` for `layout`.
    #[doc(hidden)]
    pub unsafe fn flat_executable(
        &self,
        spirv: &[u8],
        layout: Layout,
        from_camera: bool,
    ) -> Result<Executable, Error> {
        // SAFETY: the caller's promise.
        with_shader(self, spirv, layout, from_camera, |shader| unsafe { self.executable(shader) })
    }
}

fn with_shader<T>(
    device: &Device,
    spirv: &[u8],
    layout: Layout,
    from_camera: bool,
    use_it: impl FnOnce(&Shader<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let limits = &device.core.physical.limits;
    let widest =
        limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]);
    within("invocations in a workgroup", layout.group_side().pow(2).into(), widest)?;
    use_it(&Shader {
        spirv,
        bindings: &[packet_binding(layout), Binding::Storage, Binding::Storage],
        constants: &[from_camera.into()],
        push_bytes: Launch::PUSH_BYTES,
    })
}

/// A buffer of rays, and the runs of it that one dispatch each can launch.
struct Source {
    buffer: Buffer,
    count: u32,
    runs: Vec<Rays>,
}

fn sources(device: &Device, layout: Layout, rays: FlatRays<'_>) -> Result<Vec<Source>, Error> {
    match rays {
        FlatRays::Camera(camera) => {
            let count = u64::from(camera.width) * u64::from(camera.height);
            within("pixels", count, Binding::Storage.max_bytes(device) / size_of::<u32>() as u64)?;
            // The kernel declares a buffer of rays, though it reads none.
            let buffer = device.buffer(size_of::<Ray>() as u64)?;
            Ok(vec![Source { buffer, count: count as u32, runs: vec![Rays::Camera(camera)] }])
        }
        FlatRays::Buffer(rays) => {
            let run =
                device.info().limits.groups[0].saturating_mul(layout.group_side().pow(2)).max(1);
            let source = |(buffer, count): (&Buffer, u32)| {
                let starts = (0..count).step_by(run as usize);
                let runs = starts.map(|start| Rays::Buffer(start..start + run.min(count - start)));
                Source { buffer: buffer.clone(), count, runs: runs.collect() }
            };
            Ok(rays.pieces().map(source).collect())
        }
    }
}

/// At least one buffer of packets, each with their number, that one dispatch can walk.
fn upload(device: &Device, packets: &Packets) -> Result<Vec<(Buffer, u32)>, Error> {
    let layout = packets.layout();
    let bindable = packet_binding(layout).max_bytes(device);
    let piece_bytes = layout.packets_per_dispatch(bindable as usize).max(1) * layout.packet_bytes();
    let none = packets.bytes().is_empty().then_some(&[][..]);
    let pieces = packets.bytes().chunks(piece_bytes).chain(none);
    pieces.map(|it| Ok((device.upload(it)?, (it.len() / layout.packet_bytes()) as u32))).collect()
}

fn packet_binding(layout: Layout) -> Binding {
    let format = match layout.texel() {
        Texel::Rgba32Float => vk::Format::R32G32B32A32_SFLOAT,
        Texel::Rgba16Float => vk::Format::R16G16B16A16_SFLOAT,
        Texel::Rgba16Uint => vk::Format::R16G16B16A16_UINT,
        Texel::Rgba32Uint => vk::Format::R32G32B32A32_UINT,
        Texel::R32Uint => vk::Format::R32_UINT,
    };
    match layout.fetch {
        Fetch::Cbuffer => Binding::Uniform,
        Fetch::Tbuffer => Binding::Texel { format, bytes: layout.element_bytes() as u32 },
        Fetch::Storage => Binding::Storage,
    }
}
