//! How many workgroups a query's kernel needs for its rays. `entry/rows.hlsli` deals them out.

use crate::device::Device;
use occlude_shaders::ProgramId;
use occlude_shaders::layout::{MOST_ROWS, ROW_STRIDE, TAIL_GROUPS, TRACE_GROUP};

pub(crate) fn groups(device: &Device, program: ProgramId, rays: u32) -> u32 {
    let mut rows = if program.steals_work() && device.work_stealing() { MOST_ROWS } else { 1 };
    let (mut groups, mut dealt) = (0, 0);
    while rows > 1 {
        let spare = (rays / TRACE_GROUP - dealt).saturating_sub((rows - 1) * TAIL_GROUPS);
        let with_these_rows = spare / (rows * ROW_STRIDE) * ROW_STRIDE;
        groups += with_these_rows;
        dealt += with_these_rows * rows;
        rows /= 2;
    }
    groups + rays.div_ceil(TRACE_GROUP) - dealt
}
