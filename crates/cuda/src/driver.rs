//! Loading the driver, and its failures as the tracer's errors.

use cudarc::driver::sys::{self, CUresult};
use occlude_trace::Error;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Our PTX is of this version of CUDA, which came with driver 525.
const OLDEST_VERSION: i32 = 12_000;

/// The process that started the driver, or 0.
static PROCESS: AtomicU32 = AtomicU32::new(0);

/// Calls one of the driver's functions, and names it in the error.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::check(stringify!($function), cudarc::driver::sys::$function($($argument),*))
    };
}
pub(crate) use call;

/// The same for a function whose first argument receives its result.
macro_rules! get {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::output(|out| $crate::driver::call!($function(out, $($argument),*)))
    };
}
pub(crate) use get;

/// # Safety
/// `write` fills its argument if it succeeds.
pub(crate) unsafe fn output<T>(
    write: impl FnOnce(*mut T) -> Result<(), Error>,
) -> Result<T, Error> {
    let mut value = MaybeUninit::uninit();
    write(value.as_mut_ptr())?;
    // SAFETY: the caller's promise.
    Ok(unsafe { value.assume_init() })
}

pub(crate) fn check(call: &'static str, result: CUresult) -> Result<(), Error> {
    match result {
        CUresult::CUDA_SUCCESS => Ok(()),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(Error::OutOfMemory(call)),
        _ => Err(Error::Driver { call, result: name_of(result) }),
    }
}

fn name_of(result: CUresult) -> String {
    let mut name = std::ptr::null();
    // SAFETY: the driver gives a static string, or null for a code that it does not know.
    unsafe {
        let _ = sys::cuGetErrorName(result, &mut name);
        match name.is_null() {
            true => format!("error {}", result as u32),
            false => CStr::from_ptr(name).to_string_lossy().into(),
        }
    }
}

/// Fails in the child of a fork, where the driver's locks and ours may be held for ever.
pub(crate) fn check_process() -> Result<(), Error> {
    if PROCESS.load(Relaxed) == std::process::id() { Ok(()) } else { Err(Error::Forked) }
}

/// Starts the driver if that has not been done, and gives its version of CUDA as major and minor.
pub(crate) fn start() -> Result<[u32; 2], Error> {
    static VERSION: OnceLock<Result<[u32; 2], Error>> = OnceLock::new();
    // SAFETY: this loads the system's driver.
    if PROCESS.load(Relaxed) == 0 && !unsafe { sys::is_culib_present() } {
        return Err(no_driver("its library is not installed"));
    }
    let _ = PROCESS.compare_exchange(0, std::process::id(), Relaxed, Relaxed);
    check_process()?;
    VERSION.get_or_init(initialize).clone()
}

fn initialize() -> Result<[u32; 2], Error> {
    // SAFETY: the library is there, and each version of it has this function.
    match unsafe { sys::cuInit(0) } {
        CUresult::CUDA_SUCCESS => {}
        // Another library had started the driver before the fork.
        CUresult::CUDA_ERROR_NOT_INITIALIZED => return Err(Error::Forked),
        failure => return Err(no_driver(&name_of(failure))),
    }
    // SAFETY: the same.
    let version = unsafe { get!(cuDriverGetVersion()) }?;
    let [major, minor] = [version as u32 / 1000, version as u32 % 1000 / 10];
    if version < OLDEST_VERSION {
        return Err(no_driver(&format!("the installed one is of CUDA {major}.{minor}")));
    }
    Ok([major, minor])
}

fn no_driver(cause: &str) -> Error {
    Error::NoDriver(format!(
        "no usable CUDA driver was found ({cause}); it takes an NVIDIA GPU, and driver 525 or later"
    ))
}
