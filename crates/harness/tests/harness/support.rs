//! Runs kernels and holds them to the oracle.

#![allow(unsafe_code, reason = "runs the SPIR-V under test")]

use crate::fast_math;
use fastrand::Rng;
use glam::Vec3;
use occlude_gpu::Gpu;
use occlude_harness::{Bench, LeakRays, Model, Oracle, Verdict};
use occlude_mesh::Mesh;
use occlude_pack::flat::{Kernel, Packets};
use occlude_pack::{Hit, Indices, Positions, Ray, Scene, SceneOptions, Storage, Triangles};
use occlude_shaders::layout::{ALL_INSTANCES, TRACE_GROUP};
use occlude_shaders::{ProgramId, SpirvSet};
use occlude_vk::{CommandList, DeviceOptions, FlatJob, Job, Tracer};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static PROGRAMS: LazyLock<SpirvSet> = LazyLock::new(|| {
    let folder = std::env::var_os("OCCLUDE_KERNELS");
    folder.map(|folder| SpirvSet::load(folder.as_ref()).unwrap()).unwrap_or_default()
});

/// A file of `tests/`. Cargo runs tests in the crate, and a copied binary runs in the workspace.
pub fn data(name: &str) -> PathBuf {
    let folders = ["tests", "crates/harness/tests"].map(Path::new);
    folders.into_iter().find(|folder| folder.join("cases").is_dir()).unwrap().join(name)
}

pub fn try_case(name: &str) -> Result<Model, Box<dyn std::error::Error>> {
    let mesh = Mesh::read(data("cases").join(name))?;
    let indices = Indices::U32(mesh.triangles.as_flattened());
    Ok(Model::new(name, &Triangles::new(Positions::F64(&mesh.positions), indices)?))
}

pub fn case(name: &str) -> Model {
    try_case(name).unwrap()
}

pub fn soup(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Model {
    let vertices: Vec<[f32; 3]> = triangles.into_iter().flatten().map(Into::into).collect();
    Model::new("soup", &Triangles::new(Positions::F32(&vertices), Indices::None).unwrap())
}

pub fn moved(model: &Model, to: impl Fn(Vec3) -> Vec3) -> Model {
    Model {
        vertices: model.vertices.iter().map(|&v| to(v.into()).into()).collect(),
        ..model.clone()
    }
}

pub fn ray(origin: Vec3, direction: Vec3) -> Ray {
    Ray::new(origin.into(), direction.into())
}

/// Uniform in the cube from -1 to 1.
pub fn random_vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

pub fn seeded<T>(count: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(count as u64);
    (0..count).map(|_| make(&mut rng)).collect()
}

pub fn leak_rays(model: &Model, count: usize) -> Vec<Ray> {
    let oracle = Oracle::new(&model.triangles().unwrap());
    LeakRays::new(&model.name, &oracle, 1).unwrap().batch(0..count)
}

/// Runs `test` on a device that has the programs under test.
pub fn with_options<T>(options: DeviceOptions, test: impl FnOnce(&Gpu) -> T) -> T {
    occlude_gpu::testing::with_options(options, |device| match device.vulkan() {
        Some(vulkan) => {
            // SAFETY: whoever runs the tests names the folder.
            test(&Gpu::Vulkan(unsafe { vulkan.clone().with_programs(PROGRAMS.clone()) }))
        }
        None => test(device),
    })
}

pub fn with_device<T>(test: impl FnOnce(&Gpu) -> T) -> T {
    with_options(DeviceOptions::default(), test)
}

/// For the flat kernels and the examples, which CUDA does not run.
pub fn with_vulkan<T>(test: impl FnOnce(&Gpu) -> T) -> Option<T> {
    let result = with_device(|device| device.vulkan().map(|_| test(device)));
    result.or_else(|| {
        eprintln!("skipped, since it needs Vulkan");
        None
    })
}

pub fn has_ray_tracing(device: &Gpu) -> bool {
    device.vulkan().is_some_and(|device| device.info().ray_tracing)
}

pub fn quick_bench(device: &Gpu, globs: &[&str]) -> Bench<'static> {
    let mut bench = Bench::new(device);
    (bench.quick, bench.kernels) = (true, globs.iter().map(|&glob| glob.into()).collect());
    bench
}

pub fn run<J: Job>(job: Result<J, occlude_vk::Error>) -> Vec<J::Answer> {
    let job = job.unwrap();
    job.time().unwrap();
    job.answers().unwrap()
}

/// Runs a program that takes a buffer, the rays, an answer for each and their number.
///
/// # Safety
/// `input` holds all that the program reads from its first buffer, and it writes a `T` a ray.
pub unsafe fn dispatch<T: bytemuck::Pod>(
    device: &Gpu,
    program: ProgramId,
    input: &[u8],
    rays: &[Ray],
) -> Vec<T> {
    let (input, count) = (device.upload(input).unwrap(), rays.len() as u32);
    let answers = device.upload(&vec![T::zeroed(); rays.len()]).unwrap();
    let (rays, groups) = (device.upload(rays).unwrap(), count.div_ceil(TRACE_GROUP));
    let mut list = CommandList::new();
    // SAFETY: as in `with_options`, and the caller's promise.
    unsafe { list.dispatch(program, &[&input, &rays, &answers], &[count, ALL_INSTANCES], groups) };
    device.execute(list).unwrap();
    device.download(&answers).unwrap()
}

