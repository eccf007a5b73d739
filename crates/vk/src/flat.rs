//! Running a flat kernel, which tests each ray against every triangle in order.

use crate::device::Device;
use crate::executable::Executable;
use crate::lock;
use crate::pipeline::{Binding, Bound, Pipeline, Shader};
use ash::vk;
use occlude_pack::Ray;
use occlude_pack::flat::{Camera, Launch, Packets, Rays};
use occlude_shaders::{Fetch, Kernel, Layout, Texel};
use occlude_trace::backend::{require, within};
use occlude_trace::{BatchSize, Buffer, Error};
use std::sync::Mutex;
use std::time::Duration;

/// The most ray-triangle tests in one submission. It is four times the article's picture, which
/// a GPU of 2013 took under 4 ms for.
const MOST_TESTS: u64 = 1 << 30;
/// The fewest that a slow device is given, and what a GPU starts with.
const FEWEST_TESTS: u64 = 1 << 23;

/// A trace with all its data on the device, ready to be run again and again.
pub trait Job {
    /// What it gives for each ray.
    type Answer;

    /// Runs the trace, and returns its time by the device's timestamps.
    fn time(&self) -> Result<Duration, Error>;

    /// The answers of the last run, in the rays' order. It is an error to ask before the first.
    fn answers(&self) -> Result<Vec<Self::Answer>, Error>;
}

/// Where a flat kernel's rays come from. A [`Camera`] and `&`[`Buffer`] convert to it.
#[derive(Clone, Copy, Debug)]
pub enum FlatRays<'a> {
    /// Made in the kernel, one for each pixel. The answers are row by row.
    Camera(Camera),
    /// Read from a buffer of [`Ray`]s.
    Buffer(&'a Buffer),
}

impl From<Camera> for FlatRays<'_> {
    fn from(camera: Camera) -> Self {
        Self::Camera(camera)
    }
}

impl<'a> From<&'a Buffer> for FlatRays<'a> {
    fn from(rays: &'a Buffer) -> Self {
        Self::Buffer(rays)
    }
}

/// A [`Job`] that runs a flat kernel. A mesh that is too large for one binding, for the driver's
/// loop limit or for one short submission takes several passes, each over a range of its packets.
pub struct FlatJob {
    device: Device,
    packets: Packets,
    /// In the order in which they must run.
    passes: Vec<Pass>,
    answers: Buffer,
    /// In ray-triangle tests.
    batch: Mutex<BatchSize>,
}

crate::debug_as_name!(FlatJob);

/// One dispatch's rays against one binding's packets.
struct Pass {
    bound: Bound,
    rays: Rays,
    ray_count: u64,
    packets: u32,
    /// Whether an earlier pass has written these rays' answers.
    resume: bool,
}

