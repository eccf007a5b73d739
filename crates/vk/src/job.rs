//! Traces over rays that already lie on the device, for timing.

use crate::answer::{UNFINISHED, read_answers};
use crate::pace::short_runs;
use crate::{Answer, Binding, Buffer, Device, Error};
use ash::vk;
use occlude_pack::Ray;
use std::ops::Range;
use std::time::Duration;

/// A trace with all its data on the device, ready to be run again and again.
///
/// On a GPU, making a job rehearses it in short steps. It is then cut into as few submissions as
/// each keep to [`Limits::submission`](crate::Limits::submission).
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

/// Some of the rays of a [`GpuRays`], in a row.
pub struct RayRun<'a> {
    /// The buffer that they lie in.
    pub buffer: &'a Buffer,
    /// Their part of it.
    pub range: vk::DescriptorBufferInfo,
    /// Their number, which is not zero.
    pub count: u32,
}

impl GpuRays {
    /// The most rays in one piece: 128 MiB, the most that every device can bind.
    const MAX_PIECE: u32 = 1 << 22;
    /// A piece is cut at multiples of this, which every device's alignment allows.
    const GRAIN: u32 = 1 << 10;

    /// Uploads any number of rays, in pieces that the device can bind.
    pub fn upload(device: &Device, rays: &[Ray]) -> Result<Self, Error> {
        let piece = device.rays_in_a_buffer().min(Self::MAX_PIECE);
        let pieces = rays.chunks(piece as usize).map(|piece| device.upload(piece));
        Ok(Self { device: device.clone(), pieces: pieces.collect::<Result<_, _>>()? })
    }

    /// Copies the rays back.
    #[doc(hidden)]
    pub fn download(&self) -> Result<Vec<Ray>, Error> {
        let pieces = self.pieces.iter().map(|piece| self.device.download(piece));
        Ok(pieces.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// What `bind` makes of each run of rays that one submission can trace, as `time` finds.
    #[doc(hidden)]
    pub fn in_runs<T>(
        &self,
        bind: impl Fn(RayRun<'_>) -> Result<T, Error>,
        time: impl Fn(&T) -> Result<Duration, Error>,
    ) -> Result<Vec<T>, Error> {
        const RAY_BYTES: u64 = size_of::<Ray>() as u64;
        let mut bound = vec![];
        for (buffer, count) in self.pieces() {
            let bind = |run: Range<u32>| {
                let count = run.end - run.start;
                let range = buffer.whole().offset(u64::from(run.start) * RAY_BYTES);
                bind(RayRun { buffer, range: range.range(u64::from(count) * RAY_BYTES), count })
            };
            let limit = self.device.info().limits.submission;
            for run in short_runs(0..count, Self::GRAIN, limit, |run| time(&bind(run)?))? {
                bound.push(bind(run)?);
            }
        }
        Ok(bound)
    }

    /// Each piece's buffer, and the number of rays in it.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = (&Buffer, u32)> {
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
