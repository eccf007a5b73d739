//! An `ArrayScene` follows strided positions, and the device alone keeps their precision.

#![allow(unsafe_code, reason = "runs each list as soon as it is recorded")]

use crate::arrays::{array, flags, rays_of, surface_hits};
use crate::instances::{random_turn, rows};
use crate::support::{random_vector, seeded, with_device};
use fastrand::Rng;
use glam::{DMat3, DVec3, Mat3, Vec3};
use occlude_harness::{LeakRays, Model};
use occlude_pack::assembly::{Assembly, Shape};
use occlude_pack::{Geometry, Instance, Scene, Transform, validate_instanced};
use occlude_trace::arrays::{
    Array, ArrayScene, Changes, Element, MeshChange, Operand, Results, Table,
};
use occlude_trace::{CommandList, Device, Error};

const MAP: DVec3 = DVec3::new(412_345.678, 5_712_345.678, 12.3);

/// `[rows, columns]` numbers for each item.
fn table(device: &Device, numbers: &[f64], element: Element, [rows, columns]: [u64; 2]) -> Table {
    let strides = [rows * columns, columns, 1].map(|it| it as i64);
    let all = numbers.iter();
    let array = match element {
        Element::F64 => array(device, numbers, element, strides),
        Element::F32 => array(device, &Vec::from_iter(all.map(|&x| x as f32)), element, strides),
        _ => array(device, &Vec::from_iter(all.map(|&x| x as i64)), Element::Int64, strides),
    };
    Table { array, shape: [numbers.len() as u64 / rows / columns, rows, columns] }
}

fn wide<const N: usize, T: Into<f64> + Copy>(items: &[[T; N]]) -> Vec<f64> {
    items.as_flattened().iter().map(|&x| x.into()).collect()
}

fn vertices(device: &Device, mesh: usize, vertices: &[[f64; 3]], element: Element) -> Changes {
    let vertices = table(device, vertices.as_flattened(), element, [1, 3]);
    Changes { meshes: vec![MeshChange { mesh, vertices, faces: None }], ..Default::default() }
}

fn with_faces(device: &Device, mut changes: Changes, faces: &[[u32; 3]]) -> Changes {
    changes.meshes[0].faces = Some(table(device, &wide(faces), Element::Int64, [1, 3]));
    changes
}

fn transforms(device: &Device, transforms: &[Transform<f64>], element: Element) -> Changes {
    let transforms = Some(table(device, transforms.as_flattened().as_flattened(), element, [3, 4]));
    Changes { transforms, ..Default::default() }
}

fn placed(matrix: DMat3, at: DVec3) -> Transform<f64> {
    [0, 1, 2].map(|row| matrix.row(row).extend(at[row]).to_array())
}

fn at(places: &[DVec3]) -> Vec<Transform<f64>> {
    places.iter().map(|&place| placed(DMat3::IDENTITY, place)).collect()
}

/// An octahedron of radius 0.1 about each centre.
fn diamonds(centres: &[DVec3]) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
    let tips =
        |&centre| DVec3::AXES.map(|it| [0.1, -0.1].map(|r| DVec3::to_array(&(centre + r * it))));
    let faces = |face: u32| {
        [face & 1, 2 + (face >> 1 & 1), 4 + (face >> 2 & 1)].map(|it| it + face / 8 * 6)
    };
    (
        centres.iter().flat_map(tips).flatten().collect(),
        (0..8 * centres.len() as u32).map(faces).collect(),
    )
}

/// Instances of one diamond that was packed about `centre`, not yet placed.
fn packed_diamonds(centre: DVec3, count: usize) -> Scene {
    let (vertices, faces) = diamonds(&[centre]);
    let shape = Shape::new(&vertices, &faces);
    let instances = vec![Instance::new(0, [[0.0; 4]; 3]); count];
    Assembly { instances, ..shape.into() }.pack_instanced(None).unwrap()
}

fn build(device: &Device, packed: Option<&Scene>, changes: &Changes) -> ArrayScene {
    let mut list = CommandList::new();
    // SAFETY: the list runs next.
    let scene = unsafe { ArrayScene::record(device, packed, true, changes, &mut list) }.unwrap();
    device.execute(list).map(|()| scene).unwrap()
}

