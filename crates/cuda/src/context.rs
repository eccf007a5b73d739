//! A device's primary context, and the streams and the memory pool that this crate makes in it.

use crate::driver::{call, check_process, get};
use crate::info::DeviceInfo;
use crate::lock;
use cudarc::driver::sys::{self, CUmemPool_attribute::*};
use occlude_trace::Error;
use std::marker::PhantomData;
use std::ptr::{from_mut, null_mut};
use std::sync::Mutex;

/// One of the driver's handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Handle<T>(pub T);

// SAFETY: the driver's objects belong to a context, not to a thread, and its calls are thread-safe.
unsafe impl<T> Send for Handle<*mut T> {}
// SAFETY: the same.
unsafe impl<T> Sync for Handle<*mut T> {}

pub(crate) type RawStream = Handle<sys::CUstream>;

#[derive(Debug)]
pub(crate) struct Context {
    device: sys::CUdevice,
    raw: Handle<sys::CUcontext>,
    pub pool: Handle<sys::CUmemoryPool>,
    /// Runs what the tracer submits.
    pub work: RawStream,
    /// Only allocates and frees, so waiting for it waits for no kernel.
    pub allocations: RawStream,
    /// Events that read no clock, and that no mark uses. Recording one is faster than making one.
    pub spare_events: Mutex<Vec<Handle<sys::CUevent>>>,
}

/// While it lives, the context is the thread's current one.
pub(crate) struct Current<'a> {
    context: &'a Context,
    is_pushed: bool,
    on_this_thread: PhantomData<*mut ()>,
}

impl Context {
    pub fn open(info: &DeviceInfo) -> Result<Self, Error> {
        // SAFETY: the driver listed the device. The result's drop undoes whichever steps succeed.
        unsafe {
            let device = get!(cuDeviceGet(info.ordinal as i32))?;
            let raw = Handle(get!(cuDevicePrimaryCtxRetain(device))?);
            let [work, allocations] = [Handle(null_mut()); 2];
            let (pool, spare_events) = (Handle(null_mut()), Mutex::default());
            let mut context = Self { device, raw, pool, work, allocations, spare_events };
            context.work = context.enter().and_then(|it| it.create_stream())?;
            context.allocations = context.enter().and_then(|it| it.create_stream())?;
            context.pool = context.enter().and_then(|it| it.create_pool())?;
            context.enter()?.configure_pool(info.memory_bytes)?;
            Ok(context)
        }
    }

    pub fn enter(&self) -> Result<Current<'_>, Error> {
        check_process()?;
        // SAFETY: the context is retained.
        let is_pushed = unsafe { get!(cuCtxGetCurrent()) }? != self.raw.0;
        if is_pushed {
            // SAFETY: the same.
            unsafe { call!(cuCtxPushCurrent_v2(self.raw.0)) }?;
        }
        Ok(Current { context: self, is_pushed, on_this_thread: PhantomData })
    }

    /// Runs the calls of a drop, which has nobody to tell of a failure.
    pub fn clean_up(&self, calls: impl FnOnce() -> Result<(), Error>) {
        let _ = self.enter().and_then(|_current| calls());
    }
}

impl Current<'_> {
    /// It does not wait for the legacy default stream, nor that for it.
    fn create_stream(&self) -> Result<RawStream, Error> {
        // SAFETY: the context is current.
        unsafe { get!(cuStreamCreate(sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32)) }
            .map(Handle)
    }

    /// The device's default pool is other libraries' to configure.
    fn create_pool(&self) -> Result<Handle<sys::CUmemoryPool>, Error> {
        let properties = sys::CUmemPoolProps {
            allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            handleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location: sys::CUmemLocation {
                type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
                id: self.context.device,
            },
            win32SecurityAttributes: null_mut(),
            reserved: [0; _],
        };
        // SAFETY: the device has memory pools.
        unsafe { get!(cuMemPoolCreate(&properties)) }.map(Handle)
    }

    fn configure_pool(&self, memory_bytes: u64) -> Result<(), Error> {
        let pool = self.context.pool.0;
        // By default each wait returns all free memory, and the next allocation takes milliseconds.
        let (mut kept, mut off): (u64, i32) = (memory_bytes / 16, 0);
        // SAFETY: each value has its attribute's type.
        unsafe {
            let set = |attribute, value| call!(cuMemPoolSetAttribute(pool, attribute, value));
            set(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, from_mut(&mut kept).cast())?;
            // Or an allocation could make its stream wait for another's kernels.
            set(CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, from_mut(&mut off).cast())
        }
    }
}

impl Drop for Current<'_> {
    fn drop(&mut self) {
        if self.is_pushed {
            // SAFETY: `enter` pushed the context on this thread.
            let _ = unsafe { get!(cuCtxPopCurrent_v2()) };
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: all that was made in the context is gone. The driver defers the destruction of a
        // stream or a pool that still has frees to run.
        self.clean_up(|| unsafe {
            lock(&self.spare_events).iter().try_for_each(|it| call!(cuEventDestroy_v2(it.0)))?;
            for stream in [self.work.0, self.allocations.0].into_iter().filter(|it| !it.is_null()) {
                call!(cuStreamDestroy_v2(stream))?;
            }
            if self.pool.0.is_null() { Ok(()) } else { call!(cuMemPoolDestroy(self.pool.0)) }
        });
        // SAFETY: `open` retained it.
        let _ = check_process().map(|()| unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) });
    }
}
