//! `count` and `contains`: each crossing counts once, wherever the ray meets the surface.

use crate::fast_math;
use crate::support::*;
use glam::{IVec3, Quat, Vec3};
use occlude_gpu::Gpu;
use occlude_harness::{LeakRays, Model};
use occlude_pack::{BvhStats, Ray, Scene, SceneOptions, Storage};
use occlude_vk::{Error, Tracer};

/// The six faces of a box, each as four vertices in a ring, facing out.
pub fn box_faces(min: Vec3, max: Vec3) -> Vec<[Vec3; 4]> {
    let face = |index: usize| {
        let [along, u, v] = [0, 1, 2].map(|step| Vec3::AXES[(index / 2 + step) % 3] * (max - min));
        let (start, u, v) = if index.is_multiple_of(2) { (min, v, u) } else { (min + along, u, v) };
        [start, start + u, start + u + v, start + v]
    };
    (0..6).map(face).collect()
}

pub fn triangulated(faces: impl IntoIterator<Item = [Vec3; 4]>) -> Model {
    soup(faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]))
}

/// The device's counts, and those under fast math where that has been built.
pub fn counts(device: &Gpu, scene: &Scene, rays: &[Ray]) -> Vec<Vec<u32>> {
    let on_device = Tracer::new(device, scene).unwrap().count(rays).unwrap();
    [on_device].into_iter().chain(fast_math::words("count", scene.bytes(), rays)).collect()
}

#[test]
fn rays_aimed_at_edges_and_vertices_from_inside_cross_an_odd_number_of_times() {
    with_device(|device| {
        for model in [case("t_junction.obj"), Model::torus(), Model::blob(8, 1).far().unwrap()] {
            for storage in [Storage::Exact, Storage::Compact] {
                let (_, oracle) = tree(device, &model, storage);
                let rays = LeakRays::new("", &oracle, 1).unwrap().batch(0..30_000);
                let rays = Vec::from_iter(rays.iter().map(|it| it.with_range(0.0, f32::INFINITY)));
                for counts in counts(device, &packed(&model, storage), &rays) {
                    let even = counts.iter().filter(|&count| count % 2 == 0).count();
                    assert_eq!(even, 0, "{} in {storage:?} storage", model.name);
                }
            }
        }
    });
}

#[test]
fn rays_exactly_through_edges_and_vertices_count_each_sheet_once() {
    let tile = |index: i32| {
        let corner = IVec3::new(index % 4, index / 4 % 4, index / 16).as_vec3();
        [corner, corner + Vec3::X, corner + Vec3::X + Vec3::Y, corner + Vec3::Y]
    };
    let three_sheets = triangulated((0..48).map(tile));
    let rays = seeded(2000, |rng| {
        let target = IVec3::new(rng.i32(3..6), rng.i32(3..6), 2).as_vec3() / 2.0;
        let direction =
            IVec3::new(rng.i32(-1..2), rng.i32(-1..2), [-1, 1][rng.usize(..2)]).as_vec3();
        ray(target - 4.0 * direction, direction)
    });
    let short = Vec::from_iter(rays.iter().map(|it| it.with_range(3.0, 5.5)));
    with_device(|device| {
        for (rays, expected) in [(&rays, 3), (&short, 2)] {
            for counts in counts(device, &packed(&three_sheets, Storage::Exact), rays) {
                assert_eq!(counts, vec![expected; rays.len()]);
            }
        }
    });
}

#[test]
fn a_pre_split_quad_counts_once() {
    // Long oblique slats among small triangles, which make the slats worth splitting.
    let turn = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 0.9);
    let slat = |index: u8| {
        let [a, b] = [-8.0, 8.0].map(|x| Vec3::new(x, 0.0, 0.01 * f32::from(index)));
        [a, b, b + 0.2 * Vec3::Y, a + 0.2 * Vec3::Y].map(|vertex| turn * vertex)
    };
    let dust = seeded(500, |rng| {
        let at = turn * (random_vector(rng) + 4.0 * Vec3::Y);
        [Vec3::ZERO, Vec3::X, Vec3::ONE, Vec3::Y].map(|vertex| at + 0.01 * vertex)
    });
    let model = triangulated((0..5).map(slat).chain(dust));
    let rays = seeded(20_000, |rng| {
        let through = turn * Vec3::new(14.0 * rng.f32() - 7.0, 0.05 + 0.1 * rng.f32(), 0.0);
        // Half hit the first slat where the builder cuts, at whole coordinates.
        let (axis, along) = (rng.usize(..3), turn * Vec3::X);
        let slide = (through[axis].round() - through[axis]) / along[axis];
        let through =
            if rng.bool() && slide.abs() < 0.9 { through + slide * along } else { through };
        let direction = turn * (Vec3::Z + 0.2 * random_vector(rng));
        ray(through - direction, direction).with_range(0.0, 2.0)
    });
    with_device(|device| {
        for storage in [Storage::Exact, Storage::Compact] {
            let scene = packed(&model, storage);
            assert!(
                BvhStats::measure(scene.bytes()).unwrap().quads > 520,
                "the slats were not split"
            );
            for counts in counts(device, &scene, &rays) {
                assert_eq!(counts.iter().filter(|&&count| count != 5).count(), 0, "{storage:?}");
            }
        }
    });
}

