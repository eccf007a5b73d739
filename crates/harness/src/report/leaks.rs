//! The leak test's tables.

use super::markdown::{count, optional, table};
use super::{Report, distinct};
use std::fmt::{self, Formatter};

/// A kernel, a scene, the rays aimed, and those that failed.
type Entry<'a> = (&'a str, &'a str, u64, u64);

pub fn write(f: &mut Formatter, report: &Report) -> fmt::Result {
    let leaks = report.leaks.iter().map(|it| (&*it.kernel, &*it.scene, it.rays, it.leaked));
    write_table(f, "Leaks", &Vec::from_iter(leaks))?;
    let parity = report.parity.iter().map(|it| (&*it.kernel, &*it.scene, it.rays, it.even));
    write_table(f, "Even counts of crossings", &Vec::from_iter(parity))
}

fn write_table(f: &mut Formatter, what: &str, entries: &[Entry]) -> fmt::Result {
    let Some(&(.., rays, _)) = entries.first() else { return Ok(()) };
    writeln!(f, "## {what}, of {} rays aimed from inside at vertices and edges\n", count(rays))?;
    let scenes = distinct(entries.iter().map(|&(_, scene, ..)| scene));
    let row = |kernel: &str| {
        let on = |&scene: &&str| {
            let found = entries.iter().find(|entry| (entry.0, entry.1) == (kernel, scene));
            optional(found, |&(.., failed)| count(failed))
        };
        [kernel.into()].into_iter().chain(scenes.iter().map(on)).collect()
    };
    let kernels = distinct(entries.iter().map(|&(kernel, ..)| kernel));
    table(f, [&["kernel"], &scenes[..]].concat(), kernels.into_iter().map(row))
}
