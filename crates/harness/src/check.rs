//! Checks answers against the oracle's, and times only what has been checked.

use crate::bench::SEED;
use crate::prepared::{Answers, PreparedKernel, PreparedScene};
use crate::timing::Schedule;
use crate::{Bench, Error, Errors, Measurement, Oracle, Report, Verdict};
use occlude_pack::Ray;
use occlude_pack::flat::Camera;
use occlude_vk::Buffer;
use rayon::prelude::*;

/// A named set of rays, on the host and on the device, with the right answers for some of them.
pub struct CheckedRays {
    pub name: String,
    pub rays: Vec<Ray>,
    pub on_device: Buffer,
    /// The camera that made the rays, if flat kernels are to make them again.
    pub camera: Option<Camera>,
    /// Each checked ray's number, and whether the original mesh blocks it.
    pub expected: Vec<(usize, bool)>,
}

/// The oracle's answers for a seeded sample of the rays, or for all if there are no more.
pub fn sample(oracle: &Oracle, rays: &[Ray], size: usize) -> Vec<(usize, bool)> {
    // One from each of `size` equal runs, so that none is drawn twice.
    let (size, mut rng) = (size.min(rays.len()), fastrand::Rng::with_seed(SEED));
    let start = |run: usize| (run as u64 * rays.len() as u64 / size as u64) as usize;
    let numbers: Vec<usize> = (0..size).map(|run| rng.usize(start(run)..start(run + 1))).collect();
    numbers.into_par_iter().map(|number| (number, oracle.occluded(&rays[number]))).collect()
}

/// Counts errors, and gives one ray whose answer is beyond the bound on the mesh as stored.
pub fn check(
    rays: &[Ray],
    sample: &[(usize, bool)],
    answers: &Answers,
    stored: &Oracle,
) -> (Errors, Option<Ray>) {
    let is_wrong = |&&(number, expected): &&(usize, bool)| match answers {
        Answers::Occlusion(blocked) if blocked[number] == expected => false,
        Answers::Occlusion(_) => stored.judge(&rays[number], !expected) == Verdict::Wrong,
        Answers::Closest(hits) => {
            stored.judge_closest(&rays[number], hits[number]) == Verdict::Wrong
        }
    };
    let wrong: Vec<_> = sample.par_iter().filter(is_wrong).collect();
    let count = |said: bool| {
        let differs = |&&(number, expected): &&(usize, bool)| {
            expected != said && answers.blocked(number) == said
        };
        sample.iter().filter(differs).count() as u64
    };
    let errors = Errors {
        checked: sample.len() as u64,
        false_hits: count(true),
        false_misses: count(false),
        beyond_bound: wrong.len() as u64,
    };
    (errors, wrong.first().map(|&&(number, _)| rays[number]))
}

impl Bench<'_> {
    /// Checks and times every kernel on one set of rays. `look` sees each one's answers.
    pub(crate) fn check_and_time<'f>(
        &self,
        scene: &'f PreparedScene,
        set: &CheckedRays,
        schedule: Schedule,
        report: &mut Report,
        mut look: impl FnMut(&PreparedKernel, &Answers),
    ) -> Result<Vec<(&'f PreparedKernel, Measurement)>, Error> {
        let (mesh, mut jobs, mut checked) = (&scene.model.name, vec![], vec![]);
        for prepared in &scene.kernels {
            let name = prepared.kernel.name();
            (self.progress)(&format!("{mesh}, {}: checking {name}", set.name));
            let attempt = self.start(prepared, &set.on_device, set.camera);
            let Some((job, answers)) = report.unless_skipped(&name, mesh, attempt)? else {
                continue;
            };
            let (errors, wrong) = check(&set.rays, &set.expected, &answers, &prepared.stored);
            if let Some(ray) = wrong.filter(|_| prepared.kernel.promises_the_bound()) {
                report.fault(format!(
                    "on {mesh}, {name} errs beyond the rounding bound for {ray:?}."
                ));
            }
            look(prepared, &answers);
            checked.push((prepared, errors));
            jobs.push(job);
        }
        (self.progress)(&format!("{mesh}, {}: timing", set.name));
        let timed = checked.into_iter().zip(schedule.measure(jobs)?);
        let result = |((prepared, errors), timing)| {
            (
                prepared,
                Measurement { errors, ..scene.result(prepared, &set.name, set.rays.len(), timing) },
            )
        };
        Ok(timed.map(result).collect())
    }
}
