//! Points in a stream.

use crate::context::{Context, Handle, RawStream};
use crate::driver::{call, get};
use crate::lock;
use cudarc::driver::sys::{self, CUevent_flags, CUresult};
use occlude_trace::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// A point in a stream, which is reached once all the work before it has run.
#[derive(Debug)]
pub struct Mark {
    context: Arc<Context>,
    pub(crate) event: Handle<sys::CUevent>,
    timed: bool,
    /// Spares a second call of the driver.
    was_reached: AtomicBool,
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
            let spare = if timed { None } else { lock(&context.spare_events).pop() };
            let event = spare.map_or_else(|| get!(cuEventCreate(flags)).map(Handle), Ok)?;
            let mark = Self { event, context: context.clone(), timed, was_reached: false.into() };
            call!(cuEventRecord(mark.event.0, stream.0)).map(|()| mark)
        }
    }

    /// Whether [`Mark::wait`] would return at once.
    pub fn is_reached(&self) -> bool {
        let Ok(_current) = self.context.enter() else { return true };
        // SAFETY: the event is alive.
        let state = unsafe { sys::cuEventQuery(self.event.0) };
        self.was_reached.store(state == CUresult::CUDA_SUCCESS, Ordering::Release);
        state != CUresult::CUDA_ERROR_NOT_READY
    }

    /// Blocks the calling thread until the mark is reached.
    pub fn wait(&self) -> Result<(), Error> {
        if !self.was_reached.load(Ordering::Acquire) {
            let _current = self.context.enter()?;
            // SAFETY: the event is alive.
            unsafe { call!(cuEventSynchronize(self.event.0)) }?;
            self.was_reached.store(true, Ordering::Release);
        }
        Ok(())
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
        // SAFETY: the driver keeps an event until it is reached. A stream waits for what an event
        // held when it was told to, so recording it anew is as harmless.
        self.context.clean_up(|| unsafe {
            if self.timed {
                return call!(cuEventDestroy_v2(self.event.0));
            }
            lock(&self.context.spare_events).push(self.event);
            Ok(())
        });
    }
}