#[test]
fn a_point_is_inside_whatever_the_winding_and_the_twin_faces() {
    let cube = |min: [f32; 3], side: f32| box_faces(min.into(), Vec3::from(min) + side);
    let flipped =
        |faces: &[[Vec3; 4]]| Vec::from_iter(faces.iter().map(|&[a, b, c, d]| [d, c, b, a]));
    let (solid, cavity, beside) =
        (cube([0.0; 3], 4.0), cube([1.0; 3], 2.0), cube([0.0, 0.0, 4.0], 4.0));
    let sheet = &cube([-1.0, -1.0, 5.0], 3.0)[4..5];
    let within = |p: Vec3, min: [f32; 3], side: f32| {
        p.cmpgt(min.into()).all() && p.cmplt(Vec3::from(min) + side).all()
    };
    let in_solid = |p| within(p, [0.0; 3], 4.0);
    let hollow = |p| in_solid(p) && !within(p, [1.0; 3], 2.0);
    let in_either = |p| in_solid(p) || within(p, [0.0, 0.0, 4.0], 4.0);
    type Case<'a> = (&'a str, &'a [&'a [[Vec3; 4]]], &'a dyn Fn(Vec3) -> bool);
    let cases: [Case; 7] = [
        ("mixed winding", &[&solid[..3], &flipped(&solid[3..])], &in_solid),
        ("a cavity", &[&solid, &cavity], &hollow),
        ("twin faces", &[&solid, &flipped(&solid), &cavity, &flipped(&cavity)], &hollow),
        ("one face doubled", &[&solid, &flipped(&solid[5..])], &in_solid),
        ("a party wall", &[&solid, &beside], &in_either),
        ("both", &[&solid, &beside, &flipped(&solid), &flipped(&beside)], &in_either),
        ("a two-sided sheet", &[&solid, sheet, &flipped(sheet)], &in_solid),
    ];
    // A lattice off the faces, many of whose points lie under edges, diagonals and vertices.
    let lattice = |index: i32| {
        IVec3::new(index % 12 - 2, index / 12 % 12 - 2, index / 144 - 2).as_vec3() / 2.0
            + 0.25 * Vec3::Z
    };
    let is_clear = |p: &Vec3| !(0.0..8.0).contains(&p.z) || (p.x.fract() * p.y.fract() != 0.0);
    let points: Vec<Vec3> = (0..144 * 20).map(lattice).filter(is_clear).collect();
    let arrays = Vec::from_iter(points.iter().map(Vec3::to_array));
    with_device(|device| {
        for (name, parts, is_inside) in cases {
            let (tracer, _) = tree(device, &triangulated(parts.concat()), Storage::Exact);
            let answers = tracer.contains(&arrays).unwrap();
            let wrong = points.iter().zip(answers).find(|&(&p, inside)| inside != is_inside(p));
            assert_eq!(wrong, None, "{name}");
        }
    });
}

#[test]
fn counting_without_the_primitive_id_table_is_an_error() {
    let options = SceneOptions { triangle_map: false, ..Default::default() };
    let scene = Scene::pack(&Model::torus().triangles().unwrap(), options).unwrap();
    with_device(|device| {
        let tracer = Tracer::new(device, &scene).unwrap();
        assert!(matches!(tracer.count(&[]), Err(Error::InvalidArgument(_))));
        assert!(matches!(tracer.contains(&[]), Err(Error::InvalidArgument(_))));
    });
}
