//! Files whose instances are too many to flatten.

use super::gltf::{Gltf, alphas, masked, plantation, stack};
use crate::shapes::Shape;
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

/// A floor, `count` stacks of 2,048 triangles, a mirrored and a morphed stack, and another floor.
fn forest(count: u16) -> Gltf {
    let mut gltf = Gltf::new();
    gltf.material(masked(), &alphas([255, 255, 255, 0]));
    let tree = gltf.mesh(&stack(1024), Some(0));
    let raise = gltf.floats(&[[0.0, 1.0, 0.0]; 6144]);
    gltf.json["meshes"][tree]["primitives"][0]["targets"] = json!([{"POSITION": raise}]);
    let floors = [-2, -3].map(|y| gltf.mesh(&Shape::floor(y.into()), None));
    gltf.add("nodes", json!({"mesh": floors[0], "translation": [-4, 0, 0]}));
    gltf.scatter(tree, &plantation(count));
    gltf.add("nodes", json!({"mesh": tree, "scale": [-2, 1, 1]}));
    gltf.add("nodes", json!({"mesh": tree, "translation": [-6, 0, 0], "weights": [0.5]}));
    gltf.add("nodes", json!({"mesh": floors[1], "translation": [-8, 0, 0]}));
    gltf
}

/// Where rays go down onto each part of the forest, with tree 1 and a hole in it.
const PLACES: [[f64; 2]; 6] =
    [[-3.75, 0.625], [2.25, 0.625], [2.75, 0.625], [-0.5, 0.625], [-5.75, 0.625], [-7.75, 0.625]];

fn expected(count: u16) -> [[f64; 5]; 6] {
    let after = 2.0 + 2048.0 * f64::from(count);
    [
        [1.0, 3.0, 0.0, 0.375, 0.25],
        [1.0, 1.0, 2050.0, 0.375, 0.25],
        [0.0, f64::INFINITY, -1.0, 0.0, 0.0],
        [1.0, 1.0, after, 0.25, 0.375],
        [1.0, 0.5, after + 2048.0, 0.375, 0.25],
        [1.0, 4.0, after + 4096.0, 0.375, 0.25],
    ]
}

#[track_caller]
fn assert_near(got: &[Vec<f64>], expected: &[[f64; 5]]) {
    let is_near = |(a, b): (&f64, &f64)| a == b || (a - b).abs() < 1e-4;
    assert!(got.iter().flatten().zip(expected.as_flattened()).all(is_near), "{got:?}");
    assert_eq!(got.len(), expected.len());
}

#[test]
fn triangles_keep_their_numbers_whether_flattened_or_not() {
    for count in [2, 2000] {
        let rows = forest(count).saved().trace_down("--closest", &PLACES.map(|[x, z]| [x, 1.0, z]));
        assert_near(&rows, &expected(count));
    }
}

#[test]
fn instances_are_kept_only_where_that_saves_much() {
    let opaque = |count| {
        let mut gltf = forest(count);
        gltf.json["materials"][0] = json!({});
        gltf.saved()
    };
    assert!(!opaque(8).is_instanced() && opaque(2000).is_instanced());
}

#[test]
fn a_forest_on_a_map_is_resolved_and_so_is_a_stray_floor() {
    let centre = [4_000_000.1, 300.0, 5_000_000.3];
    let mut gltf = forest(2000);
    gltf.json["extensions"] = json!({"CESIUM_RTC": {"center": centre}});
    let stray = gltf.mesh(&Shape::floor(0.0), None);
    gltf.add("nodes", json!({"mesh": stray, "translation": centre.map(|x| 0.01 - x)}));
    let on_map = PLACES.map(|[x, z]| (DVec3::new(x, 1.0, z) + DVec3::from(centre)).to_array());
    let rows =
        gltf.saved().trace_down("--closest", &[&on_map[..], &[[0.26, 1.01, 0.635]]].concat());
    assert_near(&rows[..6], &expected(2000));
    assert_near(&rows[6..], &[[1.0, 1.0, expected(2000)[5][2] + 2.0, 0.375, 0.25]]);
}

#[test]
fn joints_place_a_skinned_node_among_instances() {
    let mut gltf = forest(2000);
    let (joints, weights) =
        (gltf.floats(&[[0.0; 4]; 6144]), gltf.floats(&[[1.0, 0.0, 0.0, 0.0]; 6144]));
    let attributes = &mut gltf.json["meshes"][0]["primitives"][0]["attributes"];
    (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (joints.into(), weights.into());
    let joint = gltf.add("nodes", json!({"translation": [-20, 0, 0]}));
    gltf.add("skins", json!({"joints": [joint]}));
    gltf.add("nodes", json!({"mesh": 0, "skin": 0, "translation": [0, 9, 0]}));
    let rows = gltf.saved().trace_down("--closest", &[[-19.75, 1.0, 0.625]]);
    assert_near(&rows, &[[1.0, 1.0, expected(2000)[5][2] + 2.0, 0.375, 0.25]]);
}

fn info(gltf: &Gltf) -> Value {
    serde_json::from_str(&gltf.saved().run("info a.gltf --json")).unwrap()
}

#[test]
fn a_forest_beyond_the_limit_of_a_mesh_is_measured_and_traced() {
    let mut gltf = Gltf::new();
    let tree = gltf.mesh(&stack(2048).and(Shape::cube()), None);
    gltf.scatter(tree, &plantation(40_000));
    let triangles = 40_000 * 4108;
    let expected = json!({
        "triangles": triangles, "vertices": 3 * triangles, "area": 40_000.0 * 2054.0, "closed": false,
        "min": [0.0, -2047.0 / 1024.0, 0.0], "max": [127.0, 1.0, 1249.0],
    });
    assert_eq!(info(&gltf), expected);
    let rows = gltf.saved().trace_down("--closest", &[[126.25, -0.5 / 1024.0, 1248.625]]);
    assert_near(&rows, &[[1.0, 0.5 / 1024.0, f64::from(triangles - 4106), 0.375, 0.25]]);
}

#[test]
fn instances_may_close_each_other() {
    // A pyramid without its base, and the same mirrored and stretched.
    let mut half = Shape::disc(512, 1.0, 0.0).cone([0.0, -1.0, 0.0]);
    half.faces.remove(0);
    let mut gltf = Gltf::new();
    let mesh = gltf.mesh(&half.moved(DAffine3::from_translation(DVec3::X)), None);
    gltf.scatter(mesh, &plantation(3000));
    let node = gltf.scatter(mesh, &plantation(3000));
    gltf.json["nodes"][node]["scale"] = json!([1, -2, 1]);
    let closed = info(&gltf);
    let area = 3000.0 * std::f64::consts::PI * (2f64.sqrt() + 5f64.sqrt());
    assert!((closed["area"].as_f64().unwrap() / area - 1.0).abs() < 1e-4, "{closed}");
    assert_eq!(closed["closed"], true);
    gltf.add("nodes", json!({"mesh": mesh}));
    assert_eq!(info(&gltf)["closed"], false);
}
