//! The BVH traversal: with work stealing, nested, at the ends of `f32`, and on bytes it must refuse.

#![allow(unsafe_code, reason = "runs the SPIR-V under test")]

use crate::meaning::seventy_thousand_in_one_box;
use crate::support::*;
use glam::Vec3;
use occlude_harness::Model;
use occlude_pack::{Hit, Ray, Scene, SceneOptions, Storage};
use occlude_shaders::ProgramId;
use occlude_shaders::layout::{BLOCKED, TRACE_GROUP, UNFINISHED};
use occlude_vk::{Error, Job};

/// Needles make long traversals with few hits, so a subtree that is lost changes an answer.
fn needles() -> Model {
    soup(seeded(3000, |rng| {
        let a = random_vector(rng);
        [a, a + 0.5 * random_vector(rng), a + 0.01 * random_vector(rng)]
    }))
}

#[test]
fn a_traversal_inside_another_leaves_its_stack_alone() {
    let model = needles();
    let rays = seeded(500, |rng| ray(random_vector(rng), random_vector(rng)));
    let opposite = |it: &Ray| ray(it.origin.into(), -Vec3::from(it.direction));
    let opposite: Vec<Ray> = rays.iter().map(opposite).collect();
    with_vulkan(|device| {
        let scene = packed(&model, Storage::Exact);
        // SAFETY: these are a whole scene's bytes.
        let answers: Vec<[u32; 2]> =
            unsafe { dispatch(device, ProgramId::ExampleNested, scene.bytes(), &rays) };
        let (tracer, _) = tree(device, &model, Storage::Exact);
        for (side, rays) in [&rays, &opposite].into_iter().enumerate() {
            let alone = tracer.occluded(rays).unwrap();
            assert!((0.1..0.9).contains(&share(&alone)));
            assert!(answers.iter().map(|both| both[side]).eq(alone.into_iter().map(u32::from)));
        }
    });
}

#[test]
fn a_segment_costs_the_same_given_by_tmin_as_by_its_origin() {
    let model = needles();
    // Short segments, on lines that have crossed most of the scene before they start.
    let by_tmin = seeded(2000, |rng| {
        let (start, direction) = (random_vector(rng), random_vector(rng).normalize());
        ray(start - 3.0 * direction, direction).with_range(3.0, 3.05)
    });
    let moved_up = |it: &Ray| {
        let direction = Vec3::from(it.direction);
        ray(Vec3::from(it.origin) + it.tmin * direction, direction).with_range(0.0, 0.05)
    };
    let by_origin: Vec<Ray> = by_tmin.iter().map(moved_up).collect();
    with_device(|device| {
        let (tracer, _) = tree(device, &model, Storage::Exact);
        let [by_tmin, by_origin] = [&by_tmin, &by_origin].map(|rays| {
            let work = run(occlude_harness::BvhJob::counters(
                device,
                &tracer,
                &device.upload(rays).unwrap(),
            ));
            work.iter().map(|ray| ray.nodes + ray.quads).sum::<u32>()
        });
        assert!(4 * by_tmin < 5 * by_origin, "{by_tmin} steps against {by_origin}");
    });
}

#[test]
fn a_range_that_only_just_holds_a_far_hit_finds_it() {
    // A tiled wall has flat AABBs that abut, which leave the slab test no room for error.
    let tile = |index: usize| {
        let corner = Vec3::new((index / 8) as f32, (index % 8) as f32, 0.0);
        let opposite = corner + Vec3::X + Vec3::Y;
        [[corner, corner + Vec3::X, opposite], [corner, opposite, corner + Vec3::Y]]
    };
    let rays = seeded(6000, |rng| {
        let seam = Vec3::new(rng.u8(1..8).into(), rng.u8(1..8).into(), 0.0);
        let (direction, t) = (random_vector(rng), 2f32.powf(14.0 * rng.f32()));
        let [before, after] = [(); 2].map(|()| 2f32.powi(-rng.i32(2..18)));
        let end = if rng.bool() { t * (1.0 + after) } else { f32::INFINITY };
        ray(seam - t * direction, direction).with_range(t * (1.0 - before), end)
    });
    let wall = soup((0..64).flat_map(tile));
    assert!(share(&with_device(|device| check(device, &wall, &rays))) > 0.99);
}

#[test]
fn work_stealing_agrees_with_the_include_on_incoherent_rays() {
    let model = needles();
    // Rays that end at once leave their lanes free to help, and the last wave is not full.
    let rays = seeded(10_001, |rng| {
        let whole = ray(random_vector(rng), random_vector(rng) * 2f32.powi(rng.i32(-2..3)));
        match rng.u8(..8) {
            0 => whole.with_range(0.0, 0.0),
            1 => Ray { direction: [f32::NAN; 3], ..whole },
            2 | 3 => whole.with_range(0.2 * rng.f32(), rng.f32()),
            _ => whole,
        }
    });
    with_device(|device| {
        for storage in [Storage::Exact, Storage::Compact] {
            let (tracer, oracle) = tree(device, &model, storage);
            let shared = tracer.occluded(&rays).unwrap();
            let plain = run(occlude_harness::BvhJob::include(
                device,
                &tracer,
                &device.upload(&rays).unwrap(),
            ));
            assert_eq!(shared.iter().zip(plain).position(|(&a, b)| a != b), None, "{storage:?}");
            assert_within_bound("work stealing", &oracle, &rays, &shared);
            assert!((0.1..0.9).contains(&share(&shared)));
        }
    });
}

