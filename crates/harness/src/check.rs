//! Checks answers against the oracle's, and times only what has been checked.

use crate::bench::SEED;
use crate::entrant::{Answers, Entrant, Field};
use crate::timing::Schedule;
use crate::{Bench, Error, Errors, Measurement, Oracle, Report, Verdict};
use occlude_pack::Ray;
use occlude_pack::flat::Camera;
use occlude_vk::Buffer;
use rayon::prelude::*;

/// A named set of rays, on the host and on the device, with the right answers for some of them.
pub struct Trial {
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
    /// Checks and times every entrant on one set of rays. `look` sees each one's answers.
    pub(crate) fn race<'f>(
        &self,
        field: &'f Field,
        trial: &Trial,
        schedule: Schedule,
        report: &mut Report,
        mut look: impl FnMut(&Entrant, &Answers),
    ) -> Result<Vec<(&'f Entrant, Measurement)>, Error> {
        let (scene, mut jobs, mut checked) = (&field.model.name, vec![], vec![]);
        for entrant in &field.entrants {
            let kernel = entrant.contender.name();
            (self.progress)(&format!("{scene}, {}: checking {kernel}", trial.name));
            let attempt = self.start(entrant, &trial.on_device, trial.camera);
            let Some((job, answers)) = report.unless_skipped(&kernel, scene, attempt)? else {
                continue;
            };
            let (errors, wrong) = check(&trial.rays, &trial.expected, &answers, &entrant.stored);
            if let Some(ray) = wrong.filter(|_| entrant.contender.promises_the_bound()) {
                report.fault(format!(
                    "on {scene}, {kernel} errs beyond the rounding bound for {ray:?}."
                ));
            }
            look(entrant, &answers);
            checked.push((entrant, errors));
            jobs.push(job);
        }
        (self.progress)(&format!("{scene}, {}: timing", trial.name));
        let timed = checked.into_iter().zip(schedule.measure(jobs)?);
        let result = |((entrant, errors), timing)| {
            (
                entrant,
                Measurement {
                    errors,
                    ..field.result(entrant, &trial.name, trial.rays.len(), timing)
                },
            )
        };
        Ok(timed.map(result).collect())
    }
}
