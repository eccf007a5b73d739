//! Device memory, and ranges of it.

use crate::error::{Error, require};
use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

/// A backend's block of memory, which it frees on drop.
pub trait Allocation: Any + Send + Sync {
    /// Where the host sees it, if it does.
    fn mapped(&self) -> Option<NonNull<u8>>;
}

/// A range of device memory. Clones and slices share the memory, and keep it alive.
#[derive(Clone)]
pub struct Buffer {
    allocation: Arc<dyn Allocation>,
    offset: u64,
    size: u64,
    read_only: bool,
}

impl Buffer {
    /// For backends: the first `size` bytes of an allocation.
    pub fn new(allocation: impl Allocation, size: u64) -> Self {
        Self { allocation: Arc::new(allocation), offset: 0, size, read_only: false }
    }

    /// For backends: the allocation if it is an `A`, and the buffer's offset in it.
    pub fn allocation<A: Allocation>(&self) -> Option<(&A, u64)> {
        Some(((&*self.allocation as &dyn Any).downcast_ref()?, self.offset))
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// A range of the bytes. Every device can bind one that starts at a multiple of 256.
    pub fn slice(&self, bytes: Range<u64>) -> Result<Self, Error> {
        require(bytes.start <= bytes.end && bytes.end <= self.size, || {
            format!("bytes {bytes:?} do not fit a buffer of {}", self.size)
        })?;
        let (offset, size) = (self.offset + bytes.start, bytes.end - bytes.start);
        Ok(Self { offset, size, ..self.clone() })
    }

    /// The same for a range of the `T`s that the buffer holds.
    pub fn slice_of<T>(&self, range: Range<u64>) -> Result<Self, Error> {
        let bytes = |index: u64| index.saturating_mul(size_of::<T>() as u64);
        self.slice(bytes(range.start)..bytes(range.end))
    }

    /// For backends: where the host sees a buffer that starts its allocation, if it does.
    pub fn mapped(&self) -> Option<NonNull<u8>> {
        self.allocation.mapped().filter(|_| self.offset == 0)
    }

    /// Whether no other buffer shares its allocation.
    pub(crate) fn is_unique(&mut self) -> bool {
        Arc::get_mut(&mut self.allocation).is_some()
    }

    pub(crate) fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    pub(crate) fn check_fillable(&self) -> Result<(), Error> {
        require(self.offset.is_multiple_of(4) && self.size.is_multiple_of(4), || {
            "only whole, aligned 32-bit words can be filled".into()
        })?;
        self.check_writable(&[])
    }

    /// Refuses a scene's buffer, whose contents the traversal trusts, and overlap with `inputs`.
    pub(crate) fn check_writable(&self, inputs: &[&Self]) -> Result<(), Error> {
        require(!self.read_only, || "a scene's buffer cannot be written".into())?;
        require(!inputs.iter().any(|it| self.overlaps(it)), || {
            "an output overlaps its input".into()
        })
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
            && self.offset < other.offset + other.size
            && other.offset < self.offset + self.size
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("size", &self.size).finish_non_exhaustive()
    }
}
