//! Work in the order of a caller's stream.

use crate::backend::Cuda;
use crate::context::{Current, RawStream};
use crate::driver::call;
use crate::event::Mark;
use crate::memory::{Block, Owner};
use cudarc::driver::sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE as NOT_CAPTURING;
use occlude_trace::{Buffer, CommandList, Error};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// A CUDA stream of a [`Device`](crate::Device). Its work runs in order, and in no order with
/// that of other streams.
#[derive(Clone)]
pub struct Stream {
    pub(crate) cuda: Arc<Cuda>,
    pub(crate) raw: RawStream,
    pub(crate) owner: Option<Owner>,
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stream").field(&self.raw.0).finish()
    }
}

impl Stream {
    /// The same stream, which lives as long as `owner`. It and its buffers keep that alive.
    pub fn owned_by(self, owner: impl Send + Sync + 'static) -> Self {
        Self { owner: Some(Arc::new(owner)), ..self }
    }

    /// The driver's handle, in DLPack's numbering.
    pub fn handle(&self) -> usize {
        self.raw.0 as usize
    }

    /// Starts the commands and returns. Their buffers stay alive until they have run.
    pub fn enqueue(&self, list: CommandList) -> Result<(), Error> {
        let _current = self.enter()?;
        let work = self.cuda.start(self.raw, &list)?;
        // After the launch, this overlaps with it.
        let retired = self.cuda.retire();
        self.cuda.detach(work);
        retired
    }

    /// Runs the commands, and gives the time that they took by the device's clock.
    pub fn time(&self, list: &CommandList) -> Result<Duration, Error> {
        let start = Mark::new(&self.cuda.context, self.raw, true)?;
        let _work = self.cuda.start(self.raw, list)?;
        Mark::new(&self.cuda.context, self.raw, true)?.since(&start)
    }

    /// A buffer for the work that follows on this stream, with unspecified contents. Its last drop
    /// frees it in the stream's order, so other libraries' work on this stream may still be using it.
    pub fn buffer(&self, bytes: u64) -> Result<Buffer, Error> {
        let _current = self.enter()?;
        Block::on_stream(&self.cuda.context, self.raw, self.owner.clone(), bytes)
    }

    /// The end of what the stream holds now.
    pub fn mark(&self) -> Result<Mark, Error> {
        Mark::new(&self.cuda.context, self.raw, false)
    }

    /// Holds back the stream's later work until `mark` is reached. The host does not wait.
    pub fn wait(&self, mark: &Mark) -> Result<(), Error> {
        let _current = self.enter()?;
        // SAFETY: the stream and the event are alive.
        unsafe { call!(cuStreamWaitEvent(self.raw.0, mark.event.0, 0)) }
    }

    /// The same until `other` has run what it holds now.
    pub fn wait_for(&self, other: &Self) -> Result<(), Error> {
        let is_same = self.raw == other.raw && self.cuda.info.ordinal == other.cuda.info.ordinal;
        if is_same { Ok(()) } else { self.wait(&other.mark()?) }
    }

    /// Blocks the calling thread until the stream has run all that it holds.
    pub fn synchronize(&self) -> Result<(), Error> {
        let _current = self.enter()?;
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamSynchronize(self.raw.0)) }?;
        self.cuda.retire()
    }

    /// Refuses a stream that is being captured: nothing would keep a graph's buffers alive.
    fn enter(&self) -> Result<Current<'_>, Error> {
        let (current, mut status) = (self.cuda.context.enter()?, NOT_CAPTURING);
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamIsCapturing(self.raw.0, &mut status)) }?;
        match status {
            NOT_CAPTURING => Ok(current),
            _ => Err(Error::Unsupported("capturing occlude's work in a CUDA graph".into())),
        }
    }
}
