//! The suite's tables.

use super::markdown::{count, figure, optional, spread, table};
use super::{BuildTime, HostTrip, Measurement, Report, Work, distinct, named};
use crate::RaySet;
use crate::kernel::{Kernel, VARIANT_MARK};
use std::fmt::{self, Formatter};

pub fn write(f: &mut Formatter, report: &Report) -> fmt::Result {
    if !report.results.is_empty() {
        let kernels = distinct(report.results.iter().map(|result| result.kernel.as_str()));
        let rivalled = |kernel: &&str| report.cells().any(|cell| ratio(cell, kernel).is_some());
        let rivalled: Vec<&str> = kernels.iter().copied().filter(rivalled).collect();
        write_rates(f, report, &kernels)?;
        write_means(f, report, &rivalled)?;
        write_scenes(f, report, false)?;
        write_scenes(f, report, true)?;
    }
    write_builds(f, &report.builds)?;
    write_host(f, &report.host)?;
    write_counters(f, &report.counters)
}

/// A kernel's speed over the driver's, for the same query.
fn ratio(cell: &[Measurement], kernel: &str) -> Option<f64> {
    let stem = kernel.split(VARIANT_MARK).next()?;
    let rival =
        Kernel::SUITE.iter().chain([&Kernel::Wgsl]).find(|known| known.name() == stem)?.rival()?;
    Some(named(cell, kernel)?.mrays_per_s / named(cell, &rival.name())?.mrays_per_s)
}

/// Whether a result counts towards the mean of the instanced scenes, or of the others. The two stay
/// apart, so that each can be compared between runs.
fn is_headline(result: &Measurement, instanced: bool) -> bool {
    result.instances.is_some() == instanced
        && RaySet::SUITE.iter().any(|set| set.name() == result.rays)
}

fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let logs: Vec<f64> = values.map(f64::ln).collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

fn write_rates(f: &mut Formatter, report: &Report, kernels: &[&str]) -> fmt::Result {
    writeln!(f, "## Millions of rays a second, with the ratio to the driver where it ran\n")?;
    let row = |cell: &[Measurement]| {
        let rate = |&kernel: &&str| {
            let ratio = ratio(cell, kernel).map(|ratio| format!(" ({ratio:.2}×)"));
            optional(named(cell, kernel), |r| figure(r.mrays_per_s) + &ratio.unwrap_or_default())
        };
        let widest = cell.iter().filter_map(|result| result.timing.spread()).reduce(f64::max);
        let mut row = vec![cell[0].scene.clone(), cell[0].rays.clone()];
        row.extend(kernels.iter().map(rate).chain([spread(widest)]));
        row
    };
    let means = |(instanced, label): (bool, &str)| {
        let cells = || report.cells().filter(|cell| is_headline(&cell[0], instanced));
        let mean = |&kernel: &&str| {
            let rates = cells().filter_map(|cell| Some(named(cell, kernel)?.mrays_per_s));
            optional(geometric_mean(rates), figure)
        };
        let row = [label, "sun, ao, segments"].map(String::from).into_iter();
        (cells().count() > 1)
            .then(|| row.chain(kernels.iter().map(mean)).chain([String::new()]).collect())
    };
    let means = [(false, "geometric mean"), (true, "instanced, geometric mean")].map(means);
    let rows = report.cells().map(row).chain(means.into_iter().flatten());
    table(f, [&["scene", "rays"], kernels, &["widest spread"]].concat(), rows)
}

fn write_means(f: &mut Formatter, report: &Report, kernels: &[&str]) -> fmt::Result {
    if kernels.is_empty() {
        return Ok(());
    }
    writeln!(f, "## Geometric mean of the ratio to the driver\n")?;
    let row = |label: String, wanted: &dyn Fn(&Measurement) -> bool| {
        let mean = |&kernel: &&str| {
            let cells = report.cells().filter(|cell| wanted(&cell[0]));
            let ratios = cells.filter_map(|cell| ratio(cell, kernel));
            optional(geometric_mean(ratios), |mean| format!("{mean:.2}×"))
        };
        [label].into_iter().chain(kernels.iter().map(mean)).collect::<Vec<_>>()
    };
    let mut rows = vec![];
    for (instanced, kind) in [(false, ""), (true, "instanced: ")] {
        let counts = |result: &Measurement| is_headline(result, instanced);
        let scenes = distinct(report.results.iter().filter(|r| counts(r)).map(|r| &r.scene));
        rows.extend(
            (!scenes.is_empty()).then(|| row(format!("{kind}sun, ao and segments"), &counts)),
        );
        for &scene in scenes.iter().filter(|_| scenes.len() > 1) {
            rows.push(row(format!("the same without {scene}"), &|r| {
                counts(r) && &r.scene != scene
            }));
        }
        let of_kind = |result: &Measurement| result.instances.is_some() == instanced;
        for set in distinct(report.results.iter().filter(|r| of_kind(r)).map(|r| &r.rays)) {
            rows.push(row(format!("{kind}{set} alone"), &|r| of_kind(r) && &r.rays == set));
        }
    }
    table(f, [&["cells"], kernels].concat(), rows)
}

