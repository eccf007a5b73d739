//! What a query means, point by point, for occlusion and for the closest hit.

use crate::support::*;
use glam::Vec3;
use occlude_harness::{Model, RaySet};
use occlude_pack::flat::Kernel;
use occlude_pack::{Error, Ray, Storage, Triangles};

#[test]
fn ordinary_rays_are_right() {
    let model = Model::blob(10, 1).tiled(2).unwrap();
    let sets = [RaySet::Sun, RaySet::Ao, RaySet::Segments, RaySet::Axis];
    let rays = sets.map(|set| set.rays(&model, 1500, 1).unwrap()).concat();
    let answers = with_device(|device| check(device, &model, &rays));
    assert!((0.1..0.9).contains(&share(&answers)));
}

#[test]
fn the_range_is_open_and_in_units_of_the_direction() {
    let wall =
        soup([[Vec3::new(-9.0, -9.0, 8.0), Vec3::new(9.0, -9.0, 8.0), Vec3::new(0.0, 9.0, 8.0)]]);
    let (inf, tiny) = (f32::INFINITY, 1e-30);
    // The wall is at t = 2 from either side, and at t = -2 when the ray leaves it.
    let ranges =
        [(0.0, inf), (-5.0, 2.001), (1.999, 3.0), (-inf, inf), (-0.0, f32::MAX), (tiny, 3.0)];
    let empty = [
        (0.0, 2.0),
        (2.0, inf),
        (3.0, 1.0),
        (2.0, 2.0),
        (-3.0, -1.0),
        (inf, inf),
        (0.0, tiny),
        (0.0, -0.0),
    ];
    let (mut rays, mut expected) = (vec![], vec![]);
    for (z, speed, towards) in
        [(0.0, 4.0, true), (16.0, -4.0, true), (0.0, -4.0, false), (8.0, 4.0, false)]
    {
        for (number, &(tmin, tmax)) in ranges.iter().chain(&empty).enumerate() {
            rays.push(ray(Vec3::Z * z, Vec3::Z * speed).with_range(tmin, tmax));
            expected.push(towards && number < ranges.len());
        }
    }
    assert_eq!(with_device(|device| check(device, &wall, &rays)), expected);
}

#[test]
fn slivers_and_grazing_rays_are_within_the_bound_up_to_the_ends_of_the_range() {
    let slivers = seeded(60, |rng| {
        let (a, b) = (random_vector(rng), random_vector(rng));
        [a, b, a.lerp(b, rng.f32()) + random_vector(rng) * 2f32.powi(-rng.i32(0..26))]
    });
    let rays = seeded(8000, |rng| {
        let [a, b, c] = slivers[rng.usize(..slivers.len())];
        let target = a.lerp(b.lerp(c, rng.f32()), rng.f32());
        let in_plane = (b - a) * (rng.f32() - 0.5) + (c - a) * (rng.f32() - 0.5);
        let direction = in_plane + random_vector(rng) * 2f32.powi(-rng.i32(0..24));
        let margin = 2f32.powi(-rng.i32(1..24));
        ray(target - direction, direction)
            .with_range(1.0 - margin * rng.f32(), 1.0 + margin * rng.f32())
    });
    let answers = with_device(|device| check(device, &soup(slivers), &rays));
    assert!((0.05..0.95).contains(&share(&answers)));
}

#[test]
fn scaling_by_a_power_of_two_changes_no_answer() {
    // With triangles missing, rays aimed at edges are on silhouettes, where rounding decides.
    let closed = Model::blob(6, 1);
    let rays = leak_rays(&closed, 1500);
    let model = Model { indices: closed.indices.iter().copied().step_by(2).collect(), ..closed };
    with_device(|device| {
        let at_scale = |power| {
            let scale = 2f32.powi(power);
            let scaled = |it: &Ray| Ray {
                origin: it.origin.map(|x| x * scale),
                direction: it.direction.map(|x| x * scale),
                ..*it
            };
            check(device, &moved(&model, |v| v * scale), &Vec::from_iter(rays.iter().map(scaled)))
        };
        let unscaled = at_scale(0);
        assert!((0.1..0.9).contains(&share(&unscaled)));
        for power in [-40, 40] {
            assert!(at_scale(power) == unscaled, "at 2^{power}");
        }
    });
}

