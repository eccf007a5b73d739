//! What changed between two runs.

use super::markdown::{count, figure, table, text};
use super::{Measurement, Report};
use std::fmt::{self, Display};

impl Report {
    /// A Markdown table of each result beside an older report's, with a mark on changes beyond
    /// the noise and on changes in the answers.
    pub fn compared_with<'a>(&'a self, old: &'a Self) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            let device = &old.device;
            writeln!(
                f,
                "## Against the earlier run, on {} ({})\n",
                text(&device.name),
                text(&device.driver)
            )?;
            let kept = self.results.iter().map(|new| row(new, counterpart(old, new), Some(new)));
            let gone = old.results.iter().filter(|old| counterpart(self, old).is_none());
            let rows = kept.chain(gone.map(|old| row(old, Some(old), None)));
            table(
                f,
                ["kernel", "scene", "rays", "old Mrays/s", "new Mrays/s", "change", "beyond noise"],
                rows,
            )
        })
    }
}

fn counterpart<'a>(report: &'a Report, of: &Measurement) -> Option<&'a Measurement> {
    report
        .results
        .iter()
        .find(|r| (&r.kernel, &r.scene, &r.rays) == (&of.kernel, &of.scene, &of.rays))
}

fn row(names: &Measurement, old: Option<&Measurement>, new: Option<&Measurement>) -> Vec<String> {
    let rate =
        |result: Option<&Measurement>| super::markdown::optional(result, |r| figure(r.mrays_per_s));
    let (change, marks) = match (old, new) {
        (Some(old), Some(new)) => {
            (format!("{:+.1}%", (new.mrays_per_s / old.mrays_per_s - 1.0) * 100.0), marks(old, new))
        }
        (None, _) => ("new".into(), String::new()),
        (_, None) => ("not run".into(), String::new()),
    };
    vec![
        names.kernel.clone(),
        names.scene.clone(),
        names.rays.clone(),
        rate(old),
        rate(new),
        change,
        marks,
    ]
}

fn marks(old: &Measurement, new: &Measurement) -> String {
    // Zero is a size that the older file does not state.
    let differ = |old, new| old != 0 && old != new;
    if differ(old.ray_count, new.ray_count) || differ(old.triangles, new.triangles) {
        return "not comparable: other sizes".into();
    }
    let mut marks = vec![];
    marks.extend(new.timing.beats(&old.timing).then(|| "FASTER".into()));
    marks.extend(old.timing.beats(&new.timing).then(|| "SLOWER".into()));
    let mut counts = vec![
        ("false hits", old.errors.false_hits, new.errors.false_hits),
        ("false misses", old.errors.false_misses, new.errors.false_misses),
    ];
    let leaks = old.leaks.as_ref().zip(new.leaks.as_ref());
    counts.extend(leaks.map(|(old, new)| ("leaks", old.leaked, new.leaked)));
    for (what, old, new) in counts.into_iter().filter(|(_, old, new)| old != new) {
        marks.push(format!("{what} {} → {}", count(old), count(new)));
    }
    marks.join(", ")
}