/// A flat kernel's answers, and the oracle for the mesh as it stores it.
pub fn flat(device: &Gpu, kernel: &Kernel, model: &Model, rays: &[Ray]) -> (Vec<bool>, Oracle) {
    let triangles = model.triangles().unwrap();
    let packets = Packets::pack(&triangles, kernel.layout).unwrap();
    let device = device.vulkan().unwrap();
    let answers = run(FlatJob::new(device, kernel, &packets, &device.upload(rays).unwrap()));
    (answers, Oracle::moved(&triangles, |vertex| packets.snap(vertex)))
}

pub fn packed(model: &Model, storage: Storage) -> Scene {
    let options = SceneOptions { storage, ..Default::default() };
    Scene::pack(&model.triangles().unwrap(), options).unwrap()
}

/// The tracer, and the oracle for the mesh as it stores it.
pub fn tree(device: &Gpu, model: &Model, storage: Storage) -> (Tracer, Oracle) {
    let (triangles, scene) = (model.triangles().unwrap(), packed(model, storage));
    let tracer = Tracer::new(device, &scene).unwrap();
    (tracer, Oracle::moved(&triangles, |vertex| scene.stored(vertex)))
}

#[track_caller]
pub fn assert_within_bound(who: &str, oracle: &Oracle, rays: &[Ray], answers: &[bool]) {
    assert_none_wrong(who, rays, answers, |ray, blocked| oracle.judge(ray, blocked));
}

#[track_caller]
pub fn assert_none_wrong<A: Copy + Send + Sync + std::fmt::Debug>(
    who: &str,
    rays: &[Ray],
    answers: &[A],
    judge: impl Fn(&Ray, A) -> Verdict + Sync,
) {
    assert_eq!(rays.len(), answers.len(), "{who}");
    let all = rays.par_iter().zip(answers);
    let wrong: Vec<_> =
        all.filter(|&(ray, &answer)| judge(ray, answer) == Verdict::Wrong).collect();
    assert!(
        wrong.is_empty(),
        "{who} is wrong on {} of {} rays, such as {:?}",
        wrong.len(),
        rays.len(),
        wrong[0]
    );
}

/// Holds both of the BVH's queries to the rounding bound, and has them agree.
#[track_caller]
pub fn check_tree(device: &Gpu, model: &Model, storage: Storage, rays: &[Ray]) -> Vec<Option<Hit>> {
    let (tracer, oracle) = tree(device, model, storage);
    let who = format!("the {storage:?} BVH of {}", model.name);
    let (blocked, hits) = (tracer.occluded(rays).unwrap(), tracer.closest(rays).unwrap());
    let judge = |who: &str, blocked: &[bool], hits: &[Option<Hit>]| {
        assert_within_bound(who, &oracle, rays, blocked);
        assert_none_wrong(who, rays, hits, |ray, hit| oracle.judge_closest(ray, hit));
    };
    judge(&who, &blocked, &hits);
    let differs = blocked.iter().zip(&hits).position(|(&blocked, hit)| blocked != hit.is_some());
    assert_eq!(differs.map(|number| rays[number]), None, "the queries of {who} disagree");
    // Here they may differ within the bound: g++ approximates a division in one and not the other.
    if let Some((blocked, hits)) = fast_math::queries(packed(model, storage).bytes(), rays) {
        judge(&format!("{who} under fast math"), &blocked, &hits);
    }
    hits
}

/// Holds all that promises the meaning of a query to it: the BVH in both storages, and the
/// watertight flat test on Vulkan. Returns the answers of the default.
#[track_caller]
pub fn check(device: &Gpu, model: &Model, rays: &[Ray]) -> Vec<bool> {
    let hits = check_tree(device, model, Storage::Exact, rays);
    check_tree(device, model, Storage::Compact, rays);
    let flat_kernels = ["watertight-x1-f32-storage", "watertight-x4-f32-storage"];
    for name in flat_kernels.into_iter().filter(|_| device.vulkan().is_some()) {
        let kernel = Kernel::named(name).unwrap();
        let (answers, oracle) = flat(device, &kernel, model, rays);
        assert_within_bound(&format!("{name} on {}", model.name), &oracle, rays, &answers);
        let packets = Packets::pack(&model.triangles().unwrap(), kernel.layout).unwrap();
        if let Some(answers) = fast_math::flat(name, &packets, rays) {
            assert_within_bound(&format!("{name} under fast math"), &oracle, rays, &answers);
        }
    }
    hits.iter().map(Option::is_some).collect()
}

/// The share of rays that are blocked, to show that a test asks for both answers.
pub fn share(answers: &[bool]) -> f64 {
    answers.iter().filter(|&&blocked| blocked).count() as f64 / answers.len() as f64
}
