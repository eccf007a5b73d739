//! The buffers through which data passes between the host and the device. They are kept from call
//! to call, since allocating one costs more than a small trace, and freeing one waits for the device.

#![allow(unsafe_code, reason = "reads and writes mapped memory")]

use crate::backend::{Backend, Memory, lock};
use crate::buffer::Buffer;
use crate::error::Error;
use std::sync::Mutex;

#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<Vec<Buffer>>);

impl Pool {
    /// A buffer that nobody else gets until its clones are gone, those in submitted lists included.
    pub fn lease(&self, backend: &dyn Backend, bytes: u64) -> Result<Buffer, Error> {
        // Sizes in powers of two keep the pool small, whatever sizes are asked for.
        let size = bytes.next_power_of_two().max(1 << 12);
        let size = size.min(backend.limits().buffer_bytes()).max(bytes);
        let if_idle = |it: &mut Buffer| (it.size() == size && it.is_unique()).then(|| it.clone());
        let idle = lock(&self.0).iter_mut().find_map(if_idle);
        let new =
            || backend.allocate(size, Memory::Host).inspect(|it| lock(&self.0).push(it.clone()));
        idle.map_or_else(new, Ok)?.slice(0..bytes)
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
