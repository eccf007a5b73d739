//! Meshes that are built and refitted on the device answer as packed ones do.

#![allow(unsafe_code, reason = "runs the SPIR-V under test")]

use crate::instances::aimed_rays;
use crate::support::*;
use fastrand::Rng;
use glam::Vec3;
use occlude_gpu::Gpu;
use occlude_harness::{Model, Oracle};
use occlude_pack::{BvhStats, Ray, Storage, validate};
use occlude_shaders::ProgramId;
use occlude_shaders::layout::{BVH_DEPTH, UNFINISHED};
use occlude_trace::backend::Command;
use occlude_vk::query::Occluded;
use occlude_vk::{Buffer, CommandList, DynamicScene, Error, MeshOptions, Update};

fn try_build(device: &Gpu, model: &Model, options: MeshOptions) -> Result<DynamicScene, Error> {
    let indices = device.upload(&model.indices)?;
    DynamicScene::mesh(device, &device.upload(&model.vertices)?, Some(&indices), options)
}

fn build(device: &Gpu, model: &Model) -> DynamicScene {
    try_build(device, model, MeshOptions::default()).unwrap()
}

pub fn bytes_of(scene: &DynamicScene) -> Vec<u8> {
    scene.tracer().device().download(scene.tracer().buffer()).unwrap()
}

pub fn refit<T: bytemuck::Pod>(scene: &DynamicScene, positions: &[T]) {
    let (device, mut list) = (scene.tracer().device(), CommandList::new());
    scene.record_refit(&mut list, &device.upload(positions).unwrap()).unwrap();
    device.execute(list).unwrap();
}

#[track_caller]
fn validated(scene: &DynamicScene, model: &Model) -> BvhStats {
    let bytes = bytes_of(scene);
    assert_eq!(validate(&bytes, &model.triangles().unwrap()), Ok(()), "{}", model.name);
    BvhStats::measure(&bytes).unwrap()
}

#[track_caller]
fn check_answers(device: &Gpu, scene: &DynamicScene, model: &Model) {
    validated(scene, model);
    let ((packed, oracle), tracer) = (tree(device, model, Storage::Exact), scene.tracer());
    let rays = aimed_rays(model, 1500, 1.0);
    assert_within_bound(&model.name, &oracle, &rays, &tracer.occluded(&rays).unwrap());
    let hits = tracer.closest(&rays).unwrap();
    assert_none_wrong(&model.name, &rays, &hits, |ray, hit| oracle.judge_closest(ray, hit));
    // The same vertices meet the same test. Without an end near a hit, no answer may differ at all.
    let whole = Vec::from_iter(rays.iter().map(|it| it.with_range(0.0, f32::INFINITY)));
    let blocked = tracer.occluded(&whole).unwrap();
    assert!(blocked == packed.occluded(&whole).unwrap() && share(&blocked) > 0.1, "{}", model.name);
    assert!(tracer.count(&whole) == packed.count(&whole), "{}", model.name);
}

/// Unconnected triangles, each as large as it is far from the origin: 2 to one of `powers`.
fn scattered(count: usize, powers: std::ops::RangeInclusive<i32>) -> Model {
    soup(seeded(count, |rng| {
        let size = 2f64.powi(rng.i32(powers.clone())) as f32 / 2.0;
        let middle = random_vector(rng) * size;
        [(); 3].map(|()| middle + random_vector(rng) * size)
    }))
}

/// The same surface, with its triangles in any order and each one's vertices too.
fn shuffled(mut model: Model) -> Model {
    let mut rng = Rng::with_seed(1);
    rng.shuffle(&mut model.indices);
    model.indices.iter_mut().for_each(|triangle| rng.shuffle(triangle));
    model
}

fn with_triangle(mut model: Model, vertices: [[f32; 3]; 3]) -> Model {
    model.indices.push([0, 1, 2].map(|corner| model.vertices.len() as u32 + corner));
    model.vertices.extend(vertices);
    model
}

#[test]
fn a_built_mesh_answers_as_a_packed_one() {
    // Each edge has six faces, and some repeat an index.
    let mut thrice = Model::torus();
    thrice.indices = [thrice.indices.repeat(3), vec![[1, 1, 2], [3, 3, 3]]].concat();
    let cases = ["t_junction", "degenerate", "deep_tree", "flat_box", "negative_zero"];
    let cases = cases.map(|name| case(&format!("{name}.obj")));
    with_device(|device| {
        let more = [shuffled(Model::blob(20, 1)), Model::blob(8, 1).far().unwrap(), thrice];
        for model in cases.iter().chain(&more) {
            check_answers(device, &build(device, model), model);
        }
    });
}

