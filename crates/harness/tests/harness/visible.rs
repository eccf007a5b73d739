//! `visible`: the surfaces that a segment's ends lie on do not block it, and all others do.

use crate::crossings::{box_faces, triangulated};
use crate::fast_math;
use crate::support::*;
use fastrand::Rng;
use glam::{Quat, Vec3};
use occlude_gpu::Gpu;
use occlude_harness::Model;
use occlude_pack::{Ray, Storage};

/// A point of a triangle, computed in `f32` as a shader would. Some lie on edges and vertices.
fn point_on(model: &Model, rng: &mut Rng) -> (Vec3, Vec3) {
    let triangles = model.triangles().unwrap();
    let [a, b, c] = triangles.iter().nth(rng.usize(..triangles.len())).unwrap().map(Vec3::from);
    let [u, v] = [(); 2].map(|()| if rng.u8(..8) == 0 { 0.0 } else { rng.f32() });
    (a.lerp(b.lerp(c, v), u), (b - a).cross(c - a).normalize())
}

/// Checks both ways round, and returns the share that plain occlusion would have got wrong.
#[track_caller]
fn assert_visible(device: &Gpu, model: &Model, pairs: &[(Vec3, Vec3)], expected: bool) -> f64 {
    let both_ways = pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let (from, to): (Vec<_>, Vec<_>) = both_ways.map(|(a, b)| (a.to_array(), b.to_array())).unzip();
    let rays = Vec::from_iter(from.iter().zip(&to).map(|(&a, &b)| Ray::between(a, b)));
    for storage in [Storage::Exact, Storage::Compact] {
        let answers = tree(device, model, storage).0.visible(&from, &to).unwrap();
        let wrong = answers.iter().position(|&visible| visible != expected);
        assert_eq!(wrong.map(|at| rays[at]), None, "{storage:?}");
        let words = fast_math::words("visible", packed(model, storage).bytes(), &rays);
        assert!(words.into_iter().flatten().all(|word| word == u32::from(expected)), "fast math");
    }
    share(&tree(device, model, Storage::Exact).0.occluded(&rays).unwrap())
}

fn turned_room(place: Vec3, size: f32) -> Model {
    let turn = Quat::from_axis_angle(Vec3::new(3.0, 1.0, 2.0).normalize(), 0.5);
    moved(&triangulated(box_faces(-Vec3::ONE, Vec3::ONE)), |v| (turn * v + place) * size)
}

#[test]
fn points_on_the_walls_of_a_room_see_each_other() {
    with_device(|device| {
        for (place, size) in [(0.0, 1.0), (300.0, 1.0), (2.0, 1e-12), (2.0, 1e12)] {
            let (room, unit) = (turned_room(Vec3::splat(place), size), 1.0 / size);
            let pairs = seeded(2000, |rng| [(); 2].map(|()| point_on(&room, rng).0));
            // A segment within a wall is on a silhouette, where either answer is right.
            let centre = Vec3::splat(place * size);
            let turn = Quat::from_axis_angle(Vec3::new(3.0, 1.0, 2.0).normalize(), -0.5);
            let crosses_the_room = |[a, b]: &[Vec3; 2]| {
                (turn * ((a.midpoint(*b) - centre) * unit)).abs().max_element() < 0.9
            };
            let pairs = pairs.into_iter().filter(crosses_the_room).map(|[a, b]| (a, b));
            assert!(assert_visible(device, &room, &Vec::from_iter(pairs), true) > 0.3);
        }
    });
}

#[test]
fn a_point_on_a_face_is_seen_at_a_grazing_angle() {
    let sheet = moved(&soup([Vec3::AXES]), |v| 3.0 * v + 7.0);
    let pairs = seeded(2000, |rng| {
        let (point, normal) = point_on(&sheet, rng);
        (point, point + normal.cross(random_vector(rng)) + normal * 2f32.powi(-rng.i32(0..30)))
    });
    assert!(with_device(|device| assert_visible(device, &sheet, &pairs, true)) > 0.2);
}

#[test]
fn a_closed_surface_hides_all_that_does_not_lie_on_it() {
    let model = Model::torus();
    let aimed = leak_rays(&model, 8000);
    let ends = aimed.iter().filter(|it| it.tmax.is_finite()).map(|it| {
        let origin = Vec3::from(it.origin);
        (origin, origin + it.tmax * Vec3::from(it.direction))
    });
    // Just behind a wall, and in the plane of a floor but beside it.
    let wall = soup([Vec3::AXES]);
    let behind = seeded(500, |rng| {
        let middle = point_on(&wall, rng).0.lerp(Vec3::splat(1.0 / 3.0), 0.5);
        (middle - 1e-3, middle + 2.0 + random_vector(rng))
    });
    let floor = soup([[Vec3::ZERO, Vec3::X, Vec3::Y]]);
    let skimming = [(Vec3::new(0.9, 0.9, 1e-7), Vec3::new(-0.3, -0.5, -1e-7))];
    with_device(|device| {
        assert_visible(device, &model, &Vec::from_iter(ends), false);
        assert_visible(device, &wall, &behind, false);
        assert_visible(device, &floor, &skimming, false);
    });
}
