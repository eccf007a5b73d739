//! The Vulkan driver's own ray tracing, as a rival to time.
//!
//! It is set up to be as fast as the driver can be: opaque triangles, a fast-trace build that is
//! compacted, and for occlusion an end at the first hit with no closest-hit shader.

#![allow(unsafe_code, reason = "this crate calls Vulkan")]
#![warn(missing_debug_implementations)]

mod build;
mod context;
mod pipeline;
mod rays;
mod structure;

pub use build::PeerBuild;
pub use rays::PeerRays;

use context::Context;
use occlude_trace::backend::lock;
use occlude_vk::pack::{Hit, IDENTITY, Instance, Ray, Triangles};
use occlude_vk::{Answer, Buffer, Device, Error, InstanceHit, Job, Limits};
use pipeline::{Launch, Pipeline, Shaders};
use std::collections::hash_map::{Entry, HashMap};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use structure::{Input, Structure};

/// The most rays in a row of each launch shape that is tried.
const WIDTHS: [u32; 2] = [u32::MAX, 8];

/// A scene in the driver's own acceleration structures. Clones share it.
#[derive(Clone)]
pub struct Peer {
    top: Arc<Structure>,
    meshes: Arc<[Structure]>,
    /// Each is compiled when it is first needed.
    pipelines: Arc<Mutex<HashMap<Shaders, Arc<Pipeline>>>>,
    context: Arc<Context>,
}

impl std::fmt::Debug for Peer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Peer").field("bytes", &self.bytes()).finish_non_exhaustive()
    }
}

impl Peer {
    /// Builds the structure. The device must have been opened with
    /// [`ray_tracing`](occlude_vk::DeviceOptions::ray_tracing), and have it.
    pub fn build(device: &Device, triangles: &Triangles<'_>) -> Result<Self, Error> {
        Self::instanced(device, &[triangles], &[Instance::new(0, IDENTITY)])
    }

    /// Builds a bottom level for each mesh, and a top level over the instances. Every transform
    /// needs an inverse. Rays meet each instance whose mask is not 0.
    pub fn instanced(
        device: &Device,
        meshes: &[&Triangles<'_>],
        instances: &[Instance],
    ) -> Result<Self, Error> {
        let context = Arc::new(Context::new(device)?);
        let meshes = meshes.iter().map(|mesh| Input::of_triangles(&context, mesh)?.build());
        let meshes = meshes.collect::<Result<Arc<[_]>, _>>()?;
        let top = Arc::new(Input::of_instances(&context, &meshes, instances)?.build()?);
        Ok(Self { top, meshes, pipelines: Arc::default(), context })
    }

    /// The size of all that a trace reads.
    pub fn bytes(&self) -> u64 {
        self.top.bytes + self.meshes.iter().map(|mesh| mesh.bytes).sum::<u64>()
    }

    /// The part of that which holds the instances.
    pub fn top_level_bytes(&self) -> u64 {
        self.top.bytes
    }

    /// The device's time for building and compacting, without the upload.
    pub fn build_time(&self) -> Duration {
        self.top.build_time + self.meshes.iter().map(|mesh| mesh.build_time).sum()
    }

    /// A job that asks whether each ray is blocked.
    pub fn occlusion_job(&self, rays: &PeerRays) -> Result<PeerJob<bool>, Error> {
        self.job(pipeline::OCCLUSION, rays)
    }

    /// A job that finds each ray's closest hit.
    pub fn closest_job(&self, rays: &PeerRays) -> Result<PeerJob<Option<Hit>>, Error> {
        self.job(pipeline::CLOSEST, rays)
    }

    /// A job that finds each ray's closest hit, and its instance.
    pub fn closest_instance_job(
        &self,
        rays: &PeerRays,
    ) -> Result<PeerJob<Option<InstanceHit>>, Error> {
        self.job(pipeline::CLOSEST_INSTANCE, rays)
    }

    fn pipeline(&self, shaders: Shaders) -> Result<Arc<Pipeline>, Error> {
        let mut pipelines = lock(&self.pipelines);
        Ok(match pipelines.entry(shaders) {
            Entry::Occupied(compiled) => compiled.get().clone(),
            Entry::Vacant(room) => {
                room.insert(Arc::new(Pipeline::new(&self.context, &shaders)?)).clone()
            }
        })
    }

    fn job<A: Answer>(&self, shaders: Shaders, rays: &PeerRays) -> Result<PeerJob<A>, Error> {
        let (device, pipeline, rays) = (&self.context.device, self.pipeline(shaders)?, &rays.0);
        let count = rays.size() / size_of::<Ray>() as u64;
        let answers = device.answer_buffer::<A>(count)?;
        let bind = |range: std::ops::Range<u64>| {
            let count = (range.end - range.start) as u32;
            let buffers =
                [rays.slice_of::<Ray>(range.clone())?, answers.slice_of::<A::Raw>(range)?];
            // SAFETY: the rays were made allowed, `pipeline` writes `A`s, and the job keeps the
            // scene.
            unsafe { pipeline.bind(self.top.raw, count, buffers) }
        };
        // Every device can launch 2^22 rays along either axis.
        let limits = device.limits().min(Limits { groups: [1 << 15; 3], ..Default::default() });
        let launches = limits.dispatches(count, 1 << 7).map(bind).collect::<Result<_, _>>()?;
        Ok(PeerJob { launches, answers, pipeline, peer: self.clone(), answer: PhantomData })
    }
}

/// The driver's trace of some rays. Its time is the better of two launch shapes, N×1 and 8×N/8.
pub struct PeerJob<A> {
    launches: Vec<Launch>,
    answers: Buffer,
    pipeline: Arc<Pipeline>,
    peer: Peer,
    answer: PhantomData<A>,
}

impl<A> std::fmt::Debug for PeerJob<A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PeerJob").field("peer", &self.peer).finish_non_exhaustive()
    }
}

impl<A: Answer> Job for PeerJob<A> {
    type Answer = A;

    fn time(&self) -> Result<Duration, Error> {
        let [first, second]: [Result<Duration, Error>; 2] = WIDTHS.map(|width| {
            // SAFETY: the pipeline and the launches were made together.
            self.launches.iter().map(|launch| unsafe { self.pipeline.time(launch, width) }).sum()
        });
        Ok(first?.min(second?))
    }

    fn answers(&self) -> Result<Vec<A>, Error> {
        self.peer.context.device.download_answers(&self.answers)
    }
}
