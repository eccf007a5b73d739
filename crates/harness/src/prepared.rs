//! Flat kernels, the BVH and the driver behind one face, each with a mesh packed for it.

use crate::job::{BvhJob, Rehearsed};
use crate::kernel::{Kernel, Query};
use crate::timing::Timed;
use crate::{Bench, Error, Loss, Measurement, Model, Oracle, Report, Timing};
use occlude_pack::flat::{Camera, Packets};
use occlude_pack::{Hit, Quantization, Scene, SceneOptions, Storage, Triangles};
use occlude_peer::Peer;
use occlude_vk::{Buffer, FlatJob, FlatRays, Job, Tracer};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A mesh, and the kernels that could take it.
pub struct PreparedScene<'a> {
    pub model: &'a Model,
    pub oracle: Arc<Oracle>,
    pub kernels: Vec<PreparedKernel>,
}

pub struct PreparedKernel {
    pub kernel: Kernel,
    /// The mesh as the kernel sees it. Kernels that see the same vertices share it.
    pub stored: Arc<Oracle>,
    packed: Arc<Packed>,
}

struct Packed {
    form: Form,
    occlusion_bytes: u64,
    closest_bytes: u64,
    build: Option<Duration>,
    loss: Option<Loss>,
}

enum Form {
    Flat(Packets),
    Bvh(Tracer),
    Driver(Peer),
}

pub enum Answers {
    Occlusion(Vec<bool>),
    Closest(Vec<Option<Hit>>),
}

