//! Models written back as `.glb`, and read again through the `gltf` crate.

use crate::gltf::with_triangle;
use crate::{assert_refused, through};
use glam::DVec3;
use occlude_mesh::{Error, GreyImage, Model};
use serde_json::{Value, json};
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

struct Written {
    json: Value,
    binary: Vec<u8>,
    model: Model,
}

impl Written {
    /// Writes into an empty folder, and checks that the shape is unchanged.
    fn new(old: &Model, write: impl FnOnce(&Path) -> Result<(), Error>) -> Self {
        through("out.glb", "", |path| {
            write(path).unwrap();
            let (bytes, model) = (fs::read(path).unwrap(), Model::read(path).unwrap());
            let corners = |model: &Model| {
                let mesh = model.mesh();
                let vertices = mesh.triangles.as_flattened().iter();
                Vec::from_iter(vertices.map(|&v| DVec3::from(mesh.positions[v as usize])))
            };
            let (before, after) = (corners(old), corners(&model));
            assert_eq!(before.len(), after.len());
            assert!(before.iter().zip(after).all(|(a, b)| a.abs_diff_eq(b, 1e-5)));
            assert_eq!(old.uvs(0).unwrap(), model.uvs(0).unwrap());
            let glb = gltf::Glb::from_slice(&bytes).unwrap();
            let json = serde_json::from_slice(&glb.json).unwrap();
            Self { json, binary: glb.bin.unwrap().into(), model }
        })
    }

    fn coloured(old: &Model, values: &[[f32; 3]]) -> Self {
        Self::new(old, |path| old.write_glb(path, values))
    }

    /// Follows a reference into one of the document's lists.
    fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    fn bytes(&self, owner: &Value) -> &[u8] {
        let view = self.item("bufferViews", &owner["bufferView"]);
        let [start, length] = ["byteOffset", "byteLength"].map(|k| view[k].as_u64().unwrap());
        &self.binary[start as usize..][..length as usize]
    }

    fn primitive(&self, part: usize) -> &Value {
        let part = &self.model.parts()[part];
        &self.json["meshes"][part.mesh.unwrap()]["primitives"][part.primitive.unwrap()]
    }

    /// The components of a part's vertex colours.
    fn colours(&self, part: usize) -> Vec<f32> {
        let accessor = self.item("accessors", &self.primitive(part)["attributes"]["COLOR_0"]);
        self.bytes(accessor).as_chunks().0.iter().map(|&x| f32::from_le_bytes(x)).collect()
    }

    fn material(&self, part: usize) -> &Value {
        self.item("materials", &self.primitive(part)["material"])
    }

    /// The first byte of the image behind a material's texture.
    fn texel(&self, texture: &Value) -> u8 {
        let image = self.item("images", &self.item("textures", &texture["index"])["source"]);
        let mut reader = png::Decoder::new(Cursor::new(self.bytes(image))).read_info().unwrap();
        reader.next_row().unwrap().unwrap().data()[0]
    }
}

fn grey(value: u8) -> GreyImage {
    GreyImage { size: [2, 1], pixels: vec![value; 2] }
}

fn greys(values: &[f32]) -> Vec<f32> {
    values.iter().flat_map(|&value| [value; 3]).collect()
}

#[test]
fn each_node_and_instance_of_a_shared_mesh_gets_its_own_colours() {
    let copies = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let change = json!({
        "extensionsUsed": ["EXT_mesh_gpu_instancing"],
        "scenes": [{"nodes": [0, 1]}, {"nodes": [2]}],
        "nodes": [{"mesh": 0, "scale": [-1, 1, 1], "extras": {"mass": 2.0}},
            {"mesh": 0, "extensions": copies}, {"mesh": 0}],
    });
    with_triangle(change, |path| {
        let values = [[0.0, 0.25, 0.5], [0.1; 3], [0.2; 3], [7.0; 3]];
        let written = Written::coloured(&Model::read(path).unwrap(), &values);
        // The first node is mirrored, which swaps two corners.
        for (part, values) in [[0.0, 0.5, 0.25], [0.1; 3], [0.2; 3], [1.0; 3]].iter().enumerate() {
            assert_eq!(written.colours(part), greys(values));
        }
        let json = &written.json;
        assert!(json["nodes"][0]["extras"]["mass"].is_f64() && json["extensionsUsed"].is_null());
        let of_other_scene = written.item("meshes", &json["nodes"][2]["mesh"]);
        assert!(of_other_scene["primitives"][0]["attributes"]["COLOR_0"].is_null());
    });
}

