//! Flat kernels, the tree and the driver behind one face, each with a mesh packed for it.

use crate::contender::{Contender, Query};
use crate::job::{BvhJob, Rehearsed};
use crate::timing::Timed;
use crate::{Bench, Error, Loss, Measurement, Model, Oracle, Report, Timing};
use occlude_pack::flat::{Camera, Packets};
use occlude_pack::{Hit, Quantization, Scene, SceneOptions, Storage, Triangles};
use occlude_peer::Peer;
use occlude_vk::{Buffer, FlatJob, FlatRays, Job, Tracer};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A mesh, and the contenders that could take it.
pub struct Field<'a> {
    pub model: &'a Model,
    pub oracle: Arc<Oracle>,
    pub entrants: Vec<Entrant>,
}

pub struct Entrant {
    pub contender: Contender,
    /// The mesh as the kernel sees it. Entrants that see the same vertices share it.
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
    Tree(Tracer),
    Driver(Peer),
}

pub enum Answers {
    Occlusion(Vec<bool>),
    Closest(Vec<Option<Hit>>),
}

impl Bench<'_> {
    /// Packs a mesh for each contender, once for all that read the same bytes.
    pub(crate) fn enter<'m>(
        &self,
        model: &'m Model,
        contenders: &[Contender],
        report: &mut Report,
    ) -> Result<Field<'m>, Error> {
        let triangles = model.triangles()?;
        let oracle = Arc::new(Oracle::new(&triangles));
        let mut entrants: Vec<Entrant> = vec![];
        for contender in contenders.iter().cloned() {
            let key = contender.storage_key();
            if let Some(twin) = entrants.iter().find(|other| other.contender.storage_key() == key) {
                entrants.push(Entrant {
                    contender,
                    stored: twin.stored.clone(),
                    packed: twin.packed.clone(),
                });
                continue;
            }
            let attempt = self.pack(&triangles, &contender);
            let Some((packed, vertices)) =
                report.unless_skipped(&contender.name(), &model.name, attempt)?
            else {
                continue;
            };
            let known = || entrants.iter().map(|other| &other.stored).chain([&oracle]);
            let same = known().find(|known| known.has_vertices(&vertices));
            let stored = match same {
                Some(known) => known.clone(),
                None => Arc::new(Oracle::new(&Triangles::indexed(&vertices, &model.corners)?)),
            };
            entrants.push(Entrant { contender, stored, packed: Arc::new(packed) });
        }
        Ok(Field { model, oracle, entrants })
    }

    /// The packed mesh, and its vertices as stored.
    fn pack(
        &self,
        triangles: &Triangles,
        contender: &Contender,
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
        let storage = match contender {
            Contender::Tree(storage, _) => *storage,
            Contender::Include => Storage::Exact,
            Contender::Flat(kernel) => {
                let packets = Packets::pack(triangles, kernel.layout)?;
                let (bytes, dropped) = (packets.bytes().len() as u64, packets.dropped() as u64);
                let dropping =
                    (dropped > 0).then_some(Loss { displacement: None, lost_triangles: dropped });
                let loss = packets.quantization().map(snapping).or(dropping);
                let vertices = vertices.map(|vertex| packets.snap(vertex)).collect();
                return Ok((of(Form::Flat(packets), bytes, None, loss), vertices));
            }
            Contender::Driver(_) => {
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
        let packed = of(Form::Tree(tracer), scene.occlusion_size() as u64, build, loss);
        let packed = Packed { closest_bytes: scene.bytes().len() as u64, ..packed };
        Ok((packed, vertices.map(|vertex| scene.stored(vertex)).collect()))
    }

    /// An entrant's job, and the answers of its first run. Given the camera that the rays are
    /// from, a flat kernel makes them itself.
    pub(crate) fn start(
        &self,
        entrant: &Entrant,
        rays: &Buffer,
        camera: Option<Camera>,
    ) -> Result<(Timed<'static>, Answers), Error> {
        use Answers::{Closest, Occlusion};
        let device = self.device;
        match (&entrant.packed.form, &entrant.contender) {
            (Form::Flat(packets), Contender::Flat(kernel)) => {
                let rays = camera.map_or(FlatRays::Buffer(rays), FlatRays::Camera);
                run_once(FlatJob::new(device, kernel, packets, rays)?, Occlusion)
            }
            (Form::Flat(_), _) => unreachable!("only flat kernels have packets"),
            (Form::Tree(tracer), Contender::Include) => {
                self.rehearsed(rays, |rays| BvhJob::include(device, tracer, rays), Occlusion)
            }
            (Form::Tree(tracer), it) if it.query() == Query::Closest => {
                self.rehearsed(rays, |rays| BvhJob::closest(device, tracer, rays), Closest)
            }
            (Form::Tree(tracer), _) => {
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

impl Field<'_> {
    /// The default tracer, if it is among the entrants.
    pub fn tracer(&self) -> Option<&Tracer> {
        let mut exact =
            self.entrants.iter().filter(|it| it.contender.storage_key() == Contender::TREE);
        exact.find_map(|entrant| match &entrant.packed.form {
            Form::Tree(tracer) => Some(tracer),
            _ => None,
        })
    }

    /// A result with all that follows from the packing and the timing.
    pub fn result(
        &self,
        entrant: &Entrant,
        rays: &str,
        ray_count: usize,
        timing: Timing,
    ) -> Measurement {
        let Packed { occlusion_bytes, closest_bytes, build, loss, .. } = *entrant.packed;
        let bytes = if entrant.contender.query() == Query::Closest {
            closest_bytes
        } else {
            occlusion_bytes
        };
        Measurement {
            kernel: entrant.contender.name(),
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
