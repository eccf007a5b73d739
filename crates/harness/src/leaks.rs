//! The leak test: how many rays get out of a closed mesh.

use crate::bench::SEED;
use crate::kernel::{Kernel, Query};
use crate::prepared::{PreparedKernel, PreparedScene};
use crate::{Bench, Error, LeakCount, LeakRays, Model, Report};
use rayon::prelude::*;
use std::sync::Arc;

/// 256 MiB of rays at a time.
const BATCH: usize = 1 << 23;

impl Bench<'_> {
    /// Aims `rays` rays from inside each closed mesh at its vertices and edges, and counts those
    /// that each kernel lets out. A kernel that snaps vertices gets rays aimed at the snapped ones.
    pub fn leaks(&self, models: &[Model], rays: usize) -> Result<Report, Error> {
        let known = self.flat_kernels().chain(Kernel::SUITE).collect();
        let kernels =
            self.choose(known, |it| it.query() == Query::Occlusion && self.is_available(it))?;
        let mut report = self.report();
        for model in models {
            let scene = self.prepare(model, &kernels, &mut report)?;
            let counts = self.count_leaks(&scene, rays, &mut report)?;
            report.leaks.extend(counts);
        }
        Ok(report)
    }

    pub(crate) fn count_leaks(
        &self,
        scene: &PreparedScene,
        rays: usize,
        report: &mut Report,
    ) -> Result<Vec<LeakCount>, Error> {
        let name = &scene.model.name;
        // What is wrong with the mesh itself is an error, whichever kernels were chosen.
        LeakRays::new(name, &scene.oracle, SEED)?;
        let mut leaked: Vec<Option<u64>> = vec![Some(0); scene.kernels.len()];
        let mut waiting: Vec<(&PreparedKernel, &mut Option<u64>)> =
            scene.kernels.iter().zip(&mut leaked).collect();
        while let Some(mesh) = waiting.first().map(|(prepared, _)| &prepared.stored) {
            let mut alike: Vec<_> =
                waiting.extract_if(.., |(it, _)| Arc::ptr_eq(&it.stored, mesh)).collect();
            let Ok(source) = LeakRays::new(name, mesh, SEED) else {
                for (prepared, total) in alike {
                    let reason = "snapping leaves the mesh no inside to leak from";
                    report.skip(&prepared.kernel.name(), name, reason.into());
                    *total = None;
                }
                continue;
            };
            for first in (0..rays).step_by(BATCH) {
                (self.progress)(&format!("{name}: leak test, {first} of {rays} rays"));
                let batch = source.batch(first..rays.min(first + BATCH));
                let on_device = self.device.upload(&batch)?;
                let count = |(prepared, _): &(&PreparedKernel, _)| {
                    let (_, answers) = self.start(prepared, &on_device, None)?;
                    let mut out = (0..batch.len()).filter(|&number| !answers.blocked(number));
                    Ok(out.next().map(|number| (batch[number], 1 + out.count() as u64)))
                };
                let counts: Vec<Result<_, Error>> = alike.par_iter().map(count).collect();
                for ((prepared, total), count) in alike.iter_mut().zip(counts) {
                    let kernel = prepared.kernel.name();
                    match report.unless_skipped(&kernel, name, count)? {
                        None => **total = None,
                        Some(None) => {}
                        Some(Some((ray, count))) => {
                            if **total == Some(0) && prepared.kernel.promises_the_bound() {
                                report.fault(format!("{kernel} lets {ray:?} out of {name}."));
                            }
                            **total = total.map(|total| total + count);
                        }
                    }
                }
            }
        }
        let count = |(prepared, leaked): (&PreparedKernel, Option<u64>)| {
            Some(LeakCount {
                kernel: prepared.kernel.name(),
                scene: name.clone(),
                rays: rays as u64,
                leaked: leaked?,
            })
        };
        Ok(scene.kernels.iter().zip(leaked).filter_map(count).collect())
    }
}
