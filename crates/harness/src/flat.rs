//! The article's experiment: every flat kernel on one camera's view of a mesh.

use crate::bench::vulkan;
use crate::check::CheckedRays;
use crate::kernel::Kernel;
use crate::model::{narrow, widen};
use crate::prepared::{PreparedKernel, PreparedScene};
use crate::run::Answers;
use crate::{Bench, Error, LeakCount, Measurement, Model, Picture, Report};
use glam::DVec3;
use occlude_pack::Ray;
use occlude_pack::flat::Camera;
use occlude_shaders::{Fetch, Lanes, Layout, Precision};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::time::Duration;

const FULL_SIZE: [u32; 2] = [1280, 720];

/// The most triangles that a GPU casts at full size.
const FLAT_TRIANGLES: usize = 8192;

impl Bench<'_> {
    /// Times, checks and leak-tests the flat kernels on each mesh, with the BVH beside them.
    pub fn flat(&self, models: &[Model]) -> Result<Report, Error> {
        vulkan(&self.device)?;
        let known = self.flat_kernels().chain([Kernel::TREE, Kernel::COMPACT]).collect();
        // A software driver takes longer to compile a kernel than to cast a small picture.
        let few = self.quick && self.on_software();
        let kernels = self.choose(known, |kernel| !few || is_among_the_few(kernel))?;
        let mut report = self.report();
        if self.on_software() {
            report.notes.push(
                "To save time on a software driver, there are fewer repeats and leak rays.".into(),
            );
        }
        for model in models {
            self.flat_scene(model, &kernels, &mut report)?;
        }
        Ok(report)
    }

    fn flat_scene(
        &self,
        model: &Model,
        kernels: &[Kernel],
        report: &mut Report,
    ) -> Result<(), Error> {
        if model.is_instanced() {
            return Err(Error::Instanced(model.name.clone()));
        }
        let sphere = Sphere::around(model)?;
        let camera = sphere.camera(self.image_size(model));
        let Camera { width, height, .. } = camera;
        if [width, height] != FULL_SIZE {
            report.notes.push(format!(
                "To save time, {} is cast at {width}×{height}, not 1280×720.",
                model.name
            ));
        }
        if model.indices.len() > FLAT_TRIANGLES {
            report
                .notes
                .push(format!("{} is large for a flat loop: --suite suits it better.", model.name));
        }
        let scene = self.prepare(model, model.oracle()?, kernels, report)?;
        (self.progress)(&format!("{}: asking the oracle", model.name));
        let rays: Vec<Ray> =
            (0..width * height).map(|pixel| camera.ray(pixel % width, pixel / width)).collect();
        let stops: Vec<_> = rays.par_iter().map(|ray| scene.oracle.first_listed(ray)).collect();
        let tests = |(ray, stop): (&Ray, &Option<u32>)| match stop {
            Some(triangle) => f64::from(triangle + 1),
            None if sphere.is_met_by(ray) => model.indices.len() as f64,
            None => 0.0,
        };
        let tests: f64 = rays.iter().zip(&stops).map(tests).sum();
        let set = CheckedRays {
            name: "camera".into(),
            expected: stops.iter().map(Option::is_some).enumerate().collect(),
            rays,
        };

        let mask = set.expected.iter().map(|&(_, blocked)| [255 * u8::from(blocked); 3]).collect();
        report.pictures.push(Picture::new(&format!("{}-mask", model.name), width, mask));
        let draw = |PreparedKernel { kernel, name, .. }: &PreparedKernel, answers: &Answers| {
            let name = format!("{}-wrong-{name}", model.name);
            is_lossy(kernel)
                .then(|| Picture::new(&name, width, mark_wrong(&set, answers, width as usize)))
        };
        let mut on_device = self.upload(&scene, &set.rays)?;
        on_device.camera = Some(camera);
        let mut checked = self.check_all(&scene, &set, &on_device, report, draw)?;
        (self.progress)(&format!("{}: timing", model.name));
        let schedule = self.schedule(Duration::from_secs(2));
        schedule.warm_up(&mut checked.jobs, || ())?;
        let results = checked.time(schedule)?;
        drop(checked);

        let leak_rays = if self.on_software() { set.rays.len() / 128 } else { set.rays.len() };
        let leaks = self.leak_column(&scene, kernels, leak_rays.max(512), report)?;
        for (PreparedKernel { kernel, .. }, result) in results {
            report.results.push(Measurement {
                mtests_per_s: kernel.is_flat().then(|| result.timing.millions_a_second(tests)),
                leaks: leaks.iter().find(|leaks| leaks.kernel == result.kernel).cloned(),
                statistics: self.statistics(kernel)?,
                ..result
            });
        }
        Ok(())
    }

    /// The largest picture that keeps pixels times triangles within a budget.
    fn image_size(&self, model: &Model) -> [u32; 2] {
        let triangles_at_full_size = match (self.on_software(), self.quick) {
            (false, false) => FLAT_TRIANGLES,
            (false, true) => 1024,
            (true, false) => 256,
            (true, true) => 4,
        };
        let fits =
            |divisor: &u32| model.indices.len() <= triangles_at_full_size * divisor.pow(2) as usize;
        let divisor = [1, 2, 4, 5, 8, 10, 16, 20, 40].into_iter().find(fits).unwrap_or(80);
        FULL_SIZE.map(|side| side / divisor)
    }

    /// A mesh with no inside cannot show leaks, but the kernel to use must still have none.
    fn leak_column(
        &self,
        scene: &PreparedScene,
        kernels: &[Kernel],
        rays: usize,
        report: &mut Report,
    ) -> Result<Vec<LeakCount>, Error> {
        match self.count_leaks(scene, rays, report) {
            Err(Error::NotClosed(_) | Error::NoInside(_) | Error::NoSurface(_)) => {
                let torus = Model::torus();
                self.count_leaks(
                    &self.prepare(&torus, torus.oracle()?, kernels, report)?,
                    rays,
                    report,
                )
            }
            counts => counts,
        }
    }

    /// What the driver says of a flat kernel as it was timed, where it says anything.
    fn statistics(&self, kernel: &Kernel) -> Result<BTreeMap<String, f64>, Error> {
        let Kernel::Flat(flat) = kernel else { return Ok(BTreeMap::new()) };
        let device = vulkan(&self.device)?;
        let spirv = device.programs().get(&kernel.name()).unwrap_or_default();
        // SAFETY: this is the device's program for the kernel.
        #[allow(unsafe_code, reason = "compiles the caller's SPIR-V")]
        match unsafe { device.flat_executable(spirv, flat.layout, true) } {
            Err(occlude_vk::Error::Unsupported(_)) => Ok(BTreeMap::new()),
            executable => Ok(executable?.statistics.into_iter().collect()),
        }
    }
}

