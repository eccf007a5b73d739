//! The part of the builder that knows only AABBs: from references to nodes, and its scratch memory.

use super::kernels::Kernels;
use crate::error::within;
use crate::{Buffer, Device, Error};
use occlude_shaders::ProgramId::*;
use occlude_shaders::build::*;
use occlude_shaders::layout::{NODE_UNITS, ROOT};
use std::iter::successors;

/// The most nodes over this many leaves. Each has four children, or two leaves or more and nothing else.
pub(super) fn max_nodes(leaves: u32) -> u32 {
    (2 * leaves / 3).max(1)
}

/// The most units of a BVH, with its header. With its padding, no leaf takes more than a node.
pub(super) fn max_units(leaves: u32) -> u32 {
    ROOT + NODE_UNITS * (max_nodes(leaves) + leaves)
}

/// Refuses a device that cannot run the kernels, and more primitives than an index or a dispatch holds.
pub(super) fn checked_count(device: &Device, what: &'static str, count: u64) -> Result<u32, Error> {
    within("threads in a workgroup of the builder", GROUP.into(), device.limits().group_threads)?;
    let launchable = u64::from(device.limits().groups[0]) * u64::from(GROUP);
    within(what, count, launchable.min((1 << PRIMITIVE_BITS) - 1)).map(|()| count as u32)
}

/// A buffer that the kernels trust, and that safe code therefore cannot write.
pub(crate) fn scratch(device: &Device, items: u32, item_bytes: u64) -> Result<Buffer, Error> {
    let bytes = u64::from(items.max(1)) * item_bytes;
    within("bytes in a buffer of the builder", bytes, device.limits().buffer_bytes())?;
    Ok(device.buffer(bytes)?.read_only())
}

/// The buffers are named as in the kernels.
#[derive(Clone, Debug)]
pub(crate) struct Hierarchy {
    pub state: Buffer,
    pub leaves: Buffer,
    /// The references during a build, and after it the range tree.
    pub aabbs: Buffer,
    /// The primitives that have a reference, and once they are sorted, the nodes' addresses.
    pub present: Buffer,
    /// Four words for each primitive, which a build's passes read and write by turns. After the
    /// collapse they are the primitives' own.
    pub turns: [Buffer; 2],
    clusters: [Buffer; 2],
    wide_nodes: Buffer,
    links: Buffer,
}

impl Hierarchy {
    pub fn new(device: &Device, primitives: u32) -> Result<Self, Error> {
        let each = |bytes| scratch(device, primitives, bytes);
        let clusters = || scratch(device, survivors(primitives), 64);
        Ok(Self {
            state: scratch(device, STATE_WORDS, 4)?,
            leaves: each(8)?,
            aabbs: each(48)?,
            turns: [each(16)?, each(16)?],
            clusters: [clusters()?, clusters()?],
            wide_nodes: scratch(device, max_nodes(primitives), 32)?,
            links: scratch(device, max_nodes(primitives), 8)?,
            present: each(4)?,
        })
    }

    pub fn scratch(&self) -> Vec<&Buffer> {
        let Self { state, leaves, aabbs, present, turns, clusters, wide_nodes, links } = self;
        [state, leaves, aabbs, present, wide_nodes, links]
            .into_iter()
            .chain(turns)
            .chain(clusters)
            .collect()
    }

    /// From the references to each node's children and address, and each leaf's reference and address.
    pub fn build(&self, kernels: &mut Kernels) {
        let Self { leaves, aabbs, wide_nodes, links, present: node_addresses, .. } = self;
        let primitives = kernels.launch.primitives;
        let runs = successors(Some(GROUP), |run| run.checked_mul(MERGE_WAYS));
        let clusters = successors(Some(primitives), |&it| (it > GROUP).then(|| survivors(it)));
        let ([mut keys, mut spare], [mut from, mut to]) =
            (self.turns.each_ref(), self.clusters.each_ref());
        // SAFETY: there is at most one reference for each primitive, for which `new` made room.
        unsafe {
            kernels.run(BuildMorton, &[aabbs, keys, &self.present]);
            for (pass, _) in (0..).zip(runs.take_while(|&run| run < primitives)) {
                kernels.pass(BuildMerge, pass, primitives, &[keys, spare]);
                (keys, spare) = (spare, keys);
            }
            for (pass, count) in (0..).zip(clusters) {
                kernels.pass(BuildPloc, pass, count, &[aabbs, keys, from, to, spare]);
                (from, to) = (to, from);
            }
            kernels.run(BuildCollapse, &[spare, wide_nodes, links, node_addresses, leaves]);
        }
    }

    /// From the leaves' AABBs to the encoded nodes and the header.
    pub fn fit(&self, kernels: &mut Kernels) {
        let Self { aabbs, wide_nodes, links, present: node_addresses, .. } = self;
        let primitives = kernels.launch.primitives;
        let blocks = successors(Some(primitives / GROUP), |blocks| Some(blocks / GROUP));
        // SAFETY: a build has run, whose addresses lie within `max_units`.
        unsafe {
            for (pass, blocks) in (0..).zip(blocks.take_while(|&blocks| blocks > 1)) {
                kernels.pass(BuildRanges, pass, blocks, &[aabbs]);
            }
            let buffers = [wide_nodes, links, node_addresses, aabbs, kernels.scene];
            kernels.pass(BuildEncode, 0, max_nodes(primitives), &buffers);
        }
    }
}

/// The most clusters that a pass of PLOC leaves of this many.
fn survivors(clusters: u32) -> u32 {
    clusters.div_ceil(GROUP) * SURVIVORS
}