impl Bench<'_> {
    /// Packs a mesh for each kernel, once for all that read the same bytes.
    pub(crate) fn prepare<'m>(
        &self,
        model: &'m Model,
        kernels: &[Kernel],
        report: &mut Report,
    ) -> Result<PreparedScene<'m>, Error> {
        let triangles = model.triangles()?;
        let oracle = Arc::new(Oracle::new(&triangles));
        let mut prepared: Vec<PreparedKernel> = vec![];
        for kernel in kernels.iter().cloned() {
            let key = kernel.storage_key();
            if let Some(twin) = prepared.iter().find(|other| other.kernel.storage_key() == key) {
                prepared.push(PreparedKernel {
                    kernel,
                    stored: twin.stored.clone(),
                    packed: twin.packed.clone(),
                });
                continue;
            }
            let attempt = self.pack(&triangles, &kernel);
            let Some((packed, vertices)) =
                report.unless_skipped(&kernel.name(), &model.name, attempt)?
            else {
                continue;
            };
            let known = || prepared.iter().map(|other| &other.stored).chain([&oracle]);
            let same = known().find(|known| known.has_vertices(&vertices));
            let stored = match same {
                Some(known) => known.clone(),
                None => Arc::new(Oracle::new(&Triangles::indexed(&vertices, &model.indices)?)),
            };
            prepared.push(PreparedKernel { kernel, stored, packed: Arc::new(packed) });
        }
        Ok(PreparedScene { model, oracle, kernels: prepared })
    }

    /// The packed mesh, and its vertices as stored.
    fn pack(
        &self,
        triangles: &Triangles,
        kernel: &Kernel,
    ) -> Result<(Packed, Vec<[f32; 3]>), Error> {
        let vertices = triangles.vertices().iter().copied();
        let snapping = |Quantization { displacement, collapsed }| Loss {
            displacement: Some(displacement),
            lost_triangles: collapsed as u64,
        };
        let of = |form, bytes, build, loss| Packed {
            form,
            occlusion_bytes: bytes,
            closest_bytes: bytes,
            build,
            loss,
        };
        let storage = match kernel {
            Kernel::Bvh(storage, _) => *storage,
            Kernel::Include => Storage::Exact,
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
                let peer = Peer::build(self.device, triangles)?;
                let (bytes, build) = (peer.bytes(), peer.build_time());
                return Ok((of(Form::Driver(peer), bytes, Some(build), None), vertices.collect()));
            }
        };
        let start = Instant::now();
        let scene = Scene::pack(triangles, SceneOptions { storage, triangle_map: true })?;
        let build = Some(start.elapsed());
        let tracer = Tracer::new(self.device, &scene)?;
        let loss = (storage == Storage::Compact).then(|| snapping(scene.quantization()));
        let packed = of(Form::Bvh(tracer), scene.occlusion_size() as u64, build, loss);
        let packed = Packed { closest_bytes: scene.bytes().len() as u64, ..packed };
        Ok((packed, vertices.map(|vertex| scene.stored(vertex)).collect()))
    }

    /// A prepared kernel's job, and the answers of its first run. Given the camera that the rays
    /// are from, a flat kernel makes them itself.
    pub(crate) fn start(
        &self,
        prepared: &PreparedKernel,
        rays: &Buffer,
        camera: Option<Camera>,
    ) -> Result<(Timed<'static>, Answers), Error> {
        use Answers::{Closest, Occlusion};
        let device = self.device;
        match (&prepared.packed.form, &prepared.kernel) {
            (Form::Flat(packets), Kernel::Flat(kernel)) => {
                let rays = camera.map_or(FlatRays::Buffer(rays), FlatRays::Camera);
                run_once(FlatJob::new(device, kernel, packets, rays)?, Occlusion)
            }
            (Form::Flat(_), _) => unreachable!("only flat kernels have packets"),
            (Form::Bvh(tracer), Kernel::Include) => {
                self.rehearsed(rays, |rays| BvhJob::include(device, tracer, rays), Occlusion)
            }
            (Form::Bvh(tracer), it) if it.query() == Query::Closest => {
                self.rehearsed(rays, |rays| BvhJob::closest(device, tracer, rays), Closest)
            }
            (Form::Bvh(tracer), _) => {
                self.rehearsed(rays, |rays| BvhJob::occlusion(device, tracer, rays), Occlusion)
            }
            (Form::Driver(peer), it) if it.query() == Query::Closest => {
                self.rehearsed(rays, |rays| peer.closest_job(rays), Closest)
            }
            (Form::Driver(peer), _) => {
                self.rehearsed(rays, |rays| peer.occlusion_job(rays), Occlusion)
            }
        }
    }

    fn rehearsed<J: Job + 'static>(
        &self,
        rays: &Buffer,
        job: impl Fn(&Buffer) -> Result<J, occlude_vk::Error>,
        kind: fn(Vec<J::Answer>) -> Answers,
    ) -> Result<(Timed<'static>, Answers), Error> {
        run_once(Rehearsed::new(self.device, rays, job)?, kind)
    }
}

fn run_once<J: Job + 'static>(
    job: J,
    kind: fn(Vec<J::Answer>) -> Answers,
) -> Result<(Timed<'static>, Answers), Error> {
    let (first, answers) = (job.time()?, kind(job.answers()?));
    Ok((Timed { first, again: Box::new(move || Ok(job.time()?)) }, answers))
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
        let Packed { occlusion_bytes, closest_bytes, build, loss, .. } = *prepared.packed;
        let bytes =
            if prepared.kernel.query() == Query::Closest { closest_bytes } else { occlusion_bytes };
        Measurement {
            kernel: prepared.kernel.name(),
            scene: self.model.name.clone(),
            rays: rays.into(),
            triangles: self.oracle.len() as u64,
            ray_count: ray_count as u64,
            timing,
            mrays_per_s: timing.millions_a_second(ray_count as f64),
            bytes_per_triangle: bytes as f64 / self.oracle.len() as f64,
            build_ms: build.map(|build| build.as_secs_f64() * 1e3),
            loss,
            ..Measurement::default()
        }
    }
}

impl Answers {
    pub fn blocked(&self, ray: usize) -> bool {
        match self {
            Self::Occlusion(answers) => answers[ray],
            Self::Closest(hits) => hits[ray].is_some(),
        }
    }
}
