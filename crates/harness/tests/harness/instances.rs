//! An instanced scene answers as its flattened scene does.

#![allow(unsafe_code, reason = "runs the SPIR-V under test")]

use crate::crossings::triangulated;
use crate::fast_math;
use crate::support::*;
use fastrand::Rng;
use glam::{Affine3A, Mat3, Quat, Vec3};
use occlude_gpu::Gpu;
use occlude_harness::{BvhJob, Model, Oracle, Verdict};
use occlude_pack::{Geometry, Hit, Instance, Ray, Scene, Storage, Transform, world_vertex};
use occlude_shaders::ProgramId;
use occlude_shaders::layout::{BLOCKED, UNFINISHED};
use occlude_vk::Tracer;

pub fn rows(matrix: Mat3, translation: Vec3) -> Transform {
    [0, 1, 2].map(|row| matrix.row(row).extend(translation[row]).into())
}

pub fn random_turn(rng: &mut Rng) -> Mat3 {
    Mat3::from_quat(Quat::from_axis_angle(random_vector(rng).normalize(), 7.0 * rng.f32()))
}

pub fn instanced(mesh: &Model, instances: &[Instance]) -> Scene {
    let triangles = mesh.triangles().unwrap();
    Scene::instanced(&[Geometry::from(&triangles)], instances, Default::default()).unwrap()
}

/// Instance after instance, so that triangle `t` of instance `i` has the number `i * n + t`.
pub fn flattened(mesh: &Model, instances: &[Instance]) -> Model {
    let triangles = mesh.triangles().unwrap();
    soup(instances.iter().flat_map(|it| {
        triangles.iter().map(|triangle| triangle.map(|v| world_vertex(&it.transform, v).into()))
    }))
}

/// Rays at the flattened scene's vertices and edges, where a narrow AABB would lose a hit. Some
/// run along an axis of the world or of the triangle, and some start far away.
pub fn aimed_rays(flat: &Model, count: usize, size: f32) -> Vec<Ray> {
    let triangles = Vec::from_iter(flat.triangles().unwrap().iter());
    seeded(count, |rng| {
        let [a, b, c] = triangles[rng.usize(..triangles.len())].map(Vec3::from);
        let target = [a, a.lerp(b, rng.f32()), a.lerp(b.midpoint(c), rng.f32())][rng.usize(..3)];
        let normal = ((b - a) / size).cross((c - a) / size).normalize_or(Vec3::X);
        let direction =
            [random_vector(rng), Vec3::AXES[rng.usize(..3)], normal][rng.usize(..3)] * size;
        let t = 2f32.powf(12.0 * rng.f32().powi(3));
        let whole = ray(target - t * direction, direction);
        [whole, whole.with_range(0.99 * t, 1.01 * t), whole.with_range(0.0, 0.9 * t)]
            [rng.usize(..3)]
    })
}

/// Holds every query to the flattened scene, and returns the share of rays that are blocked.
#[track_caller]
fn check_flattened(
    device: &Gpu,
    who: &str,
    mesh: &Model,
    instances: &[Instance],
    size: f32,
) -> f64 {
    let (scene, flat) = (instanced(mesh, instances), flattened(mesh, instances));
    let (tracer, rays) = (Tracer::new(device, &scene).unwrap(), aimed_rays(&flat, 3000, size));
    let (flat_tracer, oracle) = tree(device, &flat, Storage::Exact);
    let blocked = tracer.occluded(&rays).unwrap();
    assert_within_bound(who, &oracle, &rays, &blocked);
    if let Some(blocked) = fast_math::occluded("instanced", scene.bytes(), &rays) {
        assert_within_bound(&format!("{who} under fast math"), &oracle, &rays, &blocked);
    }
    let each = mesh.triangles().unwrap().len() as u32;
    for (ray, found) in rays.iter().zip(tracer.closest_instance(&rays).unwrap()) {
        let hit = found.map(|it| Hit { triangle: it.instance * each + it.hit.triangle, ..it.hit });
        assert_ne!(oracle.judge_closest(ray, hit), Verdict::Wrong, "{who}: {hit:?} for {ray:?}");
    }
    // The same vertices meet the same test. Without an end near a hit, no answer may differ at all.
    let whole = Vec::from_iter(rays.iter().map(|it| it.with_range(0.0, f32::INFINITY)));
    let [counts, flat_counts] = [&tracer, &flat_tracer].map(|it| it.count(&whole).unwrap());
    let differs = counts.iter().zip(&flat_counts).position(|(a, b)| a != b);
    assert_eq!(differs.map(|at| (whole[at], counts[at], flat_counts[at])), None, "{who}");
    let whole = device.upload(&whole).unwrap();
    let [included, flat_included] =
        [&tracer, &flat_tracer].map(|it| run(BvhJob::include(device, it, &whole)));
    assert!(included == flat_included, "the include, {who}");
    share(&blocked)
}

