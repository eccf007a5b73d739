//! Traces over rays that already lie on the device, for timing.

use crate::answer::{UNFINISHED, read_answers};
use crate::{Answer, Binding, Buffer, Device, Error};
use occlude_pack::Ray;
use std::time::Duration;

/// A trace with all its data on the device, ready to be run again and again.
pub trait Job {
    /// What it gives for each ray.
    type Answer;

    /// Runs the trace, and returns its time by the device's timestamps.
    fn time(&self) -> Result<Duration, Error>;

    /// The answers of the last run, in the rays' order. It is an error to ask before the first.
    fn answers(&self) -> Result<Vec<Self::Answer>, Error>;
}

/// Rays in device memory, which any number of [`Job`]s can share. Clones share them too.
#[derive(Clone)]
pub struct GpuRays {
    device: Device,
    pieces: Vec<Buffer>,
}

impl GpuRays {
    /// The most rays in one piece, which is one submission: 128 MiB, the most that every device can
    /// bind.
    const MAX_PIECE: u32 = 1 << 22;

    /// Uploads any number of rays, in pieces that the device can bind.
    pub fn upload(device: &Device, rays: &[Ray]) -> Result<Self, Error> {
        let piece = device.rays_in_a_buffer().min(Self::MAX_PIECE);
        let pieces = rays.chunks(piece as usize).map(|piece| device.upload(piece));
        Ok(Self { device: device.clone(), pieces: pieces.collect::<Result<_, _>>()? })
    }

    /// Copies the rays back.
    pub fn download(&self) -> Result<Vec<Ray>, Error> {
        let pieces = self.pieces.iter().map(|piece| self.device.download(piece));
        Ok(pieces.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Each piece's buffer, and the number of rays in it.
    pub fn pieces(&self) -> impl Iterator<Item = (&Buffer, u32)> {
        self.pieces.iter().map(|piece| (piece, (piece.size() / size_of::<Ray>() as u64) as u32))
    }
}

impl Device {
    /// The most rays that one storage buffer holds, and at least 1.
    pub(crate) fn rays_in_a_buffer(&self) -> u32 {
        (Binding::Storage.max_bytes(self) / size_of::<Ray>() as u64).max(1) as u32
    }

    /// A buffer for `count` answers. Reading one that no kernel wrote is an error.
    #[doc(hidden)]
    pub fn answer_buffer<A: Answer>(&self, count: u32) -> Result<Buffer, Error> {
        let buffer = self.buffer(u64::from(count) * size_of::<A::Raw>() as u64)?;
        self.run(|commands| commands.fill(&buffer, UNFINISHED))?;
        Ok(buffer)
    }

    /// The answers that kernels wrote to `buffers`, one buffer after the other.
    #[doc(hidden)]
    pub fn download_answers<'a, A: Answer>(
        &self,
        buffers: impl IntoIterator<Item = &'a Buffer>,
    ) -> Result<Vec<A>, Error> {
        let mut answers = vec![];
        for buffer in buffers {
            let (raw, first) = (self.download::<A::Raw>(buffer)?, answers.len());
            answers.resize(first + raw.len(), A::default());
            read_answers(&raw, &mut answers[first..], first)?;
        }
        Ok(answers)
    }
}
