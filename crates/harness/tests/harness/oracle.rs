//! The oracle, on cases whose answers are known without it.

use crate::support::{random_vector, ray, seeded, soup};
use glam::Vec3;
use occlude_harness::{Error, LeakRays, Model, Oracle, Verdict};
use occlude_pack::{Hit, IDENTITY, Instance, Ray, Triangles, world_vertex};
use occlude_vk::InstanceHit;

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
const BOUND: f32 = Oracle::ROUNDING as f32;

fn square() -> Oracle {
    Oracle::new(&Triangles::indexed(&SQUARE, &[[0, 1, 2], [0, 2, 3]]).unwrap())
}

fn down(x: f32, y: f32) -> Ray {
    Ray::new([x, y, 1.0], [0.0, 0.0, -1.0])
}

#[test]
fn decides_what_f64_cannot() {
    // The ray passes 2^-100 from an edge whose ends are 1 away.
    let tiny = 2f32.powi(-100);
    let past_edge = |dx| Ray::new([0.0, 0.5, 1.0], [dx, 0.0, -1.0]);
    assert!(square().occluded(&past_edge(tiny)));
    assert!(square().occluded(&past_edge(0.0)));
    assert!(!square().occluded(&past_edge(-tiny)));
    let half = Oracle::new(&Triangles::indexed(&SQUARE, &[[0, 1, 2]]).unwrap());
    let past_diagonal = |dx| Ray::new([0.5, 0.5, 1.0], [dx, 0.0, -1.0]);
    assert!(half.occluded(&past_diagonal(tiny)));
    assert!(!half.occluded(&past_diagonal(-tiny)));
}

#[test]
fn the_bound_excuses_a_silhouette_and_no_more() {
    let judge = |x, blocked| square().judge(&down(x, 0.5), blocked);
    assert_eq!(judge(-0.9 * BOUND, true), Verdict::WithinBound);
    assert_eq!(judge(-1.1 * BOUND, true), Verdict::Wrong);
    assert_eq!(judge(0.9 * BOUND, false), Verdict::WithinBound);
    assert_eq!(judge(1.1 * BOUND, false), Verdict::Wrong);
    assert_eq!(judge(0.9 * BOUND, true), Verdict::Exact);
}

#[test]
fn the_bound_excuses_the_ends_of_the_range_and_no_more() {
    // The plane may move by one bound, and the end by another.
    let judge = |tmax, blocked| square().judge(&down(0.7, 0.2).with_range(0.0, tmax), blocked);
    assert_eq!(judge(1.0, false), Verdict::Exact);
    assert_eq!(judge(1.0 - 1.75 * BOUND, true), Verdict::WithinBound);
    assert_eq!(judge(1.0 - 2.25 * BOUND, true), Verdict::Wrong);
    assert_eq!(judge(1.0 + 1.75 * BOUND, false), Verdict::WithinBound);
    assert_eq!(judge(1.0 + 2.25 * BOUND, false), Verdict::Wrong);
}

#[test]
fn the_bound_never_excuses_a_leak() {
    assert_eq!(square().judge(&down(0.5, 0.5), false), Verdict::Wrong);
    let meshes = [Model::torus(), Model::torus().far().unwrap(), Model::blob(12, 3)];
    for model in meshes.into_iter().chain(Model::rooms()) {
        let oracle = model.oracle().unwrap();
        for ray in LeakRays::new(&model.name, &oracle, 1).unwrap().batch(0..1000) {
            assert_eq!(oracle.judge(&ray, false), Verdict::Wrong, "{}: {ray:?}", model.name);
            let count = oracle.count(&ray);
            assert_eq!(count % 2, 1, "{}: {ray:?}", model.name);
            assert_eq!(oracle.judge_count(&ray, count + 1), Verdict::Wrong, "{ray:?}");
        }
    }
}

#[test]
fn a_coplanar_ray_may_be_blocked_only_where_it_meets_the_triangle() {
    let along = |y| Ray::new([-1.0, y, 0.0], [1.0, 0.0, 0.0]);
    assert_eq!(square().judge(&along(0.5), true), Verdict::WithinBound);
    assert_eq!(square().judge(&along(1.001), true), Verdict::Wrong);
}

#[test]
fn a_closest_hit_is_judged_on_every_field() {
    let vertices = [SQUARE, SQUARE.map(|[x, y, _]| [x, y, -1.0])].concat();
    let oracle = Oracle::new(&Triangles::indexed(&vertices, &[[4, 5, 6], [0, 1, 2]]).unwrap());
    let ray = down(0.75, 0.25);
    let hit = Hit { t: 1.0, triangle: 1, barycentrics: [0.5, 0.25] };
    assert_eq!(oracle.closest(&ray), Some(hit));
    assert_eq!(oracle.judge_closest(&ray, Some(hit)), Verdict::Exact);
    for wrong in [
        None,
        Some(Hit { t: 1.0001, ..hit }),
        Some(Hit { t: 0.9999, ..hit }),
        Some(Hit { triangle: 0, ..hit }),
        Some(Hit { triangle: 2, ..hit }),
        Some(Hit { t: 2.0, triangle: 0, ..hit }),
        Some(Hit { barycentrics: [0.25, 0.5], ..hit }),
    ] {
        assert_eq!(oracle.judge_closest(&ray, wrong), Verdict::Wrong, "{wrong:?}");
    }
}

