//! The checks, for any implementation of WebGPU.

use crate::runtime::{Program, Runtime};
use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};
use occlude_harness::{LeakRays, Model, Oracle, RaySet, Verdict};
use occlude_mesh::Mesh;
use occlude_pack::{
    AlphaMask, Cutout, Cutouts, Indices, Instance, Positions, Ray, Scene, SceneOptions, Storage,
    Triangles, WGSL, Wrap, world_vertex,
};
use occlude_shaders::layout::{self, ALL_INSTANCES, BLOCKED, OPEN, UNFINISHED};
use occlude_vk::{Answer, InstanceHit};
use std::path::Path;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../harness/tests/cases");
const QUERY: &str = "occlude_query_masked(base, ray, mask)";
const CLOSEST: &str = "words_of(occlude_closest_masked(base, ray, mask))";
const COUNT: &str = "occlude_count_masked(base, ray, mask)";

pub fn case(name: &str) -> Model {
    let mesh = Mesh::read(Path::new(CASES).join(name)).unwrap();
    let indices = Indices::U32(mesh.triangles.as_flattened());
    Model::new(name, &Triangles::new(Positions::F64(&mesh.positions), indices).unwrap())
}

/// The scene, and the oracle for it as it is stored.
fn packed(model: &Model, storage: Storage) -> (Scene, Oracle) {
    let scene = model.pack(SceneOptions { storage, triangle_map: true }).unwrap();
    let oracle = match storage {
        Storage::Exact => model.oracle().unwrap(),
        Storage::Compact => Oracle::moved(&model.triangles().unwrap(), |it| scene.stored(it)),
    };
    (scene, oracle)
}

/// Uniform in the cube from -1 to 1.
fn random_vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// Instances that are turned, stretched and mirrored, with the masks 0 to 3.
fn crowd(mesh: Model, count: usize, spread: f32) -> Model {
    let rng = &mut Rng::with_seed(1);
    let instance = |_| {
        let turn = Quat::from_scaled_axis(3.0 * random_vector(rng));
        let (scale, place) = (random_vector(rng), spread * random_vector(rng));
        let matrix =
            Mat4::from_scale_rotation_translation(scale + scale.signum() / 2.0, turn, place);
        Instance::new(0, [0, 1, 2].map(|row| matrix.row(row).into())).with_mask(rng.u32(..4))
    };
    Model { instances: (0..count).map(instance).collect(), ..mesh }
}

fn each_kind() -> [(Model, Storage); 4] {
    let instanced = crowd(Model::blob(4, 1), 100, 4.0);
    [
        (Model::torus(), Storage::Exact),
        (Model::torus(), Storage::Compact),
        (instanced, Storage::Exact),
        (Model::pipes(30), Storage::Exact),
    ]
}

fn finished<A: Answer>(raw: Vec<A::Raw>) -> Vec<A> {
    raw.into_iter().map(|it| A::from_raw(it).expect("a query is unfinished")).collect()
}

fn share(answers: &[bool]) -> f64 {
    answers.iter().filter(|&&it| it).count() as f64 / answers.len() as f64
}

#[track_caller]
fn assert_none_wrong<A: Copy + std::fmt::Debug>(
    who: &str,
    rays: &[Ray],
    answers: &[A],
    judge: impl Fn(&Ray, A) -> Verdict,
) {
    for (ray, &answer) in rays.iter().zip(answers) {
        assert_ne!(judge(ray, answer), Verdict::Wrong, "{who} gives {answer:?} for {ray:?}");
    }
}

/// How many rays get out of a closed scene, of many that are aimed at its vertices and edges.
pub fn leaks(runtime: &dyn Runtime, library: &str, model: &Model, storage: Storage) -> usize {
    let (scene, oracle) = packed(model, storage);
    let rays = LeakRays::new(&model.name, &oracle, 1).unwrap().batch(0..1 << 18);
    let answers = Program::with_library(library, "u32", QUERY).run(runtime, &scene, &rays);
    finished::<bool>(answers).into_iter().filter(|blocked| !blocked).count()
}