/// An update as a stream runs it, which keeps any fault.
fn follow(scene: &mut ArrayScene, changes: &Changes) {
    let mut list = CommandList::new();
    // SAFETY: the list runs next, and the result takes the scene's place.
    *scene = unsafe { scene.record_update(changes, &mut list) }.unwrap();
    scene.tracer().device().execute(list).unwrap();
}

/// The `t` of a ray straight down onto a diamond at `centre`, which is 0.03 if nothing rounds.
fn gap(scene: &ArrayScene, centre: DVec3) -> f32 {
    let from = Operand::Constant((centre + DVec3::new(0.01, 0.1, 0.02)).into());
    let rays = rays_of([1; 3], from, Operand::Constant([0.0, -1.0, 0.0]), scene.origin().cloned());
    surface_hits(scene.tracer(), &rays)[0].hit.t
}

#[track_caller]
fn assert_precise(scene: &ArrayScene, centre: DVec3) {
    let (found, findings) = (gap(scene, centre), scene.findings());
    assert!((found - 0.03).abs() < 2e-6, "{found} at {centre}, with {findings:?}");
}

#[test]
fn f32_transforms_that_leap_onto_a_map_and_back_keep_their_mesh_precise_whatever_strays() {
    with_device(|device| {
        let packed = packed_diamonds(DVec3::ZERO, 40_000);
        let mut scene = build(
            device,
            Some(&packed),
            &transforms(device, &at(&[DVec3::ZERO; 40_000]), Element::F32),
        );
        for place in [MAP.round(), -MAP.round(), DVec3::X * 60_000.0, DVec3::ZERO] {
            // Nearly all are hidden, and the first lies far off.
            let mut all = vec![[[0.0; 4]; 3]; 40_000];
            let shown = at(&[DVec3::splat(1e9), place, place + DVec3::X, place + DVec3::Z]);
            [20, 1000, 20_100, 39_999]
                .into_iter()
                .zip(shown)
                .for_each(|(index, it)| all[index] = it);
            follow(&mut scene, &transforms(device, &all, Element::F32));
            assert_precise(&scene, place + DVec3::Z);
            assert_eq!(scene.findings().origin == [0.0; 3], place == DVec3::ZERO);
            assert!(!scene.checks_origin());
        }
    });
}

#[test]
fn f32_instances_that_are_hidden_far_away_do_not_take_the_origin_from_one_near_zero() {
    with_device(|device| {
        let mut places = vec![DVec3::Y * -1e9; 5000];
        places[1234] = DVec3::X;
        let changes = transforms(device, &at(&places), Element::F32);
        let mut scene = build(device, Some(&packed_diamonds(DVec3::ZERO, 5000)), &changes);
        assert_precise(&scene, DVec3::X);
        places.fill(MAP.round() + DVec3::Z);
        places[1234] = MAP.round();
        follow(&mut scene, &transforms(device, &at(&places), Element::F32));
        assert_precise(&scene, MAP.round());
    });
}

#[test]
fn f64_positions_on_a_map_are_precise_and_parts_far_apart_answer_nothing() {
    with_device(|device| {
        let (start, faces) = diamonds(&[DVec3::ZERO; 3]);
        let mesh = build(
            device,
            None,
            &with_faces(device, vertices(device, 0, &start, Element::F32), &faces),
        );
        let packed = packed_diamonds(DVec3::ZERO, 3);
        let field =
            build(device, Some(&packed), &transforms(device, &at(&[DVec3::ZERO; 3]), Element::F32));
        for mut scene in [mesh, field] {
            for (places, element, is_far_apart) in [
                ([MAP, MAP + DVec3::X, MAP - 9.0], Element::F64, false),
                ([-MAP, DVec3::X - MAP, DVec3::ZERO], Element::F64, true),
                ([MAP, -MAP, DVec3::X * 1e6], Element::F64, true),
                (DVec3::AXES, Element::F32, false),
                (DVec3::AXES.map(|it| it + 300.1), Element::F64, false),
            ] {
                let changes = match scene.tracer().is_instanced() {
                    true => transforms(device, &at(&places), element),
                    false => vertices(device, 0, &diamonds(&places).0, element),
                };
                follow(&mut scene, &changes);
                let found = scene.findings();
                assert_eq!((found.is_far_apart, found.fault), (is_far_apart, None));
                assert_eq!(scene.checks_origin(), element == Element::F64);
                match is_far_apart {
                    true => assert!(gap(&scene, places[0]).is_nan()),
                    false => places.into_iter().for_each(|place| assert_precise(&scene, place)),
                }
            }
        }
    });
}

