//! Commands that run again and again, timed by the device's clock.

use occlude_gpu::Gpu;
use occlude_vk::{CommandList, Device, Error, Recording};
use std::time::Duration;

#[derive(Debug)]
pub(crate) enum Repeatable {
    Vulkan(Device, Recording),
    /// The host issues each command while the clock runs, as it does for a user.
    Cuda(occlude_cuda::Stream, CommandList),
}

impl Repeatable {
    pub fn new(device: &Gpu, list: CommandList) -> Result<Self, Error> {
        Ok(match device {
            Gpu::Vulkan(device) => Self::Vulkan(device.clone(), device.prepare(list)?),
            Gpu::Cuda(device) => Self::Cuda(device.own_stream(), list),
        })
    }

    pub fn time(&self) -> Result<Duration, Error> {
        match self {
            Self::Vulkan(device, recording) => device.time(|commands| commands.execute(recording)),
            Self::Cuda(stream, list) => stream.time(list),
        }
    }
}
