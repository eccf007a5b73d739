//! Orders the updates and the queries of a moving scene among CUDA streams, with no wait.
//!
//! An update's outcome reaches the host later, in a [`Report`]. The first call that finds it there
//! raises its fault, or rebuilds a BVH that it has spoiled.

use crate::error::Result;
use occlude_cuda::{Mark, Stream};
use occlude_trace::{Buffer, CommandList, DynamicScene, Report};
use std::collections::HashMap;
use std::thread::{self, ThreadId};

#[derive(Default)]
pub struct Order {
    report: Option<Report>,
    /// The end of the last update, until its report has been found good.
    updated: Option<Mark>,
    /// Any report before this point is of a hierarchy or an origin that is gone.
    built: Option<Mark>,
    /// Whether the scene was last moved by [`Order::update`], so that the report is about it.
    is_reported: bool,
    /// The end of each stream's last query since then. Some handles name a stream for each thread.
    queried: HashMap<(usize, ThreadId), Mark>,
}

impl Order {
    /// Runs `list`, which writes `positions`, and then a refit or a build.
    pub fn update(
        &mut self,
        bvh: &DynamicScene,
        positions: &Buffer,
        mut list: CommandList,
        must_build: bool,
        stream: &Stream,
    ) -> Result<()> {
        let is_first = !self.is_reported;
        let builds = must_build || self.is_spoiled().unwrap_or(true);
        match builds {
            true => bvh.record_build(&mut list, positions)?,
            false => bvh.record_refit(&mut list, positions)?,
        }
        let report = self.report.take().map_or_else(|| Report::new(bvh), Ok)?;
        self.report.insert(report).record(&mut list)?;
        self.marks().try_for_each(|mark| stream.wait(mark))?;
        stream.enqueue(list)?;
        if builds || is_first {
            self.built = Some(stream.mark()?);
        }
        (self.updated, self.is_reported) = (Some(stream.mark()?), true);
        self.queried.clear();
        Ok(())
    }

    pub fn query(
        &mut self,
        bvh: &DynamicScene,
        positions: &Buffer,
        list: CommandList,
        stream: &Stream,
    ) -> Result<()> {
        if self.is_spoiled()? {
            self.update(bvh, positions, CommandList::new(), true, stream)?;
        }
        self.updated.iter().try_for_each(|mark| stream.wait(mark))?;
        stream.enqueue(list)?;
        // Streams come and go, and a scene need never move again.
        if self.queried.len() >= 64 {
            self.queried.retain(|_, mark| !mark.is_reached());
        }
        self.queried.insert((stream.handle(), thread::current().id()), stream.mark()?);
        Ok(())
    }

    /// Leaves the scene fit for queries from the host, until its next update.
    pub fn settle(&mut self, bvh: &DynamicScene, positions: &Buffer) -> Result<()> {
        self.updated.iter().try_for_each(Mark::wait)?;
        if self.is_spoiled()? {
            self.wait()?;
            bvh.rebuild(positions)?;
        }
        Ok(())
    }

    /// The scene's AABB after the last update that has been reported, which may be an earlier one.
    pub fn reported_bounds(&self) -> Option<[[f32; 3]; 2]> {
        let is_current = self.is_reported && self.built.as_ref().is_none_or(Mark::is_reached);
        self.report.as_ref().filter(|report| is_current && report.is_spoiled().is_ok())?.bounds()
    }

    /// Must come before an update from the host.
    pub fn drain(&mut self) -> Result<()> {
        self.is_reported = false;
        self.wait()
    }

    /// Waits until no stream uses the scene.
    fn wait(&mut self) -> Result<()> {
        self.marks().try_for_each(Mark::wait)?;
        self.updated = None;
        self.queried.clear();
        Ok(())
    }

    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.updated.iter().chain(self.queried.values())
    }

    /// As far as is known by now. Only the last update's fault is an error.
    fn is_spoiled(&mut self) -> Result<bool> {
        let (Some(updated), Some(report)) = (&self.updated, &self.report) else { return Ok(false) };
        if !updated.is_reached() {
            // A host that runs ahead sees only the reports of earlier updates.
            let is_current = self.built.as_ref().is_none_or(Mark::is_reached);
            return Ok(is_current && report.is_spoiled() == Ok(true));
        }
        let is_spoiled = report.is_spoiled()?;
        self.updated.take_if(|_| !is_spoiled);
        Ok(is_spoiled)
    }
}
