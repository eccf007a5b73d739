//! The memory behind a buffer.

use crate::context::{Context, Handle, RawStream};
use crate::driver::{call, get};
use cudarc::driver::sys::CU_MEMHOSTALLOC_DEVICEMAP;
use occlude_trace::backend::{Allocation, require};
use occlude_trace::{Buffer, Error};
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;

/// What another library's memory or stream lives as long as.
pub(crate) type Owner = Arc<dyn Send + Sync>;

pub(crate) struct Block {
    context: Arc<Context>,
    address: u64,
    source: Source,
}

enum Source {
    /// The pool, to which it returns in the order of this stream.
    Pool {
        stream: RawStream,
        _stream_owner: Option<Owner>,
    },
    /// Pinned host memory.
    Host(Handle<*mut std::ffi::c_void>),
    Foreign {
        _owner: Owner,
    },
}

/// The driver refuses to allocate nothing.
fn at_least_one(bytes: u64) -> usize {
    bytes.max(1).try_into().unwrap_or(usize::MAX)
}

impl Block {
    /// Device memory for the work that `stream` runs from now on.
    pub fn on_stream(
        context: &Arc<Context>,
        stream: RawStream,
        stream_owner: Option<Owner>,
        bytes: u64,
    ) -> Result<Buffer, Error> {
        let (_current, pool) = (context.enter()?, context.pool.0);
        // SAFETY: the context is current, and the pool and the stream are its own.
        let address =
            unsafe { get!(cuMemAllocFromPoolAsync(at_least_one(bytes), pool, stream.0)) }?;
        let source = Source::Pool { stream, _stream_owner: stream_owner };
        Ok(Buffer::new(Self { context: context.clone(), address, source }, bytes))
    }

    /// Device memory for any stream. `cuMemAlloc` is far slower, and its free waits for the device.
    pub fn on_device(context: &Arc<Context>, bytes: u64) -> Result<Buffer, Error> {
        let buffer = Self::on_stream(context, context.allocations, None, bytes)?;
        let _current = context.enter()?;
        // SAFETY: the stream is the current context's.
        unsafe { call!(cuStreamSynchronize(context.allocations.0)) }.map(|()| buffer)
    }

    pub fn on_host(context: &Arc<Context>, bytes: u64) -> Result<Buffer, Error> {
        let _current = context.enter()?;
        // SAFETY: the context is current, and the block frees the memory if the second call fails.
        unsafe {
            let host = get!(cuMemHostAlloc(at_least_one(bytes), CU_MEMHOSTALLOC_DEVICEMAP))?;
            let source = Source::Host(Handle(host));
            let mut block = Self { context: context.clone(), address: 0, source };
            block.address = get!(cuMemHostGetDevicePointer_v2(host, 0))?;
            Ok(Buffer::new(block, bytes))
        }
    }

    pub fn foreign(context: &Arc<Context>, address: u64, bytes: u64, owner: Owner) -> Buffer {
        let source = Source::Foreign { _owner: owner };
        Buffer::new(Self { context: context.clone(), address, source }, bytes)
    }

    /// Where kernels find one of this context's buffers.
    pub fn address(context: &Context, buffer: &Buffer) -> Result<u64, Error> {
        let found = buffer.allocation::<Self>();
        let (block, offset) =
            found.filter(|it| std::ptr::eq(&*it.0.context, context)).ok_or(Error::WrongDevice)?;
        Ok(block.address + offset)
    }

    /// The same for a kernel's binding. A misaligned load would end the context that torch shares.
    pub fn binding_address(context: &Context, buffer: &Buffer) -> Result<u64, Error> {
        const WIDEST_LOAD: u64 = 16;
        let offset = buffer.allocation::<Self>().map_or(0, |(_, offset)| offset);
        require(offset.is_multiple_of(WIDEST_LOAD), || {
            format!("the offset {offset} is not a multiple of the device's {WIDEST_LOAD}")
        })?;
        Self::address(context, buffer)
    }

    /// Whether dropping the buffer frees it only after all that `stream` holds by then.
    pub fn is_freed_on(buffer: &Buffer, on: RawStream) -> bool {
        let source = buffer.allocation::<Self>().map(|(block, _)| &block.source);
        matches!(source, Some(Source::Pool { stream, .. }) if *stream == on)
    }
}

impl Allocation for Block {
    fn mapped(&self) -> Option<NonNull<u8>> {
        NonNull::new(if let Source::Host(host) = self.source { host.0.cast() } else { null_mut() })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: work on any other stream has kept the block alive until it had run.
        unsafe {
            match &self.source {
                Source::Pool { stream, .. } => {
                    self.context.clean_up(|| call!(cuMemFreeAsync(self.address, stream.0)));
                }
                Source::Host(host) => self.context.clean_up(|| call!(cuMemFreeHost(host.0))),
                Source::Foreign { .. } => {}
            }
        }
    }
}
