//! Pins the BVH's quality. Lower a limit when the builder improves.

use crate::meshes::*;
use glam::Vec3;
use occlude_pack::{BvhStats, Storage};

/// Three storeys: large floors and walls, among small bumpy objects.
fn building() -> Vec<Triangle> {
    let mut rng = fastrand::Rng::with_seed(1);
    let panel = |corner: Vec3, u: Vec3, v: Vec3| {
        [[corner, corner + u, corner + v], [corner + u + v, corner + v, corner + u]]
            .map(|triangle| triangle.map(Into::into))
    };
    let mut triangles = Vec::new();
    for storey in (0..3).map(|storey| Vec3::Z * 3.0 * storey as f32) {
        triangles.extend(panel(storey, Vec3::X * 20.0, Vec3::Y * 12.0));
        for wall in (0..5).map(|wall| storey + Vec3::X * 5.0 * wall as f32) {
            triangles.extend(panel(wall, Vec3::Y * 12.0, Vec3::Z * 3.0));
        }
        for _ in 0..20 {
            let at = storey + Vec3::new(rng.f32() * 19.0, rng.f32() * 11.0, rng.f32() * 2.0);
            triangles.extend(moved(&hills(10), |vertex| at + vertex));
        }
    }
    triangles
}

#[track_caller]
fn assert_costs(triangles: &[Triangle], [sah, any_hit]: [f64; 2]) {
    let stats = BvhStats::measure(pack(triangles, Storage::Exact).bytes()).unwrap();
    let is_near = |cost: f64, pinned: f64| (0.95 * pinned..1.02 * pinned).contains(&cost);
    assert!(is_near(stats.sah_cost, sah) && is_near(stats.any_hit_cost, any_hit), "{stats:?}");
}

/// Needs reinsertion for the walls.
#[test]
fn a_building_keeps_its_costs() {
    assert_costs(&building(), [9.54, 2.73]);
}

/// Needs pre-splitting for the cables, and the child order to try the solid terrain before the sparse trees.
#[test]
fn a_landscape_keeps_its_costs() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut point = || Vec3::new(rng.f32() * 4.0, rng.f32() * 4.0, rng.f32() * 2.0);
    let mut triangles = hills(40);
    for _ in 0..20 {
        let (tree, from, to) = (point(), point(), point());
        let leaf = |[a, b, c]: Triangle| {
            [a, b, c].map(|v| (tree + Vec3::from(a).lerp(v.into(), 0.05)).into())
        };
        triangles.extend(soup(200, 0..=0).into_iter().map(leaf));
        triangles.push([from, to, to + Vec3::Z * 0.01].map(Into::into));
    }
    assert_costs(&triangles, [14.37, 11.32]);
}

#[test]
fn the_costs_of_two_distant_squares_follow_from_their_areas() {
    let square = |z: f32| {
        [[0.0, 0.0], [1.0, 1.0]].map(|p| [p, [1.0, 0.0], [0.0, 1.0]].map(|[x, y]| [x, y, z]))
    };
    // The scene's half area is 1 + 2 * 2, so a ray hits each square once in five.
    assert_costs(&[square(0.0), square(2.0)].concat(), [1.0 + 0.2 + 0.2, 1.0 + 0.2 + 0.8 * 0.2]);
}