#[test]
fn any_affine_transform_answers_as_the_flattened_scene() {
    // Its AABBs are flat and abut, so they have no slack to hide an error.
    let tile = |index: u8| {
        let corner = Vec3::new((index / 4).into(), (index % 4).into(), 0.0) / 4.0;
        [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y].map(|step| corner + step / 4.0)
    };
    let meshes = [triangulated((0..16).map(tile)), Model::blob(4, 1)];
    let squashed = |rng: &mut Rng, by: f32| {
        Mat3::from_diagonal(1.0 - Vec3::AXES[rng.usize(..3)] + by * Vec3::ONE)
    };
    /// A name, the instances' size, their spread in sizes, and their matrices.
    type Kind<'a> = (&'a str, f32, f32, &'a dyn Fn(&mut Rng) -> Mat3);
    let kinds: [Kind; 9] = [
        ("turned", 1.0, 3.0, &random_turn),
        ("far out", 1.0, 3000.0, &random_turn),
        ("tiny", 1e-11, 3.0, &random_turn),
        ("huge", 1e11, 3.0, &random_turn),
        ("mirrored", 1.0, 3.0, &|rng| -random_turn(rng)),
        ("sheared", 1.0, 3.0, &|rng| {
            Mat3::from_cols(random_vector(rng), random_vector(rng), random_vector(rng))
        }),
        ("nearly flat", 1.0, 3.0, &|rng| {
            let by = 10f32.powi(-rng.i32(2..12));
            random_turn(rng) * squashed(rng, by) * random_turn(rng)
        }),
        ("flat", 1.0, 3.0, &|rng| random_turn(rng) * squashed(rng, 0.0)),
        ("some without size", 1.0, 3.0, &|rng| random_turn(rng) * f32::from(rng.u8(..2))),
    ];
    with_device(|device| {
        for (name, size, spread, matrix) in kinds {
            let instance = |rng: &mut Rng| {
                Instance::new(0, rows(matrix(rng) * size, random_vector(rng) * spread * size))
            };
            for mesh in &meshes {
                let who = format!("{name} instances of {}", mesh.name);
                let blocked = check_flattened(device, &who, mesh, &seeded(30, instance), size);
                assert!((0.1..0.9).contains(&blocked), "{who}: {blocked}");
            }
        }
    });
}

pub fn crowd() -> (Model, Vec<Instance>, Vec<Ray>) {
    let instance = |rng: &mut Rng| {
        Instance::new(0, rows(random_turn(rng), 6.0 * random_vector(rng))).with_mask(rng.u32(..4))
    };
    let rays = seeded(3000, |rng| ray(6.0 * random_vector(rng), random_vector(rng)));
    (Model::blob(4, 1), seeded(200, instance), rays)
}

#[test]
fn a_ray_meets_only_the_instances_that_share_a_bit_with_its_mask() {
    let (mesh, instances, rays) = crowd();
    with_device(|device| {
        let tracer = Tracer::new(device, &instanced(&mesh, &instances)).unwrap();
        for mask in [1, 2, 3, 4] {
            let met = Vec::from_iter(instances.iter().copied().filter(|it| it.mask & mask != 0));
            let (alone, masked) =
                (tree(device, &flattened(&mesh, &met), Storage::Exact).0, tracer.with_mask(mask));
            assert!(masked.occluded(&rays) == alone.occluded(&rays), "mask {mask}");
            assert!(masked.count(&rays) == alone.count(&rays), "mask {mask}");
            assert_eq!(share(&alone.occluded(&rays).unwrap()) > 0.2, mask != 4);
            assert_eq!(share(&alone.with_mask(0).occluded(&rays).unwrap()), 0.0);
        }
    });
}

#[test]
fn a_top_level_without_instances_blocks_nothing() {
    let (mesh, _, rays) = crowd();
    with_device(|device| {
        for instances in [&[][..], &[Instance::new(0, rows(Mat3::ZERO, Vec3::ONE))]] {
            let tracer = Tracer::new(device, &instanced(&mesh, instances)).unwrap();
            assert_eq!(tracer.occluded(&rays[..70]), Ok(vec![false; 70]));
        }
    });
}

