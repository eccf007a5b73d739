//! The Vulkan driver's own ray tracing, as a rival to time.
//!
//! It is set up to be as fast as the driver can be: opaque triangles, a fast-trace build that is
//! compacted, and for occlusion an end at the first hit with no closest-hit shader.

#![allow(unsafe_code, reason = "this crate calls Vulkan")]
#![warn(missing_debug_implementations)]

mod context;
mod pipeline;
mod structure;

use context::Context;
use occlude_vk::pack::{Hit, Ray, Triangles};
use occlude_vk::{Answer, Buffer, Device, Error, Job, Limits};
use pipeline::{Launch, Pipeline};
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;
use structure::Structure;

/// The most rays in a row of each launch shape that is tried.
const WIDTHS: [u32; 2] = [u32::MAX, 8];

/// A mesh in the driver's own acceleration structure. Clones share it.
#[derive(Clone)]
pub struct Peer {
    top: Arc<Structure>,
    bottom: Arc<Structure>,
    occlusion: Arc<Pipeline>,
    closest: Arc<Pipeline>,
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
        let context = Arc::new(Context::new(device)?);
        let bottom = Arc::new(Structure::of_triangles(&context, triangles)?);
        let compile = |shaders| Pipeline::new(&context, shaders).map(Arc::new);
        let (occlusion, closest) = (compile(&pipeline::OCCLUSION)?, compile(&pipeline::CLOSEST)?);
        Ok(Self { top: Arc::new(bottom.instanced()?), bottom, occlusion, closest, context })
    }

    /// The size of all that a trace reads.
    pub fn bytes(&self) -> u64 {
        self.top.bytes + self.bottom.bytes
    }

    /// The device's time for building and compacting, without the upload.
    pub fn build_time(&self) -> Duration {
        self.top.build_time + self.bottom.build_time
    }

    /// A job that asks whether each ray is blocked.
    pub fn occlusion_job(&self, rays: &Buffer) -> Result<PeerJob<bool>, Error> {
        self.job(&self.occlusion, rays)
    }

    /// A job that finds each ray's closest hit.
    pub fn closest_job(&self, rays: &Buffer) -> Result<PeerJob<Option<Hit>>, Error> {
        self.job(&self.closest, rays)
    }

    fn job<A: Answer>(&self, pipeline: &Arc<Pipeline>, rays: &Buffer) -> Result<PeerJob<A>, Error> {
        let device = &self.context.device;
        let allowed: Vec<_> = device.download(rays)?.into_iter().map(allowed).collect();
        let count = allowed.len() as u64;
        let (rays, answers) = (device.upload(&allowed)?, device.answer_buffer::<A>(count)?);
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
        let (pipeline, peer) = (pipeline.clone(), self.clone());
        Ok(PeerJob { launches, answers, pipeline, peer, answer: PhantomData })
    }
}

/// A ray with the same answer that Vulkan allows: finite, with `0 <= tmin <= tmax`.
fn allowed(ray: Ray) -> Ray {
    match ray.is_traceable() {
        true if ray.tmin > 0.0 => ray,
        true => ray.with_range(0.0, ray.tmax),
        // A triangle is hit only at `tmin < t < tmax`.
        false => Ray::new([0.0; 3], [1.0; 3]).with_range(0.0, 0.0),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ray_becomes_one_that_vulkan_allows() {
        let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, -0.0, 0.0, 3.0];
        for (field, value) in (0..8).flat_map(|field| odd.map(|value| (field, value))) {
            let mut fields = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 2.0];
            fields[field] = value;
            let ray = allowed(bytemuck::cast(fields));
            assert!(ray.origin.iter().chain(&ray.direction).all(|x| x.is_finite()), "{ray:?}");
            assert!(ray.tmin.is_sign_positive() && ray.tmin <= ray.tmax, "{ray:?}");
        }
    }
}