pub fn no_aimed_ray_leaks(runtime: &dyn Runtime) {
    let meshes = [case("t_junction.obj"), Model::blob(8, 1).far().unwrap()];
    let compact = meshes.clone().map(|it| (it, Storage::Compact));
    let exact = meshes.into_iter().chain(Model::rooms()).map(|it| (it, Storage::Exact));
    for (model, storage) in exact.chain(compact) {
        assert_eq!(leaks(runtime, WGSL, &model, storage), 0, "{}, {storage:?}", model.name);
    }
}

pub fn every_query_agrees_with_the_oracle(runtime: &dyn Runtime) {
    let visible = "u32(occlude_visible_masked(base, ray.origin, ray.origin + ray.direction, mask))";
    for (model, storage) in each_kind() {
        let (scene, whole) = packed(&model, storage);
        let rays = RaySet::SUITE.map(|set| set.rays(&model, 1024, 1).unwrap()).concat();
        let end = |it: &Ray| (Vec3::from(it.origin) + Vec3::from(it.direction)).into();
        let segments = Vec::from_iter(rays.iter().map(|it| Ray::between(it.origin, end(it))));
        for mask in [ALL_INSTANCES, 1, 2, 0] {
            let who = format!("{}, {storage:?}, mask {mask}", model.name);
            let oracle = whole.with_mask(mask);
            let words = |query| Program::new("u32", query).run_masked(runtime, &scene, &rays, mask);

            let blocked = finished(words(QUERY));
            assert_none_wrong(&who, &rays, &blocked, |ray, it| oracle.judge(ray, it));
            assert_eq!((0.05..0.95).contains(&share(&blocked)), mask != 0, "{who}");
            let counts = finished(words(COUNT));
            assert_none_wrong(&who, &rays, &counts, |ray, it| oracle.judge_count(ray, it));
            let seen = finished(words(visible));
            assert_none_wrong(&who, &segments, &seen, |ray, it| oracle.judge_visible(ray, it));
            let hits =
                Program::new("array<u32, 5>", CLOSEST).run_masked(runtime, &scene, &rays, mask);
            let hits = finished(hits);
            assert_none_wrong(&who, &rays, &hits, |ray, it| oracle.judge_closest_instance(ray, it));
        }

        let rng = &mut Rng::with_seed(2);
        let points = Vec::from_iter((0..2000).map(|_| random_vector(rng).to_array()));
        let rays = Vec::from_iter(points.iter().map(|&point| Ray::new(point, [0.0; 3])));
        let contains = Program::new("u32", "occlude_contains(base, ray.origin)");
        let inside: Vec<bool> = finished(contains.run(runtime, &scene, &rays));
        assert!(points.iter().map(|&it| whole.contains(it)).eq(inside.iter().copied()));
        // The pipes are thin and few.
        assert!(share(&inside) > 0.01 || model.name == "pipes");
    }
}

