//! Instanced scenes are valid for any transform, small, tight, and can be moved.

use crate::meshes::*;
use fastrand::Rng;
use glam::{DVec3, Mat3, Quat, Vec3};
use occlude_pack::*;

fn point(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn turn(rng: &mut Rng) -> Mat3 {
    Mat3::from_quat(Quat::from_scaled_axis(point(rng) * 3.0))
}

fn rows(matrix: Mat3, translation: Vec3) -> Transform {
    [0, 1, 2].map(|axis| matrix.row(axis).extend(translation[axis]).into())
}

pub fn scattered(count: usize, meshes: u32, seed: u64) -> Vec<Instance> {
    let mut rng = Rng::with_seed(seed);
    let instance = |_| {
        let transform = rows(turn(&mut rng), point(&mut rng) * 50.0);
        Instance::new(rng.u32(..meshes), transform).with_mask(rng.u32(..))
    };
    (0..count).map(instance).collect()
}

#[track_caller]
fn validated(meshes: &[&[Triangle]], instances: &[Instance]) -> Scene {
    let meshes: Vec<_> = meshes.iter().map(|mesh| checked(mesh)).collect();
    let meshes: Vec<_> = meshes.iter().map(Geometry::from).collect();
    let scene = Scene::instanced(&meshes, instances, SceneOptions::default()).unwrap();
    assert_eq!(validate_instanced(scene.bytes(), &meshes, instances), Ok(()));
    scene
}

#[test]
fn any_transform_of_any_mesh_is_valid() {
    let flat = moved(&hills(3), |vertex| vertex.with_z(0.0));
    let far = moved(&hills(3), |vertex| vertex + Vec3::new(1e4, -1e5, 0.0));
    let (huge, tiny) = (soup(9, 20..=28), soup(9, -149..=-100));
    let meshes = [&hills(5), &flat, &far, &huge, &tiny, &[][..], &[[[1.0; 3]; 3]]];
    let mut rng = Rng::with_seed(1);
    let instance = |_| {
        let sizes = [1.0, 1.0, -1.0, 0.0, 1e-3, 1e-6, -1e-7, 1e-20, 1e-40, 1e7];
        let mut size = || sizes[rng.usize(..sizes.len())];
        let (scale, distance) = (Mat3::from_diagonal(Vec3::new(size(), size(), size())), size());
        let [before, after] =
            [(); 2].map(|()| if rng.bool() { turn(&mut rng) } else { Mat3::IDENTITY });
        Instance::new(rng.u32(..7), rows(after * scale * before, point(&mut rng) * distance))
    };
    let instances: Vec<_> = (0..20_000).map(instance).collect();
    validated(&meshes, &instances);
    // Alone, an instance gets no slack from the AABBs around it.
    for instance in &instances[..300] {
        validated(&[meshes[instance.mesh as usize]], &[Instance::new(0, instance.transform)]);
    }
    let at_the_limit = [[[0.0; 3], [Triangles::MAX_COORDINATE as f32; 3], [0.0, 1.0, 0.0]]];
    validated(&[&at_the_limit], &[Instance::new(0, IDENTITY)]);
}

#[test]
fn points_and_empty_meshes_are_left_out_of_the_top_level() {
    let point = Instance::new(0, rows(Mat3::ZERO, Vec3::ONE));
    for instances in [&[][..], &[point, Instance::new(1, IDENTITY)]] {
        let scene = validated(&[&hills(2), &[]], instances);
        assert_eq!((BvhStats::measure(scene.bytes()).unwrap().quads, scene.bounds()), (0, None));
    }
    assert!(validated(&[], &[]).is_instanced());
}

#[test]
fn an_instance_costs_under_160_bytes_however_they_lie() {
    let mesh = hills(1);
    let size = |instances: &[Instance]| validated(&[&mesh], instances).bytes().len();
    let growing = |at| Instance::new(0, rows(Mat3::IDENTITY * 1.1f32.powi(at - 400), Vec3::ZERO));
    let empty = size(&[]);
    for count in (1..30).chain([800]) {
        let piled = vec![Instance::new(0, IDENTITY); count];
        for instances in [scattered(count, 1, 1), piled, (0..count as i32).map(growing).collect()] {
            assert!(size(&instances) - empty <= 160 * count, "{count} instances");
        }
    }
}

#[test]
fn a_turned_instance_has_a_tight_aabb() {
    let on_sphere = |v: Vec3| (Vec3::new(v.x.cos(), v.x.sin(), 0.0) * v.y.sin()).with_z(v.y.cos());
    let ball = moved(&hills(20), |vertex| on_sphere(vertex * Vec3::new(3.2, 1.6, 0.0)) + 5.0);
    for instance in scattered(20, 1, 1) {
        let [min, max] = validated(&[&ball], &[instance]).bounds().unwrap().map(Vec3::from);
        assert!((max - min).max_element() < 2.04, "{}", max - min);
    }
}

#[test]
fn a_flattened_instance_is_culled_within_its_plane_and_across_it() {
    for thickness in [0.0, 1e-30, 1e-8, 1e-5] {
        let flatten = Mat3::from_diagonal(Vec3::new(1.0, 1.0, thickness));
        let transform = rows(turn(&mut Rng::with_seed(1)) * flatten, Vec3::splat(3.0));
        let scene = validated(&[&hills(10)], &[Instance::new(0, transform)]);
        let leaf = &bytemuck::cast_slice::<_, [u32; 4]>(scene.bytes())[8..12];
        let row =
            |axis| Vec3::from_array([0, 1, 2].map(|column| f32::from_bits(leaf[column][axis])));
        let margin = |axis: usize| f32::from_bits((leaf[3][3] >> (20 - 10 * axis) & 1023) << 21);
        // The world's distance by which a ray is widened, and across the plane the whole mesh's slab.
        let widths = [
            margin(0) / row(0).length(),
            margin(1) / row(1).length(),
            (1.0 + margin(2)) / row(2).length(),
        ];
        assert!(widths.iter().all(|&width| width < 1e-4), "{widths:?} at {thickness}");
    }
}

#[test]
fn new_transforms_change_only_the_reported_bytes_to_those_of_a_new_scene() {
    let meshes = [&hills(4)[..], &soup(50, 0..=0)];
    let (before, mut after) = (scattered(300, 2, 1), scattered(300, 2, 1));
    for (instance, other) in after.iter_mut().zip(scattered(300, 2, 2)) {
        instance.transform = if other.mesh == 0 { other.transform } else { [[0.0; 4]; 3] };
    }
    let mut transforms: Vec<_> = after.iter().map(|it| it.transform).collect();
    let (old, new) = (validated(&meshes, &before), validated(&meshes, &after));
    let mut scene = old.clone();
    let changed = scene.set_transforms(&transforms).unwrap();
    assert!(changed.start == 0 && changed.end < 160 * 300);
    assert!(
        scene.bytes() == new.bytes() && scene.bytes()[changed.end..] == old.bytes()[changed.end..]
    );
    assert_eq!((scene.instances(), scene.bounds()), (&after[..], new.bounds()));

    transforms[0] = IDENTITY;
    transforms[7][1][2] = f32::NAN;
    assert_eq!(scene.set_transforms(&transforms), Err(Error::TransformNotFinite { instance: 7 }));
    let miscounted = Error::TransformCount { transforms: 1, instances: 300 };
    assert_eq!(scene.set_transforms(&[IDENTITY]), Err(miscounted));
    assert!(scene.bytes() == new.bytes() && scene.instances() == after);
}

#[test]
fn a_bad_instance_is_named() {
    let mesh = hills(20);
    let mesh = checked(&mesh);
    let error = |bad: Instance, storage| {
        let options = SceneOptions { storage, ..Default::default() };
        let instances = [Instance::new(0, IDENTITY), bad];
        Scene::instanced(&[(&mesh).into()], &instances, options).unwrap_err()
    };
    let exact =
        |matrix, translation| error(Instance::new(0, rows(matrix, translation)), Storage::Exact);
    let too_large = Error::TransformTooLarge { instance: 1, limit: Triangles::MAX_COORDINATE };
    assert_eq!(exact(Mat3::IDENTITY, Vec3::INFINITY), Error::TransformNotFinite { instance: 1 });
    assert_eq!(exact(Mat3::IDENTITY * 1e18, Vec3::ZERO), too_large);
    assert_eq!(exact(Mat3::ZERO, Vec3::X * 2e18), too_large);
    let no_mesh = Error::MeshOutOfRange { instance: 1, mesh: 1, meshes: 1 };
    assert_eq!(error(Instance::new(1, IDENTITY), Storage::Exact), no_mesh);
    assert_eq!(error(Instance::new(0, IDENTITY), Storage::Compact), Error::CompactInstances);
}

#[test]
fn map_coordinates_keep_their_precision_in_transforms_and_in_meshes() {
    let map = DVec3::new(84_900.123, 5_447_500.456, 12.0);
    let vertices = |offset: DVec3| -> Vec<[f64; 3]> {
        hills(4)
            .as_flattened()
            .iter()
            .map(|&it| (Vec3::from(it).as_dvec3() + offset).into())
            .collect()
    };
    let positions = [vertices(DVec3::ZERO), vertices(map)];
    let triangles =
        positions.each_ref().map(|it| Triangles::new(Positions::F64(it), Indices::None).unwrap());
    let meshes = triangles.each_ref().map(Geometry::from);
    let on_map = |it: &Instance| {
        let row = |axis: usize| {
            let [x, y, z, w] = it.transform[axis].map(f64::from);
            [x, y, z, w + map[axis] - DVec3::new(x, y, z).dot(map * f64::from(it.mesh))]
        };
        Instance::new(it.mesh, [0, 1, 2].map(row))
    };
    let assert_precise = |scene: &Scene, instances: &[Instance<f64>]| {
        assert_eq!(validate_instanced(scene.bytes(), &meshes, scene.instances()), Ok(()));
        for (given, stored) in instances.iter().zip(scene.instances()) {
            let mesh = given.mesh as usize;
            let exact = given
                .transform
                .map(|m| DVec3::from_slice(&m).dot(positions[mesh][5].into()) + m[3]);
            let world = Vec3::from(world_vertex(&stored.transform, triangles[mesh].vertices()[5]));
            let error = world.as_dvec3() + DVec3::from(scene.origin()) - DVec3::from(exact);
            assert!(error.length() < 2e-5, "{error}");
        }
    };
    let [first, second] =
        [1, 2].map(|seed| Vec::from_iter(scattered(50, 2, seed).iter().map(on_map)));
    let mut scene = Scene::instanced_f64(&meshes, &first, None, Default::default()).unwrap();
    assert_precise(&scene, &first);
    let shifted = |it: &Instance<f64>| it.transform.map(|[x, y, z, w]| [x, y, z, w + 0.1]);
    let transforms: Vec<_> = first.iter().map(shifted).collect();
    scene.set_transforms_f64(&transforms).unwrap();
    assert_precise(
        &scene,
        &Vec::from_iter(
            first.iter().zip(transforms).map(|(it, rows)| Instance::new(it.mesh, rows)),
        ),
    );
    let scene =
        Scene::instanced_f64(&meshes, &second, Some(map.into()), Default::default()).unwrap();
    assert_precise(&scene, &second);
    assert_eq!(scene.origin(), map.to_array());

    let scene =
        Scene::instanced(&meshes, &[Instance::new(1, IDENTITY)], Default::default()).unwrap();
    assert_precise(&scene, &[Instance::new(1, IDENTITY.map(|row| row.map(f64::from)))]);
    let cutouts = Cutouts { masks: &[], triangles: &[Cutout::OPAQUE; 32] };
    let scene = Scene::with_cutouts(&triangles[1], cutouts, Default::default()).unwrap();
    assert_eq!((scene.origin(), scene.instances()[0].transform), (triangles[1].origin(), IDENTITY));
}

#[test]
fn of_two_instances_in_one_place_the_likelier_blocker_is_entered_first() {
    let speck = |[a, b, c]: Triangle| [a, b, c].map(|v| Vec3::from(a).lerp(v.into(), 0.1).into());
    let (solid, sparse) = (hills(10), Vec::from_iter(hills(10).into_iter().map(speck)));
    for first in [0, 1] {
        let instances = [first, 1 - first].map(|mesh| Instance::new(mesh, IDENTITY));
        let scene = validated(&[&solid, &sparse], &instances);
        // The leaf that is tested first lies last.
        assert_eq!(bytemuck::cast_slice::<_, [u32; 4]>(scene.bytes())[15][2], first);
    }
}