#[test]
fn a_split_vertex_takes_its_attributes_and_morph_targets_along() {
    let attributes =
        json!({"POSITION": 0, "TEXCOORD_0": 3, "JOINTS_0": 1, "WEIGHTS_0": 2, "COLOR_0": 2});
    let primitive =
        json!({"attributes": attributes, "indices": 4, "mode": 5, "targets": [{"POSITION": 0}]});
    let vectors =
        |kind: &str| json!({"bufferView": 0, "count": 3, "type": kind, "componentType": 5126});
    let bytes = |at: u32, normalized: bool| json!({"bufferView": 0, "count": 3, "type": "VEC4", "componentType": 5121, "byteOffset": at, "normalized": normalized});
    // Four zeros: a strip of two triangles, all of whose corners are vertex 0.
    let indices = json!({"count": 4, "type": "SCALAR", "componentType": 5121});
    let change = json!({
        "accessors": [vectors("VEC3"), bytes(36, false), bytes(48, true), vectors("VEC2"), indices],
        "meshes": [{"primitives": [primitive], "weights": [0.5]}],
        "skins": [{"joints": [1]}],
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "skin": 0}, {"translation": [0, 0, 4]}],
    });
    with_triangle(change, |path| {
        let written =
            Written::coloured(&Model::read(path).unwrap(), &[[0.5, 0.25, 0.5], [0.25; 3]]);
        assert_eq!(written.model.mesh().triangles, [[0, 3, 0], [3, 3, 3]]);
        assert_eq!(
            written.colours(0),
            [0.5, 1.0, 1.0, 0.25].map(|red| [red, 0.0, 0.0, 0.0]).concat()
        );
        // Five attributes, of which the morph target shares one, and the indices.
        assert_eq!(written.json["accessors"].as_array().unwrap().len(), 6);
    });
}

