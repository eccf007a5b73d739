//! The Vulkan driver's own ray tracing, as a rival to time.
//!
//! It is set up to be as fast as the driver can be: opaque triangles, a fast-trace build that is
//! compacted, and for occlusion an end at the first hit with no closest-hit shader.

#![allow(unsafe_code, reason = "this crate calls Vulkan")]

mod context;
mod pipeline;
mod structure;

use context::Context;
use occlude_vk::pack::{Hit, Ray, Triangles};
use occlude_vk::{Answer, Device, Error, GpuRays, Job, RayRun};
use pipeline::{Piece, Pipeline, Shaders};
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
    context: Arc<Context>,
}

impl Peer {
    /// Builds the structure. The device must have been opened with
    /// [`ray_tracing`](occlude_vk::DeviceOptions::ray_tracing), and have it.
    pub fn build(device: &Device, triangles: &Triangles<'_>) -> Result<Self, Error> {
        let context = Arc::new(Context::new(device)?);
        let bottom = Arc::new(Structure::of_triangles(&context, triangles)?);
        Ok(Self { top: Arc::new(bottom.instanced()?), bottom, context })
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
    pub fn occlusion_job(&self, rays: &GpuRays) -> Result<PeerJob<bool>, Error> {
        self.job(&pipeline::OCCLUSION, rays)
    }

    /// A job that finds each ray's closest hit.
    pub fn closest_job(&self, rays: &GpuRays) -> Result<PeerJob<Option<Hit>>, Error> {
        self.job(&pipeline::CLOSEST, rays)
    }

    fn job<A: Answer>(&self, shaders: &Shaders, rays: &GpuRays) -> Result<PeerJob<A>, Error> {
        let device = &self.context.device;
        let allowed: Vec<_> = rays.download()?.into_iter().map(allowed).collect();
        let pipeline = Pipeline::new(&self.context, shaders)?;
        let bind = |rays: RayRun| {
            let answers = device.answer_buffer::<A>(rays.count)?;
            // SAFETY: the rays were made allowed, `shaders` write `A`s, and the job keeps the scene.
            unsafe { pipeline.bind(self.top.raw, rays, answers) }
        };
        let slower = |piece: &Piece| {
            // SAFETY: `bind` made the piece.
            let [first, second] = WIDTHS.map(|width| unsafe { pipeline.time(piece, width) });
            Ok(first?.max(second?))
        };
        let pieces = GpuRays::upload(device, &allowed)?.in_runs(bind, slower)?;
        Ok(PeerJob { pieces, pipeline, peer: self.clone(), answer: PhantomData })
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
    pieces: Vec<Piece>,
    pipeline: Pipeline,
    peer: Peer,
    answer: PhantomData<A>,
}

impl<A: Answer> Job for PeerJob<A> {
    type Answer = A;

    fn time(&self) -> Result<Duration, Error> {
        let [first, second]: [Result<Duration, Error>; 2] = WIDTHS.map(|width| {
            // SAFETY: the pipeline and the pieces were made together.
            self.pieces.iter().map(|piece| unsafe { self.pipeline.time(piece, width) }).sum()
        });
        Ok(first?.min(second?))
    }

    fn answers(&self) -> Result<Vec<A>, Error> {
        self.peer.context.device.download_answers(self.pieces.iter().map(|piece| &piece.answers))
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