#[test]
fn the_bytes_are_valid_at_any_count_and_scale() {
    with_device(|device| {
        let counts = (0..10).chain([255, 256, 257, 512, 1025, 2049]).map(|it| scattered(it, 0..=0));
        let scales = [-40..=40, 60..=60, -149..=-120].map(|powers| scattered(1000, powers));
        for model in counts.chain(scales) {
            validated(&build(device, &model), &model);
        }
        let nothing = build(device, &soup([]));
        assert_eq!(nothing.tracer().occluded(&[ray(Vec3::ZERO, Vec3::X)]), Ok(vec![false]));
        let nested = scattered(2000, -60..=60);
        assert_eq!(validated(&build(device, &nested), &nested).depth, BVH_DEPTH);
    });
}

#[test]
fn the_bytes_are_valid_for_every_mesh_among_the_cases() {
    let files = std::fs::read_dir(data("cases")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let models = Vec::from_iter(names.filter_map(|name| try_case(&name).ok()));
    assert!(models.len() > 15);
    with_device(|device| {
        for model in &models {
            validated(&build(device, model), model);
        }
    });
}

#[test]
fn the_hierarchy_does_not_depend_on_the_order_in_which_threads_run() {
    // Each edge has six faces and each Morton code three, so every tie must be broken by index.
    let mut thrice = Model::blob(32, 1);
    thrice.indices = thrice.indices.repeat(3);
    let (rays, thrice) = (aimed_rays(&thrice, 2000, 1.0), shuffled(thrice));
    with_device(|device| {
        let outcomes = [(); 4].map(|()| {
            let scene = build(device, &thrice);
            (validated(&scene, &thrice).nodes, scene.tracer().closest(&rays).unwrap())
        });
        assert!(outcomes.iter().all(|it| *it == outcomes[0]));
    });
}

#[test]
fn triangles_pair_though_all_share_a_vertex() {
    let rim = (0..=5000).map(|at| [(at as f32 / 800.0).cos(), (at as f32 / 800.0).sin(), 0.0]);
    let vertices = [[0.0; 3]].into_iter().chain(rim).collect();
    let indices = (1..=5000).map(|at| [0, at, at + 1]).collect();
    let fan = Model { vertices, indices, ..Default::default() };
    let quads = with_device(|device| validated(&build(device, &fan), &fan).quads);
    assert!(quads < 2600, "{quads}");
}

#[test]
fn scratch_memory_grows_no_faster_than_the_mesh() {
    let [small, large] = with_device(|device| {
        [1000, 10_000].map(|count| build(device, &scattered(count, 0..=0)).scratch_bytes())
    });
    assert!((9 * small..=10 * small).contains(&large) && large < 165 * 10_000, "{small}, {large}");
}

#[test]
fn equal_and_evenly_spaced_triangles_make_shallow_bvhs() {
    with_device(|device| {
        for (count, spacing) in [(70_000, 0.0), (5000, 1.0)] {
            let slat = |at| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|it| it.with_z(at as f32 * spacing));
            let slats = soup((0..count).map(slat));
            let depth = validated(&build(device, &slats), &slats).depth;
            assert!(depth <= 12, "{depth} levels at a spacing of {spacing}");
        }
    });
}

#[test]
fn the_bvh_is_nearly_as_good_as_the_packers_in_any_order_and_on_a_huge_ground_plane() {
    let blob = shuffled(Model::blob(40, 1));
    let ground = [[-1e6, -1.0, -1e6], [3e6, -1.0, -1e6], [-1e6, -1.0, 3e6]];
    let rays = occlude_harness::RaySet::Ao.rays(&blob, 2000, 1).unwrap();
    with_device(|device| {
        let work = |bytes: &[u8]| {
            // SAFETY: these are a whole scene's bytes.
            let all: Vec<[u32; 4]> =
                unsafe { dispatch(device, ProgramId::TreeCounters, bytes, &rays) };
            f64::from(all.iter().map(|[_, nodes, quads, _]| nodes + quads).sum::<u32>())
        };
        for model in [with_triangle(blob.clone(), ground), blob] {
            let scene = build(device, &model);
            let ratio = work(&bytes_of(&scene)) / work(packed(&model, Storage::Exact).bytes());
            let quads = validated(&scene, &model).quads as f64 / model.indices.len() as f64;
            assert!(ratio < 1.2 && quads < 0.56, "{ratio} times the work, {quads} quads each");
        }
    });
}

