//! The oracle, on cases whose answers are known without it.

use occlude_harness::{LeakRays, Model, Oracle, Verdict};
use occlude_pack::{Hit, Ray, Triangles};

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
    for model in [Model::torus(), Model::torus().far().unwrap(), Model::blob(12, 3)] {
        let oracle = Oracle::new(&model.triangles().unwrap());
        for ray in LeakRays::new(&model.name, &oracle, 1).unwrap().batch(0..2000) {
            assert_eq!(oracle.judge(&ray, false), Verdict::Wrong, "{}: {ray:?}", model.name);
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
