//! The leak test: how many rays get out of a closed mesh.

use crate::bench::SEED;
use crate::contender::{Contender, Query};
use crate::entrant::{Entrant, Field};
use crate::{Bench, Error, LeakCount, LeakRays, Model, Report};
use rayon::prelude::*;
use std::sync::Arc;

/// 256 MiB of rays at a time.
const BATCH: usize = 1 << 23;

impl Bench<'_> {
    /// Aims `rays` rays from inside each closed mesh at its vertices and edges, and counts those
    /// that each kernel lets out. A kernel that snaps vertices gets rays aimed at the snapped ones.
    pub fn leaks(&self, models: &[Model], rays: usize) -> Result<Report, Error> {
        let known = self.flat_kernels().chain(Contender::SUITE).collect();
        let contenders =
            self.choose(known, |it| it.query() == Query::Occlusion && self.is_available(it))?;
        let mut report = self.report();
        for model in models {
            let field = self.enter(model, &contenders, &mut report)?;
            let counts = self.count_leaks(&field, rays, &mut report)?;
            report.leaks.extend(counts);
        }
        Ok(report)
    }

    pub(crate) fn count_leaks(
        &self,
        field: &Field,
        rays: usize,
        report: &mut Report,
    ) -> Result<Vec<LeakCount>, Error> {
        let scene = &field.model.name;
        // What is wrong with the mesh itself is an error, whichever kernels were chosen.
        LeakRays::new(scene, &field.oracle, SEED)?;
        let mut leaked: Vec<Option<u64>> = vec![Some(0); field.entrants.len()];
        let mut waiting: Vec<(&Entrant, &mut Option<u64>)> =
            field.entrants.iter().zip(&mut leaked).collect();
        while let Some(mesh) = waiting.first().map(|(entrant, _)| &entrant.stored) {
            let mut alike: Vec<_> =
                waiting.extract_if(.., |(it, _)| Arc::ptr_eq(&it.stored, mesh)).collect();
            let Ok(source) = LeakRays::new(scene, mesh, SEED) else {
                for (entrant, total) in alike {
                    let reason = "snapping leaves the mesh no inside to leak from";
                    report.skip(&entrant.contender.name(), scene, reason.into());
                    *total = None;
                }
                continue;
            };
            for first in (0..rays).step_by(BATCH) {
                (self.progress)(&format!("{scene}: leak test, {first} of {rays} rays"));
                let batch = source.batch(first..rays.min(first + BATCH));
                let on_device = self.device.upload(&batch)?;
                let count = |(entrant, _): &(&Entrant, _)| {
                    let (_, answers) = self.start(entrant, &on_device, None)?;
                    let mut out = (0..batch.len()).filter(|&number| !answers.blocked(number));
                    Ok(out.next().map(|number| (batch[number], 1 + out.count() as u64)))
                };
                let counts: Vec<Result<_, Error>> = alike.par_iter().map(count).collect();
                for ((entrant, total), count) in alike.iter_mut().zip(counts) {
                    let kernel = entrant.contender.name();
                    match report.unless_skipped(&kernel, scene, count)? {
                        None => **total = None,
                        Some(None) => {}
                        Some(Some((ray, count))) => {
                            if **total == Some(0) && entrant.contender.promises_the_bound() {
                                report.fault(format!("{kernel} lets {ray:?} out of {scene}."));
                            }
                            **total = total.map(|total| total + count);
                        }
                    }
                }
            }
        }
        let count = |(entrant, leaked): (&Entrant, Option<u64>)| {
            Some(LeakCount {
                kernel: entrant.contender.name(),
                scene: scene.clone(),
                rays: rays as u64,
                leaked: leaked?,
            })
        };
        Ok(field.entrants.iter().zip(leaked).filter_map(count).collect())
    }
}