/// The instanced scenes are sized by the instance, and the others by the triangle.
fn write_scenes(f: &mut Formatter, report: &Report, instanced: bool) -> fmt::Result {
    let results = || report.results.iter().filter(|result| result.instances.is_some() == instanced);
    let bytes =
        |result: &Measurement| result.bytes_per_instance.unwrap_or(result.bytes_per_triangle);
    let mut rows = vec![];
    for kernel in distinct(results().map(|result| &result.kernel)) {
        let results: Vec<_> = results().filter(|r| &r.kernel == kernel).collect();
        let scenes: Vec<_> = results.chunk_by(|a, b| a.scene == b.scene).collect();
        for sets in &scenes {
            let total = |of: fn(&Measurement) -> u64| count(sets.iter().map(|set| of(set)).sum());
            rows.push(vec![
                kernel.clone(),
                sets[0].scene.clone(),
                count(sets[0].instances.unwrap_or(sets[0].triangles)),
                figure(bytes(sets[0])),
                optional(sets[0].build_ms, figure),
                total(|set| set.errors.checked),
                total(|set| set.errors.false_hits),
                total(|set| set.errors.false_misses),
                total(|set| set.errors.beyond_bound),
            ]);
        }
        if scenes.len() > 1 {
            let bytes: f64 = scenes.iter().map(|sets| bytes(sets[0])).sum();
            let mut mean = vec![kernel.clone(), "mean".into(), String::new()];
            mean.push(figure(bytes / scenes.len() as f64));
            mean.resize(rows[0].len(), String::new());
            rows.push(mean);
        }
    }
    if rows.is_empty() {
        return Ok(());
    }
    let (title, unit) =
        if instanced { ("Instanced scenes: size", "instance") } else { ("Size", "triangle") };
    writeln!(f, "## {title}, build time, and answers against the oracle\n")?;
    let header = format!(
        "kernel,scene,{unit}s,bytes/{unit},build ms,checked,false hits,false misses,beyond bound"
    );
    table(f, header.split(','), rows)
}

fn write_builds(f: &mut Formatter, builds: &[BuildTime]) -> fmt::Result {
    if builds.is_empty() {
        return Ok(());
    }
    writeln!(f, "## Builds and refits on the device\n")?;
    let row = |it: &BuildTime| {
        let [build, refit] = [it.build, it.refit].map(|timing| figure(timing.median_ms));
        let scratch = figure(it.scratch_bytes as f64 / 1e6);
        vec![it.scene.clone(), count(it.primitives), it.builder.clone(), build, refit, scratch]
    };
    let header =
        ["scene", "triangles or instances", "builder", "build ms", "refit ms", "scratch MB"];
    table(f, header, builds.iter().map(row))
}

fn write_host(f: &mut Formatter, trips: &[HostTrip]) -> fmt::Result {
    if trips.is_empty() {
        return Ok(());
    }
    writeln!(f, "## From a slice of rays on the host to answers on the host\n")?;
    let row = |trip: &HostTrip| {
        vec![
            trip.scene.clone(),
            trip.rays.clone(),
            count(trip.ray_count),
            figure(trip.timing.median_ms),
            figure(trip.mrays_per_s),
            figure(trip.upload_mrays_per_s),
            format!("{:.0}%", 100.0 * trip.mrays_per_s / trip.upload_mrays_per_s),
            count(trip.errors.beyond_bound),
        ]
    };
    let header =
        ["scene", "rays", "count", "ms", "Mrays/s", "upload allows", "share", "beyond bound"];
    table(f, header, trips.iter().map(row))
}

fn write_counters(f: &mut Formatter, counters: &[Work]) -> fmt::Result {
    if counters.is_empty() {
        return Ok(());
    }
    writeln!(f, "## The BVH's work for each ray\n")?;
    let row = |work: &Work| {
        let lanes = format!("{:.0}%", 100.0 * work.active_lanes);
        vec![work.scene.clone(), work.rays.clone(), figure(work.nodes), figure(work.quads), lanes]
    };
    table(f, ["scene", "rays", "nodes", "quads", "active lanes"], counters.iter().map(row))
}