#[test]
fn the_far_part_of_a_packed_mesh_near_zero_is_found_under_f32_transforms() {
    let (vertices, faces) = diamonds(&[DVec3::ZERO, DVec3::X, DVec3::Y, MAP]);
    let packed = Assembly::from(Shape::new(&vertices, &faces)).pack_instanced(None).unwrap();
    with_device(|device| {
        let still = transforms(device, &at(&[DVec3::ZERO]), Element::F32);
        let scene = build(device, Some(&packed), &still);
        assert!(scene.checks_origin() && scene.findings().is_far_apart);
    });
}

#[test]
fn a_huge_ground_gives_the_origin_to_the_model_on_it() {
    with_device(|device| {
        let (mut all, mut faces) = diamonds(&[MAP]);
        all.extend([DVec3::X, DVec3::Z, -DVec3::X - DVec3::Z].map(|it| (it * 2e7).to_array()));
        faces.insert(0, [6, 7, 8]);
        let changes = with_faces(device, vertices(device, 0, &all, Element::F64), &faces);
        assert_precise(&build(device, None, &changes), MAP);
    });
}

#[test]
fn a_mesh_on_a_map_is_turned_and_moved_without_rounding_whether_packed_or_built() {
    let (mesh, faces) = diamonds(&[MAP]);
    with_device(|device| {
        let still = transforms(device, &at(&[DVec3::ZERO]), Element::F32);
        let built = Changes {
            transforms: still.transforms.clone(),
            ..vertices(device, 0, &mesh, Element::F64)
        };
        for (centre, changes) in [(MAP, still), (DVec3::ZERO, with_faces(device, built, &faces))] {
            let mut scene = build(device, Some(&packed_diamonds(centre, 1)), &changes);
            assert_precise(&scene, MAP);
            for (angle, to) in [(0.7, DVec3::ZERO), (-2.1, -MAP)] {
                let turn = DMat3::from_rotation_y(angle);
                follow(
                    &mut scene,
                    &transforms(device, &[placed(turn, to - turn * MAP)], Element::F64),
                );
                let aim = DVec3::new(0.01, 0.0, 0.02);
                assert_precise(&scene, to + turn * aim - aim);
            }
        }
    });
}

#[test]
fn meshes_that_are_built_and_refitted_among_instances_make_a_valid_scene() {
    let mut models = [Model::blob(20, 1), Model::torus(), Model::blob(3, 2)];
    let mut rng = Rng::with_seed(1);
    let instance = |at| {
        let stretch = Mat3::from_diagonal(random_vector(&mut rng) * 2.0);
        Instance::new(at % 3, rows(random_turn(&mut rng) * stretch, random_vector(&mut rng) * 9.0))
            .with_mask(at)
    };
    let instances = Vec::from_iter((0..30).map(instance));
    let check = |models: &[Model; 3], test: &dyn Fn(&[Geometry]) -> Option<Scene>| {
        test(&models.each_ref().map(|it| it.triangles().unwrap()).each_ref().map(Geometry::from))
    };
    let packed =
        check(&models, &|meshes| Scene::instanced(meshes, &instances, Default::default()).ok());
    with_device(|device| {
        let all =
            Vec::from_iter(instances.iter().map(|it| it.transform.map(|row| row.map(f64::from))));
        let mut scene = build(device, packed.as_ref(), &transforms(device, &all, Element::F32));
        for (mesh, scale) in [(0, 1.5), (2, 3.0), (0, -0.1), (2, 1e-3), (0, 40.0)] {
            let model = &mut models[mesh];
            for vertex in &mut model.vertices {
                *vertex =
                    ((Vec3::from(*vertex) + random_vector(&mut rng) * 0.01 + 0.1) * scale).into();
            }
            let changes = vertices(device, mesh, wide(&model.vertices).as_chunks().0, Element::F32);
            let is_new = scene.faces(mesh).is_none();
            follow(
                &mut scene,
                &if is_new { with_faces(device, changes, &model.indices) } else { changes },
            );
            let bytes = device.download::<u8>(scene.tracer().buffer()).unwrap();
            check(&models, &|meshes| {
                assert_eq!(
                    validate_instanced(&bytes, meshes, &instances),
                    Ok(()),
                    "{mesh} by {scale}"
                );
                None
            });
        }
    });
}