#[test]
fn rays_in_the_faces_of_flat_boxes_are_ordinary_with_either_zero() {
    // Unit squares across each axis. Every ray runs along the lattice that their edges lie on.
    let squares = seeded(150, |rng| {
        let (corner, axis) = ((3.0 * random_vector(rng)).round(), rng.usize(..3));
        let (u, v) = (Vec3::AXES[axis], Vec3::AXES[(axis + 1) % 3]);
        [[corner, corner + u, corner + u + v], [corner, corner + u + v, corner + v]]
    });
    let positive = seeded(3000, |rng| {
        let direction = random_vector(rng).round() + 0.0;
        ray((7.0 * random_vector(rng)).round() / 2.0 + 0.0 - direction / 4.0, direction)
    });
    let negate_zeros = |v: [f32; 3]| v.map(|x| if x == 0.0 { -0.0 } else { x });
    let negative =
        positive.iter().map(|it| Ray::new(negate_zeros(it.origin), negate_zeros(it.direction)));
    let rays: Vec<Ray> = positive.iter().copied().chain(negative).collect();
    let model = soup(squares.into_iter().flatten());
    let answers = with_device(|device| check(device, &model, &rays));
    assert!(answers[..3000] == answers[3000..]);
    // Nothing here is rounded, so even a ray through an outer edge is answered exactly.
    let oracle = occlude_harness::Oracle::new(&model.triangles().unwrap());
    let missed =
        rays.iter().zip(&answers).find(|&(ray, &blocked)| oracle.occluded(ray) && !blocked);
    assert_eq!(missed, None);
    assert!((0.1..0.9).contains(&share(&answers)));
}

/// A collinear, a point-like and an ordinary triangle, with rays that are aimed past the end of
/// the first, at the second, and through the plane of the third but well clear of it.
pub fn rays_clear_of_flat_triangles() -> (Model, Vec<Ray>) {
    let (start, step) = (Vec3::new(0.5, 0.25, 12.0), Vec3::new(0.75, 0.375, 0.1875));
    let point = Vec3::new(0.25, 1.0, -9.0);
    let (u, v) = (Vec3::new(1.0, 0.25, 0.5), Vec3::new(-0.375, 1.0, 0.25));
    let model = soup([[start, start + step, start + 4.0 * step], [point; 3], [Vec3::ZERO, u, v]]);
    let rays = seeded(30_000, |rng| {
        let aimed = |target: Vec3, from: Vec3| ray(target + from, -from).with_range(0.0, 2.0);
        // Rays run through each triangle's box, so that no box test can answer for it.
        match rng.u8(..5) {
            0 => aimed(point, random_vector(rng)),
            1 | 2 => {
                let aside = 0.25 * step.cross(random_vector(rng)).normalize();
                let beside = start + (1.0 + rng.f32()) * step + aside;
                let past_the_end = start + (6.0 + 4.0 * rng.f32()) * step;
                aimed(past_the_end, beside - past_the_end)
            }
            _ => {
                let [from, to] = [u, v].map(|corner| (1.2 + 0.5 * rng.f32()) * corner);
                aimed(to, from - to)
            }
        }
    });
    (model, rays)
}

#[test]
fn collinear_point_like_and_coplanar_triangles_block_nothing_that_passes_clear() {
    let (model, rays) = rays_clear_of_flat_triangles();
    assert_eq!(share(&with_device(|device| check(device, &model, &rays))), 0.0);
}

#[test]
fn rays_that_are_not_finite_or_have_no_direction_are_not_blocked() {
    // From inside a closed mesh every sound ray is blocked, and sound rays lie between the others.
    let model = Model::torus();
    let sound = leak_rays(&model, 1)[0];
    let mut unsound = vec![Ray::new(sound.origin, [0.0; 3]), Ray::new(sound.origin, [-0.0; 3])];
    for field in 0..8 {
        let is_range = field % 4 == 3;
        let nans = [f32::NAN, -f32::NAN, f32::from_bits(0x7f80_0001)];
        for value in nans
            .into_iter()
            .chain([f32::INFINITY, f32::NEG_INFINITY].into_iter().filter(|_| !is_range))
        {
            let mut fields: [f32; 8] = bytemuck::cast(sound);
            fields[field] = value;
            unsound.push(bytemuck::cast(fields));
        }
    }
    let rays: Vec<Ray> = unsound.iter().flat_map(|&unsound| [unsound, sound]).collect();
    assert_eq!(
        with_device(|device| check(device, &model, &rays)),
        [false, true].repeat(unsound.len())
    );
}

#[test]
fn subnormal_parts_of_a_direction_or_a_range_count() {
    // Only a driver that flushes subnormals, such as Mesa 26, can get these wrong.
    let model = moved(&Model::torus(), |vertex| vertex * 2f32.powi(-10));
    let rays = seeded(2000, |rng| {
        let (origin, heading) = (random_vector(rng) * 2f32.powi(-10), random_vector(rng));
        let speed = 2f64.powi(if rng.bool() { rng.i32(-126..-120) } else { rng.i32(118..127) });
        let direction = (heading / heading.abs().max_element()).as_dvec3() * speed;
        let [start, length] = [0.3, 2.0].map(|most| most * rng.f64() * 2f64.powi(-10) / speed);
        ray(origin, direction.as_vec3()).with_range(start as f32, (start + length) as f32)
    });
    with_device(|device| {
        // A subnormal `t` may be reported as zero, so the closest hit is held only to agree.
        let (tracer, oracle) = tree(device, &model, Storage::Exact);
        let (blocked, hits) = (tracer.occluded(&rays).unwrap(), tracer.closest(&rays).unwrap());
        assert_within_bound("the tree", &oracle, &rays, &blocked);
        assert!(hits.iter().map(Option::is_some).eq(blocked.iter().copied()));
        assert!((0.1..0.9).contains(&share(&blocked)));
        let kernel = Kernel::named("watertight-x4-f32-storage").unwrap();
        if device.vulkan().is_some() {
            let (answers, _) = flat(device, &kernel, &model, &rays);
            assert_within_bound("the flat test", &oracle, &rays, &answers);
        }
    });
}

