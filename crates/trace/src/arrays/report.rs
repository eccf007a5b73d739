//! Copies in host memory of what the kernels report, so that reading them need not wait.

use crate::build::Status;
use crate::staging::host_bytes;
use crate::{Buffer, CommandList, Device, Error};
use occlude_shaders::arrays::{FRAME_FLAGS, FRAME_WORDS, IS_FAR_APART};
use occlude_shaders::build::{STATE_BUILD_NUMBER, STATE_WORDS};
use std::ptr::NonNull;

/// What the device has reported of an [`ArrayScene`](super::ArrayScene).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    /// The first fault in its input. Until that is mended, every ray is unfinished.
    pub fault: Option<Error>,
    /// Whether refits have made a BVH slow to trace. The next update rebuilds it, even an empty one.
    pub is_spoiled: bool,
    /// The local origin, which must be subtracted from rays that are not arrays.
    pub origin: [f64; 3],
    /// Whether parts of it lie too far apart for one origin. Rays are then unfinished or imprecise.
    pub is_far_apart: bool,
}

/// For each BVH by its slot, its frame and its state. The root is the first.
#[derive(Clone, Debug)]
pub(super) struct Report(Buffer);

impl Report {
    pub fn new(device: &Device, slots: usize) -> Result<Self, Error> {
        let mut words = device.lease(4 * Self::frame_of(slots) as usize)?;
        // SAFETY: the lease is new.
        unsafe { host_bytes(&mut words) }.fill(0);
        Ok(Self(words))
    }

    pub fn record_frame(
        &self,
        list: &mut CommandList,
        slot: usize,
        frame: &Buffer,
    ) -> Result<(), Error> {
        list.copy(frame, &self.0.slice_of::<u32>(Self::frame_of(slot)..Self::state_of(slot))?)
    }

    pub fn record_state(
        &self,
        list: &mut CommandList,
        slot: usize,
        status: &Status,
    ) -> Result<(), Error> {
        list.copy(
            &status.state,
            &self.0.slice_of::<u32>(Self::state_of(slot)..Self::frame_of(slot + 1))?,
        )
    }

    /// Whether a BVH is spoiled, or its fault. A copy from before this build says nothing.
    pub fn is_spoiled(
        &self,
        slot: usize,
        status: &Status,
        build_number: u32,
    ) -> Result<bool, Error> {
        let word = |at| self.word(Self::state_of(slot) + u64::from(at));
        Ok(word(STATE_BUILD_NUMBER) == build_number && status.parse(word)?.is_spoiled())
    }

    /// What the root's frame says.
    pub fn of_frame(&self) -> Findings {
        Findings {
            origin: bytemuck::cast([0, 1, 2, 3, 4, 5].map(|at| self.word(at))),
            is_far_apart: self.is_far_apart(0),
            ..Findings::default()
        }
    }

    pub fn is_far_apart(&self, slot: usize) -> bool {
        self.word(Self::frame_of(slot) + u64::from(FRAME_FLAGS)) & IS_FAR_APART != 0
    }

    fn frame_of(slot: usize) -> u64 {
        u64::from(FRAME_WORDS + STATE_WORDS) * slot as u64
    }

    fn state_of(slot: usize) -> u64 {
        Self::frame_of(slot) + u64::from(FRAME_WORDS)
    }

    fn word(&self, at: u64) -> u32 {
        // SAFETY: the mapping is aligned and holds the word. Only the device writes it.
        let read =
            |words: NonNull<u8>| unsafe { words.cast::<u32>().add(at as usize).read_volatile() };
        self.0.mapped().filter(|_| 4 * at < self.0.size()).map_or(0, read)
    }
}
