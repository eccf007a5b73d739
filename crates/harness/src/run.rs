//! Runs any prepared kernel on rays that lie on the device.

use crate::bench::vulkan;
use crate::job::{BvhJob, Rehearsal};
use crate::kernel::{Kernel, Query, VARIANT_MARK};
use crate::prepared::{Form, PreparedKernel, PreparedScene};
use crate::timing::Timed;
use crate::{Bench, Error, Uploaded};
use occlude_pack::flat::Camera;
use occlude_pack::{Hit, Ray};
use occlude_peer::PeerRays;
use occlude_vk::{Buffer, FlatJob, FlatRays, InstanceHit, Job, Tracer, query};
use std::ops::Range;

/// Rays on the device, in the forms that a scene's kernels take.
pub struct DeviceRays {
    pub buffer: Buffer,
    for_driver: Option<PeerRays>,
    for_wgsl: Option<Uploaded>,
    /// The camera that made the rays, if flat kernels are to make them again.
    pub camera: Option<Camera>,
}

pub enum Answers {
    Occlusion(Vec<bool>),
    Visible(Vec<bool>),
    Count(Vec<u32>),
    Closest(Vec<Option<Hit>>),
    ClosestInstance(Vec<Option<InstanceHit>>),
}

impl Answers {
    pub fn blocked(&self, ray: usize) -> bool {
        match self {
            Self::Occlusion(blocked) => blocked[ray],
            Self::Visible(visible) => !visible[ray],
            Self::Count(counts) => counts[ray] > 0,
            Self::Closest(hits) => hits[ray].is_some(),
            Self::ClosestInstance(hits) => hits[ray].is_some(),
        }
    }
}

/// A job to time, and the answers of its first run.
type Started = Result<(Timed<'static>, Answers), Error>;

impl Bench<'_> {
    pub(crate) fn upload(&self, scene: &PreparedScene, rays: &[Ray]) -> Result<DeviceRays, Error> {
        let has_driver = scene.kernels.iter().any(|it| matches!(it.kernel, Kernel::Driver(_)));
        let (buffer, for_driver) = rayon::join(
            || self.device.upload(rays),
            || has_driver.then(|| PeerRays::upload(self.ray_tracer()?, rays)).transpose(),
        );
        let for_wgsl = self.wgsl.as_ref().map(|it| it.upload_rays(rays)).transpose()?;
        Ok(DeviceRays { buffer: buffer?, for_driver: for_driver?, for_wgsl, camera: None })
    }
}

impl PreparedKernel {
    /// Runs the kernel once. Among instances, a closest hit must name its own to be judged.
    pub fn start(
        &self,
        scene: &PreparedScene,
        rays: &DeviceRays,
        rehearsal: &Rehearsal,
    ) -> Started {
        use Answers::*;
        let (device, instanced) = (&self.device, scene.model.is_instanced());
        let run = Run { prepared: self, rays: &rays.buffer, rehearsal };
        match (&self.packed.form, &self.kernel) {
            (Form::Flat(packets), Kernel::Flat(kernel)) => {
                let rays = rays.camera.map_or(FlatRays::Buffer(&rays.buffer), FlatRays::Camera);
                run_once(Box::new(FlatJob::new(vulkan(device)?, kernel, packets, rays)?), Occlusion)
            }
            (Form::Flat(_), _) => unreachable!("only flat kernels have packets"),
            (_, Kernel::Wgsl) => {
                let uploads = self.packed.for_wgsl.as_ref().zip(rays.for_wgsl.as_ref());
                let ((runtime, scene), rays) = uploads.expect("the benchmark has a runtime");
                let variant = self.name.split_once(VARIANT_MARK).map(|(_, variant)| variant);
                run_once(runtime.job(variant, scene, rays)?, Occlusion)
            }
            (Form::Bvh(tracer), Kernel::Include) => {
                run.split(|range| BvhJob::include(device, tracer, &run.slice(range)?), Occlusion)
            }
            (Form::Bvh(tracer), kernel) => match kernel.query() {
                Query::Occlusion => run.bvh::<query::Occluded>(tracer, Occlusion),
                Query::Visible => run.bvh::<query::Visible>(tracer, Visible),
                Query::Count => run.bvh::<query::Count>(tracer, Count),
                Query::Closest if instanced => {
                    run.bvh::<query::ClosestInstance>(tracer, ClosestInstance)
                }
                Query::Closest => run.bvh::<query::Closest>(tracer, Closest),
            },
            (Form::Driver(peer), kernel) => {
                let rays =
                    rays.for_driver.as_ref().expect("the scene's kernels include the driver");
                match kernel.query() {
                    Query::Closest if instanced => run.split(
                        |range| peer.closest_instance_job(&rays.slice(range)?),
                        ClosestInstance,
                    ),
                    Query::Closest => {
                        run.split(|range| peer.closest_job(&rays.slice(range)?), Closest)
                    }
                    _ => run.split(|range| peer.occlusion_job(&rays.slice(range)?), Occlusion),
                }
            }
        }
    }
}

struct Run<'a> {
    prepared: &'a PreparedKernel,
    rays: &'a Buffer,
    rehearsal: &'a Rehearsal,
}

impl Run<'_> {
    fn bvh<Q: query::Query>(
        &self,
        tracer: &Tracer,
        kind: fn(Vec<Q::Answer>) -> Answers,
    ) -> Started {
        self.split(
            |range| BvhJob::query::<Q>(&self.prepared.device, tracer, &self.slice(range)?),
            kind,
        )
    }

    fn split<J: Job + Send + 'static>(
        &self,
        job: impl Fn(Range<u64>) -> Result<J, occlude_vk::Error>,
        kind: fn(Vec<J::Answer>) -> Answers,
    ) -> Started {
        run_once(Box::new(self.rehearsal.split(&self.prepared.device, self.rays, job)?), kind)
    }

    fn slice(&self, range: Range<u64>) -> Result<Buffer, occlude_vk::Error> {
        self.rays.slice_of::<Ray>(range)
    }
}

fn run_once<A: 'static>(
    job: Box<dyn Job<Answer = A> + Send>,
    kind: fn(Vec<A>) -> Answers,
) -> Started {
    let (first, answers) = (job.time()?, kind(job.answers()?));
    Ok((Timed { first, again: Box::new(move || Ok(job.time()?)) }, answers))
}