/// Rays with NaNs, infinities, negative zeros and extreme lengths are among these.
pub fn the_reported_faults_do_not_occur(runtime: &dyn Runtime) {
    let table = std::fs::read_to_string(Path::new(CASES).join("rays.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().skip(1).map(|row| Vec::from_iter(row.split('\t'))));
    assert!(rows.len() > 40);
    // That mesh cannot be packed.
    for row in rows.iter().filter(|row| row[0] != "nan_vertex.obj") {
        let (model, n) = (case(row[0]), |column: usize| row[column].parse().unwrap());
        let ray = Ray::from_f64([1, 2, 3].map(n), [4, 5, 6].map(n), [7, 8].map(n), model.origin);
        let scene = packed(&model, Storage::Exact).0;
        let answers: Vec<u32> = Program::new("u32", QUERY).run(runtime, &scene, &[ray]);
        assert_eq!(answers, [if row[9] == "1" { BLOCKED } else { OPEN }], "{row:?}");
    }
}

pub fn cut_outs_are_right_to_the_texel(runtime: &dyn Runtime) {
    const SIZE: [i32; 2] = [7, 5];
    // One large triangle, whose UVs are its x and y.
    let corners = [[-3.0, -3.0], [9.0, -3.0], [-3.0, 9.0]];
    let vertices = corners.map(|[x, y]| [x, y, 0.0]);
    let rng = &mut Rng::with_seed(3);
    let texels = Vec::from_iter((0..35).map(|_| [0, 101, 102, 255][rng.usize(..4)]));
    let (size, wrap) = (SIZE.map(i32::cast_unsigned), [Wrap::Repeat, Wrap::Mirror]);
    let masks = &[AlphaMask { size, texels: &texels, wrap, cutoff: 0.4 }];
    let cutouts = Cutouts { masks, triangles: &[Cutout::new(0, corners)] };
    let card = Triangles::indexed(&vertices, &[[0, 1, 2]]).unwrap();
    let scene = Scene::with_cutouts(&card, cutouts, Default::default()).unwrap();

    let (rays, solid): (Vec<Ray>, Vec<bool>) = (0..2000)
        .map(|_| {
            let cell @ [x, y] = SIZE.map(|size| rng.i32(-2 * size..2 * size));
            let within = |axis: usize| {
                (cell[axis] as f32 + [0.01, 0.99][rng.usize(..2)]) / SIZE[axis] as f32
            };
            let [u, v] = [0, 1].map(within);
            let row = y.rem_euclid(2 * SIZE[1]).min((-1 - y).rem_euclid(2 * SIZE[1]));
            let texel = texels[(row * SIZE[0] + x.rem_euclid(SIZE[0])) as usize];
            (Ray::new([u, v, 1.0], [0.0, 0.0, -1.0]), texel >= 102)
        })
        .unzip();
    for query in [QUERY, COUNT] {
        let answers: Vec<u32> = Program::new("u32", query).run(runtime, &scene, &rays);
        assert!(answers.into_iter().eq(solid.iter().map(|&it| u32::from(it))), "{query}");
    }
    let hits = Program::new("array<u32, 5>", CLOSEST).run(runtime, &scene, &rays);
    assert!(finished::<Option<InstanceHit>>(hits).iter().map(Option::is_some).eq(solid));
}

pub fn a_lifted_ray_clears_its_instance(runtime: &dyn Runtime) {
    let vertices = Vec3::AXES.map(Into::into);
    let triangle = Model::new("", &Triangles::indexed(&vertices, &[[0, 1, 2]]).unwrap());
    let (model, rng) = (crowd(triangle, 500, 100.0), &mut Rng::with_seed(4));
    let leaving = |instance: &Instance| {
        let [a, b, c] = vertices.map(|it| Vec3::from(world_vertex(&instance.transform, it)));
        Ray::new(((a + b + c) / 3.0).into(), random_vector(rng).into()).with_range(0.0, 0.01)
    };
    let rays = Vec::from_iter(model.instances.iter().map(leaving));
    let scene = packed(&model, Storage::Exact).0;
    let blocked = |query| share(&finished(Program::new("u32", query).run(runtime, &scene, &rays)));
    assert!(blocked(QUERY) > 0.2);
    assert_eq!(blocked("u32(occlude_occluded(base, lifted(base, ray, index)))"), 0.0);
}

pub fn fragment_shaders_trace_too(runtime: &dyn Runtime) {
    let program = Program::new("u32", "u32(occlude_occluded(base, ray))");
    let program = Program { in_fragments: true, ..program };
    let [room, _] = Model::rooms();
    let (scene, oracle) = packed(&room, Storage::Exact);
    let aimed = LeakRays::new(&room.name, &oracle, 1).unwrap().batch(0..20_000);
    let rays = [aimed, RaySet::Segments.rays(&room, 2000, 1).unwrap()].concat();
    let blocked = finished(program.run(runtime, &scene, &rays));
    assert_eq!(share(&blocked[..20_000]), 1.0);
    let judge = |ray: &Ray, blocked| oracle.judge(ray, blocked);
    assert_none_wrong("a fragment shader", &rays[20_000..], &blocked[20_000..], judge);
}

pub fn a_tag_admits_only_its_own_kind(runtime: &dyn Runtime) {
    let tags = [layout::TAG_EXACT, layout::TAG_COMPACT, layout::TAG_INSTANCED];
    for ((model, storage), own) in each_kind().into_iter().zip(tags) {
        let scene = packed(&model, storage).0;
        let rays = RaySet::Segments.rays(&model, 1000, 1).unwrap();
        let answers = |tag| -> Vec<u32> {
            Program { tag, ..Program::new("u32", QUERY) }.run(runtime, &scene, &rays)
        };
        for tag in tags {
            let expected = if tag == own { answers(None) } else { vec![UNFINISHED; rays.len()] };
            assert!(answers(Some(tag)) == expected, "tag {tag:#x} on a scene with {own:#x}");
        }
    }
}
