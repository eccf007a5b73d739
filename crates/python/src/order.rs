//! Orders the updates and the queries of a moving scene among CUDA streams.
//!
//! An update's outcome reaches the host later. The first query that finds it there raises its fault,
//! or rebuilds a BVH that it has spoiled. A query on a stream waits for it only if the update may
//! have left parts too far apart for one local origin, since the CPU must then pack the scene.

use crate::error::TraceResult;
use occlude_cuda::{Mark, Stream};
use occlude_trace::CommandList;
use occlude_trace::arrays::{ArrayScene, Changes, Findings};
use std::collections::HashMap;
use std::thread::{self, ThreadId};

pub struct Order {
    scene: ArrayScene,
    /// The end of the last update, until it is known to have been reached.
    updated: Option<Mark>,
    /// The outcome of the last update, once that has been found good.
    settled: Option<Findings>,
    /// The end of each stream's last query since then. Some handles name a stream for each thread.
    queried: HashMap<(usize, ThreadId), Mark>,
}

impl Order {
    /// Starts the scene's first list, on the caller's stream or else on the device's own.
    pub fn new(scene: ArrayScene, list: CommandList, stream: Option<&Stream>) -> TraceResult<Self> {
        let updated = match stream {
            Some(stream) => Some(stream.enqueue(list).and_then(|()| stream.mark())?),
            None => scene.tracer().device().execute(list).map(|()| None)?,
        };
        Ok(Self { scene, updated, settled: None, queried: HashMap::new() })
    }

    pub fn scene(&self) -> &ArrayScene {
        &self.scene
    }

    /// Without a stream it waits, and an error changes nothing.
    pub fn update(&mut self, changes: &Changes, stream: Option<&Stream>) -> TraceResult<()> {
        let Some(stream) = stream else {
            self.marks().try_for_each(Mark::wait)?;
            (self.updated, self.settled) = (None, None);
            self.queried.clear();
            return self.scene.update(changes);
        };
        let mut list = CommandList::new();
        // SAFETY: the result takes the scene's place just if the list starts, after all work on it.
        let moved = unsafe { self.scene.record_update(changes, &mut list) }?;
        self.marks().try_for_each(|mark| stream.wait(mark))?;
        stream.enqueue(list)?;
        (self.scene, self.settled) = (moved, None);
        self.updated = Some(stream.mark()?);
        self.queried.clear();
        Ok(())
    }

    /// Must come before a query, which is from the host if there is no stream. `None` if the query
    /// goes ahead of the last update's outcome.
    pub fn prepare(&mut self, stream: Option<&Stream>) -> TraceResult<Option<&Findings>> {
        while self.settled.is_none() {
            if stream.is_none() || self.scene.checks_origin() {
                self.wait()?;
            }
            self.updated.take_if(|mark| mark.is_reached());
            let (is_final, findings) = (self.updated.is_none(), self.scene.findings());
            if let Some(fault) = findings.fault.clone().filter(|_| is_final) {
                return Err(fault);
            } else if findings.is_spoiled && !(is_final && findings.is_far_apart) {
                self.update(&Changes::default(), stream)?;
            } else if is_final {
                self.settled = Some(findings);
            } else {
                break;
            }
        }
        Ok(self.settled.as_ref())
    }

    pub fn query(&mut self, list: CommandList, stream: &Stream) -> TraceResult<()> {
        self.updated.iter().try_for_each(|mark| stream.wait(mark))?;
        stream.enqueue(list)?;
        // Streams come and go, and a scene need never move again.
        if self.queried.len() >= 64 {
            self.queried.retain(|_, mark| !mark.is_reached());
        }
        self.queried.insert((stream.handle(), thread::current().id()), stream.mark()?);
        Ok(())
    }

    /// Waits for the last update.
    pub fn wait(&self) -> TraceResult<()> {
        self.updated.iter().try_for_each(Mark::wait)
    }

    /// The same, and gives any fault in its input.
    pub fn check(&self) -> TraceResult<()> {
        self.wait()?;
        self.scene.findings().fault.map_or(Ok(()), Err)
    }

    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.updated.iter().chain(self.queried.values())
    }
}
