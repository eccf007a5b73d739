//! The scenes and ray sets are what their documentation says.

use glam::Vec3;
use occlude_harness::{Error, LeakRays, Model, Oracle, RaySet};

fn floor() -> Model {
    // Two triangles that face +Y, the second with three times the area of the first.
    let vertices = vec![[0.0; 3], [0.0, 0.0, 3.0], [-1.0, 0.0, 0.0], [3.0, 0.0, 0.0]];
    Model {
        name: "floor".into(),
        vertices,
        indices: vec![[0, 2, 1], [0, 1, 3]],
        ..Model::default()
    }
}

#[test]
fn surface_points_are_uniform_lifted_and_sorted() {
    let rays = RaySet::Sun.rays(&floor(), 20_000, 1).unwrap();
    assert!(rays.iter().all(|ray| ray.origin[1] == 0.0005 && ray.tmax == 5.0));
    let on_the_small_one = rays.iter().filter(|ray| ray.origin[0] < 0.0).count();
    assert!((4800..5200).contains(&on_the_small_one), "{on_the_small_one}");
    let step =
        |pair: &[occlude_pack::Ray]| Vec3::from(pair[0].origin).distance(pair[1].origin.into());
    assert!(rays.windows(2).map(step).sum::<f32>() / 20_000.0 < 0.05);
}

#[test]
fn ao_rays_are_cosine_distributed_in_runs_of_32() {
    let rays = RaySet::Ao.rays(&floor(), 32_000, 1).unwrap();
    assert!(rays.chunk_by(|a, b| a.origin == b.origin).all(|run| run.len() == 32));
    let mean = rays.iter().map(|ray| Vec3::from(ray.direction)).sum::<Vec3>() / 32_000.0;
    assert!(mean.abs_diff_eq(Vec3::Y * 2.0 / 3.0, 0.01), "{mean}");
    assert!(rays.iter().all(|ray| ray.tmax == 0.5));
}

#[test]
fn rays_follow_the_seed_and_not_the_batches() {
    let torus = Model::torus();
    for set in RaySet::SUITE {
        let rays = |seed| set.rays(&torus, 100, seed).unwrap();
        assert_eq!(rays(1), rays(1));
        assert_ne!(rays(1), rays(2));
    }
    let oracle = Oracle::new(&torus.triangles().unwrap());
    let leak = LeakRays::new("torus", &oracle, 1).unwrap();
    assert_eq!(leak.batch(0..100), [leak.batch(0..37), leak.batch(37..100)].concat());
}

#[test]
fn every_leak_ray_has_its_own_origin() {
    let oracle = Oracle::new(&Model::torus().triangles().unwrap());
    let rays = LeakRays::new("torus", &oracle, 1).unwrap().batch(0..10_000);
    let origins = std::collections::HashSet::<_>::from_iter(
        rays.iter().map(|ray| ray.origin.map(f32::to_bits)),
    );
    assert_eq!(origins.len(), rays.len());
}

#[test]
fn leak_rays_need_a_closed_mesh() {
    let mut torus = Model::torus();
    torus.indices.pop();
    let oracle = Oracle::new(&torus.triangles().unwrap());
    assert!(matches!(LeakRays::new("torus", &oracle, 1), Err(Error::NotClosed(_))));
}

#[test]
fn tiles_are_spaced_at_nine_tenths_of_the_extent() {
    let grid = floor().tiled(4).unwrap();
    assert_eq!((grid.name.as_str(), grid.indices.len()), ("floor×64", 128));
    assert_eq!(grid.triangles().unwrap().bounds(), Some([[-1.0, 0.0, 0.0], [13.8, 0.0, 11.1]]));
}

#[test]
fn instances_stand_on_a_grid_and_their_rays_follow_the_mesh() {
    // The floor's diagonal is 5.
    let field = floor().instanced(7).unwrap();
    let place = |index: usize| field.instances[index].transform.map(|row| row[3]);
    assert_eq!([0, 1, 6].map(place), [[-5.0, 0.0, -5.0], [0.0, 0.0, -5.0], [-5.0, 0.0, 5.0]]);
    let scales = Vec::from_iter(field.instances.iter().map(|it| it.transform[1][1]));
    assert!(scales.iter().all(|scale| (0.5..1.5).contains(scale)));
    let rays = RaySet::Ao.rays(&field, 3200, 1).unwrap();
    assert!(rays.iter().all(|ray| ray.origin[1] == 0.005 && ray.tmax == 10.0));

    let (oracle, mut points) = (field.oracle().unwrap(), [0.0; 7]);
    for ray in RaySet::Sun.rays(&field, 20_000, 1).unwrap() {
        let below = oracle.closest_instance(&occlude_pack::Ray::new(ray.origin, [0.0, -1.0, 0.0]));
        points[below.unwrap().instance as usize] += 1.0 / 20_000.0;
    }
    let area: f32 = scales.iter().map(|scale| scale * scale).sum();
    for (share, scale) in points.iter().zip(scales) {
        assert!((share - scale * scale / area).abs() < 0.02, "{share} at scale {scale}");
    }
}
