//! The driver's ray tracing, where the driver has it.

use occlude_peer::{Peer, PeerRays};
use occlude_vk::pack::{IDENTITY, Instance, Ray, Triangles};
use occlude_vk::testing::{with_device, with_options};
use occlude_vk::{Answer, Device, DeviceOptions, Error, Job, Limits};
use std::io::Write;

/// Two triangles over the same half of the unit square, at z = 2 and z = 1.
const VERTICES: [[f32; 3]; 6] =
    [[0., 0., 2.], [1., 0., 2.], [0., 1., 2.], [0., 0., 1.], [1., 0., 1.], [0., 1., 1.]];
const UP: [f32; 3] = [0.0, 0.0, 1.0];

fn with_ray_tracing(test: impl FnOnce(&Device)) {
    // Low enough to split the rays into several launches.
    let limits = Limits { storage_bytes: 1 << 16, ..Default::default() };
    with_options(DeviceOptions { ray_tracing: true, limits, ..Default::default() }, |device| {
        if !device.info().ray_tracing {
            // Unlike `eprintln!`, this is not captured.
            let note = format!("skipped: {} has no ray tracing\n", device.info().name);
            return std::io::stderr().write_all(note.as_bytes()).unwrap();
        }
        test(device);
    });
}

fn with_peer(indices: &[[u32; 3]], test: impl FnOnce(&Device, &Peer)) {
    with_ray_tracing(|device| {
        let triangles = Triangles::indexed(&VERTICES, indices).unwrap();
        test(device, &Peer::build(device, &triangles).unwrap());
    });
}

fn answers<A: Answer>(job: Result<impl Job<Answer = A>, Error>) -> Vec<A> {
    let job = job.unwrap();
    job.time().unwrap();
    job.answers().unwrap()
}

#[test]
fn rays_are_answered_in_order_whatever_their_number() {
    with_peer(&[[0, 1, 2], [3, 4, 5]], |device, peer| {
        assert!(peer.bytes() > 0 && !peer.build_time().is_zero());
        for count in [0, 1, 7, 9, 5001] {
            let blocked: Vec<_> = (0..count).map(|i| i % 3 == 0).collect();
            let ray = |&blocked| Ray::new([if blocked { 0.25 } else { 0.9 }, 0.25, 0.0], UP);
            let rays = PeerRays::upload(device, &blocked.iter().map(ray).collect::<Vec<_>>());
            assert_eq!(answers(peer.occlusion_job(&rays.unwrap())), blocked);
        }
    });
}

#[test]
fn the_closest_hit_has_its_distance_triangle_and_weights() {
    with_peer(&[[0, 1, 2], [3, 4, 5]], |device, peer| {
        let ray = Ray::new([0.5, 0.25, 0.0], UP);
        let rays = [ray, ray.with_range(1.5, 9.0), ray.with_range(0.0, 0.5)];
        let hits = answers(peer.closest_job(&PeerRays::upload(device, &rays).unwrap()));
        let hits: Vec<_> =
            hits.iter().map(|hit| hit.map(|h| (h.t, h.triangle, h.barycentrics))).collect();
        assert_eq!(hits, [Some((1.0, 1, [0.5, 0.25])), Some((2.0, 0, [0.5, 0.25])), None]);
    });
}

#[test]
fn rays_that_vulkan_forbids_get_the_answers_of_a_query() {
    with_peer(&[[3, 4, 5]], |device, peer| {
        let ray = Ray::new([0.25, 0.25, 0.0], UP);
        let rays = [
            ray.with_range(-1.0, 2.0),
            Ray::new([0.25, 0.25, 1.5], UP).with_range(-1.0, 2.0),
            ray.with_range(2.0, 0.0),
            ray.with_range(0.0, f32::NAN),
            Ray::new([f32::INFINITY; 3], UP),
        ];
        let job = peer.occlusion_job(&PeerRays::upload(device, &rays).unwrap());
        assert_eq!(answers(job), [true, false, false, false, false]);
    });
}

#[test]
fn a_hit_names_its_instance_and_keeps_the_units_of_the_world() {
    let meshes = [&[[0, 1, 2]][..], &[[0, 1, 2], [3, 4, 5]]];
    let [one, two] = meshes.map(|indices| Triangles::indexed(&VERTICES, indices).unwrap());
    let mirrored = [[0., -2., 0., 10.], [-2., 0., 0., 0.], [0., 0., 4., 0.]];
    let lowered = [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., -0.5]];
    let instances = [
        Instance::new(1, lowered).with_mask(0),
        Instance::new(0, IDENTITY).with_mask(1 << 20),
        Instance::new(1, mirrored),
    ];
    with_ray_tracing(|device| {
        let peer = Peer::instanced(device, &[&one, &two], &instances).unwrap();
        // More than one launch holds.
        let rays = [[0.5, 0.25], [9.5, -1.0], [9.5, 1.0]].map(|[x, y]| Ray::new([x, y, 0.0], UP));
        let rays = PeerRays::upload(device, &rays.repeat(1000)).unwrap();
        assert_eq!(answers(peer.occlusion_job(&rays)), [true, true, false].repeat(1000));
        let hits: Vec<_> = answers(peer.closest_instance_job(&rays))
            .iter()
            .map(|it| it.map(|it| (it.instance, it.hit.triangle, it.hit.t, it.hit.barycentrics)))
            .collect();
        let expected = [Some((1, 0, 2.0, [0.5, 0.25])), Some((2, 1, 4.0, [0.5, 0.25])), None];
        assert_eq!(hits, expected.repeat(1000));
    });
}

#[test]
fn instances_that_vulkan_forbids_are_refused() {
    let triangles = Triangles::indexed(&VERTICES, &[[0, 1, 2]]).unwrap();
    with_ray_tracing(|device| {
        let build = |instance| Peer::instanced(device, &[&triangles], &[instance]);
        assert!(matches!(build(Instance::new(1, IDENTITY)), Err(Error::InvalidArgument(_))));
        assert!(matches!(build(Instance::new(0, [[1.0; 4]; 3])), Err(Error::Unsupported(_))));
    });
}

#[test]
fn an_empty_mesh_blocks_nothing() {
    with_peer(&[], |device, peer| {
        let rays = PeerRays::upload(device, &[Ray::new([0.25, 0.25, 0.0], UP)]).unwrap();
        assert_eq!(answers(peer.occlusion_job(&rays)), [false]);
    });
}

#[test]
fn a_device_without_ray_tracing_is_refused() {
    let triangles = Triangles::indexed(&VERTICES, &[[0, 1, 2]]).unwrap();
    with_device(|device| {
        assert!(matches!(Peer::build(device, &triangles), Err(Error::Unsupported(_))));
    });
}
