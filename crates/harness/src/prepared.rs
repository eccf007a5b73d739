//! A scene, packed for each kernel: flat kernels, the BVH and the driver.

use crate::kernel::{Kernel, Query, VARIANT_MARK};
use crate::{
    Bench, Error, Loss, Measurement, Model, Oracle, Report, Timing, Uploaded, WgslRuntime,
};
use occlude_gpu::Gpu;
use occlude_pack::flat::Packets;
use occlude_pack::{Quantization, Scene, SceneOptions, Storage, Triangles};
use occlude_peer::Peer;
use occlude_vk::Tracer;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A mesh, and the kernels that could take it.
pub struct PreparedScene<'a> {
    pub model: &'a Model,
    pub oracle: Arc<Oracle>,
    pub kernels: Vec<PreparedKernel>,
}

#[derive(Clone)]
pub struct PreparedKernel {
    pub kernel: Kernel,
    /// The kernel's name, and its variant's.
    pub name: String,
    /// The device that has its programs.
    pub device: Gpu,
    /// The mesh as the kernel sees it. Kernels that see the same vertices share it.
    pub stored: Arc<Oracle>,
    pub packed: Arc<Packed>,
}

pub struct Packed {
    pub form: Form,
    /// The same bytes under the WGSL's runtime.
    pub for_wgsl: Option<(Arc<dyn WgslRuntime>, Uploaded)>,
    /// The bytes that an any-hit query reads.
    any_hit_bytes: u64,
    bytes: u64,
    /// The bytes beyond those of the mesh.
    instance_bytes: Option<u64>,
    build: Option<Duration>,
    loss: Option<Loss>,
}

pub enum Form {
    Flat(Packets),
    Bvh(Tracer),
    Driver(Peer),
}

