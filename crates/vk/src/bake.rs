//! Bakes: rays that are made, traced and summed on the device.

use crate::buffer::{HostBuffer, zeroed_vec};
use crate::error::require;
use crate::pace::Pace;
use crate::{Binding, Bound, Buffer, Device, Error, GpuScene, Pipeline, Shader, Tracer};
use bytemuck::{Pod, Zeroable};
use occlude_pack::Storage;
use occlude_pack::bake::{Fan, Probe};
use occlude_shaders::layout::TREE_GROUP;

/// The push constants of `bake.hlsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Launch {
    first_probe: u32,
    first_spoke: u32,
    ray_count: u32,
    spoke_count: u32,
    is_even: u32,
    distance: f32,
}

/// The low and the high word of a probe's sum, and whether one of its rays is unfinished.
type Sum = [u32; 3];

const PROBE_BYTES: u64 = size_of::<Probe>() as u64;
const SUM_BYTES: u64 = size_of::<Sum>() as u64;

impl Tracer {
    /// For each probe, how much of `fan` is open up to `distance`, which may be infinite.
    ///
    /// The result does not depend on how the work is cut up. The scene must be in exact storage.
    /// `progress` gets the number of probes that have been finished since its last call.
    ///
    /// ```
    /// use occlude_vk::pack::bake::{Fan, Surface};
    /// use occlude_vk::{Device, Tracer, pack::Scene};
    ///
    /// let vertices = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    /// let surface = Surface::new(&vertices, &[[0, 1, 2]])?;
    /// let scene = Scene::pack(surface.triangles(), Default::default())?;
    /// let tracer = Tracer::new(&Device::new()?, &scene)?;
    /// let open = tracer.bake(&surface.vertex_probes(), &Fan::even(256)?, f32::INFINITY, |_| ())?;
    /// assert_eq!(open, [1.0; 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bake(
        &self,
        probes: &[Probe],
        fan: &Fan,
        distance: f32,
        progress: impl FnMut(usize),
    ) -> Result<Vec<f64>, Error> {
        Baker::new(&self.scene, fan, distance)?.bake(probes, progress)
    }
}

/// A fan on the device, and the buffers through which any number of probes pass.
pub(crate) struct Baker<'a> {
    device: &'a Device,
    fan: &'a Fan,
    launch: Launch,
    /// How many probes the buffers hold.
    piece: usize,
    /// Carries the probes out and the sums back.
    staging: HostBuffer,
    probes: Buffer,
    sums: Buffer,
    bound: Bound,
    pace: Pace,
}

impl<'a> Baker<'a> {
    /// The most probes on the device at a time.
    const PIECE: u64 = 1 << 17;
    /// The most rays in one dispatch, which keeps the kernel's numbering within 32 bits.
    const DISPATCH: u32 = 1 << 30;

    pub fn new(scene: &'a GpuScene, fan: &'a Fan, distance: f32) -> Result<Self, Error> {
        require(distance >= 0.0, || format!("a bake's distance cannot be {distance}"))?;
        require(scene.options.storage == Storage::Exact, || {
            "a bake needs exact storage, since snapping would move the surface past its probes"
                .into()
        })?;
        let device = &scene.device;
        let shader = Shader {
            spirv: occlude_shaders::spirv("bake").unwrap_or_default(),
            bindings: &[Binding::Storage; 4],
            push_bytes: size_of::<Launch>() as u32,
            ..Default::default()
        };
        // SAFETY: this is the embedded program, and these are its bindings and push constants.
        let pipeline = unsafe { Pipeline::unchecked(device, &shader) }?;
        let piece = (Binding::Storage.max_bytes(device) / PROBE_BYTES).clamp(1, Self::PIECE);
        let (probes, sums) =
            (device.buffer(piece * PROBE_BYTES)?, device.buffer(piece * SUM_BYTES)?);
        let (spoke_count, is_even) = (fan.spokes().len() as u32, fan.is_even().into());
        Ok(Self {
            device,
            fan,
            launch: Launch { spoke_count, is_even, distance, ..Launch::zeroed() },
            piece: piece as usize,
            staging: HostBuffer::new(device, probes.size())?,
            bound: pipeline.bind(&[
                &scene.buffer,
                &probes,
                &device.upload(fan.spokes())?,
                &sums,
            ])?,
            probes,
            sums,
            pace: Pace::new(device.info().kind),
        })
    }

    pub fn bake(
        &mut self,
        probes: &[Probe],
        mut progress: impl FnMut(usize),
    ) -> Result<Vec<f64>, Error> {
        let mut values = zeroed_vec(probes.len())?;
        for (first, probes) in (0..).step_by(self.piece).zip(probes.chunks(self.piece)) {
            let (count, bytes) = (probes.len() as u64, bytemuck::cast_slice(probes));
            // SAFETY: every submission is waited for.
            let staged = unsafe { self.staging.bytes() };
            staged[..bytes.len()].copy_from_slice(bytes);
            let staging = self.staging.buffer();
            self.device.run(|commands| {
                commands.copy(staging, 0, &self.probes, 0, count * PROBE_BYTES)?;
                commands.fill(&self.sums, 0)
            })?;
            self.trace(count, &mut progress)?;
            self.device
                .run(|commands| commands.copy(&self.sums, 0, staging, 0, count * SUM_BYTES))?;

            // SAFETY: the copy was waited for.
            let staged = unsafe { self.staging.bytes() };
            let sums: &[Sum] = bytemuck::cast_slice(&staged[..(count * SUM_BYTES) as usize]);
            for (probe, &[low, high, unfinished]) in (first..).zip(sums) {
                if unfinished != 0 {
                    return Err(Error::Unfinished { ray: probe * self.fan.spokes().len() });
                }
                if !probes[probe - first].is_shut_in() {
                    values[probe] = self.fan.value(u64::from(high) << 32 | u64::from(low));
                }
            }
        }
        Ok(values)
    }

    /// Traces all the rays of the first `count` probes, in short submissions.
    fn trace(&self, count: u64, progress: &mut impl FnMut(usize)) -> Result<(), Error> {
        let launchable = self.device.info().limits.groups[0].saturating_mul(TREE_GROUP);
        let most = launchable.clamp(1, Self::DISPATCH);
        let each = u64::from(self.launch.spoke_count);
        let (mut done, total) = (0, count * each);
        while done < total {
            let ray_count = (total - done).min(self.pace.rays().min(most).into()) as u32;
            let (first_probe, first_spoke) = ((done / each) as u32, (done % each) as u32);
            let launch = Launch { first_probe, first_spoke, ray_count, ..self.launch };
            let groups = [ray_count.div_ceil(TREE_GROUP), 1, 1];
            // SAFETY: the rays lie within the probes and the spokes, and the walk is bounded.
            self.pace.run(self.device, ray_count, |commands| unsafe {
                commands.dispatch(&self.bound, bytemuck::bytes_of(&launch), groups)
            })?;
            done += u64::from(ray_count);
            progress((done / each) as usize - first_probe as usize);
        }
        Ok(())
    }
}