#[test]
fn no_aimed_ray_leaks_from_a_room_of_built_tiles_here_or_on_a_map() {
    with_device(|device| {
        for room in Model::rooms() {
            let rays = LeakRays::new("", &room.oracle().unwrap(), 1).unwrap().batch(0..20_000);
            let packed = room.pack(Default::default()).unwrap();
            for shift in [DVec3::ZERO, MAP] {
                let moved = |it: &Instance| {
                    let mut rows = it.transform.map(|row| row.map(f64::from));
                    (0..3).for_each(|axis| rows[axis][3] += shift[axis]);
                    rows
                };
                let tile = vertices(device, 0, wide(&room.vertices).as_chunks().0, Element::F32);
                let transforms = transforms(
                    device,
                    &Vec::from_iter(room.instances.iter().map(moved)),
                    Element::F64,
                )
                .transforms;
                let scene = build(
                    device,
                    Some(&packed),
                    &with_faces(device, Changes { transforms, ..tile }, &room.indices),
                );
                let from = Vec::from_iter(
                    rays.iter().map(|it| (Vec3::from(it.origin).as_dvec3() + shift).to_array()),
                );
                let along = Vec::from_iter(rays.iter().map(|it| it.direction));
                let from = Operand::Array(array(device, &from, Element::F64, [0, 0, 3]));
                let along = Operand::Array(array(device, &along, Element::F32, [0, 0, 3]));
                let rays = rays_of([1, 1, 20_000], from, along, scene.origin().cloned());
                let leaks = flags(scene.tracer(), &rays, |to| Results::Occluded(to))
                    .iter()
                    .filter(|&it| !it)
                    .count();
                assert_eq!(
                    (leaks, scene.findings().is_far_apart),
                    (0, false),
                    "{} at {shift}",
                    room.name
                );
            }
        }
    });
}

#[test]
fn a_fault_is_named_and_answers_nothing_unless_the_update_waits_and_undoes_it() {
    let (mesh, mut faces) = diamonds(&[DVec3::ZERO]);
    with_device(|device| {
        let good = transforms(device, &at(&[DVec3::ZERO, DVec3::X]), Element::F64);
        let mut scene = build(device, Some(&packed_diamonds(DVec3::ZERO, 2)), &good);
        let in_mesh = |cause| Error::BadMesh { mesh: 0, cause: Box::new(cause) };
        faces[5][1] += 6;
        let wrong = with_faces(device, vertices(device, 0, &mesh, Element::F32), &faces);
        assert_eq!(scene.update(&wrong), Err(in_mesh(Error::BadIndex { triangle: 5 })));
        assert_precise(&scene, DVec3::X);
        faces[5][1] -= 6;
        scene
            .update(&with_faces(device, vertices(device, 0, &mesh, Element::F32), &faces))
            .unwrap();

        let mut broken = mesh.clone();
        broken[3][1] = 1e300;
        let by_columns = [glam::DMat4::IDENTITY, glam::DMat4::from_translation(DVec3::X)]
            .map(|it| it.to_cols_array());
        let mut square = table(device, by_columns.as_flattened(), Element::F32, [4, 4]);
        let transposed = Changes { transforms: Some(square.clone()), ..Default::default() };
        square.array.strides = [16, 1, 4];
        let mended =
            Changes { transforms: Some(square), ..vertices(device, 0, &mesh, Element::F64) };
        for (changes, fault) in [
            (vertices(device, 0, &broken, Element::F64), in_mesh(Error::BadVertex { vertex: 3 })),
            (
                transforms(device, &at(&[DVec3::NAN, MAP]), Element::F64),
                Error::BadTransform { instance: 0 },
            ),
            (transposed, Error::BadTransform { instance: 1 }),
        ] {
            assert_eq!(scene.update(&changes), Err(fault.clone()));
            assert_precise(&scene, DVec3::X);
            follow(&mut scene, &changes);
            assert!(scene.findings().fault == Some(fault) && gap(&scene, DVec3::X).is_nan());
            follow(&mut scene, &mended);
            assert_precise(&scene, DVec3::X);
        }
    });
}

