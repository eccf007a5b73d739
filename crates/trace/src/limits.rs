//! What kind a device is, and the limits that work is split to fit.

use occlude_pack::Ray;
use std::fmt;
use std::ops::Range;
use std::time::Duration;

pub(crate) const RAY_BYTES: u64 = size_of::<Ray>() as u64;
/// So many answers fill 256 bytes, the largest alignment that a device may ask of a binding.
pub(crate) const ALIGNED_RAYS: u64 = 64;

/// The kind of a device, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// A GPU with its own memory.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A virtual machine's GPU, or one of no known kind.
    Other,
    /// A driver that runs on the CPU.
    Software,
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Other => "GPU",
            Self::Software => "software driver",
        })
    }
}

/// The limits that work is split to fit. The default limits nothing. Fields will be added, so end a
/// literal with `..Default::default()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Workgroups in one dispatch, along each axis.
    pub groups: [u32; 3],
    /// Threads in one workgroup, along its first axis.
    pub group_threads: u32,
    /// Bytes in one allocation.
    pub allocation_bytes: u64,
    /// Bytes in one storage buffer.
    pub storage_bytes: u32,
    /// Bytes in one uniform buffer.
    pub uniform_bytes: u32,
    /// Texels in one texel buffer.
    pub texels: u32,
    /// Iterations of all the loops of one invocation, after which the driver silently stops
    /// looping.
    pub loop_iterations: u32,
    /// The time that one submission should keep to.
    pub submission: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            groups: [u32::MAX; 3],
            group_threads: u32::MAX,
            allocation_bytes: u64::MAX,
            storage_bytes: u32::MAX,
            uniform_bytes: u32::MAX,
            texels: u32::MAX,
            loop_iterations: u32::MAX,
            submission: Duration::MAX,
        }
    }
}

impl Limits {
    /// The lower of each limit.
    pub fn min(self, other: Self) -> Self {
        Self {
            groups: [0, 1, 2].map(|axis| self.groups[axis].min(other.groups[axis])),
            group_threads: self.group_threads.min(other.group_threads),
            allocation_bytes: self.allocation_bytes.min(other.allocation_bytes),
            storage_bytes: self.storage_bytes.min(other.storage_bytes),
            uniform_bytes: self.uniform_bytes.min(other.uniform_bytes),
            texels: self.texels.min(other.texels),
            loop_iterations: self.loop_iterations.min(other.loop_iterations),
            submission: self.submission.min(other.submission),
        }
    }

    /// The size of the largest [`Buffer`](crate::Buffer) that can be both made and bound.
    pub fn buffer_bytes(&self) -> u64 {
        // Kernels read whole `uint4`s.
        self.allocation_bytes.min(self.storage_bytes.into()) / 16 * 16
    }

    /// Splits `rays` rays into the fewest dispatches, for a kernel with `group` rays to a
    /// workgroup. Each range can be launched, and bound as a slice of the rays and the answers.
    pub fn dispatches(&self, rays: u64, group: u32) -> impl Iterator<Item = Range<u64>> + use<> {
        let step = self.dispatch_rays(group, self.buffer_bytes() / RAY_BYTES);
        (0..rays).step_by(step as usize).map(move |first| first..rays.min(first + step))
    }

    /// The most rays that one dispatch can launch, up to `wanted`, after which a binding can start.
    pub(crate) fn dispatch_rays(&self, group: u32, wanted: u64) -> u64 {
        let launchable = u64::from(self.groups[0]) * u64::from(group);
        (launchable.min(wanted) / ALIGNED_RAYS).max(1) * ALIGNED_RAYS
    }
}