#[test]
fn no_aimed_ray_leaks_from_a_built_or_a_refitted_mesh() {
    with_device(|device| {
        for model in [case("t_junction.obj"), Model::blob(8, 1).far().unwrap()] {
            let refitted = build(device, &moved(&model, |it| Vec3::new(it.y, it.x.sin(), it.z)));
            refit(&refitted, &model.vertices);
            let rays = leak_rays(&model, 30_000);
            for scene in [build(device, &model), refitted] {
                assert_eq!(share(&scene.tracer().occluded(&rays).unwrap()), 1.0, "{}", model.name);
            }
        }
    });
}

#[test]
fn a_refit_lets_equal_vertices_part_and_closed_faces_open() {
    let blob = Model::blob(8, 1);
    let unwelded = soup(blob.triangles().unwrap().iter().map(|it| it.map(Vec3::from)));
    let mut parted = unwelded.clone();
    let offsets = seeded(parted.vertices.len(), |rng| 0.1 * rng.f32());
    parted.vertices.iter_mut().zip(offsets).for_each(|(vertex, offset)| vertex[1] += offset);
    let [point, coarse] = [0.0, 2.0].map(|by| moved(&blob, |it| (it * by).round()));
    with_device(|device| {
        for (before, after) in [(&unwelded, &parted), (&point, &blob), (&blob, &coarse)] {
            let scene = build(device, before);
            refit(&scene, &after.vertices);
            check_answers(device, &scene, after);
        }
    });
}

#[test]
fn an_update_rebuilds_only_what_a_refit_would_spoil() {
    let blob = Model::blob(16, 1);
    let ground = [[-1e4, -2.0, -1e4], [3e4, -2.0, -1e4], [-1e4, -2.0, 3e4]];
    let bent = moved(&blob, |it| (it + 0.05 * it.x.sin() * Vec3::Y) * 1.1 + 3.0);
    let mut tangled = blob.clone();
    Rng::with_seed(1).shuffle(&mut tangled.vertices);
    with_device(|device| {
        for has_ground in [false, true] {
            let [blob, bent, tangled] = [&blob, &bent, &tangled]
                .map(|it| if has_ground { with_triangle(it.clone(), ground) } else { it.clone() });
            let scene = build(device, &blob);
            for (model, expected) in [
                (&bent, Update::Refitted),
                (&tangled, Update::Rebuilt),
                (&tangled, Update::Refitted),
            ] {
                assert_eq!(scene.update(&device.upload(&model.vertices).unwrap()), Ok(expected));
                validated(&scene, model);
            }
        }
    });
}

#[test]
fn bad_indices_and_vertices_are_named_and_answer_nothing_until_they_are_mended() {
    let (torus, rays) = (Model::torus(), [ray(Vec3::ZERO, Vec3::X)]);
    with_device(|device| {
        let [vertices, indices] =
            [device.upload(&torus.vertices), device.upload(&torus.indices)].map(Result::unwrap);
        let scene =
            DynamicScene::mesh(device, &vertices, Some(&indices), Default::default()).unwrap();
        for bad in [f32::NAN, f32::NEG_INFINITY, 2e18] {
            let mut broken = torus.clone();
            (broken.vertices[7][1], broken.vertices[90][2]) = (bad, bad);
            let error = Error::BadVertex { vertex: 7 };
            assert_eq!(try_build(device, &broken, Default::default()).unwrap_err(), error);
            assert_eq!(scene.update(&device.upload(&broken.vertices).unwrap()), Err(error.clone()));
            assert_eq!(scene.tracer().occluded(&rays), Err(error));
            assert_eq!(scene.update(&vertices), Ok(Update::Refitted));
        }
        for bad in [torus.vertices.len() as u32, u32::MAX] {
            let mut broken = torus.indices.clone();
            (broken[5][2], broken[200]) = (bad, [bad; 3]);
            device.write(&indices, &broken).unwrap();
            let error = Error::BadIndex { triangle: 5 };
            assert_eq!(scene.rebuild(&vertices), Err(error.clone()));
            assert_eq!(scene.tracer().occluded(&rays), Err(error));
        }
        device.write(&indices, &torus.indices).unwrap();
        assert_eq!(scene.rebuild(&vertices), Ok(()));
        assert_eq!(scene.tracer().occluded(&rays), Ok(vec![true]));

        let short = vertices.slice(0..vertices.size() - 12).unwrap();
        let error = scene.update(&short).unwrap_err().to_string();
        assert!(error.contains("127 vertices, but the mesh has 128"), "{error}");
        let own = scene.tracer().buffer().slice(0..vertices.size()).unwrap();
        assert!(scene.update(&own).unwrap_err().to_string().contains("its own buffers"));
        for (indices, stride) in [(None, 12), (Some(&indices), 8), (Some(&indices), 14)] {
            let options = MeshOptions { stride, ..Default::default() };
            let refused = DynamicScene::mesh(device, &vertices, indices, options);
            assert!(matches!(refused, Err(Error::InvalidArgument(_))), "{stride}");
        }
    });
}