#[test]
fn a_traversal_that_outlasts_a_loop_limit_gives_the_answer_or_an_error() {
    let long = |index: usize| {
        let (blocked, tilt) = (index.is_multiple_of(4), [0.15, -0.15][index % 2]);
        let middle = if blocked { Vec3::new(0.7, 0.3, 0.3) } else { Vec3::new(0.3, 0.7, 0.3) };
        let direction = Vec3::new(tilt, tilt, 1.0);
        (ray(middle - direction, direction), blocked)
    };
    let idle = (ray(Vec3::splat(5.0), Vec3::ONE), false);
    with_device(|device| {
        let (tracer, _) = tree(device, &seventy_thousand_in_one_box(), Storage::Exact);
        // Only some releases of lavapipe cut loops. Elsewhere the traversal must be seen to be long.
        let plain = occlude_harness::BvhJob::counters(
            device,
            &tracer,
            &device.upload(&[long(1).0]).unwrap(),
        )
        .unwrap();
        plain.time().unwrap();
        let cuts_loops = plain.answers().map(|work| assert!(work[0].steps > 65_535)).is_err();
        assert!(!cuts_loops || device.limits().loop_iterations < u32::MAX);
        // With every lane busy nothing is stolen, and with few the others take over.
        for busy_every in [1, 3, TRACE_GROUP as usize] {
            let lane =
                |index: usize| if index.is_multiple_of(busy_every) { long(index) } else { idle };
            let (rays, blocked): (Vec<Ray>, Vec<bool>) = (0..8).map(lane).unzip();
            let answers = tracer.occluded(&rays);
            if cuts_loops && busy_every == 1 {
                assert!(matches!(answers, Err(Error::Unfinished { .. })), "{answers:?}");
            } else if !(cuts_loops && matches!(answers, Err(Error::Unfinished { .. }))) {
                assert_eq!(answers, Ok(blocked), "one ray in {busy_every}");
            }
        }
    });
}

#[test]
fn rays_from_the_bottom_of_the_deepest_bvh_lose_no_subtree() {
    // Needles at every scale, whose boxes all hold the origin, so that the stack grows high.
    let mut needles = seeded(6000, |rng| {
        let (a, size) = (random_vector(rng), 2f32.powi(rng.i32(-40..58)));
        [a, -a + 0.5 * random_vector(rng), a + 0.002 * random_vector(rng)].map(|v| v * size)
    });
    needles.sort_by(|a, b| a[0].length().total_cmp(&b[0].length()));
    let aimed = |&[a, b, c]: &[Vec3; 3]| ray(Vec3::ZERO, a + b + c).with_range(0.0, 0.5);
    let rays: Vec<Ray> = needles.iter().take(200).map(aimed).collect();
    let hits = with_device(|device| check_tree(device, &soup(needles), Storage::Exact, &rays));
    assert!(hits.iter().all(Option::is_some));
}

#[test]
fn the_largest_coordinates_and_any_origin_or_speed_are_within_the_bound() {
    let size = 2f32.powi(59);
    let model = moved(&Model::blob(6, 1), |vertex| vertex * size);
    let rays = seeded(1500, |rng| {
        let target = (2.0 * size * random_vector(rng)).as_dvec3();
        let away = if rng.bool() { Vec3::AXES[rng.usize(..3)] } else { random_vector(rng) };
        let power = if rng.bool() { rng.i32(58..64) } else { rng.i32(64..128) };
        let origin = (target + away.as_dvec3() * 2f64.powi(power)).as_vec3();
        // The direction and the target's `t` both fit `f32`, and often only just.
        let t = 2f64.powi(rng.i32(power - 200..200).clamp(power - 127, 120));
        let direction = ((target - origin.as_dvec3()) / t).as_vec3();
        ray(origin, direction).with_range(0.0, if rng.bool() { t as f32 } else { f32::INFINITY })
    });
    assert!((0.1..0.9).contains(&share(&with_device(|device| check(device, &model, &rays)))));
}

#[test]
fn bytes_that_cannot_answer_a_query_leave_it_unfinished() {
    // From inside a closed mesh, in all directions.
    let model = Model::torus();
    let rays = leak_rays(&model, 70);
    with_device(|device| {
        for (storage, [occlusion, closest]) in [
            (Storage::Exact, [ProgramId::Tree, ProgramId::TreeClosest]),
            (Storage::Compact, [ProgramId::TreeCompact, ProgramId::TreeCompactClosest]),
        ] {
            let pack = |triangle_map| {
                let options = SceneOptions { storage, triangle_map };
                Scene::pack(&model.triangles().unwrap(), options).unwrap().bytes().to_vec()
            };
            let (mapped, unmapped) = (pack(true), pack(false));
            let mut next_version = mapped.clone();
            let tag = bytemuck::pod_read_unaligned::<u32>(&mapped[..4]) + 4;
            next_version[..4].copy_from_slice(&tag.to_ne_bytes());

            for (bytes, answer) in [(&unmapped, BLOCKED), (&next_version, UNFINISHED)] {
                for program in [occlusion, ProgramId::TreeInclude] {
                    // SAFETY: these are a whole scene's bytes.
                    let answers: Vec<u32> = unsafe { dispatch(device, program, bytes, &rays) };
                    assert_eq!(answers, vec![answer; rays.len()], "{program:?}");
                }
            }
            for (bytes, unfinished) in [(&mapped, false), (&unmapped, true), (&next_version, true)]
            {
                // SAFETY: as above.
                let hits: Vec<Hit> = unsafe { dispatch(device, closest, bytes, &rays) };
                assert!(hits.iter().all(|hit| (hit.triangle == UNFINISHED) == unfinished));
            }
        }
    });
}
