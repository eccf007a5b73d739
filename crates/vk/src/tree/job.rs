//! The tree's trace of rays that lie on the device.

use super::launch::{Query, Trace};
use super::scene::GpuScene;
use crate::{Answer, Buffer, Device, Error, GpuRays, Job};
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

impl<A: Answer> TreeJob<A> {
    pub(super) fn new(scene: &GpuScene, query: Query, rays: &GpuRays) -> Result<Self, Error> {
        let device = scene.device.clone();
        let piece = |(rays, count)| {
            let answers = device.answer_buffer::<A>(count)?;
            let trace = scene.bind(query, [rays, &answers])?;
            Ok(Piece { trace, count: count as usize, answers })
        };
        let pieces = rays.pieces().map(piece).collect::<Result<_, Error>>()?;
        Ok(Self { device, pieces, answer: PhantomData })
    }
}

impl<A: Answer> Job for TreeJob<A> {
    type Answer = A;

    fn time(&self) -> Result<Duration, Error> {
        let pieces = self.pieces.iter();
        pieces.map(|it| self.device.time(|commands| it.trace.dispatch(commands, it.count))).sum()
    }

    fn answers(&self) -> Result<Vec<A>, Error> {
        self.device.download_answers(self.pieces.iter().map(|piece| &piece.answers))
    }
}
