//! Points in a stream.

use crate::context::{Context, Handle, RawStream};
use crate::driver::{call, get};
use cudarc::driver::sys::{self, CUevent_flags, CUresult};
use occlude_trace::Error;
use std::sync::Arc;
use std::time::Duration;

/// A point in a stream, which is reached once all the work before it has run.
#[derive(Debug)]
pub struct Mark {
    context: Arc<Context>,
    pub(crate) event: Handle<sys::CUevent>,
}

impl Mark {
    /// The end of what `stream` holds now. A mark that reads the clock costs the device more.
    pub(crate) fn new(
        context: &Arc<Context>,
        stream: RawStream,
        timed: bool,
    ) -> Result<Self, Error> {
        let flags = if timed { 0 } else { CUevent_flags::CU_EVENT_DISABLE_TIMING as u32 };
        let _current = context.enter()?;
        // SAFETY: the context is current, and the stream is one of its own.
        unsafe {
            let mark =
                Self { event: Handle(get!(cuEventCreate(flags))?), context: context.clone() };
            call!(cuEventRecord(mark.event.0, stream.0)).map(|()| mark)
        }
    }

    /// Whether [`Mark::wait`] would return at once.
    pub fn is_reached(&self) -> bool {
        let Ok(_current) = self.context.enter() else { return true };
        // SAFETY: the event is alive.
        unsafe { sys::cuEventQuery(self.event.0) != CUresult::CUDA_ERROR_NOT_READY }
    }

    /// Blocks the calling thread until the mark is reached.
    pub fn wait(&self) -> Result<(), Error> {
        let _current = self.context.enter()?;
        // SAFETY: the event is alive.
        unsafe { call!(cuEventSynchronize(self.event.0)) }
    }

    /// Waits for this mark. Both are timed.
    pub(crate) fn since(&self, start: &Self) -> Result<Duration, Error> {
        self.wait()?;
        let _current = self.context.enter()?;
        // SAFETY: the events are alive.
        let milliseconds = unsafe { get!(cuEventElapsedTime(start.event.0, self.event.0)) }?;
        Ok(Duration::try_from_secs_f32(milliseconds / 1000.0).unwrap_or_default())
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        // SAFETY: the driver keeps an event for as long as a stream needs it.
        self.context.clean_up(|| unsafe { call!(cuEventDestroy_v2(self.event.0)) });
    }
}
