//! The buffers through which data passes between the host and the device. They are kept from call
//! to call, since allocating one costs more than a small trace.

#![allow(unsafe_code, reason = "reads and writes mapped memory")]

use crate::backend::{Backend, Memory, lock};
use crate::buffer::Buffer;
use crate::error::Error;
use std::sync::Mutex;

/// The buffers that are not in use.
#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<Vec<Buffer>>);

/// A buffer that returns to its pool on drop. No submission may be using it then.
pub(crate) struct Lease<'a> {
    pub buffer: Buffer,
    whole: Buffer,
    pool: &'a Pool,
}

impl Pool {
    pub fn lease(&self, backend: &dyn Backend, bytes: u64) -> Result<Lease<'_>, Error> {
        // Sizes in powers of two keep the pool small, whatever sizes are asked for.
        let size = bytes.next_power_of_two().max(1 << 16);
        let size = size.min(backend.limits().buffer_bytes()).max(bytes);
        let mut idle = lock(&self.0);
        let found = idle.iter().rposition(|it| it.size() == size);
        let found = found.map(|index| idle.remove(index));
        drop(idle);
        let whole = found.map_or_else(|| backend.allocate(size, Memory::Host), Ok)?;
        Ok(Lease { buffer: whole.slice(0..bytes)?, whole, pool: self })
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        lock(&self.pool.0).push(self.whole.clone());
    }
}

/// # Safety
/// `buffer` starts an allocation in [`Memory::Host`]. While the slice lives, nothing else on the
/// host or the device uses it.
pub(crate) unsafe fn host_bytes(buffer: &mut Buffer) -> &mut [u8] {
    buffer.mapped().map_or(&mut [], |start| {
        // SAFETY: the mapping covers the buffer, and the caller vouches for the rest.
        unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), buffer.size() as usize) }
    })
}
