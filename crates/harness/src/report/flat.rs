//! The article's table, the ranking, the claims and the kernel to use.

use super::claims::{FORMS, TESTS};
use super::markdown::{count, figure, optional, spread, table, text};
use super::{Claim, Measurement, Outcome, named, ranked};
use std::fmt::{self, Formatter};

/// The article's milliseconds on a Radeon HD 7990, by form and then by test.
const PUBLISHED: [[f64; 3]; 3] = [[3.73, 3.85, 3.94], [3.23, 3.77, 3.52], [3.08, 3.64, 3.40]];

impl Measurement {
    /// The flat kernel to use, among one scene's results: the fastest that leaked no ray and
    /// gave no answer beyond the rounding bound.
    pub fn recommended(results: &[Self]) -> Option<&Self> {
        flat_ranking(results).find(|result| result.is_sound())
    }

    pub(super) fn is_sound(&self) -> bool {
        // The suite has no leak test, but a flat kernel must have passed its own.
        let sealed = self.leaks.as_ref().map_or(self.mtests_per_s.is_none(), |it| it.leaked == 0);
        sealed && self.errors.beyond_bound == 0
    }
}

fn flat_ranking(results: &[Measurement]) -> impl Iterator<Item = &Measurement> {
    ranked(results).into_iter().filter(|result| result.mtests_per_s.is_some())
}

pub fn write(f: &mut Formatter, results: &[Measurement]) -> fmt::Result {
    let Measurement { scene, triangles, ray_count, .. } = &results[0];
    writeln!(
        f,
        "## {}: {} triangles, {} rays\n",
        text(scene),
        count(*triangles),
        count(*ray_count)
    )?;
    write_article(f, results)?;
    write_ranking(f, results)?;
    write_losses(f, results)?;
    write_claims(f, &Claim::all(results))?;
    write_advice(f, results)
}

fn article_nine(results: &[Measurement]) -> Vec<&Measurement> {
    let names = FORMS.iter().flat_map(|form| TESTS.map(|test| format!("{test}-{form}")));
    ranked(names.filter_map(|name| named(results, &name)))
}

fn write_article(f: &mut Formatter, results: &[Measurement]) -> fmt::Result {
    if article_nine(results).is_empty() {
        return Ok(());
    }
    writeln!(f, "### The article's table, in milliseconds\n")?;
    writeln!(
        f,
        "In brackets, the published time for its torus on a Radeon HD 7990. Its planes kernels call sign().\n"
    )?;
    let row = |(form, [barycentric, unit, planes]): (&str, [f64; 3])| {
        let here = |test| {
            optional(named(results, &format!("{test}-{form}")), |r| figure(r.timing.median_ms))
        };
        let beside = |test, published: f64| format!("{} ({published:.2})", here(test));
        vec![
            form.into(),
            beside("barycentric", barycentric),
            beside("unit", unit),
            here("planes"),
            beside("planes-sign", planes),
        ]
    };
    let header = ["form", "barycentric", "unit", "planes", "planes-sign"];
    table(f, header, FORMS.into_iter().zip(PUBLISHED).map(row))
}

fn write_ranking(f: &mut Formatter, results: &[Measurement]) -> fmt::Result {
    writeln!(f, "### Ranking\n")?;
    let repeats = results.iter().map(|result| result.timing.repeats);
    write!(f, "Medians of {} interleaved runs.", repeats.clone().fold(0, usize::max))?;
    if repeats.min() == Some(1) {
        write!(f, " Kernels with no spread were too slow to run more than once.")?;
    }
    if let Some(leaks) = &results[0].leaks {
        let (rays, mesh) = (count(leaks.rays), text(&leaks.scene));
        write!(f, " Leaks are of {rays} rays aimed from inside {mesh} at its vertices and edges.")?;
    }
    writeln!(f, "\n")?;
    // Drivers name their statistics freely. These are NVIDIA's, RADV's and ANV's.
    let shown = ["Register Count", "Binary Size", "VGPRs", "Code size", "Instruction Count"];
    let given = |name: &&str| results.iter().any(|result| result.statistics.contains_key(*name));
    let shown: Vec<&str> = shown.into_iter().filter(given).collect();
    let row = |result: &Measurement| {
        let mut row = vec![
            result.kernel.clone(),
            figure(result.timing.median_ms),
            spread(result.timing.spread()),
            optional(result.mtests_per_s, |millions| figure(millions / 1e3)),
            figure(result.bytes_per_triangle),
            count(result.errors.false_hits),
            count(result.errors.false_misses),
            optional(result.leaks.as_ref(), |leaks| count(leaks.leaked)),
        ];
        row.extend(
            shown.iter().map(|&name| optional(result.statistics.get(name), |&n| count(n as u64))),
        );
        row
    };
    let header =
        "kernel,ms,spread,Gtests/s,bytes/triangle,false hits,false misses,leaks".split(',');
    table(f, header.chain(shown.iter().copied()), ranked(results).into_iter().map(row))
}

