//! The builder's status, for callers that must not wait for it.

use super::{DynamicScene, Status};
use crate::{Buffer, CommandList, Error};
use occlude_shaders::build::STATE_BOUNDS;
use std::ptr::NonNull;

/// A copy in host memory of what [`DynamicScene::is_spoiled`] waits for.
#[derive(Debug)]
pub struct Report {
    status: Status,
    copy: Buffer,
}

impl Report {
    /// Starts with the status of the scene's last build or refit, and waits for that.
    pub fn new(scene: &DynamicScene) -> Result<Self, Error> {
        let (status, device) = (scene.status.clone(), scene.tracer.device());
        let report = Self { copy: device.host_buffer(status.state.size())?, status };
        scene.execute(|list| report.record(list)).map(|()| report)
    }

    /// Adds a fresh copy to `list`, after a build or a refit.
    pub fn record(&self, list: &mut CommandList) -> Result<(), Error> {
        list.copy(&self.status.state, &self.copy)
    }

    /// As [`DynamicScene::is_spoiled`], as of the last copy. While another is under way, this may
    /// mix the two.
    pub fn is_spoiled(&self) -> Result<bool, Error> {
        Ok(self.status.parse(|at| self.word(at))?.is_spoiled())
    }

    /// The scene's AABB as of the last copy, unless it was empty.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        // As `raise_bounds` keeps it: minus the least corner, then the greatest, as ordered bits.
        let number = |at| match self.word(STATE_BOUNDS + at) {
            positive @ 0x8000_0000.. => f32::from_bits(positive ^ 0x8000_0000),
            negative => f32::from_bits(!negative),
        };
        (self.word(STATE_BOUNDS) != 0)
            .then(|| [[0, 1, 2].map(|at| -number(at)), [3, 4, 5].map(number)])
    }

    fn word(&self, at: u32) -> u32 {
        // SAFETY: the mapping is aligned and holds all the state's words. Only the device writes it.
        let read =
            |words: NonNull<u8>| unsafe { words.cast::<u32>().add(at as usize).read_volatile() };
        self.copy.mapped().map_or(0, read)
    }
}