#[test]
fn vertices_may_have_a_stride_and_no_indices() {
    let model = scattered(100, 0..=0);
    let fat = Vec::from_iter(model.vertices.iter().map(|&[x, y, z]| [x, y, z, f32::NAN, 9.0]));
    with_device(|device| {
        let all = device.upload(&fat).unwrap();
        for vertices in [all.slice(0..all.size() - 8).unwrap(), all] {
            let options = MeshOptions { stride: 20, ..Default::default() };
            validated(&DynamicScene::mesh(device, &vertices, None, options).unwrap(), &model);
        }
    });
}

#[test]
fn inside_tests_need_the_promise_of_distinct_faces() {
    let (torus, points) = (Model::torus(), seeded(500, |rng| random_vector(rng).to_array()));
    with_device(|device| {
        let unpromised = build(device, &torus);
        let error = unpromised.tracer().contains(&points).unwrap_err().to_string();
        assert!(error.contains("distinct_faces"), "{error}");
        let (bytes, rays) = (bytes_of(&unpromised), [ray(Vec3::X, Vec3::Z)]);
        // SAFETY: these are a whole scene's bytes.
        let words: Vec<u32> = unsafe { dispatch(device, ProgramId::TreeContains, &bytes, &rays) };
        assert_eq!(words, [UNFINISHED]);

        let options = MeshOptions { distinct_faces: true, ..Default::default() };
        let inside =
            try_build(device, &torus, options).unwrap().tracer().contains(&points).unwrap();
        let oracle = Oracle::new(&torus.triangles().unwrap());
        assert!(points.iter().map(|&it| oracle.contains(it)).eq(inside.iter().copied()));
        assert!(share(&inside) > 0.1);
    });
}

#[test]
fn one_recording_builds_and_traces_frame_after_frame() {
    let torus = Model::torus();
    with_device(|device| {
        let (scene, vertices) = (build(device, &torus), device.upload(&torus.vertices).unwrap());
        let rays = device.upload::<Ray>(&[ray(Vec3::ZERO, Vec3::X)]).unwrap();
        let (answers, mut list) = (device.answer_buffer::<bool>(1).unwrap(), CommandList::new());
        scene.record_build(&mut list, &vertices).unwrap();

        // A list shows its buffers, and those that the kernels trust must stay out of reach.
        let buffers = |command: &Command| match command {
            Command::Dispatch { buffers, .. } => buffers.clone(),
            Command::Fill { buffer, .. } | Command::Copy { to: buffer, .. } => vec![buffer.clone()],
        };
        let inputs = [size_of_val(&*torus.vertices), size_of_val(&*torus.indices)];
        let is_own = |it: &Buffer| !inputs.contains(&(it.size() as usize));
        let mut own = list.commands().iter().flat_map(buffers).filter(is_own);
        assert!(own.all(|buffer| CommandList::new().fill(&buffer, 1).is_err()));

        scene.tracer().record::<Occluded>(&mut list, &rays, &answers).unwrap();
        let recorded = device.vulkan().map(|it| (it, it.prepare(list.clone()).unwrap()));
        for (height, expected) in [(0.0, true), (5.0, false), (0.1, true)] {
            device.write(&vertices, &moved(&torus, |it| it + height * Vec3::Y).vertices).unwrap();
            match &recorded {
                Some((device, recording)) => device.run(|it| it.execute(recording)).unwrap(),
                None => device.execute(list.clone()).unwrap(),
            }
            assert_eq!(device.download_answers(&answers), Ok(vec![expected]));
        }
    });
}
