//! The tracer's handling of rays. What the kernels answer is tested against the oracle elsewhere.

use crate::slats::Slats;
use occlude_vk::pack::{Scene, SceneOptions, Storage};
use occlude_vk::shaders::layout::TREE_GROUP;
use occlude_vk::testing::{with_device, with_options};
use occlude_vk::{Device, DeviceOptions, Error, GpuRays, Job, Limits, Tracer};
use std::time::Duration;

fn tracer(device: &Device, slats: &Slats) -> Tracer {
    Tracer::new(device, &slats.scene(Storage::Exact)).unwrap()
}

fn answers<A>(job: Result<impl Job<Answer = A>, Error>) -> Vec<A> {
    let job = job.unwrap();
    job.time().unwrap();
    job.answers().unwrap()
}

fn check_both_queries(tracer: &Tracer, slats: &Slats, count: usize) {
    let (rays, blocked) = slats.rays(count);
    assert!(tracer.occluded(&rays).unwrap() == blocked, "{count} rays");
    let hits = tracer.closest(&rays).unwrap();
    let triangles = hits.iter().map(|hit| hit.map(|hit| hit.triangle as usize));
    assert!(triangles.eq((0..count).map(|ray| slats.target(ray))), "{count} rays");
}

#[test]
fn any_number_of_rays_is_answered_in_order_in_both_storages() {
    let slats = Slats::new(11);
    with_device(|device| {
        for storage in [Storage::Exact, Storage::Compact] {
            let tracer = Tracer::new(device, &slats.scene(storage)).unwrap();
            for count in [0, 1, 31, 33, 32_768, 32_769, 600_001, 2] {
                check_both_queries(&tracer, &slats, count);
            }
        }
    });
}

#[test]
fn one_ray_more_than_the_least_dispatch_limit_is_answered() {
    let slats = Slats::new(3);
    let (rays, blocked) = slats.rays(65_535 * TREE_GROUP as usize + 1);
    let limits = Limits { groups: [65_535; 3], ..Default::default() };
    with_options(DeviceOptions { limits, ..Default::default() }, |device| {
        let tracer = tracer(device, &slats);
        assert!(tracer.occluded(&rays).unwrap() == blocked);
        assert!(answers(tracer.occlusion_job(&GpuRays::upload(device, &rays).unwrap())) == blocked);
    });
}

#[test]
fn low_limits_change_no_answer() {
    let slats = Slats::new(11);
    let (rays, blocked) = slats.rays(2001);
    let none = Limits::default();
    let few_groups = Limits { groups: [2; 3], ..none };
    for limits in [
        few_groups,
        Limits { storage_bytes: 5001, ..none },
        Limits { allocation_bytes: 3003, ..none },
        Limits { submission: Duration::ZERO, ..none },
    ] {
        with_options(DeviceOptions { limits, ..Default::default() }, |device| {
            let tracer = tracer(device, &slats);
            check_both_queries(&tracer, &slats, rays.len());
            let rays = GpuRays::upload(device, &rays).unwrap();
            assert!(answers(tracer.occlusion_job(&rays)) == blocked);
        });
    }
}

#[test]
fn every_job_agrees_with_the_slices() {
    let slats = Slats::new(11);
    let (rays, blocked) = slats.rays(100);
    with_device(|device| {
        let (tracer, uploaded) = (tracer(device, &slats), GpuRays::upload(device, &rays).unwrap());
        assert_eq!(answers(tracer.closest_job(&uploaded)), tracer.closest(&rays).unwrap());
        assert_eq!(answers(tracer.include_job(&uploaded)), blocked);
        for (counters, blocked) in answers(tracer.counters_job(&uploaded)).into_iter().zip(blocked)
        {
            assert_eq!(counters.blocked, blocked);
            assert!(!blocked || counters.quads > 0);
        }
    });
}

#[test]
fn a_scene_too_large_names_its_size_and_the_limit() {
    let scene = Slats::new(1000).scene(Storage::Exact);
    let limits = Limits { storage_bytes: 4096, ..Default::default() };
    with_options(DeviceOptions { limits, ..Default::default() }, |device| {
        let message = Tracer::new(device, &scene).err().unwrap().to_string();
        let size = scene.bytes().len();
        assert!(
            message.contains(&format!("{size} bytes")) && message.contains("4096"),
            "{message}"
        );
    });
}

#[test]
fn misuse_is_an_error() {
    let slats = Slats::new(1);
    let rays = slats.rays(2).0;
    let unmapped = SceneOptions { triangle_map: false, ..Default::default() };
    with_device(|device| {
        let tracer =
            Tracer::new(device, &Scene::pack(&slats.triangles(), unmapped).unwrap()).unwrap();
        assert!(tracer.closest(&rays).unwrap_err().to_string().contains("triangle_map"));
        assert!(matches!(
            tracer.occluded_into(&rays, &mut [false]),
            Err(Error::InvalidArgument(_))
        ));
        with_device(|other| {
            let job = tracer.occlusion_job(&GpuRays::upload(other, &rays).unwrap());
            assert_eq!(job.err(), Some(Error::WrongDevice));
        });
    });
}

#[test]
fn a_job_outlives_the_scene_the_rays_and_the_device_handle_that_made_it() {
    let slats = Slats::new(11);
    let (rays, blocked) = slats.rays(100);
    let device = Device::open(&DeviceOptions { validation: true, ..Default::default() }).unwrap();
    let job = tracer(&device, &slats).occlusion_job(&GpuRays::upload(&device, &rays).unwrap());
    drop(device);
    assert_eq!(answers(job), blocked);
}

#[test]
fn threads_can_share_a_tracer() {
    let slats = Slats::new(11);
    with_device(|device| {
        let (tracer, slats) = (&tracer(device, &slats), &slats);
        std::thread::scope(|scope| {
            for count in [1, 100, 101, 5000, 40_000, 530_000] {
                scope.spawn(move || (0..2).for_each(|_| check_both_queries(tracer, slats, count)));
            }
        });
    });
}

#[test]
fn every_thread_of_rayons_pool_can_trace_at_once() {
    let slats = Slats::new(1);
    let (rays, blocked) = slats.rays(70_000);
    with_device(|device| {
        let tracer = tracer(device, &slats);
        rayon::broadcast(|_| assert!(tracer.occluded(&rays).unwrap() == blocked));
    });
}