impl FlatJob {
    /// Uploads `packets` for one of the device's kernels, whose layout they must have.
    pub fn new<'a>(
        device: &Device,
        kernel: &Kernel,
        packets: &Packets,
        rays: impl Into<FlatRays<'a>>,
    ) -> Result<Self, Error> {
        let (rays, layout, programs) = (rays.into(), packets.layout(), device.programs());
        let spirv =
            programs.get(&kernel.to_string()).filter(|_| programs.kernels().contains(kernel));
        let spirv =
            spirv.ok_or_else(|| Error::InvalidArgument(format!("{kernel} is not compiled")))?;
        require(kernel.layout == layout, || format!("the packets were not packed for {kernel}"))?;
        let from_camera = matches!(rays, FlatRays::Camera(_));
        // SAFETY: this is the device's program for the packets' layout.
        let compile = |shader: &Shader| unsafe { Pipeline::new(device, shader) };
        let pipeline = with_shader(device, spirv, layout, from_camera, compile)?;

        let limits = device.limits();
        let (buffer, count, ranges) = match rays {
            FlatRays::Camera(Camera { width, height, .. }) => {
                let count = u64::from(width) * u64::from(height);
                within("pixels", count, limits.buffer_bytes() / size_of::<u32>() as u64)?;
                // The kernel declares a buffer of rays, though it reads none.
                (device.buffer(size_of::<Ray>() as u64)?, count, vec![0..count; 1])
            }
            FlatRays::Buffer(rays) => {
                let count = rays.size() / size_of::<Ray>() as u64;
                (
                    rays.clone(),
                    count,
                    limits.dispatches(count, layout.group_side().pow(2)).collect(),
                )
            }
        };
        let (answers, chunks) = (device.answer_buffer::<bool>(count)?, upload(device, packets)?);
        let mut passes = vec![];
        for range in ranges {
            let ray_count = range.end - range.start;
            let (rays, read) = match rays {
                FlatRays::Camera(camera) => (Rays::Camera(camera), buffer.clone()),
                _ => (Rays::Buffer(0..ray_count as u32), buffer.slice_of::<Ray>(range.clone())?),
            };
            let written = answers.slice_of::<u32>(range)?;
            for (index, &(ref chunk, packets)) in chunks.iter().enumerate() {
                let bound = pipeline.bind(&[chunk, &read, &written])?;
                passes.push(Pass {
                    bound,
                    rays: rays.clone(),
                    ray_count,
                    packets,
                    resume: index > 0,
                });
            }
        }
        let first = if limits.submission == Duration::MAX { MOST_TESTS } else { FEWEST_TESTS };
        let batch = BatchSize::new(first, FEWEST_TESTS..=MOST_TESTS, limits.submission).into();
        Ok(Self { device: device.clone(), packets: packets.clone(), passes, answers, batch })
    }

    fn time_pass(&self, pass: &Pass, batch: &mut BatchSize) -> Result<Duration, Error> {
        let tests_a_packet = pass.ray_count.max(1) * self.packets.layout().lanes as u64;
        let (mut start, mut total) = (0, Duration::ZERO);
        // An empty mesh takes one launch too, which writes the answers.
        loop {
            let count = (pass.packets - start).min((batch.get() / tests_a_packet).max(1) as u32);
            let (range, resume) = (start..start + count, pass.resume || start > 0);
            let launch = Launch::new(&self.packets, pass.rays.clone(), range, resume);
            // SAFETY: the launch names only packets, rays and answers that are bound.
            let time = self.device.time(|commands| unsafe {
                commands.dispatch(&pass.bound, launch.push_constants(), launch.groups())
            })?;
            batch.learn(u64::from(count) * tests_a_packet, time);
            (start, total) = (start + count, total + time);
            if start == pass.packets {
                return Ok(total);
            }
        }
    }
}

impl Job for FlatJob {
    type Answer = bool;

    fn time(&self) -> Result<Duration, Error> {
        let batch = &mut lock(&self.batch);
        self.passes.iter().map(|pass| self.time_pass(pass, batch)).sum()
    }

    fn answers(&self) -> Result<Vec<bool>, Error> {
        self.device.download_answers(&self.answers)
    }
}

impl Device {
    /// [`Device::executable`] for a flat kernel, with rays from a camera or else from a buffer.
    ///
    /// # Safety
    /// `spirv` was compiled from this release's `flat.hlsl` for `layout`.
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
    let widest = device.limits().group_threads;
    within("invocations in a workgroup", layout.group_side().pow(2).into(), widest)?;
    use_it(&Shader {
        spirv,
        bindings: &[packet_binding(layout), Binding::Storage, Binding::Storage],
        constants: &[from_camera.into()],
        push_bytes: Launch::PUSH_BYTES,
    })
}

/// At least one buffer of packets, each with their number, that one dispatch can test.
fn upload(device: &Device, packets: &Packets) -> Result<Vec<(Buffer, u32)>, Error> {
    let layout = packets.layout();
    let bindable = packet_binding(layout).max_bytes(device.limits());
    let chunk_bytes = layout.packets_per_dispatch(bindable as usize).max(1) * layout.packet_bytes();
    let none = packets.bytes().is_empty().then_some(&[][..]);
    let chunks = packets.bytes().chunks(chunk_bytes).chain(none);
    chunks.map(|it| Ok((device.upload(it)?, (it.len() / layout.packet_bytes()) as u32))).collect()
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
