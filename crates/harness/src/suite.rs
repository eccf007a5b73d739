//! The suite: the BVH beside the driver's ray tracing, on whole scenes.

use crate::bench::SEED;
use crate::check::{CheckedRays, check, sample};
use crate::job::upload_rate;
use crate::kernel::{Kernel, Query};
use crate::prepared::PreparedScene;
use crate::rays::to_light;
use crate::run::Answers;
use crate::timing::Timed;
use crate::{Bench, Error, HostTrip, Model, Oracle, RaySet, Report};
use occlude_pack::Ray;
use occlude_vk::Tracer;
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// Where one set of the suite's rays comes from.
#[derive(Clone, Debug)]
pub enum Rays {
    /// A seeded set.
    Set(RaySet),
    /// From what each pixel of a camera in the scene sees, to a point light.
    Light,
    /// The caller's own, each as `ox oy oz dx dy dz tmin tmax` in the frame of the mesh's file.
    Own {
        /// What reports call them.
        name: String,
        /// The rays.
        rays: Vec<[f64; 8]>,
    },
}

/// What [`Bench::suite`] runs on each scene. The default is the three sets of [`RaySet::SUITE`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SuiteOptions {
    /// The sets of rays.
    pub rays: Vec<Rays>,
    /// Also counts the BVH's work for each ray, and draws a heat map of each scene.
    pub counters: bool,
    /// Also times so many rays of each set from host to host, on the first scene.
    pub host_rays: Vec<usize>,
}

impl Default for SuiteOptions {
    fn default() -> Self {
        Self { rays: RaySet::SUITE.map(Rays::Set).into(), counters: false, host_rays: vec![] }
    }
}

/// What the host can make for a scene while the device is busy with the one before.
struct Workload {
    oracle: Oracle,
    /// `None` for a set that needs the device.
    sets: Vec<Option<CheckedRays>>,
}

