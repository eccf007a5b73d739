//! Checks answers against the oracle's, and times only what has been checked.

use crate::bench::SEED;
use crate::job::Rehearsal;
use crate::prepared::{PreparedKernel, PreparedScene};
use crate::run::{Answers, DeviceRays};
use crate::timing::{Schedule, Timed};
use crate::{Bench, Error, Errors, Measurement, Oracle, Picture, Report, Verdict};
use occlude_pack::Ray;
use occlude_vk::InstanceHit;
use rayon::prelude::*;

/// A named set of rays, with the right answers for some of them.
pub struct CheckedRays {
    pub name: String,
    pub rays: Vec<Ray>,
    /// Each checked ray's number, and whether the original mesh blocks it.
    pub expected: Vec<(usize, bool)>,
}

/// The jobs of the kernels that could run on a set of rays, whose answers have been checked.
pub struct CheckedJobs<'a> {
    pub jobs: Vec<Timed<'static>>,
    /// One for each job.
    kernels: Vec<(&'a PreparedKernel, Errors)>,
    scene: &'a PreparedScene<'a>,
    set: &'a CheckedRays,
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
    let is_wrong = |&&(number, expected): &&(usize, bool)| {
        let ray = &rays[number];
        let hit = match answers {
            Answers::Count(counts) => {
                return stored.judge_count(ray, counts[number]) == Verdict::Wrong;
            }
            Answers::Visible(visible) if visible[number] == expected => {
                return stored.judge_visible(ray, expected) == Verdict::Wrong;
            }
            Answers::Visible(_) | Answers::Occlusion(_) => None,
            Answers::Closest(hits) => hits[number].map(|hit| InstanceHit { hit, instance: 0 }),
            Answers::ClosestInstance(hits) => hits[number],
        };
        match hit {
            Some(hit) => !stored.can_hit_first(ray, hit),
            None if answers.blocked(number) == expected => false,
            None => stored.judge(ray, !expected) == Verdict::Wrong,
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
    /// Runs every kernel once on a set of rays, and checks its answers. `draw` may picture them.
    pub(crate) fn check_all<'a>(
        &self,
        scene: &'a PreparedScene,
        set: &'a CheckedRays,
        on_device: &DeviceRays,
        report: &mut Report,
        draw: impl Fn(&PreparedKernel, &Answers) -> Option<Picture> + Sync,
    ) -> Result<CheckedJobs<'a>, Error> {
        let mesh = &scene.model.name;
        let attempt = |prepared: &PreparedKernel| {
            (self.progress)(&format!("{mesh}, {}: checking {}", set.name, prepared.name));
            let (job, answers) = prepared.start(scene, on_device, &Rehearsal::default())?;
            let (errors, wrong) = check(&set.rays, &set.expected, &answers, &prepared.stored);
            Ok((job, errors, wrong, draw(prepared, &answers)))
        };
        // A software driver's first run may be the only one that is timed, so it needs idle cores.
        let attempts: Vec<_> = match self.on_software() {
            true => scene.kernels.iter().map(attempt).collect(),
            false => scene.kernels.par_iter().map(attempt).collect(),
        };
        let mut checked = CheckedJobs { jobs: vec![], kernels: vec![], scene, set };
        for (prepared @ PreparedKernel { name, .. }, attempt) in scene.kernels.iter().zip(attempts)
        {
            let Some((job, errors, wrong, picture)) = report.unless_skipped(name, mesh, attempt)?
            else {
                continue;
            };
            if let Some(ray) = wrong.filter(|_| prepared.kernel.promises_the_bound()) {
                report.wrong_answer(name, mesh, &ray);
            }
            report.pictures.extend(picture);
            checked.kernels.push((prepared, errors));
            checked.jobs.push(job);
        }
        Ok(checked)
    }
}

impl<'a> CheckedJobs<'a> {
    /// Times the jobs, on a device that is warm.
    pub fn time(
        &mut self,
        schedule: Schedule,
    ) -> Result<Vec<(&'a PreparedKernel, Measurement)>, Error> {
        let CheckedRays { name, rays, .. } = self.set;
        let result = |(&(prepared, errors), timing)| {
            (
                prepared,
                Measurement { errors, ..self.scene.result(prepared, name, rays.len(), timing) },
            )
        };
        Ok(self.kernels.iter().zip(schedule.measure(&mut self.jobs)?).map(result).collect())
    }
}