/// One row for all the kernels that share a test and a precision.
fn write_losses(f: &mut Formatter, results: &[Measurement]) -> fmt::Result {
    let row = |result: &Measurement| {
        let parts = result.kernel.split('-');
        let storage =
            parts.filter(|part| !["x1", "x4", "cbuffer", "tbuffer", "storage"].contains(part));
        let loss = result.loss?;
        let moved = optional(loss.displacement, |distance| format!("{distance:.2e}"));
        Some(vec![Vec::from_iter(storage).join(" "), moved, count(loss.lost_triangles)])
    };
    let rows = super::distinct(results.iter().filter_map(row));
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(f, "### What packing lost\n")?;
    table(f, ["storage", "largest move, and the ray offset it needs", "triangles lost"], rows)
}

fn write_claims(f: &mut Formatter, claims: &[Claim]) -> fmt::Result {
    if claims.is_empty() {
        return Ok(());
    }
    writeln!(f, "### The article's claims on this device\n")?;
    let row = |claim: &Claim| {
        let verdict = match claim.outcome() {
            Outcome::Holds => "holds",
            Outcome::DoesNotHold => "does not hold",
            Outcome::WithinNoise => "within noise",
        };
        let Claim { statement, favourite, other } = *claim;
        let speed = format!("{:.2}×", speed_over(favourite, other));
        vec![
            statement.into(),
            favourite.kernel.clone(),
            other.kernel.clone(),
            speed,
            verdict.into(),
        ]
    };
    table(f, ["claim", "should be faster", "than", "its speed", "verdict"], claims.iter().map(row))
}

fn write_advice(f: &mut Formatter, results: &[Measurement]) -> fmt::Result {
    writeln!(f, "### The kernel to use here\n")?;
    let describe = |result: &Measurement| {
        let wrong = count(result.errors.false_hits + result.errors.false_misses);
        let ms = figure(result.timing.median_ms);
        format!("**{}** ({ms} ms, wrong on {wrong} pixels)", text(&result.kernel))
    };
    let recommended = Measurement::recommended(results);
    match recommended {
        Some(best) => {
            writeln!(f, "- Use {}: the fastest flat kernel that does not leak.", describe(best))?
        }
        None => writeln!(
            f,
            "- No flat kernel that ran is free of leaks and errors: try the watertight ones."
        )?,
    }
    let exact = flat_ranking(results).find(|result| result.is_sound() && result.loss.is_none());
    if let Some(exact) = exact.filter(|_| exact != recommended) {
        writeln!(f, "- If no vertex may move, use {}.", describe(exact))?;
    }
    if let Some(fastest) = flat_ranking(results).next().filter(|fastest| !fastest.is_sound()) {
        let lead = recommended.map(|best| format!("{:.2}× as fast", speed_over(fastest, best)));
        let leaked = optional(fastest.leaks.as_ref(), |leaks| {
            format!("{} of {}", count(leaks.leaked), count(leaks.rays))
        });
        let lead = lead.unwrap_or("the fastest".into());
        writeln!(f, "- {} is {lead}, but leaks {leaked} rays.", describe(fastest))?;
    }
    if let Some((tree, nine)) = named(results, "tree").zip(article_nine(results).first()) {
        let (speed, other) = (speed_over(tree, nine), &nine.kernel);
        writeln!(
            f,
            "- The default tracer, {}, is {speed:.2}× as fast as {other}, the best of the article's nine.",
            describe(tree)
        )?;
    }
    writeln!(f)
}

fn speed_over(result: &Measurement, other: &Measurement) -> f64 {
    other.timing.median_ms / result.timing.median_ms
}
