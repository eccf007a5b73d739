//! What the builder's kernels report: faults in their input, and the BVH's quality.

use crate::{Buffer, Device, Error};
use occlude_shaders::build::*;

/// The builder's state on the device.
#[derive(Clone, Debug)]
pub(crate) struct Status {
    pub state: Buffer,
    bad_position: fn(u32) -> Error,
}

/// How refits have changed the BVH since it was built, as ratios of areas within the scene's.
pub(crate) struct Growth {
    sah_cost: f64,
    /// The geometric mean over the nodes. It sees detail that a huge ground plane hides from the SAH.
    typical_node: f64,
}

impl Status {
    pub fn new(state: &Buffer, bad_position: fn(u32) -> Error) -> Self {
        Self { state: state.clone(), bad_position }
    }

    /// Waits for all that was submitted. A fault in the input is an error.
    pub fn read(&self, device: &Device) -> Result<Growth, Error> {
        let words = device.download::<u32>(&self.state)?;
        self.parse(|at| words[at as usize])
    }

    /// The same from a copy of the state's words.
    pub fn parse(&self, word: impl Fn(u32) -> u32) -> Result<Growth, Error> {
        match (word(STATE_BAD_TRIANGLE), word(STATE_BAD_POSITION)) {
            (0, 0) => {}
            (0, position) => return Err((self.bad_position)(!position)),
            (triangle, _) => return Err(Error::BadIndex { triangle: !triangle }),
        }
        let [[sah, logs], [built_sah, built_logs]] =
            [STATE_QUALITY, STATE_BUILT_QUALITY].map(|at| [word(at), word(at + 1)].map(f64::from));
        let doublings = (logs - built_logs) * f64::from(GROUP) / f64::from(LOG_STEPS);
        Ok(Growth {
            sah_cost: sah / built_sah.max(1.0),
            typical_node: (doublings / f64::from(word(STATE_NODES))).exp2(),
        })
    }
}

impl Growth {
    pub fn is_spoiled(&self) -> bool {
        self.sah_cost > 1.3 || self.typical_node > 2.0
    }
}
