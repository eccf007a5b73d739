//! A progress bar on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use occlude_bake::Progress;
use std::ops::ControlFlow;

/// A running count for work of unknown length, which clears itself when dropped.
pub fn counter(doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg}: {human_pos} done");
    bar(doing, 0).with_style(style.expect("the template is valid"))
}

/// A bar for `total` steps of work, which clears itself when dropped.
pub fn bar(doing: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
    ProgressBar::new(total as u64)
        .with_style(style.expect("the template is valid"))
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear)
}

/// A callback that drives a bar.
pub fn of(doing: &'static str) -> impl FnMut(Progress) -> ControlFlow<()> {
    let bar = bar(doing, 0);
    move |Progress { done, total, .. }| {
        bar.set_length(total);
        bar.set_position(done);
        ControlFlow::Continue(())
    }
}
