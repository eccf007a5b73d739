//! The faults that users of similar tools report: each example, and more of its kind.

use crate::support::*;
use glam::{DVec3, Vec3};
use occlude_harness::{Model, Oracle, RaySet};
use occlude_pack::{Indices, Positions, Ray, Scene, Storage, Triangles};

#[test]
fn every_example_is_right() {
    let table = std::fs::read_to_string(data("cases/rays.tsv")).unwrap();
    let mut rows: Vec<Vec<&str>> =
        table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 44);
    rows.sort_by_key(|row| row[0]);
    with_device(|device| {
        for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
            let name = rows[0][0];
            if name == "nan_vertex.obj" {
                let error = try_case(name).unwrap_err().to_string();
                assert!(error.contains("vertex") && error.contains("finite"), "{error}");
                continue;
            }
            let model = case(name);
            let ray = |row: &Vec<&str>| {
                let n: Vec<f64> = row[1..9].iter().map(|cell| cell.parse().unwrap()).collect();
                Ray::from_f64([n[0], n[1], n[2]], [n[3], n[4], n[5]], [n[6], n[7]], model.origin)
            };
            let rays: Vec<Ray> = rows.iter().map(ray).collect();
            let expected: Vec<bool> = rows.iter().map(|row| row[9] == "1").collect();
            let oracle = Oracle::new(&model.triangles().unwrap());
            assert_eq!(
                Vec::from_iter(rays.iter().map(|ray| oracle.occluded(ray))),
                expected,
                "oracle, {name}"
            );
            assert_eq!(check(device, &model, &rays), expected, "{name}");
        }
    });
}

#[test]
fn shared_edges_and_sealed_t_junctions_never_leak() {
    with_device(|device| {
        for model in
            [case("shared_edge.obj"), case("t_junction.obj"), Model::blob(8, 1).far().unwrap()]
        {
            assert_eq!(
                share(&check(device, &model, &leak_rays(&model, 4000))),
                1.0,
                "{}",
                model.name
            );
        }
    });
}

/// Rays from about `distance` away, through the triangle (0, X, Y) or past it.
fn at_the_unit_triangle(count: usize, distance: f32) -> Vec<Ray> {
    seeded(count, |rng| {
        let (target, origin) =
            (Vec3::new(rng.f32(), rng.f32(), 0.0), distance * random_vector(rng));
        ray(origin, target - origin)
    })
}

#[test]
fn tiny_triangles_are_hit_beside_a_huge_one() {
    let sizes = [1e-3, 1e-6, 1e-9, 1e-12];
    let tiny = sizes.map(|size| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|v| (v + 9.0) * size));
    let model = soup(tiny.into_iter().chain([[Vec3::X, Vec3::Y, Vec3::Z].map(|v| v * -1e6)]));
    let scaled = |size: f32, it: &Ray| {
        ray((Vec3::from(it.origin) + 9.0) * size, Vec3::from(it.direction) * size)
            .with_range(0.0, 2.0)
    };
    let rays = sizes.map(|size| {
        Vec::from_iter(at_the_unit_triangle(300, 2.0).iter().map(|it| scaled(size, it)))
    });
    let answers = with_device(|device| check(device, &model, &rays.concat()));
    assert!(answers.chunks(300).all(|of_one_size| (0.4..0.6).contains(&share(of_one_size))));
}

#[test]
fn rays_of_any_length_and_speed_hit() {
    let model = soup([[Vec3::ZERO, Vec3::X, Vec3::Y]]);
    let with_speed = |(it, power): (&Ray, i32)| {
        ray(it.origin.into(), Vec3::from(it.direction) * 2f32.powi(power))
    };
    let mut rays: Vec<Ray> =
        at_the_unit_triangle(1000, 1000.0).iter().zip((-90..90).cycle()).map(with_speed).collect();
    // From so far that only an exactly aimed ray can hit.
    rays.extend((0..100).map(|power| ray(Vec3::new(0.25, 0.25, 2f32.powi(power)), Vec3::NEG_Z)));
    let answers = with_device(|device| check(device, &model, &rays));
    assert!((0.4..0.6).contains(&share(&answers[..1000])));
    assert_eq!(share(&answers[1000..]), 1.0);
}

#[test]
fn map_coordinates_keep_their_precision() {
    let (local, site) = (Model::torus(), DVec3::new(412_345.123, 5_712_345.456, 30.789));
    let on_site = |v: [f32; 3]| (Vec3::from(v).as_dvec3() + site).to_array();
    let positions: Vec<_> = local.vertices.iter().map(|&v| on_site(v)).collect();
    let indices = Indices::U32(local.indices.as_flattened());
    let model = Model::new("site", &Triangles::new(Positions::F64(&positions), indices).unwrap());
    let local_rays = RaySet::Segments.rays(&local, 2000, 1).unwrap();
    let moved = |it: &Ray| {
        Ray::from_f64(on_site(it.origin), it.direction.map(f64::from), [0.0, 1.0], model.origin)
    };
    let answers =
        with_device(|device| check(device, &model, &Vec::from_iter(local_rays.iter().map(moved))));
    let oracle = Oracle::new(&local.triangles().unwrap());
    assert!(local_rays.iter().zip(answers).all(|(ray, blocked)| oracle.occluded(ray) == blocked));
}

#[test]
fn exact_storage_keeps_detail_that_compact_storage_reports_as_lost() {
    let model = case("quantize_detail.obj");
    let heights = (0..100).map(|step| 1.0005 + 0.001 * step as f32);
    let rays: Vec<Ray> = heights.clone().map(|y| ray(Vec3::new(2.0, y, 0.5), Vec3::Z)).collect();
    let expected: Vec<bool> = heights.map(|y| (1.01..1.04).contains(&y)).collect();
    assert_eq!(with_device(|device| check(device, &model, &rays)), expected);
    let options = occlude_pack::SceneOptions { storage: Storage::Compact, triangle_map: false };
    let loss = Scene::pack(&model.triangles().unwrap(), options).unwrap().quantization();
    assert!(loss.collapsed == 2 && loss.displacement > 0.015, "{loss:?}");
}

#[test]
fn zero_components_cost_no_extra_work() {
    let model = case("zero_component_slow.obj").tiled(3).unwrap();
    let parallel = RaySet::Axis.rays(&model, 6 * 1024, 1).unwrap();
    let tilt =
        |it: &Ray| Ray { direction: it.direction.map(|x| if x == 0.0 { 1e-6 } else { x }), ..*it };
    let tilted: Vec<Ray> = parallel.iter().map(tilt).collect();
    with_device(|device| {
        let (tracer, _) = tree(device, &model, Storage::Exact);
        let nodes = |rays: &[Ray]| {
            let walks = run(occlude_harness::BvhJob::counters(
                device,
                &tracer,
                &device.upload(rays).unwrap(),
            ));
            walks.iter().map(|walk| f64::from(walk.nodes)).sum::<f64>()
        };
        let (parallel, tilted) = (nodes(&parallel), nodes(&tilted));
        assert!(0.0 < parallel && parallel < 1.2 * tilted, "{parallel} nodes against {tilted}");
    });
}
