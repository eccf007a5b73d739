//! The suite: the BVH beside the driver's ray tracing, on whole scenes.

use crate::bench::SEED;
use crate::check::{CheckedRays, check, sample};
use crate::job::upload_rate;
use crate::kernel::{Kernel, Query};
use crate::prepared::{Answers, PreparedScene};
use crate::rays::to_light;
use crate::timing::Timed;
use crate::{Bench, Error, HostTrip, Model, RaySet, Report};
use occlude_pack::{Ray, Scene};
use occlude_vk::Tracer;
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

impl Bench<'_> {
    /// Times the BVH and the driver on each scene and set of rays, and checks a sample of each.
    pub fn suite(&self, models: &[Model], options: &SuiteOptions) -> Result<Report, Error> {
        let usual = [Kernel::TREE, Kernel::COMPACT, Kernel::Driver(Query::Occlusion)];
        let chosen = self.choose(Kernel::SUITE.into(), |it| usual.contains(it))?;
        let is_rival =
            |it: &Kernel| chosen.iter().any(|chosen| chosen.rival().as_ref() == Some(it));
        let wanted = |it: &Kernel| chosen.contains(it) || is_rival(it);
        let (kernels, absent): (Vec<_>, Vec<_>) =
            Kernel::SUITE.into_iter().filter(wanted).partition(|it| self.is_available(it));

        let mut report = self.report();
        if !absent.is_empty() {
            report.notes.push(
                "This device has no ray-tracing pipeline, so the driver does not run.".into(),
            );
        }
        if !self.device.info().work_stealing {
            report.notes.push("This device does not allow work stealing, so none is used.".into());
        }
        let upload_rate = upload_rate(self.device)?;
        for (scene_number, model) in models.iter().enumerate() {
            (self.progress)(&format!("{}: packing", model.name));
            model.bounds()?;
            let scene = self.prepare(model, &kernels, &mut report)?;
            for (set_number, source) in options.rays.iter().enumerate() {
                let set = self.set(&scene, source)?;
                let schedule = self.schedule(Duration::from_millis(200));
                let results =
                    self.check_and_time(&scene, &set, schedule, &mut report, |_, _| ())?;
                report.results.extend(results.into_iter().map(|(_, result)| result));
                if options.counters {
                    report.counters.extend(self.count_work(&scene, &set)?);
                }
                let mut sizes = BTreeSet::from_iter((set_number == 0).then_some(set.rays.len()));
                if scene_number == 0 {
                    sizes.extend([1, 1000].iter().filter(|_| set_number == 0));
                    sizes.extend(&options.host_rays);
                }
                for size in sizes {
                    report.host.extend(self.host_trip(&scene, &set, size, upload_rate)?);
                }
            }
            if options.counters {
                report.pictures.extend(self.heat_map(&scene)?);
            }
        }
        Ok(report)
    }

    fn set(&self, scene: &PreparedScene, source: &Rays) -> Result<CheckedRays, Error> {
        let (count, checked) = match (self.on_software(), self.quick) {
            (false, false) => (RaySet::SUITE_RAYS, 1 << 14),
            (false, true) => (1 << 20, 1 << 12),
            (true, false) => (1 << 17, 1 << 12),
            (true, true) => (1 << 13, 1 << 10),
        };
        let model = scene.model;
        let (name, rays) = match source {
            Rays::Set(set) => (set.name(), set.rays(model, count, SEED)?),
            Rays::Light => {
                let own_tracer;
                let tracer = match scene.tracer() {
                    Some(tracer) => tracer,
                    None => {
                        own_tracer = Tracer::new(
                            self.device,
                            &Scene::pack(&model.triangles()?, Default::default())?,
                        )?;
                        &own_tracer
                    }
                };
                ("light", to_light(model, tracer, count)?)
            }
            Rays::Own { name, rays } => {
                let moved = |&[x, y, z, dx, dy, dz, tmin, tmax]: &[f64; 8]| {
                    Ray::from_f64([x, y, z], [dx, dy, dz], [tmin, tmax], model.origin)
                };
                (name.as_str(), rays.iter().map(moved).collect())
            }
        };
        if rays.is_empty() {
            return Err(Error::NoRays(name.into()));
        }
        let (on_device, expected) =
            (self.device.upload(&rays)?, sample(&scene.oracle, &rays, checked));
        Ok(CheckedRays { name: name.into(), rays, on_device, camera: None, expected })
    }

    /// Times the default tracer on `size` rays: the set's, repeated or cut short.
    fn host_trip(
        &self,
        scene: &PreparedScene,
        set: &CheckedRays,
        size: usize,
        upload_rate: f64,
    ) -> Result<Option<HostTrip>, Error> {
        let Some(tracer) = scene.tracer() else { return Ok(None) };
        (self.progress)(&format!("{}: {size} rays from host to host", scene.model.name));
        let mut rays = vec![];
        rays.try_reserve_exact(size)
            .map_err(|_| occlude_vk::Error::OutOfMemory("the host's heap"))?;
        while rays.len() < size {
            rays.extend_from_slice(&set.rays[..set.rays.len().min(size - rays.len())]);
        }
        let start = Instant::now();
        let mut blocked = tracer.occluded(&rays)?;
        let first = start.elapsed();
        let answers = Answers::Occlusion(blocked.clone());
        let (errors, _) =
            check(&rays, &sample(&scene.oracle, &rays, 1024), &answers, &scene.oracle);
        let trip = || {
            let start = Instant::now();
            tracer.occluded_into(&rays, &mut blocked)?;
            Ok(start.elapsed())
        };
        let timing = self
            .schedule(Duration::from_millis(if size > 1 << 24 { 1000 } else { 100 }))
            .measure(vec![Timed { first, again: Box::new(trip) }])?[0];
        Ok(Some(HostTrip {
            scene: scene.model.name.clone(),
            rays: set.name.clone(),
            ray_count: size as u64,
            timing,
            mrays_per_s: timing.millions_a_second(size as f64),
            upload_mrays_per_s: upload_rate / size_of::<Ray>() as f64 / 1e6,
            errors,
        }))
    }
}
