//! How the tree's programs are named, bound and launched.

use crate::error::require;
use crate::{Binding, Bound, Buffer, Commands, Device, Error, Pipeline, Shader};
use ash::vk;
use occlude_pack::{Hit, Ray, Storage};
use occlude_shaders::layout::TREE_GROUP;

/// What is asked of each ray.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Query {
    Occlusion,
    Closest,
    /// Occlusion as a user's plain shader would ask it of the include.
    Include,
    Counters,
}

impl Query {
    pub fn program(self, storage: Storage, work_stealing: bool) -> &'static str {
        match (self, storage) {
            (Self::Occlusion, Storage::Exact) if !work_stealing => "tree-plain",
            (Self::Occlusion, Storage::Compact) if !work_stealing => "tree-compact-plain",
            (Self::Occlusion, Storage::Exact) => "tree",
            (Self::Occlusion, Storage::Compact) => "tree-compact",
            (Self::Closest, Storage::Exact) => "tree-closest",
            (Self::Closest, Storage::Compact) => "tree-compact-closest",
            (Self::Include, _) => "tree-include",
            (Self::Counters, _) => "tree-counters",
        }
    }

    pub fn answer_bytes(self) -> u64 {
        match self {
            Self::Occlusion | Self::Include => size_of::<u32>() as u64,
            Self::Closest => size_of::<Hit>() as u64,
            Self::Counters => size_of::<[u32; 4]>() as u64,
        }
    }
}

/// What a program of the tree takes: the scene, the rays, the answers and the number of rays.
pub(super) fn shader(spirv: &[u8]) -> Shader<'_> {
    Shader { spirv, bindings: &[Binding::Storage; 3], constants: &[], push_bytes: 4 }
}

/// A query of a scene, bound to a buffer of rays and a buffer of answers. It keeps the scene alive.
pub struct Trace {
    /// A binding and a dispatch have limits, so each piece of the buffers has its own.
    pieces: Vec<Bound>,
    piece_rays: u64,
    capacity: u64,
    device: Device,
}

impl Trace {
    /// # Safety
    /// `pipeline` is `query`'s for `scene`. The ranges lie in storage buffers of `device`, which
    /// are among `keep` or outlive the result's use.
    pub(super) unsafe fn new(
        device: &Device,
        query: Query,
        pipeline: &Pipeline,
        scene: &Buffer,
        [rays, answers]: [vk::DescriptorBufferInfo; 2],
        keep: &[&Buffer],
    ) -> Result<Self, Error> {
        // So many answers fill 256 bytes, the largest alignment that a device may ask of an offset.
        const ALIGNED_RAYS: u64 = 64;
        const RAY_BYTES: u64 = size_of::<Ray>() as u64;
        require(rays.range != vk::WHOLE_SIZE && answers.range != vk::WHOLE_SIZE, || {
            "a range must be given in bytes, not as WHOLE_SIZE".into()
        })?;
        let capacity = (rays.range / RAY_BYTES).min(answers.range / query.answer_bytes());
        let launchable = u64::from(device.info().limits.groups[0]) * u64::from(TREE_GROUP);
        let piece_rays = launchable.min(device.rays_in_a_buffer().into());
        let piece_rays = (piece_rays / ALIGNED_RAYS).max(1) * ALIGNED_RAYS;
        let keep = [&[scene], keep].concat();
        let bind = |first: u64| {
            let count = piece_rays.min(capacity - first);
            let part = |whole: vk::DescriptorBufferInfo, bytes| {
                whole.offset(whole.offset + first * bytes).range(count * bytes)
            };
            let (rays, answers) = (part(rays, RAY_BYTES), part(answers, query.answer_bytes()));
            // SAFETY: these lie within the caller's ranges.
            unsafe { pipeline.bind_raw(&[scene.whole(), rays, answers], &keep) }
        };
        let pieces = (0..capacity).step_by(piece_rays as usize).map(bind).collect::<Result<_, _>>();
        Ok(Self { pieces: pieces?, piece_rays, capacity, device: device.clone() })
    }

    /// Records a trace of the first `count` rays into the caller's command buffer. That changes the
    /// bound compute pipeline, its descriptor set 0 and the push constants.
    ///
    /// The trace reads the rays and writes the answers in the compute stage. The barriers before
    /// and after it are the caller's.
    ///
    /// # Safety
    /// `commands` is of this device, and is being recorded for a queue that can compute, outside a
    /// render pass. `self` and the buffers stay alive until it has run.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, count: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        self.dispatch(&unsafe { Commands::new(&self.device.core, commands) }, count)
    }

    pub(super) fn dispatch<'a>(
        &'a self,
        commands: &Commands<'a>,
        count: usize,
    ) -> Result<(), Error> {
        let (count, capacity) = (count as u64, self.capacity);
        require(count <= capacity, || format!("{count} rays do not fit buffers for {capacity}"))?;
        for (first, piece) in (0..count).step_by(self.piece_rays as usize).zip(&self.pieces) {
            let rays = self.piece_rays.min(count - first) as u32;
            let groups = [rays.div_ceil(TREE_GROUP), 1, 1];
            // SAFETY: the scene was packed by this release, the piece holds this many rays and
            // answers, and the kernel takes any bits as a ray.
            unsafe { commands.dispatch(piece, &rays.to_ne_bytes(), groups) }?;
        }
        Ok(())
    }
}
