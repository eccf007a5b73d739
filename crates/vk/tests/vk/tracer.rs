//! The tracer's handling of rays. What the kernels answer is tested against the oracle elsewhere.

use crate::resident::at_once;
use crate::slats::Slats;
use occlude_vk::pack::{Scene, SceneOptions, Storage};
use occlude_vk::query::Occluded;
use occlude_vk::shaders::layout::TRACE_GROUP;
use occlude_vk::testing::{with_device, with_options};
use occlude_vk::{Device, DeviceOptions, Error, Limits, Progress, Tracer};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::{Arc, Barrier, RwLock};
use std::time::Duration;

fn tracer(device: &Device, slats: &Slats) -> Tracer {
    Tracer::new(device, &slats.scene(Storage::Exact)).unwrap()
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
    let (rays, blocked) = slats.rays(65_535 * TRACE_GROUP as usize + 1);
    let limits = Limits { groups: [65_535; 3], ..Default::default() };
    with_options(DeviceOptions { limits, ..Default::default() }, |device| {
        let tracer = tracer(device, &slats);
        assert!(tracer.occluded(&rays).unwrap() == blocked);
        assert!(at_once(&tracer, &rays) == blocked);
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
            let fit = rays.len().min(limits.allocation_bytes as usize / 32);
            assert!(at_once(&tracer, &rays[..fit]) == blocked[..fit]);
        });
    }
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
    });
}

#[test]
fn a_long_call_reports_its_progress_and_can_be_cancelled() {
    let slats = Slats::new(1);
    let (rays, blocked) = slats.rays(70_000);
    with_device(|device| {
        let (tracer, mut answers, mut seen) = (tracer(device, &slats), vec![false; 70_000], vec![]);
        assert_eq!(
            tracer.query::<Occluded>(&rays, &mut answers, |_| Break(())),
            Err(Error::Cancelled)
        );
        assert!(answers != blocked);
        let tracer = self::tracer(device, &slats);
        let note = |now: Progress| {
            seen.push((now.done, now.total));
            Continue(())
        };
        tracer.query::<Occluded>(&rays, &mut answers, note).unwrap();
        assert!(answers == blocked);
        assert!(seen.len() > 1 && seen.is_sorted() && seen.ends_with(&[(70_000, 70_000)]));
    });
}

#[test]
fn a_trace_needs_no_thread_of_rayons_pool() {
    let slats = Slats::new(1);
    let (scene, (rays, blocked)) = (slats.scene(Storage::Exact), slats.rays(70_000));
    let all_held = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
    let (gate, held) = (Arc::new(RwLock::new(())), all_held.clone());
    let (closed, behind) = (gate.write(), gate.clone());
    rayon::spawn_broadcast(move |_| drop((held.wait(), behind.read())));
    all_held.wait();
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        sender.send(with_device(|device| Tracer::new(device, &scene)?.occluded(&rays)))
    });
    let answers = receiver.recv_timeout(Duration::from_secs(120));
    drop(closed);
    assert!(answers == Ok(Ok(blocked)));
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
