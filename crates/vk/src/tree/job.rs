//! The tree's trace of rays that lie on the device.

use super::launch::{Query, Trace};
use super::scene::GpuScene;
use crate::{Answer, Buffer, Device, Error, GpuRays, Job, RayRun};
use std::marker::PhantomData;
use std::time::Duration;

/// A [`Job`] that walks the tree. A [`Tracer`](crate::Tracer) makes it.
pub struct TreeJob<A> {
    device: Device,
    pieces: Vec<Piece>,
    answer: PhantomData<A>,
}

struct Piece {
    trace: Trace,
    count: usize,
    answers: Buffer,
}

impl Piece {
    fn time(&self, device: &Device) -> Result<Duration, Error> {
        device.time(|commands| self.trace.dispatch(commands, self.count))
    }
}

impl<A: Answer> TreeJob<A> {
    pub(super) fn new(scene: &GpuScene, query: Query, rays: &GpuRays) -> Result<Self, Error> {
        let device = scene.device.clone();
        let piece = |RayRun { buffer, range, count }: RayRun| {
            device.core.check_same(buffer.core())?;
            let answers = device.answer_buffer::<A>(count)?;
            // SAFETY: the ranges lie in these two buffers, which are this device's.
            let trace =
                unsafe { scene.bind_raw(query, [range, answers.whole()], &[buffer, &answers]) }?;
            Ok(Piece { trace, count: count as usize, answers })
        };
        let pieces = rays.in_runs(piece, |piece| piece.time(&device))?;
        Ok(Self { device, pieces, answer: PhantomData })
    }
}

impl<A: Answer> Job for TreeJob<A> {
    type Answer = A;

    fn time(&self) -> Result<Duration, Error> {
        self.pieces.iter().map(|piece| piece.time(&self.device)).sum()
    }

    fn answers(&self) -> Result<Vec<A>, Error> {
        self.device.download_answers(self.pieces.iter().map(|piece| &piece.answers))
    }
}