#[test]
fn bad_vertices_and_indices_are_named() {
    let with =
        |x, index| Triangles::indexed(&[[0.0; 3], [1.0; 3], [0.0, x, 0.0]], &[[0, 1, index]]).err();
    for x in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert!(matches!(with(x, 2), Some(Error::VertexNotFinite { vertex: 2, .. })));
    }
    assert!(matches!(with(1e30, 2), Some(Error::VertexTooLarge { vertex: 2, .. })));
    assert!(matches!(with(1.0, 3), Some(Error::IndexOutOfRange { triangle: 0, index: 3, .. })));
}

#[test]
fn no_triangles_and_no_rays_are_fine() {
    let rays = seeded(100, |rng| ray(Vec3::ZERO, random_vector(rng)));
    with_device(|device| {
        assert_eq!(check(device, &soup([]), &rays), [false; 100]);
        assert_eq!(check(device, &Model::torus(), &[]), [false; 0]);
    });
}

/// Triangles whose box is the unit cube. All but one lie in the plane x = y, so a ray beside it
/// tests them all. They share no edges, since pairs would halve that walk.
pub fn seventy_thousand_in_one_box() -> Model {
    let mut triangles = seeded(70_000, |rng| {
        [Vec3::Z * rng.f32(), Vec3::new(1.0, 1.0, 0.0) * rng.f32(), Vec3::ONE]
    });
    triangles[41_234] = [Vec3::ZERO, Vec3::ONE, Vec3::X];
    soup(triangles)
}

#[test]
fn seventy_thousand_triangles_in_one_box_give_the_answer_or_an_error() {
    let model = seventy_thousand_in_one_box();
    let rays = [
        ray(Vec3::new(0.6, 0.2, -1.0), Vec3::Z),
        ray(Vec3::new(0.2, 0.6, -1.0), Vec3::Z),
        ray(Vec3::new(0.1, 2.0, 0.3), Vec3::NEG_Y),
        ray(Vec3::new(0.1, 5.0, -1.0), Vec3::Z),
    ];
    with_device(|device| {
        let cuts_loops = device.limits().loop_iterations < u32::MAX;
        let (tracer, _) = tree(device, &model, Storage::Exact);
        for (ray, blocked) in rays.into_iter().zip([true, false, true, false]) {
            let closest = tracer.closest(&[ray]).map(|hits| vec![hits[0].is_some()]);
            for answer in [tracer.occluded(&[ray]), closest] {
                let cut_short =
                    cuts_loops && answer == Err(occlude_vk::Error::Unfinished { ray: 0 });
                assert!(cut_short || answer == Ok(vec![blocked]), "{answer:?} for {ray:?}");
            }
        }
        assert_eq!(tracer.occluded(&rays[3..]), Ok(vec![false]));
    });
}

#[test]
fn a_scene_may_span_eighty_binary_orders() {
    // A triangle across the X axis at each power of two, as large as it is far.
    let model = case("deep_tree.obj");
    let rays = seeded(4000, |rng| {
        let size = 2f32.powi(rng.i32(-40..=40));
        let origin = Vec3::new(0.75, rng.f32(), rng.f32()) * size;
        let reach = if rng.bool() { f32::INFINITY } else { size * rng.f32() };
        ray(origin, if rng.bool() { Vec3::X } else { random_vector(rng) }).with_range(0.0, reach)
    });
    assert!((0.1..0.9).contains(&share(&with_device(|device| check(device, &model, &rays)))));
}

#[test]
fn f32_vertices_never_move() {
    // Far out, with edges a few steps of f32 long: moving any vertex would change an answer.
    let corner = Vec3::splat(16_777_000.0);
    let model = soup([[corner, corner + 3.0 * Vec3::X, corner + 3.0 * Vec3::Y]]);
    let cells = || (-2..6).flat_map(|x| (-2..6).map(move |y| (x, y)));
    let rays: Vec<Ray> =
        cells().map(|(x, y)| ray(corner + glam::ivec3(x, y, -1).as_vec3(), Vec3::Z)).collect();
    let expected: Vec<bool> = cells().map(|(x, y)| x >= 0 && y >= 0 && x + y <= 3).collect();
    assert_eq!(with_device(|device| check(device, &model, &rays)), expected);
}

#[test]
fn pipes_of_long_thin_triangles_are_within_the_bound() {
    let pipes = Model::pipes(8);
    let rays = occlude_harness::RaySet::Ao.rays(&pipes, 4096, 1).unwrap();
    let blocked = with_device(|device| check(device, &pipes, &rays));
    assert!((0.1..0.9).contains(&share(&blocked)));
}