#[test]
fn new_transforms_answer_as_a_scene_packed_with_them() {
    let (mesh, instances, rays) = crowd();
    let mut scene = instanced(&mesh, &instances);
    let moved = |it: &Instance| {
        let turn = Affine3A::from_rotation_y(1.0);
        let place = turn.transform_point3(it.transform.map(|row| row[3]).into());
        Instance { transform: rows(Mat3::IDENTITY, place), ..*it }
    };
    let moved = Vec::from_iter(instances.iter().map(moved));
    with_device(|device| {
        let hits =
            |scene: &Scene| Tracer::new(device, scene).unwrap().closest_instance(&rays).unwrap();
        let before = hits(&scene);
        scene.set_transforms(&Vec::from_iter(moved.iter().map(|it| it.transform))).unwrap();
        assert!(hits(&scene) == hits(&instanced(&mesh, &moved)) && hits(&scene) != before);
    });
}

#[test]
fn a_ray_lifted_off_an_instance_clears_it() {
    let (mesh, _, _) = crowd();
    let instance =
        |rng: &mut Rng| Instance::new(0, rows(-random_turn(rng) * 0.1, 100.0 * random_vector(rng)));
    let instances = seeded(20, instance);
    let (scene, flat) = (instanced(&mesh, &instances), flattened(&mesh, &instances));
    let triangles = Vec::from_iter(flat.triangles().unwrap().iter());
    let (plain, lifted): (Vec<Ray>, Vec<Ray>) = seeded(2000, |rng| {
        let triangle = triangles[rng.usize(..triangles.len())];
        let [a, b, c] = triangle.map(Vec3::from);
        let normal = (b - a).cross(c - a).normalize();
        let short = ray((a + b + c) / 3.0, normal + 0.5 * random_vector(rng)).with_range(0.0, 1e-4);
        (short, scene.lift(short, triangle))
    })
    .into_iter()
    .unzip();
    with_device(|device| {
        let tracer = Tracer::new(device, &scene).unwrap();
        assert!(share(&tracer.occluded(&plain).unwrap()) > 0.2);
        assert_eq!(share(&tracer.occluded(&lifted).unwrap()), 0.0);
    });
}

#[test]
fn the_include_takes_a_filter_and_a_mask_for_each_ray() {
    let (mesh, instances, rays) = crowd();
    let each = mesh.triangles().unwrap().len();
    // What `filter.hlsl` leaves of a triangle: where the second vertex weighs less than the third.
    let solid = |mask: u32| {
        let flat = flattened(&mesh, &instances);
        let kept = |(number, triangle): (usize, [[f32; 3]; 3])| {
            let ([a, b, c], instance) = (triangle.map(Vec3::from), number / each);
            let b = if instance & number & 1 == 1 { b.midpoint(c) } else { b };
            if instances[instance].mask & mask == 0 { [a; 3] } else { [a, b, c] }
        };
        soup(flat.triangles().unwrap().iter().enumerate().map(kept))
    };
    with_vulkan(|device| {
        let scene = instanced(&mesh, &instances);
        // SAFETY: these are a whole scene's bytes.
        let answers: Vec<[u32; 8]> =
            unsafe { dispatch(device, ProgramId::ExampleFilter, scene.bytes(), &rays) };
        for mask in 0..4 {
            let (tracer, _) = tree(device, &solid(mask), Storage::Exact);
            let (counts, hits) = (tracer.count(&rays).unwrap(), tracer.closest(&rays).unwrap());
            for at in (mask as usize..rays.len()).step_by(4) {
                let [blocked, count, instance, index, x, y, z, _] = answers[at];
                assert_eq!(
                    [blocked, count],
                    [hits[at].is_some().into(), counts[at]],
                    "{:?}",
                    rays[at]
                );
                let number = (index != Hit::NO_TRIANGLE).then(|| instance * each as u32 + index);
                assert_eq!(number, hits[at].map(|hit| hit.triangle));
                let moved = world_vertex(&instances[instance as usize].transform, rays[at].origin);
                assert_eq!([x, y, z], moved.map(f32::to_bits));
            }
        }
    });
}

#[test]
fn the_include_reads_instances_only_where_asked_to_and_then_plain_scenes_too() {
    let (mesh, instances, rays) = crowd();
    let flat = flattened(&mesh, &instances);
    let oracle = Oracle::new(&flat.triangles().unwrap());
    with_device(|device| {
        let words = |program, scene: Scene| -> Vec<u32> {
            // SAFETY: these are a whole scene's bytes.
            unsafe { dispatch(device, program, scene.bytes(), &rays) }
        };
        assert_eq!(
            words(ProgramId::TreeInclude, instanced(&mesh, &instances)),
            vec![UNFINISHED; rays.len()]
        );
        let plain = words(ProgramId::TreeInstancedInclude, packed(&flat, Storage::Exact));
        let blocked = Vec::from_iter(plain.iter().map(|&word| word == BLOCKED));
        assert_within_bound("a plain scene", &oracle, &rays, &blocked);
    });
}