impl Bench<'_> {
    /// Times the BVH and the driver on each scene and set of rays, and checks a sample of each.
    pub fn suite(&self, models: &[Model], options: &SuiteOptions) -> Result<Report, Error> {
        let usual = [Kernel::TREE, Kernel::COMPACT, Kernel::Driver(Query::Occlusion)];
        let chosen = self.choose(self.suite_kernels().collect(), |it| usual.contains(it))?;
        let is_rival =
            |it: &Kernel| chosen.iter().any(|chosen| chosen.rival().as_ref() == Some(it));
        let wanted = |it: &Kernel| chosen.contains(it) || is_rival(it);
        let (kernels, absent): (Vec<_>, Vec<_>) =
            self.suite_kernels().filter(wanted).partition(|it| self.is_available(it));

        let mut report = self.report();
        if !absent.is_empty() {
            report.notes.push(
                "This device has no ray-tracing pipeline, so the driver does not run.".into(),
            );
        }
        if !self.device.work_stealing() {
            report.notes.push("This device does not allow work stealing, so none is used.".into());
        }
        let upload_rate = upload_rate(&self.device)?;
        let schedule = self.schedule(Duration::from_millis(200));
        let workload = |number| models.get(number).map(|it| self.workload(it, options)).transpose();
        let mut next = workload(0)?;
        for (scene_number, model) in models.iter().enumerate() {
            let Some(Workload { oracle, sets }) = next else { break };
            (self.progress)(&format!("{}: packing", model.name));
            let scene = self.prepare(model, oracle, &kernels, &mut report)?;
            let sets = sets.into_iter().map(|set| set.map_or_else(|| self.light(&scene), Ok));
            let (sets, mut checked) = (sets.collect::<Result<Vec<_>, _>>()?, vec![]);
            for set in &sets {
                let on_device = self.upload(&scene, &set.rays)?;
                checked.push(self.check_all(&scene, set, &on_device, &mut report, |_, _| None)?);
                if options.counters {
                    report.counters.extend(self.count_work(
                        &scene,
                        &set.name,
                        &on_device.buffer,
                    )?);
                }
            }
            if options.counters {
                report.pictures.extend(self.heat_map(&scene)?);
            }

            // From here to the last timing the device never rests, so one warm-up serves them all.
            (self.progress)(&format!("{}: timing", model.name));
            let jobs = checked.iter_mut().flat_map(|set| &mut set.jobs);
            next = schedule.warm_up(jobs, || workload(scene_number + 1))??;
            for set in &mut checked {
                report.results.extend(set.time(schedule)?.into_iter().map(|(_, result)| result));
            }
            if kernels.contains(&Kernel::BUILT) {
                let attempt = self.time_builds(model, schedule);
                let builds = report.unless_skipped(&Kernel::BUILT.name(), &model.name, attempt)?;
                report.builds.extend(builds.into_iter().flatten());
            }
            for (set_number, set) in sets.iter().enumerate() {
                let mut sizes = BTreeSet::from_iter((set_number == 0).then_some(set.rays.len()));
                if scene_number == 0 {
                    sizes.extend([1, 1000].iter().filter(|_| set_number == 0));
                    sizes.extend(&options.host_rays);
                }
                for size in sizes {
                    self.host_trip(&scene, set, size, upload_rate, &mut report)?;
                }
            }
        }
        Ok(report)
    }

    /// The rays in a set, and how many of them are checked.
    fn set_size(&self) -> (usize, usize) {
        match (self.on_software(), self.quick) {
            (false, false) => (RaySet::SUITE_RAYS, 1 << 14),
            (false, true) => (1 << 20, 1 << 12),
            (true, false) => (1 << 17, 1 << 12),
            (true, true) => (1 << 13, 1 << 10),
        }
    }

    fn workload(&self, model: &Model, options: &SuiteOptions) -> Result<Workload, Error> {
        model.mesh_bounds()?;
        let moved = |&[x, y, z, dx, dy, dz, tmin, tmax]: &[f64; 8]| {
            Ray::from_f64([x, y, z], [dx, dy, dz], [tmin, tmax], model.origin)
        };
        let make = |source: &Rays| match source {
            Rays::Set(set) => {
                Ok(Some((set.name().into(), set.rays(model, self.set_size().0, SEED)?)))
            }
            Rays::Light => Ok(None),
            Rays::Own { name, rays } if rays.is_empty() => Err(Error::NoRays(name.clone())),
            Rays::Own { name, rays } => Ok(Some((name.clone(), rays.iter().map(moved).collect()))),
        };
        let sets = || options.rays.par_iter().map(make).collect::<Result<Vec<_>, _>>();
        let (oracle, sets) = rayon::join(|| model.oracle(), sets);
        let oracle = oracle?;
        let sampled = |(name, rays)| self.sampled(&oracle, name, rays);
        Ok(Workload { sets: sets?.into_iter().map(|set| set.map(sampled)).collect(), oracle })
    }

    fn light(&self, scene: &PreparedScene) -> Result<CheckedRays, Error> {
        let tracer = match scene.tracer() {
            Some(tracer) => tracer,
            None => &Tracer::new(&self.device, &scene.model.pack(Default::default())?)?,
        };
        let rays = to_light(scene.model, tracer, self.set_size().0)?;
        Ok(self.sampled(&scene.oracle, "light".into(), rays))
    }

    fn sampled(&self, oracle: &Oracle, name: String, rays: Vec<Ray>) -> CheckedRays {
        CheckedRays { name, expected: sample(oracle, &rays, self.set_size().1), rays }
    }

    /// Times the default tracer on `size` rays: the set's, repeated or cut short.
    fn host_trip(
        &self,
        scene: &PreparedScene,
        set: &CheckedRays,
        size: usize,
        upload_rate: f64,
        report: &mut Report,
    ) -> Result<(), Error> {
        let Some(tracer) = scene.tracer() else { return Ok(()) };
        (self.progress)(&format!("{}: {size} rays from host to host", scene.model.name));
        let rays = repeated(&set.rays, size)?;
        let start = Instant::now();
        let mut blocked = tracer.occluded(&rays)?;
        let first = start.elapsed();
        let answers = Answers::Occlusion(blocked.clone());
        let (errors, wrong) =
            check(&rays, &sample(&scene.oracle, &rays, 1024), &answers, &scene.oracle);
        if let Some(ray) = wrong {
            report.wrong_answer("the trace from host to host", &scene.model.name, &ray);
        }
        let trip = || {
            let start = Instant::now();
            tracer.occluded_into(&rays, &mut blocked)?;
            Ok(start.elapsed())
        };
        let jobs = &mut [Timed { first, again: Box::new(trip) }];
        let mut schedule =
            self.schedule(Duration::from_millis(if size > 1 << 24 { 1000 } else { 100 }));
        // The device is still warm, unless it has waited for a copy of the rays.
        if let Cow::Borrowed(_) = rays {
            schedule.warm_up /= 10;
        }
        schedule.warm_up(&mut *jobs, || ())?;
        let timing = schedule.measure(jobs)?[0];
        report.host.push(HostTrip {
            scene: scene.model.name.clone(),
            rays: set.name.clone(),
            ray_count: size as u64,
            timing,
            mrays_per_s: timing.millions_a_second(size as f64),
            upload_mrays_per_s: upload_rate / size_of::<Ray>() as f64 / 1e6,
            errors,
        });
        Ok(())
    }
}

fn repeated(set: &[Ray], size: usize) -> Result<Cow<'_, [Ray]>, Error> {
    if let Some(rays) = set.get(..size) {
        return Ok(rays.into());
    }
    let mut rays = vec![];
    rays.try_reserve_exact(size).map_err(|_| occlude_vk::Error::OutOfMemory("the host's heap"))?;
    while rays.len() < size {
        rays.extend_from_slice(&set[..set.len().min(size - rays.len())]);
    }
    Ok(rays.into())
}
