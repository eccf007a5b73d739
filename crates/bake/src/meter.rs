//! One count of progress over the many launches of a bake.

use crate::Progress;
use std::ops::ControlFlow;

/// A progress callback that shows nothing and never cancels.
pub fn quietly(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

pub(crate) struct Meter<'a> {
    done: u64,
    total: u64,
    report: Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>,
}

impl<'a> Meter<'a> {
    pub fn new(total: usize, report: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        Self { done: 0, total: total as u64, report: Box::new(report) }
    }

    /// For the small launches beside a bake's main one.
    pub fn unseen() -> Self {
        Self::new(0, quietly)
    }

    /// A callback for one stage of the work, which reports all that it has done so far.
    pub fn stage(&mut self) -> impl FnMut(u64) -> ControlFlow<()> {
        let mut counted = 0;
        move |done| {
            let steps = done - std::mem::replace(&mut counted, done);
            self.advance(steps).map_or(ControlFlow::Break(()), ControlFlow::Continue)
        }
    }

    pub fn advance(&mut self, steps: u64) -> Result<(), occlude_trace::Error> {
        self.done = self.total.min(self.done + steps);
        Progress::report(self.done, self.total, &mut self.report)
    }
}
