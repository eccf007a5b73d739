//! The builder's status, for callers that must not wait for it.

use super::{DynamicScene, Status};
use crate::{Buffer, CommandList, Error};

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
        let words = self.copy.mapped().ok_or(Error::WrongDevice)?.cast::<u32>();
        // SAFETY: the mapping is aligned and holds all the state's words. Only the device writes it.
        let word = |at: u32| unsafe { words.add(at as usize).read_volatile() };
        Ok(self.status.parse(word)?.is_spoiled())
    }
}