#[test]
fn a_crossing_counts_once_and_only_a_rim_is_in_doubt() {
    let fan = [SQUARE.as_slice(), &[[0.5, 0.5, 0.0]]].concat();
    let indices = [[0, 1, 4], [2, 1, 4], [2, 3, 4], [3, 0, 4]];
    let oracle = Oracle::new(&Triangles::indexed(&fan, &indices).unwrap());
    let verdicts = |ray| [0, 1, 2].map(|count| oracle.judge_count(&ray, count));
    for through in [down(0.5, 0.5), down(0.25, 0.25), down(0.5, 0.25)] {
        assert_eq!(verdicts(through), [Verdict::Wrong, Verdict::Exact, Verdict::Wrong]);
    }
    assert_eq!(oracle.judge_count(&down(0.5, 0.25), 3), Verdict::Wrong);
    for unsure in [down(0.9 * BOUND, 0.5), down(0.5, 0.25).with_range(0.0, 1.0 + BOUND)] {
        assert_eq!(verdicts(unsure), [Verdict::WithinBound, Verdict::Exact, Verdict::Wrong]);
    }
}

#[test]
fn a_surface_that_an_end_lies_on_hides_nothing() {
    let verdicts = |end: f32| {
        [true, false]
            .map(|visible| square().judge_visible(&down(0.7, 0.2).with_range(0.0, end), visible))
    };
    assert_eq!(verdicts(1f32.next_up()), [Verdict::Exact, Verdict::Wrong]);
    assert_eq!(verdicts(1.0 + 8.0 * BOUND), [Verdict::WithinBound, Verdict::Exact]);
    assert_eq!(verdicts(1.0 + 32.0 * BOUND), [Verdict::Wrong, Verdict::Exact]);
}

#[test]
fn instances_answer_as_their_flattened_scene() {
    let models = [Model::torus(), Model::blob(3, 1)];
    let [torus, blob] = models.each_ref().map(|model| model.triangles().unwrap());
    let mut number = 0;
    let instances = seeded(30, |rng| {
        // Sheared and mirrored, and far enough away to round by more than the bound.
        let mut transform =
            [(); 3].map(|()| random_vector(rng).extend(3000.0 + 4.0 * rng.f32()).into());
        number += 1;
        match number % 10 {
            0 => transform[1] = [0.0, 0.0, 0.0, 3001.0],
            1 => transform = transform.map(|row| [0.0, 0.0, 0.0, row[3]]),
            _ => {}
        }
        Instance::new(number % 2, transform).with_mask(1 << (number % 3))
    });
    let meshes = [&torus, &blob];
    let oracle = Oracle::instanced(&meshes, &instances).unwrap().with_mask(0b101);
    let (mut names, mut triangles) = (vec![], vec![]);
    for (index, instance) in (0..).zip(&instances).filter(|(_, it)| it.mask != 0b010) {
        for (triangle, vertices) in (0..).zip(meshes[instance.mesh as usize].iter()) {
            names.push((index, triangle));
            triangles.push(vertices.map(|v| Vec3::from(world_vertex(&instance.transform, v))));
        }
    }
    let flat = soup(triangles.clone()).oracle().unwrap();
    let at_vertices = seeded(2000, |rng| {
        let offset = random_vector(rng) * 2.0;
        let target = triangles[rng.usize(..triangles.len())][0];
        ray(target + offset, target - (target + offset))
    });
    for ray in at_vertices {
        assert_eq!(oracle.count(&ray), flat.count(&ray), "{ray:?}");
        let hit = oracle.closest_instance(&ray);
        assert_eq!(hit.map(|it| it.hit.t), flat.closest(&ray).map(|hit| hit.t), "{ray:?}");
        let Some(InstanceHit { hit, instance }) = hit else { continue };
        let triangle = names.iter().position(|&it| it == (instance, hit.triangle)).unwrap() as u32;
        assert_ne!(flat.judge_closest(&ray, Some(Hit { triangle, ..hit })), Verdict::Wrong);
    }
}

#[test]
fn a_hit_must_name_an_instance_that_the_ray_meets() {
    let triangles = Triangles::indexed(&SQUARE, &[[0, 1, 2]]).unwrap();
    let mut lowered = IDENTITY;
    lowered[2][3] = -1.0;
    let instances = [(IDENTITY, 1), (lowered, 2), (lowered, 4)];
    let instances = instances.map(|(transform, mask)| Instance::new(0, transform).with_mask(mask));
    let oracle = Oracle::instanced(&[&triangles], &instances).unwrap();
    let hit = Hit { t: 2.0, triangle: 0, barycentrics: [0.5, 0.25] };
    let judge = |mask, instance| {
        let hit = Some(InstanceHit { hit, instance });
        oracle.with_mask(mask).judge_closest_instance(&down(0.75, 0.25), hit)
    };
    assert_eq!(judge(2, 1), Verdict::Exact);
    assert_eq!([judge(3, 1), judge(2, 0), judge(2, 2), judge(2, 3)], [Verdict::Wrong; 4]);
    assert!(!square().with_mask(0).occluded(&down(0.75, 0.25)));
    assert!(matches!(Oracle::instanced(&[], &instances), Err(Error::BadInstance(0))));
}