impl Bench<'_> {
    /// Packs a scene for each kernel, once for all that read the same bytes. The host should be
    /// idle, since packing is timed.
    pub(crate) fn prepare<'m>(
        &self,
        model: &'m Model,
        oracle: Oracle,
        kernels: &[Kernel],
        report: &mut Report,
    ) -> Result<PreparedScene<'m>, Error> {
        let (oracle, mut prepared) = (Arc::new(oracle), Vec::<PreparedKernel>::new());
        for kernel in kernels.iter().cloned() {
            if model.is_instanced() && !kernel.takes_instances() {
                report.note("Compact storage and the flat kernels take no instanced scene.");
                continue;
            }
            let (key, name) = (kernel.storage_key(), kernel.name());
            let twin = prepared.iter().find(|other| other.kernel.storage_key() == key);
            let (packed, stored) = match twin {
                Some(twin) => (twin.packed.clone(), twin.stored.clone()),
                None => {
                    let attempt = self.pack(model, &kernel);
                    let Some((packed, vertices)) =
                        report.unless_skipped(&name, &model.name, attempt)?
                    else {
                        continue;
                    };
                    let mut known = prepared.iter().map(|other| &other.stored).chain([&oracle]);
                    let stored = match known.find(|known| known.has_vertices(&vertices)) {
                        Some(known) => known.clone(),
                        None => {
                            Arc::new(Oracle::new(&Triangles::indexed(&vertices, &model.indices)?))
                        }
                    };
                    (Arc::new(packed), stored)
                }
            };
            let own = PreparedKernel { kernel, name, device: self.device.clone(), stored, packed };
            let variant = |name: &str, device: Gpu| PreparedKernel {
                name: format!("{}{VARIANT_MARK}{name}", own.name),
                device,
                ..own.clone()
            };
            prepared.push(own.clone());
            for (name, device) in self.variants.iter().filter(|_| own.kernel.is_bvh()) {
                prepared.push(variant(name, device.into()));
            }
            if let (Kernel::Wgsl, Some(runtime)) = (&own.kernel, &self.wgsl) {
                prepared
                    .extend(runtime.variants().iter().map(|it| variant(it, own.device.clone())));
            }
        }
        Ok(PreparedScene { model, oracle, kernels: prepared })
    }

    /// The packed scene, and its mesh's vertices as stored.
    fn pack(&self, model: &Model, kernel: &Kernel) -> Result<(Packed, Vec<[f32; 3]>), Error> {
        let (triangles, vertices) = (&model.triangles()?, model.vertices.iter().copied());
        let snapping = |Quantization { displacement, collapsed }| Loss {
            displacement: Some(displacement),
            lost_triangles: collapsed as u64,
        };
        let of = |form, bytes, build, loss| Packed {
            form,
            for_wgsl: None,
            any_hit_bytes: bytes,
            bytes,
            instance_bytes: None,
            build,
            loss,
        };
        let beyond_mesh = |bytes: u64| {
            let mesh = model.is_instanced().then(|| Scene::pack(triangles, Default::default()));
            mesh.map(|mesh| mesh.map(|it| bytes.saturating_sub(it.bytes().len() as u64)))
                .transpose()
        };
        let storage = match kernel {
            Kernel::Bvh(storage, _) => *storage,
            Kernel::Include | Kernel::Wgsl => Storage::Exact,
            Kernel::OnDevice { refitted } => {
                let tracer = self.built_on_device(model, *refitted)?;
                let bytes = tracer.buffer().size();
                let instance_bytes = beyond_mesh(bytes)?;
                let packed = Packed { instance_bytes, ..of(Form::Bvh(tracer), bytes, None, None) };
                return Ok((packed, vertices.collect()));
            }
            Kernel::Flat(kernel) => {
                let packets = Packets::pack(triangles, kernel.layout)?;
                let (bytes, dropped) = (packets.bytes().len() as u64, packets.dropped() as u64);
                let dropping =
                    (dropped > 0).then_some(Loss { displacement: None, lost_triangles: dropped });
                let loss = packets.quantization().map(snapping).or(dropping);
                let vertices = vertices.map(|vertex| packets.snap(vertex)).collect();
                return Ok((of(Form::Flat(packets), bytes, None, loss), vertices));
            }
            Kernel::Driver(_) => {
                let peer = match model.is_instanced() {
                    true => Peer::instanced(self.ray_tracer()?, &[triangles], &model.instances)?,
                    false => Peer::build(self.ray_tracer()?, triangles)?,
                };
                let instance_bytes = model.is_instanced().then(|| peer.top_level_bytes());
                let (bytes, build) = (peer.bytes(), Some(peer.build_time()));
                let packed =
                    Packed { instance_bytes, ..of(Form::Driver(peer), bytes, build, None) };
                return Ok((packed, vertices.collect()));
            }
        };
        let (options, start) = (SceneOptions { storage, triangle_map: true }, Instant::now());
        let scene = model.pack(options)?;
        let (bytes, build) = (scene.bytes().len() as u64, Some(start.elapsed()));
        let loss = (storage == Storage::Compact).then(|| snapping(scene.quantization()));
        let runtime = self.wgsl.clone().filter(|_| storage == Storage::Exact);
        let upload = |it: Arc<dyn WgslRuntime>| it.upload_scene(&scene).map(|scene| (it, scene));
        let packed = Packed {
            for_wgsl: runtime.map(upload).transpose()?,
            any_hit_bytes: scene.occlusion_size() as u64,
            instance_bytes: beyond_mesh(bytes)?,
            ..of(Form::Bvh(Tracer::new(&self.device, &scene)?), bytes, build, loss)
        };
        Ok((packed, vertices.map(|vertex| scene.stored(vertex)).collect()))
    }
}

impl PreparedScene<'_> {
    /// The default tracer, if it is among the kernels.
    pub fn tracer(&self) -> Option<&Tracer> {
        let mut exact = self.kernels.iter().filter(|it| it.kernel.storage_key() == Kernel::TREE);
        exact.find_map(|prepared| match &prepared.packed.form {
            Form::Bvh(tracer) => Some(tracer),
            _ => None,
        })
    }

    /// A result with all that follows from the packing and the timing.
    pub fn result(
        &self,
        prepared: &PreparedKernel,
        rays: &str,
        ray_count: usize,
        timing: Timing,
    ) -> Measurement {
        let Packed { any_hit_bytes, bytes, instance_bytes, build, loss, .. } = *prepared.packed;
        let bytes = match prepared.kernel.query() {
            Query::Occlusion | Query::Visible => any_hit_bytes,
            Query::Closest | Query::Count => bytes,
        };
        let instances = self.model.instances.len();
        Measurement {
            kernel: prepared.name.clone(),
            scene: self.model.name.clone(),
            rays: rays.into(),
            triangles: self.oracle.len() as u64,
            ray_count: ray_count as u64,
            timing,
            mrays_per_s: timing.millions_a_second(ray_count as f64),
            bytes_per_triangle: bytes as f64 / self.oracle.len() as f64,
            instances: self.model.is_instanced().then_some(instances as u64),
            bytes_per_instance: instance_bytes.map(|bytes| bytes as f64 / instances as f64),
            build_ms: build.map(|build| build.as_secs_f64() * 1e3),
            loss,
            ..Measurement::default()
        }
    }
}