#[test]
fn any_strides_are_packed_and_what_does_not_fit_is_refused() {
    with_device(|device| {
        let numbers = Vec::from_iter((0..32).map(f64::from));
        let backwards = Array { first: 16, ..array(device, &numbers, Element::F64, [-8, 0, 2]) };
        let mesh = |array, faces: &[f64]| {
            let (vertices, faces) =
                (Table { array, shape: [3, 1, 3] }, table(device, faces, Element::Int64, [1, 3]));
            Changes {
                meshes: vec![MeshChange { mesh: 0, vertices, faces: Some(faces) }],
                ..Default::default()
            }
        };
        let mut scene = build(device, None, &mesh(backwards.clone(), &[0.0, 1.0, 2.0]));
        assert_eq!(
            scene.vertices(0),
            Ok(Some((wide(&[[16, 18, 20], [8, 10, 12], [0, 2, 4]]), true)))
        );
        for index in [-1.0, 2f64.powi(32) + 1.0] {
            let fault =
                build(device, None, &mesh(backwards.clone(), &[0.0, index, 2.0])).findings().fault;
            assert_eq!(fault, Some(Error::BadIndex { triangle: 0 }));
        }
        let mut beyond = mesh(Array { first: 15, ..backwards }, &[]);
        beyond.meshes[0].faces = None;
        for (changes, text) in [
            (beyond, "an array reaches"),
            (vertices(device, 0, &[[0.0; 3]; 4], Element::F32), "the shape [4, 1, 3]"),
            (vertices(device, 1, &[[0.0; 3]; 3], Element::F32), "mesh 1"),
            (transforms(device, &at(&[MAP]), Element::F32), "no instances"),
        ] {
            assert!(scene.update(&changes).unwrap_err().to_string().contains(text), "{text}");
        }
    });
}

#[test]
fn vertices_or_faces_that_are_broadcast_beyond_any_memory_are_too_large() {
    with_device(|device| {
        for of_faces in [false, true] {
            let lone = vertices(device, 0, &[[0.0; 3]], Element::F32);
            let mut changes = with_faces(device, lone, &[[0; 3]]);
            let MeshChange { vertices, faces, .. } = &mut changes.meshes[0];
            let table = faces.as_mut().filter(|_| of_faces).unwrap_or(vertices);
            (table.shape[0], table.array.strides[0]) = (1 << 52, 0);
            let list = &mut CommandList::new();
            // SAFETY: no work is done on the result.
            let scene = unsafe { ArrayScene::record(device, None, true, &changes, list) };
            assert!(matches!(scene, Err(Error::TooLarge { .. })), "{scene:?}");
        }
    });
}

#[test]
fn the_update_after_a_refit_that_spoils_the_bvh_rebuilds_it() {
    with_device(|device| {
        let model = Model::blob(12, 1);
        let first = vertices(device, 0, wide(&model.vertices).as_chunks().0, Element::F32);
        let mut scene = build(device, None, &with_faces(device, first.clone(), &model.indices));
        follow(&mut scene, &first);
        assert!(!scene.findings().is_spoiled);
        let shuffled = seeded(model.vertices.len(), |rng| random_vector(rng).as_dvec3().to_array());
        follow(&mut scene, &vertices(device, 0, &shuffled, Element::F32));
        assert!(scene.findings().is_spoiled);
        follow(&mut scene, &Changes::default());
        assert!(!scene.findings().is_spoiled);
    });
}
