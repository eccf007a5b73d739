use crate::{assert_refused, through};
use occlude_mesh::{Error, Mesh};
use serde_json::{Value, json};
use std::path::Path;

fn read(change: Value) -> Result<Mesh, Error> {
    with_triangle(change, |path| Mesh::read(path))
}

/// Saves one triangle's file after `change`. Accessor 0 holds the unit vectors, 1 zero bytes,
/// 2 the bytes (1, 0, 0, 0) normalized, and 3 the pairs (1, 0), (0, 0) and (1, 0).
pub fn with_triangle<T>(change: Value, read: impl FnOnce(&Path) -> T) -> T {
    let mut document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"uri": "my%20data.bin", "byteLength": 72}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "accessors": [
            {"bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5126},
            {"bufferView": 0, "count": 3, "type": "VEC4", "componentType": 5121, "byteOffset": 36},
            {"bufferView": 0, "count": 3, "type": "VEC4", "componentType": 5121, "byteOffset": 48,
             "normalized": true},
            {"bufferView": 0, "count": 3, "type": "VEC2", "componentType": 5126},
        ],
    });
    document.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
    let mut data = glam::Mat3::IDENTITY.to_cols_array().map(f32::to_le_bytes).concat();
    data.extend([[0; 12], [255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0], [0; 12]].as_flattened());
    through("a.gltf", document.to_string(), |path| {
        std::fs::write(path.with_file_name("my data.bin"), data).unwrap();
        read(path)
    })
}

#[test]
fn a_translation_keeps_the_precision_of_map_coordinates() {
    let mesh = read(json!({"nodes": [{"mesh": 0, "translation": [0, 5712345.01, 0]}]})).unwrap();
    assert_eq!(mesh.positions[0], [1.0, 5712345.01, 0.0]);
}

#[test]
fn a_mirrored_node_stays_wound_outward() {
    let mesh = read(json!({"nodes": [{"mesh": 0, "scale": [-1, 1, 1]}]})).unwrap();
    assert_eq!(mesh.triangles, [[0, 2, 1]]);
}

#[test]
fn gpu_instances_are_placed() {
    let copies = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let mesh = read(json!({"nodes": [{"mesh": 0, "extensions": copies}]})).unwrap();
    assert_eq!((mesh.triangles.len(), mesh.bounds()), (3, Some([[0.0; 3], [2.0; 3]])));
}

#[test]
fn morph_weights_and_joints_pose_the_mesh() {
    let attributes = json!({"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2});
    let primitive = json!({"attributes": attributes, "targets": [{"POSITION": 0}]});
    let mesh = read(json!({
        "meshes": [{"primitives": [primitive], "weights": [0.5]}],
        "skins": [{"joints": [1]}],
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [0, 0, 4]}],
    }));
    assert_eq!(mesh.unwrap().positions[0], [1.5, 0.0, 4.0]);
}

#[test]
fn hostile_files_are_refused() {
    let buffer = |uri: &str| json!({"buffers": [{"uri": uri, "byteLength": 72}]});
    let accessor = |count: u64| json!([{"bufferView": 0, "count": count, "type": "VEC3", "componentType": 5126}]);
    let doubling: Vec<_> =
        (1..64).map(|next| json!({"children": [next % 63, next % 63]})).collect();
    let copies = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}});
    for (change, cause) in [
        (json!({"nodes": [{"children": [1]}, {"children": [0]}]}), "cycle"),
        (json!({"nodes": doubling}), "cycle or has two parents"),
        (json!({"nodes": [{"mesh": 7}]}), "mesh 7, which does not exist"),
        (json!({"accessors": accessor(7)}), "cut short"),
        (json!({"accessors": accessor(u64::MAX)}), "the limit is"),
        (
            json!({"accessors": accessor(300_000), "nodes": [{"mesh": 0, "extensions": copies}]}),
            "the limit is",
        ),
        (json!({"extensionsRequired": ["KHR_meshopt_compression"]}), "KHR_meshopt_compression"),
        (buffer("https://models.invalid/a.bin"), "only a relative path"),
        (buffer("\\\\models.invalid\\a.bin"), "only a relative path"),
        (buffer("."), "not a plain file"),
        (buffer("absent.bin"), "absent.bin"),
    ] {
        assert_refused(read(change), cause);
    }
    assert_refused(crate::mesh("a.glb", b"glTF\x02\0\0\0\x03\0\0\0"), "cut short");
}

#[test]
fn a_hidden_node_hides_its_children() {
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let mesh = read(json!({
        "extensionsRequired": ["KHR_node_visibility"],
        "scenes": [{"nodes": [0, 2]}],
        "nodes": [{"children": [1], "extensions": hidden}, {"mesh": 0}, {"mesh": 0}],
    }));
    assert_eq!(mesh.unwrap().triangles.len(), 1);
}

#[test]
fn a_refusal_fits_what_the_file_needs() {
    let needs = |name: &str| read(json!({"extensionsRequired": [name]}));
    assert_refused(needs("KHR_draco_mesh_compression"), "without compression");
    assert_refused(needs("ACME_displacement"), "without that extension");
    assert_refused(read(json!({"asset": {"version": "2.1", "minVersion": "2.1"}})), "glTF \"2.1\"");
    read(json!({"asset": {"version": "2.1", "minVersion": "2.0"}})).unwrap();
    let elsewhere = json!({"count": 3, "type": "VEC3", "componentType": 5126, "max": [1, 1, 1]});
    assert_refused(read(json!({"accessors": [elsewhere]})), "accessor 0 has no data");
}
