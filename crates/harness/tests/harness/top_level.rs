//! A top level that is built and refitted on the device answers as a packed one does.

use crate::building::{bytes_of, refit};
use crate::instances::{aimed_rays, crowd, flattened, instanced, random_turn, rows};
use crate::support::*;
use fastrand::Rng;
use glam::{Mat3, Vec3};
use occlude_harness::{LeakRays, Model};
use occlude_pack::{BvhStats, Geometry, IDENTITY, Instance, Scene, Transform, validate_instanced};
use occlude_vk::{DynamicScene, Error, Tracer, Update};

fn transforms(instances: &[Instance]) -> Vec<Transform> {
    instances.iter().map(|it| it.transform).collect()
}

#[test]
fn any_transform_of_any_mesh_is_valid_after_a_build_and_a_refit() {
    let blob = Model::blob(3, 1);
    let changes: [fn(Vec3) -> Vec3; 6] = [
        |it| it,
        |it| it.with_z(0.0),
        |it| it + Vec3::new(1e4, -1e5, 0.0),
        |it| it * 1e8,
        |it| it * 1e-38,
        |_| Vec3::ONE,
    ];
    let models = changes.map(|change| moved(&blob, change));
    let triangles = models.each_ref().map(|it| it.triangles().unwrap());
    let meshes = triangles.each_ref().map(Geometry::from);
    let transform = |rng: &mut Rng| {
        let sizes = [1.0, 1.0, -1.0, 0.0, 1e-3, 1e-6, -1e-7, 1e-20, 1e-40, 1e7];
        let [x, y, z, distance] = [(); 4].map(|()| sizes[rng.usize(..sizes.len())]);
        let [before, after] =
            [(); 2].map(|()| if rng.bool() { random_turn(rng) } else { Mat3::IDENTITY });
        rows(
            after * Mat3::from_diagonal(Vec3::new(x, y, z)) * before,
            random_vector(rng) * distance,
        )
    };
    let mut rng = Rng::with_seed(1);
    with_device(|device| {
        for count in [0, 1, 2, 5, 5000] {
            let instance = |at| Instance::new(at % 6, transform(&mut rng)).with_mask(at);
            let mut instances = Vec::from_iter((0..count).map(instance));
            let packed = Scene::instanced(&meshes, &instances, Default::default()).unwrap();
            let scene = DynamicScene::instances(device, &packed).unwrap();
            assert_eq!(validate_instanced(&bytes_of(&scene), &meshes, &instances), Ok(()));
            // Alone, an instance gets no slack from the AABBs around it.
            for _ in 0..if count == 1 { 60 } else { 1 } {
                instances.iter_mut().for_each(|it| it.transform = transform(&mut rng));
                refit(&scene, &transforms(&instances));
                assert_eq!(validate_instanced(&bytes_of(&scene), &meshes, &instances), Ok(()));
            }
        }
    });
}

#[test]
fn moved_instances_answer_as_a_scene_packed_with_them() {
    let (mesh, instances, _) = crowd();
    let mut rng = Rng::with_seed(1);
    let nudged = |it: &Instance| {
        let flatten = Mat3::from_diagonal(Vec3::new(1.0, 1.0, f32::from(rng.u8(..4) > 0)));
        let matrix = random_turn(&mut rng) * flatten * f32::from(rng.u8(..9) > 0);
        Instance { transform: rows(matrix, it.transform.map(|row| row[3]).into()), ..*it }
    };
    let (nudged, mut swapped) = (Vec::from_iter(instances.iter().map(nudged)), instances.clone());
    rng.shuffle(&mut swapped);
    swapped.iter_mut().zip(&instances).for_each(|(it, own)| it.mask = own.mask);
    with_device(|device| {
        let scene = DynamicScene::instances(device, &instanced(&mesh, &instances)).unwrap();
        for (now, expected) in [(&nudged, Update::Refitted), (&swapped, Update::Rebuilt)] {
            assert_eq!(scene.update(&device.upload(&transforms(now)).unwrap()), Ok(expected));
            let packed = instanced(&mesh, now);
            let rays = aimed_rays(&flattened(&mesh, now), 2000, 1.0);
            let rays = Vec::from_iter(rays.iter().map(|it| it.with_range(0.0, f32::INFINITY)));
            let [own, packed] = [scene.tracer(), &Tracer::new(device, &packed).unwrap()]
                .map(|it| (it.with_mask(1).occluded(&rays).unwrap(), it.count(&rays).unwrap()));
            assert!(own == packed && share(&own.0) > 0.3);
        }
        let [own, packed] = [&bytes_of(&scene), instanced(&mesh, &swapped).bytes()]
            .map(|bytes| BvhStats::measure(bytes).unwrap().sah_cost);
        assert!(own < 1.15 * packed, "{own} against {packed}");
    });
}