#[test]
fn a_baked_texture_leaves_a_shared_image_and_other_users_of_the_material_alone() {
    let packed = json!({"metallicRoughnessTexture": {"index": 0}});
    let attributes = json!({"POSITION": 0, "TEXCOORD_0": 3, "TEXCOORD_1": 3});
    let change = json!({
        "images": [{"uri": "packed.png"}, {"uri": "absent.png"}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": packed, "occlusionTexture": {"index": 0, "strength": 0.1}}],
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
        "scenes": [{"nodes": [0, 1, 2, 3]}],
        "nodes": [{"mesh": 0}, {"mesh": 0}, {"mesh": 0}, {"mesh": 0}],
    });
    with_triangle(change, |path| {
        grey(9).write_png(path.with_file_name("packed.png")).unwrap();
        let (model, images) = (Model::read(path).unwrap(), [grey(1), grey(2)]);
        let choice = [Some(0), Some(1), None, Some(0)];
        let written =
            Written::new(&model, |out| model.write_textured_glb(out, 1, &images, &choice));
        for (part, right) in [1, 2, 9, 1].into_iter().enumerate() {
            let material = written.material(part);
            assert_eq!(written.texel(&material["occlusionTexture"]), right);
            assert_eq!(material["occlusionTexture"]["texCoord"] == 1, right != 9);
            assert_eq!(
                written.texel(&material["pbrMetallicRoughness"]["metallicRoughnessTexture"]),
                9
            );
        }
        assert_eq!(written.json["meshes"].as_array().unwrap().len(), 3);
        assert!(matches!(&model.missing_files()[..], [one] if one.contains("absent.png")));
        let out = path.with_file_name("out.glb");
        assert_refused(model.write_textured_glb(out, 2, &images, &choice), "no UV set 2");
    });
}

#[test]
fn quantized_uvs_are_restored_for_a_baked_texture_and_a_tiling_transform_is_not_applied() {
    // As stored, u runs from 0 to 255, which is tiny as the bits of a float.
    for (component, normalized, scale, is_restored) in [
        (5123, true, 257.0, true),
        (5121, false, 1.0 / 255.0, true),
        (5121, true, 4.0, false),
        (5121, true, 0.25, false),
        (5126, false, 4.0, false),
    ] {
        let transform =
            json!({"KHR_texture_transform": {"offset": [2, 0], "scale": [scale, scale]}});
        let stride = if component == 5126 { 8 } else { 4 };
        let change = json!({
            "bufferViews": [
                {"buffer": 0, "byteLength": 36},
                {"buffer": 0, "byteOffset": 44, "byteLength": 3 * stride, "byteStride": stride},
            ],
            "accessors": [
                {"bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5126},
                {"bufferView": 1, "count": 3, "type": "VEC2", "componentType": component, "normalized": normalized},
            ],
            "images": [{"uri": "paint.png"}],
            "textures": [{"source": 0}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": transform}}}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        });
        with_triangle(change, |path| {
            let model = Model::read(path).unwrap();
            let corners = model.uvs(0).unwrap()[0].unwrap();
            let greatest = corners.iter().fold(0.0, |most, &[u, _]| u.max(most));
            assert!(if is_restored { greatest == 3.0 } else { greatest <= 1.0 }, "{scale}");
            let written = Written::new(&model, |out| {
                model.write_textured_glb(out, 0, &[grey(1)], &[Some(0)])
            });
            let given = &written.material(0)["occlusionTexture"]["extensions"];
            let given = given["KHR_texture_transform"]["scale"][0].as_f64();
            assert_eq!(given, is_restored.then_some(scale));
        });
    }
}

#[test]
fn a_light_profile_keeps_its_buffer_view() {
    let view =
        |start: u32, length: u32| json!({"buffer": 0, "byteOffset": start, "byteLength": length});
    let change = json!({
        "extensionsUsed": ["EXT_lights_ies"],
        "extensions": {"EXT_lights_ies": {"lights": [{"bufferView": 2}]}},
        "bufferViews": [view(0, 72), view(0, 4), view(48, 2)],
    });
    with_triangle(change, |path| {
        let written = Written::coloured(&Model::read(path).unwrap(), &[[0.5; 3]]);
        let light = &written.json["extensions"]["EXT_lights_ies"]["lights"][0];
        assert_eq!(written.bytes(light), [255, 0]);
    });
}

#[test]
fn an_obj_on_the_map_keeps_its_precision_materials_and_textures() {
    let obj = "mtllib my looks.mtl\nv 412345.01 5712345.01 0 1 0 0\nv 412345.03 5712345.01 0\n\
        v 412345.01 5712345.05 0\nvt 0 0\nvt 1 0.5\nvn 0 0 1\n\
        usemtl brick\nf 1/1/1 2/2/1 3/1/1\nusemtl glass\nf 1 3 2\n";
    let mtl = "newmtl brick\nKd 0 0 0\nmap_Kd -s 2 2 1 -clamp on C:\\art\\red brick.png\n\
        newmtl glass\nKd 0 0.5 1\nd 0.25\n";
    through("a.obj", obj, |path| {
        fs::write(path.with_file_name("my looks.mtl"), mtl).unwrap();
        grey(9).write_png(path.with_file_name("red brick.png")).unwrap();
        let model = Model::read(path).unwrap();
        assert_eq!((model.files().len(), model.missing_files()), (3, vec![]));
        let written = Written::coloured(&model, &[[0.5, 0.25, 1.0]; 2]);
        assert_eq!(written.colours(0), [vec![0.5, 0.0, 0.0], greys(&[0.25, 1.0])].concat());
        assert_eq!(written.model.normals().unwrap(), model.normals().unwrap());
        let [brick, glass] = [0, 1].map(|part| &written.material(part)["pbrMetallicRoughness"]);
        assert_eq!(written.texel(&brick["baseColorTexture"]), 9);
        let transform = &brick["baseColorTexture"]["extensions"]["KHR_texture_transform"];
        assert_eq!(*transform, json!({"offset": [0.0, -1.0], "scale": [2.0, 2.0]}));
        assert_eq!(glass["baseColorFactor"], json!([0.0, 0.5, 1.0, 0.25]));

        let choice = [Some(0), None];
        let written =
            Written::new(&model, |out| model.write_textured_glb(out, 0, &[grey(1)], &choice));
        assert_eq!(written.texel(&written.material(0)["occlusionTexture"]), 1);
    });
}

#[test]
fn a_scan_keeps_its_colours() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
        property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n\
        element face 1\nproperty list uchar int vertex_indices\nend_header\n\
        0 0 0 255 0 0\n1 0 0 0 255 0\n0 1 0 0 0 188\n3 0 1 2\n";
    let model = through("a.ply", ply, |path| Model::read(path).unwrap());
    let colours = Written::coloured(&model, &[[1.0, 0.5, 1.0]]).colours(0);
    assert_eq!(colours[..8], [1.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0]);
    assert!((colours[8] - 0.5).abs() < 0.01, "sRGB 188 is half as bright as white");
}

#[test]
fn public_gltf_files_come_back_with_every_vertex_split() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/formats");
    let Ok(expected) = fs::read_to_string(folder.join("expected.tsv")) else {
        return writeln!(std::io::stderr(), "skipped: {} is absent", folder.display()).unwrap();
    };
    let names = expected.lines().filter_map(|row| row.split('\t').next());
    let models =
        names.filter(|name| name.starts_with("gl")).flat_map(|n| Model::read(folder.join(n)));
    let checked = models.map(|model| {
        let values = (1..=model.mesh().triangles.len()).map(|i| [1.0 / i as f32; 3]);
        let written = Written::coloured(&model, &Vec::from_iter(values));
        assert_eq!(written.model.normals().unwrap(), model.normals().unwrap());
    });
    assert_eq!(checked.count(), 10);
}
