//! The leak test: how many rays get out of a closed mesh, or cross it an even number of times.

use crate::bench::SEED;
use crate::job::Rehearsal;
use crate::kernel::{Kernel, Query};
use crate::prepared::{PreparedKernel, PreparedScene};
use crate::run::{Answers, DeviceRays};
use crate::{Bench, Error, LeakCount, LeakRays, Model, ParityCount, Report};
use occlude_pack::Ray;
use rayon::prelude::*;
use std::sync::Arc;

/// 256 MiB of rays at a time.
const IN_FLIGHT: usize = 1 << 23;
/// One thread makes, uploads and traces so many, so the device works while others make theirs.
const BATCH: usize = 1 << 19;

/// One kernel's part in the test of a mesh.
struct Tally<'a> {
    prepared: &'a PreparedKernel,
    rehearsal: Rehearsal,
    /// The rays that leaked or had the wrong parity. `None` if the kernel was skipped.
    failed: Option<u64>,
}

impl Bench<'_> {
    /// Aims `rays` rays from inside each closed mesh at its vertices and edges, and counts those
    /// that each kernel lets out, or for which it counts an even number of crossings. A kernel that
    /// snaps vertices gets rays aimed at the snapped ones.
    pub fn leaks(&self, models: &[Model], rays: usize) -> Result<Report, Error> {
        let known = self.flat_kernels().chain(self.suite_kernels()).collect();
        let usual = |it: &Kernel| matches!(it.query(), Query::Occlusion | Query::Count);
        let kernels = self.choose(known, |it| usual(it) && self.is_available(it))?;
        let mut report = self.report();
        for model in models {
            let scene = self.prepare(model, model.oracle()?, &kernels, &mut report)?;
            let counts = self.count_leaks(&scene, rays, &mut report)?;
            report.leaks.extend(counts);
        }
        Ok(report)
    }

    /// The leaks of each kernel. The parity of those that count crossings goes into `report`.
    pub(crate) fn count_leaks(
        &self,
        scene: &PreparedScene,
        rays: usize,
        report: &mut Report,
    ) -> Result<Vec<LeakCount>, Error> {
        let name = &scene.model.name;
        // What is wrong with the mesh itself is an error, whichever kernels were chosen.
        let original = LeakRays::new(name, &scene.oracle, SEED)?;
        let tally = |prepared| Tally { prepared, rehearsal: Rehearsal::default(), failed: Some(0) };
        let mut tallies: Vec<_> = scene.kernels.iter().map(tally).collect();
        let mut waiting: Vec<_> = tallies.iter_mut().collect();
        while let Some(mesh) = waiting.first().map(|tally| &tally.prepared.stored) {
            let mut alike: Vec<_> =
                waiting.extract_if(.., |it| Arc::ptr_eq(&it.prepared.stored, mesh)).collect();
            if Arc::ptr_eq(mesh, &scene.oracle) {
                self.aim(scene, &original, rays, &mut alike, report)?;
            } else if let Ok(snapped) = LeakRays::new(name, mesh, SEED) {
                self.aim(scene, &snapped, rays, &mut alike, report)?;
            } else {
                for tally in alike {
                    let reason = "snapping leaves the mesh no inside to leak from";
                    report.skip(&tally.prepared.name, name, reason.into());
                    tally.failed = None;
                }
            }
        }
        let mut leaks = vec![];
        for Tally { prepared, failed, .. } in tallies {
            let Some(failed) = failed else { continue };
            let (kernel, scene, rays) = (prepared.name.clone(), name.clone(), rays as u64);
            match prepared.kernel.query() {
                Query::Count => {
                    report.parity.push(ParityCount { kernel, scene, rays, even: failed })
                }
                _ => leaks.push(LeakCount { kernel, scene, rays, leaked: failed }),
            }
        }
        Ok(leaks)
    }

    /// Gives the same rays to kernels that see the same vertices.
    fn aim(
        &self,
        scene: &PreparedScene,
        source: &LeakRays,
        rays: usize,
        tallies: &mut [&mut Tally],
        report: &mut Report,
    ) -> Result<(), Error> {
        let name = &scene.model.name;
        // A flat kernel is compiled anew for each batch.
        let has_flat = tallies.iter().any(|tally| tally.prepared.kernel.is_flat());
        let batch = if has_flat { IN_FLIGHT } else { BATCH };
        for first in (0..rays).step_by(IN_FLIGHT) {
            (self.progress)(&format!("{name}: leak test, {first} of {rays} rays"));
            let end = rays.min(first + IN_FLIGHT);
            let trace = |start: usize| {
                let rays = source.batch(start..end.min(start + batch));
                let on_device = self.upload(scene, &rays)?;
                Ok(tallies.par_iter().map(|it| it.failures(scene, &rays, &on_device)).collect())
            };
            let batches: Result<Vec<Vec<_>>, Error> =
                (first..end).into_par_iter().step_by(batch).map(trace).collect();
            for batch in batches? {
                for (tally, failures) in tallies.iter_mut().zip(batch) {
                    tally.add(failures, name, report)?;
                }
            }
        }
        Ok(())
    }
}

/// The first ray of a batch that failed, and how many did.
type Failures = Result<Option<(Ray, u64)>, Error>;

impl Tally<'_> {
    fn failures(&self, scene: &PreparedScene, rays: &[Ray], on_device: &DeviceRays) -> Failures {
        let (_, answers) = self.prepared.start(scene, on_device, &self.rehearsal)?;
        let mut failed = (0..rays.len()).filter(|&number| match &answers {
            Answers::Count(counts) => counts[number] % 2 == 0,
            answers => !answers.blocked(number),
        });
        Ok(failed.next().map(|number| (rays[number], 1 + failed.count() as u64)))
    }

    fn add(&mut self, failures: Failures, scene: &str, report: &mut Report) -> Result<(), Error> {
        let PreparedKernel { kernel, name, .. } = self.prepared;
        match report.unless_skipped(name, scene, failures)? {
            None => self.failed = None,
            Some(None) => {}
            Some(Some((ray, count))) => {
                if self.failed == Some(0) && kernel.promises_the_bound() {
                    report.fault(match kernel.query() {
                        Query::Count => {
                            format!("{name} counts an even number for {ray:?} in {scene}.")
                        }
                        _ => format!("{name} lets {ray:?} out of {scene}."),
                    });
                }
                self.failed = self.failed.map(|total| total + count);
            }
        }
        Ok(())
    }
}