/// About the centre of a mesh's box, through its farthest vertex.
struct Sphere {
    centre: DVec3,
    radius: f64,
}

impl Sphere {
    fn around(model: &Model) -> Result<Self, Error> {
        let [min, max] = model.bounds()?;
        let centre = min.midpoint(max);
        let radius = model
            .triangles()?
            .iter()
            .flatten()
            .map(|v| centre.distance(widen(v)))
            .fold(0.0, f64::max);
        Ok(Self { centre, radius })
    }

    /// The article's view: from 3.7 along -Z for a radius of 1.4, with a vertical field of 45°.
    fn camera(&self, [width, height]: [u32; 2]) -> Camera {
        let eye = narrow(self.centre - DVec3::Z * self.radius * 3.7 / 1.4);
        Camera { eye, focal: height as f32 / 2.0 / 22.5_f32.to_radians().tan(), width, height }
    }

    fn is_met_by(&self, ray: &Ray) -> bool {
        (self.centre - widen(ray.origin)).reject_from(widen(ray.direction)).length() <= self.radius
    }
}

/// The article's forms, what its claims compare them with, and the BVH.
fn is_among_the_few(kernel: &Kernel) -> bool {
    let Kernel::Flat(kernel) = kernel else { return *kernel == Kernel::TREE };
    let Layout { lanes, precision, fetch, .. } = kernel.layout;
    (precision, fetch) == (Precision::F32, Fetch::Cbuffer)
        || (lanes, fetch) == (Lanes::X4, Fetch::Tbuffer)
}

fn is_lossy(kernel: &Kernel) -> bool {
    match kernel {
        Kernel::Flat(kernel) => kernel.layout.precision != Precision::F32,
        other => *other == Kernel::COMPACT,
    }
}

/// The kernel's mask in grey, with false misses in red and false hits in blue. Each mark is
/// three pixels wide, since a lone pixel is hard to see.
fn mark_wrong(set: &CheckedRays, answers: &Answers, width: usize) -> Vec<[u8; 3]> {
    let grey = |pixel| if answers.blocked(pixel) { [200; 3] } else { [255; 3] };
    let mut pixels: Vec<[u8; 3]> = (0..set.rays.len()).map(grey).collect();
    let around = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
    for &(pixel, blocked) in
        set.expected.iter().filter(|&&(at, blocked)| answers.blocked(at) != blocked)
    {
        for row in around(pixel / width, set.rays.len() / width) {
            let mark = &mut pixels[row * width..][around(pixel % width, width)];
            mark.fill(if blocked { [220, 0, 0] } else { [0, 70, 220] });
        }
    }
    pixels
}
