//! Decides when one BVH of an [`ArrayScene`](super::ArrayScene) is refitted, and when it is built anew.

use super::array::Table;
use super::positions::{Positions, Role};
use super::report::Report;
use crate::build::{Pass, Status};
use crate::{CommandList, Device, Error};

/// One BVH's positions, and how far it has followed them.
#[derive(Clone, Debug)]
pub(super) struct Track {
    pub positions: Positions,
    status: Status,
    /// Its place in the report.
    slot: usize,
    build_number: u32,
    pub due: Due,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    Nothing,
    Refit,
    Build,
}

impl Track {
    pub fn new(positions: Positions, status: Status, slot: usize) -> Self {
        Self { positions, status, slot, build_number: 0, due: Due::Build }
    }

    /// As [`Positions::record`].
    pub fn take(
        &mut self,
        device: &Device,
        list: &mut CommandList,
        table: (Role, &Table),
        keeps_earlier: bool,
    ) -> Result<(), Error> {
        self.positions =
            Positions::record(device, list, table, Some(&self.positions), keeps_earlier)?;
        self.due = self.due.max(Due::Refit);
        Ok(())
    }

    pub fn record_report(&self, list: &mut CommandList, report: &Report) -> Result<(), Error> {
        report.record_state(list, self.slot, &self.status)
    }

    pub fn record_frame(&self, list: &mut CommandList, report: &Report) -> Result<(), Error> {
        report.record_frame(list, self.slot, &self.positions.frame)
    }

    /// For a mesh among instances. Only `f64` vertices are checked.
    pub fn is_far_apart(&self, report: &Report) -> bool {
        self.positions.is_f64 && report.is_far_apart(self.slot)
    }

    pub fn is_spoiled(&self, report: &Report) -> Result<bool, Error> {
        report.is_spoiled(self.slot, &self.status, self.build_number)
    }

    /// The pass that it needs, which then counts as done. It is a build if the BVH is spoiled, or if
    /// new positions follow bad ones, which may have shaped the hierarchy.
    pub fn take_pass(&mut self, report: &Report) -> Option<Pass> {
        let due = std::mem::replace(&mut self.due, Due::Nothing);
        let is_build = due == Due::Build || self.is_spoiled(report).unwrap_or(due == Due::Refit);
        self.build_number = self.build_number.wrapping_add(is_build.into());
        (is_build || due == Due::Refit)
            .then_some(Pass { is_build, build_number: self.build_number })
    }
}
