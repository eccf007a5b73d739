//! Oriented nodes: every query, on closed meshes of slivers.

use crate::arrays::{array, assert_same_answers, flags, rays_of};
use crate::crossings::counts;
use crate::support::*;
use glam::{Vec2, Vec3};
use occlude_gpu::Gpu;
use occlude_harness::{Model, RaySet};
use occlude_pack::{BvhStats, Ray, Storage, Triangles};
use occlude_trace::arrays::{Array, Element, Operand, Results};
use std::f32::consts::TAU;

/// Along z, as CAD programs cut it: each side runs its length, and each cap is a fan.
fn cylinder(sides: u32, radius: f32, length: f32) -> Model {
    let rim = |step: u32, end: f32| {
        (radius * Vec2::from_angle((step % sides) as f32 / sides as f32 * TAU)).extend(end * length)
    };
    soup((0..sides).flat_map(|step| {
        let [a, b, c, d] =
            [(0, 0.0), (1, 0.0), (1, 1.0), (0, 1.0)].map(|it| rim(step + it.0, it.1));
        [[a, b, c], [a, c, d], [Vec3::ZERO, b, a], [length * Vec3::Z, d, c]]
    }))
}

fn pipe() -> Model {
    cylinder(128, 0.5, 10.0).rotated()
}

/// The coin's caps have AABBs without thickness, in any frame.
fn closed_meshes() -> [Model; 4] {
    let coin = cylinder(2000, 1.0, 0.25);
    [pipe(), pipe().far().unwrap(), coin.rotated(), coin]
}

#[track_caller]
fn assert_oriented(model: &Model) {
    let stats = BvhStats::measure(packed(model, Storage::Exact).bytes()).unwrap();
    assert!(4 * stats.oriented_nodes > stats.nodes, "{stats:?}");
}

/// Holds occlusion, closest hits and counts to the oracle. Returns the share that is blocked.
#[track_caller]
fn check_queries(device: &Gpu, model: &Model, rays: &[Ray]) -> f64 {
    assert_oriented(model);
    let hits = check_tree(device, model, Storage::Exact, rays);
    let oracle = model.oracle().unwrap();
    for counts in counts(device, &packed(model, Storage::Exact), rays) {
        assert_none_wrong("count", rays, &counts, |ray, count| oracle.judge_count(ray, count));
    }
    share(&Vec::from_iter(hits.iter().map(Option::is_some)))
}

/// A vertex, or a point on an edge.
fn point_on_edge(triangles: &Triangles, rng: &mut fastrand::Rng) -> Vec3 {
    let triangle = triangles.iter().nth(rng.usize(..triangles.len())).unwrap().map(Vec3::from);
    let (corner, along) = (rng.usize(..3), if rng.u8(..4) == 0 { 0.0 } else { rng.f32() });
    triangle[corner].lerp(triangle[(corner + 1) % 3], along)
}

#[test]
fn ordinary_rays_among_pipes_are_right() {
    let model = Model::pipes(30);
    let sets = [RaySet::Sun, RaySet::Ao, RaySet::Segments, RaySet::Axis];
    let rays = sets.map(|set| set.rays(&model, 500, 1).unwrap()).concat();
    assert!((0.1..0.9).contains(&with_device(|device| check_queries(device, &model, &rays))));
}

#[test]
fn no_aimed_ray_leaks_at_any_scale() {
    with_device(|device| {
        for model in closed_meshes() {
            let rays = leak_rays(&model, 10_000);
            for scale in [0, -40, 40].map(|power| 2f32.powi(power)) {
                let model = moved(&model, |vertex| vertex * scale);
                assert_oriented(&model);
                let scaled = |it: &Ray| ray(Vec3::from(it.origin) * scale, it.direction.into());
                let rays = Vec::from_iter(rays.iter().map(scaled));
                let (tracer, _) = tree(device, &model, Storage::Exact);
                assert_eq!(share(&tracer.occluded(&rays).unwrap()), 1.0, "at {scale}");
                assert!(tracer.closest(&rays).unwrap().iter().all(Option::is_some), "at {scale}");
                for counts in counts(device, &packed(&model, Storage::Exact), &rays) {
                    assert!(counts.iter().all(|count| count % 2 == 1), "at {scale}");
                }
            }
        }
    });
}