#[test]
fn a_flattened_instance_is_culled_within_its_plane_and_across_it() {
    with_device(|device| {
        let packed = instanced(&Model::torus(), &[Instance::new(0, IDENTITY)]);
        let scene = DynamicScene::instances(device, &packed).unwrap();
        for thickness in [0.0, 1e-30, 1e-8, 1e-5] {
            let flatten = Mat3::from_diagonal(Vec3::new(1.0, 1.0, thickness));
            refit(&scene, &[rows(random_turn(&mut Rng::with_seed(1)) * flatten, Vec3::ONE)]);
            let leaf = &device.download::<[f32; 4]>(scene.tracer().buffer()).unwrap()[8..12];
            for (axis, extent) in [0.0, 0.0, 1.0].into_iter().enumerate() {
                let margin =
                    f32::from_bits((leaf[3][3].to_bits() >> (20 - 10 * axis) & 1023) << 21);
                let row = Vec3::new(leaf[0][axis], leaf[1][axis], leaf[2][axis]);
                // The world's distance by which a ray is widened, and across the plane the mesh's slab.
                assert!((extent + margin) / row.length() < 1e-4, "axis {axis} at {thickness}");
            }
        }
    });
}

#[test]
fn no_aimed_ray_leaks_from_a_room_of_tiles() {
    with_device(|device| {
        for room in Model::rooms() {
            let rays = LeakRays::new("", &room.oracle().unwrap(), 1).unwrap().batch(0..20_000);
            let packed = room.pack(Default::default()).unwrap();
            let scene = DynamicScene::instances(device, &packed).unwrap();
            assert_eq!(share(&scene.tracer().occluded(&rays).unwrap()), 1.0, "{}", room.name);
        }
    });
}

#[test]
fn a_bad_transform_is_named_and_answers_nothing_until_it_is_mended() {
    let (mesh, instances, rays) = crowd();
    with_device(|device| {
        let scene = DynamicScene::instances(device, &instanced(&mesh, &instances)).unwrap();
        let good = device.upload(&transforms(&instances)).unwrap();
        for (bad, column) in [(f32::NAN, 0), (f32::INFINITY, 3), (1e18, 0), (2e18, 3)] {
            let mut broken = transforms(&instances);
            (broken[7][1][column], broken[150][0][column]) = (bad, bad);
            let (broken, error) =
                (device.upload(&broken).unwrap(), Error::BadTransform { instance: 7 });
            assert_eq!(scene.update(&broken), Err(error.clone()));
            assert_eq!(scene.rebuild(&broken), Err(error.clone()));
            assert_eq!(scene.tracer().occluded(&rays[..9]), Err(error));
            assert!(scene.update(&good).is_ok() && scene.tracer().occluded(&rays[..9]).is_ok());
        }
        assert!(matches!(
            scene.update(&good.slice(0..48).unwrap()),
            Err(Error::InvalidArgument(_))
        ));
        let plain = DynamicScene::instances(device, &mesh.pack(Default::default()).unwrap());
        assert!(matches!(plain, Err(Error::InvalidArgument(_))));
    });
}
