//! What every call from Python must survive: a fork, a panic and Ctrl-C.

use crate::error::{Error, Result};
use occlude_trace::Progress;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::cell::Cell;
use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// Looking for signals takes the GIL, which a busy thread may keep for milliseconds.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// The process that made the first call, or 0. A child has none of its threads, and may have
/// inherited a held lock.
static PROCESS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// Whether this thread runs a signal's handler from inside a call, which may hold a scene's lock.
    static IS_INTERRUPTED: Cell<bool> = const { Cell::new(false) };
}

pub fn is_forked() -> bool {
    let own = std::process::id();
    PROCESS.compare_exchange(0, own, Relaxed, Relaxed).is_err_and(|first| first != own)
}

/// Runs the body of a function that Python calls.
pub fn enter<T>(body: impl FnOnce() -> Result<T>) -> PyResult<T> {
    if is_forked() {
        return Err(Error::from(occlude_trace::Error::Forked).0);
    }
    if IS_INTERRUPTED.get() {
        return Err(PyRuntimeError::new_err(
            "a signal's handler cannot call occlude during a call",
        ));
    }
    catch_unwind(AssertUnwindSafe(body)).map_or_else(
        |panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause given");
            Err(PyRuntimeError::new_err(format!("a fault in occlude; please report it: {text}")))
        },
        |result| result.map_err(|error| error.0),
    )
}

/// [`enter`] reports them. The hook belongs to this module's own copy of the standard library.
pub fn silence_panics() {
    std::panic::set_hook(Box::new(|_| {}));
}

/// Runs the handlers of pending signals. Call it without the GIL.
pub fn check_signals() -> Result<()> {
    IS_INTERRUPTED.set(true);
    let raised = Python::try_attach(|py| py.check_signals());
    IS_INTERRUPTED.set(false);
    Ok(raised.unwrap_or(Ok(()))?)
}

/// Gives `work` a progress callback that cancels it once a signal's handler raises.
pub fn cancellable<T, E: Into<Error>>(
    work: impl FnOnce(&mut dyn FnMut(Progress) -> ControlFlow<()>) -> std::result::Result<T, E>,
) -> Result<T> {
    let (mut checked, raised) = (Instant::now(), Cell::new(None));
    let result = work(&mut |_| {
        if checked.elapsed() > SIGNAL_INTERVAL {
            if let Err(error) = check_signals() {
                raised.set(Some(error));
                return Break(());
            }
            checked = Instant::now();
        }
        Continue(())
    });
    raised.into_inner().map_or(result.map_err(Into::into), Err)
}

/// For work that cannot be cancelled, and touches no device: a signal leaves it to end on its own.
pub fn abandonable<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (alive, ended) = channel::<()>();
    let worker = std::thread::Builder::new().spawn(move || {
        let _alive = alive;
        work()
    });
    let worker = worker.map_err(PyErr::from)?;
    while ended.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        check_signals()?;
    }
    worker.join().unwrap_or_else(|panic| resume_unwind(panic))
}
