//! The article's experiment: every flat kernel on one camera's view of a mesh.

use crate::check::Trial;
use crate::contender::Contender;
use crate::entrant::{Answers, Entrant, Field};
use crate::model::{narrow, widen};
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
    /// Times, checks and leak-tests the flat kernels on each mesh, with the tree beside them.
    pub fn flat(&self, models: &[Model]) -> Result<Report, Error> {
        let known = self.flat_kernels().chain([Contender::TREE, Contender::COMPACT]).collect();
        // A software driver takes longer to compile a kernel than to cast a small picture.
        let few = self.quick && self.on_software();
        let contenders = self.choose(known, |contender| !few || is_among_the_few(contender))?;
        let mut report = self.report();
        if self.on_software() {
            report.notes.push(
                "To save time on a software driver, there are fewer repeats and leak rays.".into(),
            );
        }
        for model in models {
            self.flat_scene(model, &contenders, &mut report)?;
        }
        Ok(report)
    }

    fn flat_scene(
        &self,
        model: &Model,
        contenders: &[Contender],
        report: &mut Report,
    ) -> Result<(), Error> {
        let sphere = Sphere::around(model)?;
        let camera = sphere.camera(self.image_size(model));
        let Camera { width, height, .. } = camera;
        if [width, height] != FULL_SIZE {
            report.notes.push(format!(
                "To save time, {} is cast at {width}×{height}, not 1280×720.",
                model.name
            ));
        }
        if model.corners.len() > FLAT_TRIANGLES {
            report
                .notes
                .push(format!("{} is large for a flat loop: --suite suits it better.", model.name));
        }
        let field = self.enter(model, contenders, report)?;
        (self.progress)(&format!("{}: asking the oracle", model.name));
        let rays: Vec<Ray> =
            (0..width * height).map(|pixel| camera.ray(pixel % width, pixel / width)).collect();
        let stops: Vec<_> = rays.par_iter().map(|ray| field.oracle.first_listed(ray)).collect();
        let tests = |(ray, stop): (&Ray, &Option<u32>)| match stop {
            Some(triangle) => f64::from(triangle + 1),
            None if sphere.is_met_by(ray) => model.corners.len() as f64,
            None => 0.0,
        };
        let tests: f64 = rays.iter().zip(&stops).map(tests).sum();
        let trial = Trial {
            name: "camera".into(),
            on_device: self.device.upload(&rays)?,
            camera: Some(camera),
            expected: stops.iter().map(Option::is_some).enumerate().collect(),
            rays,
        };

        let mask =
            trial.expected.iter().map(|&(_, blocked)| [255 * u8::from(blocked); 3]).collect();
        let mut pictures = vec![Picture::new(&format!("{}-mask", model.name), width, mask)];
        let draw = |Entrant { contender, .. }: &Entrant, answers: &Answers| {
            if is_lossy(contender) {
                let name = format!("{}-wrong-{}", model.name, contender.name());
                pictures.push(Picture::new(
                    &name,
                    width,
                    mark_wrong(&trial, answers, width as usize),
                ));
            }
        };
        let results =
            self.race(&field, &trial, self.schedule(Duration::from_secs(2)), report, draw)?;
        report.pictures.extend(pictures);

        let leak_rays = if self.on_software() { trial.rays.len() / 128 } else { trial.rays.len() };
        let leaks = self.leak_column(&field, contenders, leak_rays.max(512), report)?;
        for (Entrant { contender, .. }, result) in results {
            report.results.push(Measurement {
                mtests_per_s: contender.is_flat().then(|| result.timing.millions_a_second(tests)),
                leaks: leaks.iter().find(|leaks| leaks.kernel == result.kernel).cloned(),
                statistics: self.statistics(contender)?,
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
            |divisor: &u32| model.corners.len() <= triangles_at_full_size * divisor.pow(2) as usize;
        let divisor = [1, 2, 4, 5, 8, 10, 16, 20, 40].into_iter().find(fits).unwrap_or(80);
        FULL_SIZE.map(|side| side / divisor)
    }

    /// A mesh with no inside cannot show leaks, but the kernel to use must still have none.
    fn leak_column(
        &self,
        field: &Field,
        contenders: &[Contender],
        rays: usize,
        report: &mut Report,
    ) -> Result<Vec<LeakCount>, Error> {
        match self.count_leaks(field, rays, report) {
            Err(Error::NotClosed(_) | Error::NoInside(_) | Error::NoSurface(_)) => {
                self.count_leaks(&self.enter(&Model::torus(), contenders, report)?, rays, report)
            }
            counts => counts,
        }
    }

    /// What the driver says of a flat kernel as it was timed, where it says anything.
    fn statistics(&self, contender: &Contender) -> Result<BTreeMap<String, f64>, Error> {
        let Contender::Flat(kernel) = contender else { return Ok(BTreeMap::new()) };
        let spirv = self.device.programs().get(&contender.name()).unwrap_or_default();
        // SAFETY: this is the device's program for the kernel.
        #[allow(unsafe_code, reason = "compiles the caller's SPIR-V")]
        match unsafe { self.device.flat_executable(spirv, kernel.layout, true) } {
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

/// The article's forms, what its claims compare them with, and the tree.
fn is_among_the_few(contender: &Contender) -> bool {
    let Contender::Flat(kernel) = contender else { return *contender == Contender::TREE };
    let Layout { lanes, precision, fetch, .. } = kernel.layout;
    (precision, fetch) == (Precision::F32, Fetch::Cbuffer)
        || (lanes, fetch) == (Lanes::X4, Fetch::Tbuffer)
}

fn is_lossy(contender: &Contender) -> bool {
    match contender {
        Contender::Flat(kernel) => kernel.layout.precision != Precision::F32,
        other => *other == Contender::COMPACT,
    }
}

/// The kernel's mask in grey, with false misses in red and false hits in blue. Each mark is
/// three pixels wide, since a lone pixel is hard to see.
fn mark_wrong(trial: &Trial, answers: &Answers, width: usize) -> Vec<[u8; 3]> {
    let grey = |pixel| if answers.blocked(pixel) { [200; 3] } else { [255; 3] };
    let mut pixels: Vec<[u8; 3]> = (0..trial.rays.len()).map(grey).collect();
    let around = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
    for &(pixel, blocked) in
        trial.expected.iter().filter(|&&(at, blocked)| answers.blocked(at) != blocked)
    {
        for row in around(pixel / width, trial.rays.len() / width) {
            let mark = &mut pixels[row * width..][around(pixel % width, width)];
            mark.fill(if blocked { [220, 0, 0] } else { [0, 70, 220] });
        }
    }
    pixels
}