/// From afar, taking the ray to a frame rounds it by more than the AABBs are padded.
#[test]
fn rays_from_afar_cross_an_even_number_of_times() {
    with_device(|device| {
        for model in closed_meshes() {
            let triangles = model.triangles().unwrap();
            let rays = seeded(10_000, |rng| {
                let from = random_vector(rng).normalize() * 2f32.powi(rng.i32(5..20));
                ray(point_on_edge(&triangles, rng) + from, -from)
            });
            for counts in counts(device, &packed(&model, Storage::Exact), &rays) {
                assert_eq!(counts.iter().filter(|&count| count % 2 == 1).count(), 0);
                assert!(counts.iter().filter(|&&count| count > 0).count() > rays.len() / 2);
            }
        }
    });
}

#[test]
fn ranges_that_only_just_hold_a_hit_are_within_the_bound() {
    with_device(|device| {
        for model in closed_meshes() {
            let triangles = model.triangles().unwrap();
            let rays = seeded(1000, |rng| {
                let from = random_vector(rng) * 2f32.powi(rng.i32(-8..10));
                let [before, after] = [(); 2].map(|()| rng.f32() * 2f32.powi(-rng.i32(0..24)));
                ray(point_on_edge(&triangles, rng) + from, -from)
                    .with_range(1.0 - before, 1.0 + after)
            });
            assert!(check_queries(device, &model, &rays) > 0.3);
        }
    });
}

#[test]
fn the_largest_pipe_blocks_rays_from_beyond_the_largest_coordinates() {
    let model = moved(&pipe(), |vertex| vertex * 2f32.powi(56));
    let triangles = model.triangles().unwrap();
    let rays = seeded(500, |rng| {
        let from = random_vector(rng) * 2f32.powi(rng.i32(58..72));
        ray(point_on_edge(&triangles, rng) + from, -from * 2f32.powi(-rng.i32(0..100)))
    });
    assert!(with_device(|device| check_queries(device, &model, &rays)) > 0.5);
}

#[test]
fn points_in_a_pipe_are_inside() {
    let model = pipe();
    let (triangles, oracle) = (model.triangles().unwrap(), model.oracle().unwrap());
    let points = seeded(2000, |rng| {
        (point_on_edge(&triangles, rng) + (0.1 + rng.f32()) * Vec3::NEG_Z).to_array()
    });
    let inside = with_device(|it| tree(it, &model, Storage::Exact).0.contains(&points).unwrap());
    assert!(inside.iter().copied().eq(points.iter().map(|&point| oracle.contains(point))));
    assert!((0.1..0.9).contains(&share(&inside)));
}

#[test]
fn a_pipes_wall_is_seen_from_its_centre_and_hides_what_lies_beyond() {
    let (model, mut rng) = (pipe(), fastrand::Rng::with_seed(1));
    let triangles = model.triangles().unwrap();
    let centre = triangles.bounds().map(|[min, max]| Vec3::from(min).midpoint(max.into())).unwrap();
    let on_wall = [(); 500].map(|()| point_on_edge(&triangles, &mut rng));
    let beyond = on_wall.map(|point| centre.lerp(point, 1.01));
    let ends = Vec::from_iter(on_wall.into_iter().chain(beyond).map(<[f32; 3]>::from));
    let wanted = [[true; 500], [false; 500]].concat();
    with_device(|device| {
        let (tracer, _) = tree(device, &model, Storage::Exact);
        assert_eq!(tracer.visible(&[centre.into(); 1000], &ends).unwrap(), wanted);
        let ends = Operand::Array(array(device, &ends, Element::F32, [0, 0, 3]));
        let pairs = rays_of([1, 1, 1000], Operand::Constant(centre.as_dvec3().into()), ends, None);
        assert_eq!(flags(&tracer, &pairs, |to| Results::Visible(to)), wanted);
    });
}

#[test]
fn arrays_give_the_answers_of_rays() {
    let model = pipe();
    let triangles = model.triangles().unwrap();
    let rays = seeded(1000, |rng| {
        ray(point_on_edge(&triangles, rng) + random_vector(rng), random_vector(rng))
    });
    with_device(|device| {
        let (tracer, _) = tree(device, &model, Storage::Exact);
        let words = array(device, &rays, Element::F32, [0, 0, 8]);
        let [origins, directions] =
            [0, 4].map(|first| Operand::Array(Array { first, ..words.clone() }));
        assert_same_answers(&tracer, &rays_of([1, 1, 1000], origins, directions, None), &rays);
    });
}
