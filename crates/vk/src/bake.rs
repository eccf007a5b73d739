//! Bakes: rays that are made, traced and summed on the device.

use crate::buffer::zeroed_vec;
use crate::error::require;
use crate::pace::Pace;
use crate::{Binding, Buffer, Error, GpuScene, Pipeline, Shader, Tracer};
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
        Baker::new(&self.scene)?.bake(probes, fan, distance, progress)
    }
}

/// What several bakes of one scene can share.
pub(crate) struct Baker<'a> {
    scene: &'a GpuScene,
    pipeline: Pipeline,
    pace: Pace,
}

impl<'a> Baker<'a> {
    /// The most probes on the device at a time.
    const PIECE: u64 = 1 << 20;
    /// The most rays in one dispatch, which keeps the kernel's numbering within 32 bits.
    const DISPATCH: u32 = 1 << 30;

    pub fn new(scene: &'a GpuScene) -> Result<Self, Error> {
        require(scene.options.storage == Storage::Exact, || {
            "a bake needs exact storage, since probes lie closer to the surface than snapping moves it"
                .into()
        })?;
        let shader = Shader {
            spirv: occlude_shaders::spirv("bake").unwrap_or_default(),
            bindings: &[Binding::Storage; 4],
            push_bytes: size_of::<Launch>() as u32,
            ..Default::default()
        };
        // SAFETY: this is the embedded program, and these are its bindings and push constants.
        let pipeline = unsafe { Pipeline::new(&scene.device, &shader) }?;
        Ok(Self { scene, pipeline, pace: Pace::new() })
    }

    pub fn bake(
        &self,
        probes: &[Probe],
        fan: &Fan,
        distance: f32,
        mut progress: impl FnMut(usize),
    ) -> Result<Vec<f64>, Error> {
        require(distance >= 0.0, || format!("a bake's distance cannot be {distance}"))?;
        let device = &self.scene.device;
        let spokes = device.upload(fan.spokes())?;
        let spoke_count = fan.spokes().len() as u32;
        let launch =
            Launch { spoke_count, is_even: fan.is_even().into(), distance, ..Launch::zeroed() };
        let fit = Binding::Storage.max_bytes(device) / size_of::<Probe>() as u64;
        let piece = fit.clamp(1, Self::PIECE) as usize;
        let mut values = zeroed_vec(probes.len())?;
        for (first, probes) in (0..).step_by(piece).zip(probes.chunks(piece)) {
            let sums = self.sum(probes, &spokes, launch, &mut progress)?;
            for (probe, [low, high, unfinished]) in (first..).zip(sums) {
                if unfinished != 0 {
                    return Err(Error::Unfinished { ray: probe * spoke_count as usize });
                }
                values[probe] = fan.value(u64::from(high) << 32 | u64::from(low));
            }
        }
        Ok(values)
    }

    /// Traces all the rays of one piece of the probes, in short submissions.
    fn sum(
        &self,
        probes: &[Probe],
        spokes: &Buffer,
        launch: Launch,
        progress: &mut impl FnMut(usize),
    ) -> Result<Vec<Sum>, Error> {
        let device = &self.scene.device;
        let sums = device.buffer((probes.len() * size_of::<Sum>()) as u64)?;
        device.run(|commands| commands.fill(&sums, 0))?;
        let bound =
            self.pipeline.bind(&[&self.scene.buffer, &device.upload(probes)?, spokes, &sums])?;
        let most =
            device.info().limits.groups[0].saturating_mul(TREE_GROUP).clamp(1, Self::DISPATCH);
        let each = u64::from(launch.spoke_count);
        let (mut done, total) = (0, probes.len() as u64 * each);
        while done < total {
            let ray_count = (total - done).min(self.pace.rays().min(most).into()) as u32;
            let (first_probe, first_spoke) = ((done / each) as u32, (done % each) as u32);
            let launch = Launch { first_probe, first_spoke, ray_count, ..launch };
            let groups = [ray_count.div_ceil(TREE_GROUP), 1, 1];
            // SAFETY: the rays lie within these probes and spokes, and the walk is bounded.
            self.pace.run(device, ray_count, |commands| unsafe {
                commands.dispatch(&bound, bytemuck::bytes_of(&launch), groups)
            })?;
            done += u64::from(ray_count);
            progress((done / each) as usize - first_probe as usize);
        }
        device.download(&sums)
    }
}
