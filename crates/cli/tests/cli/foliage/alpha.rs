//! What a material's alpha lets through.

use super::gltf::{Gltf, alphas, masked, png};
use crate::Folder;
use png::BitDepth::{Eight, Sixteen, Two};
use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
use serde_json::{Value, json};

const RAMP: [u8; 4] = [0, 127, 128, 255];

/// `#` or `.` for each quarter of the card, in the order of an image's texels.
fn pattern(folder: &Folder, arguments: &str) -> String {
    let origins = [[0.2, 1.0, 0.3], [0.7, 1.0, 0.3], [0.2, 1.0, 0.8], [0.7, 1.0, 0.8]];
    let rows = folder.trace_down(arguments, &origins);
    rows.iter().map(|row| if row[0] == 1.0 { '#' } else { '.' }).collect()
}

/// The masked material with some of its fields replaced.
fn with(changes: Value) -> Value {
    let mut material = masked();
    material.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    material
}

fn tinted(alpha: f64) -> Value {
    json!({"baseColorTexture": {"index": 0}, "baseColorFactor": [1, 1, 1, alpha]})
}

#[test]
fn the_mode_the_cutoff_and_the_factor_decide() {
    let diffuse = json!({"diffuseTexture": {"index": 0.0}, "diffuseFactor": [1, 1, 1, 0.9]});
    for (changes, expected) in [
        (json!({}), "..##"),
        (json!({"alphaCutoff": 0.4}), ".###"),
        (json!({"alphaCutoff": 0}), "####"),
        (json!({"alphaMode": "BLEND", "alphaCutoff": 0.9}), "..##"),
        (json!({"alphaMode": "OPAQUE"}), "####"),
        (json!({"pbrMetallicRoughness": tinted(0.5)}), "...#"),
        (json!({"pbrMetallicRoughness": tinted(0.0)}), "...."),
        (json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": diffuse}}), "...#"),
    ] {
        let folder = Gltf::card(with(changes.clone()), &alphas(RAMP)).saved();
        assert_eq!(pattern(&folder, ""), expected, "{changes}");
    }
    let folder = Gltf::card(masked(), &alphas(RAMP)).saved();
    for arguments in ["--closest", "--count", "--compact"] {
        assert_eq!(pattern(&folder, arguments), "..##", "{arguments}");
    }
    assert_eq!(pattern(&folder, "--opaque"), "####");
}

#[test]
fn every_kind_of_image_gives_its_alpha() {
    let wide = [0, 0x7fff, 0x8000, 0xffff].map(|alpha| [1, 2, 3, alpha].map(u16::to_be_bytes));
    let mut webp = Vec::new();
    let pixels = RAMP.map(|alpha| [9, 9, 9, alpha]);
    let encoder = image_webp::WebPEncoder::new(&mut webp);
    encoder.encode(pixels.as_flattened(), 2, 2, image_webp::ColorType::Rgba8).unwrap();
    for (image, expected) in [
        (png(Rgba, Sixteen, wide.as_flattened().as_flattened(), &[]), "..##"),
        (png(GrayscaleAlpha, Eight, &[255, 0, 0, 255, 0, 255, 255, 0], &[]), ".##."),
        (png(Indexed, Two, &[0b0001_0000, 0b1011_0000], &[200, 9, 100]), "#..#"),
        (png(Grayscale, Eight, &[7, 0, 7, 7], &[0, 7]), ".#.."),
        (png(Rgb, Eight, &[0; 12], &[]), "####"),
        (b"\xff\xd8\xff\xe0 JPEG has no alpha".into(), "####"),
        (webp, "..##"),
    ] {
        assert_eq!(pattern(&Gltf::card(masked(), &image).saved(), ""), expected);
    }
}

#[test]
fn an_image_may_lie_in_a_uri_or_beside_the_model() {
    let (image, mut gltf) = (alphas(RAMP), Gltf::card(masked(), &[]));
    let data = percent_encoding::percent_encode(&image, percent_encoding::NON_ALPHANUMERIC);
    for uri in [format!("data:image/png,{data}"), "my%20leaf.png".into()] {
        gltf.json["images"][0] = json!({"uri": uri});
        let folder = gltf.saved();
        std::fs::write(folder.path("my leaf.png"), &image).unwrap();
        assert_eq!(pattern(&folder, ""), "..##");
    }
}

#[test]
fn uvs_follow_their_set_the_transform_and_the_sampler() {
    let transformed =
        |transform| json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let shifted = transformed(json!({"offset": [1, -1]}));
    let turned = json!({"offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2});
    for (texture, sampler, expected) in [
        (json!({"index": 0, "texCoord": 1}), json!({}), "####"),
        (transformed(json!({"texCoord": 1})), json!({}), "####"),
        (transformed(turned), json!({}), "...#"),
        (transformed(json!({"scale": [2, 0.5]})), json!({}), "...."),
        (shifted.clone(), json!({}), ".#.."),
        (shifted.clone(), json!({"wrapS": 33648}), "#..."),
        (shifted.clone(), json!({"wrapT": 33648}), "...#"),
        (shifted, json!({"wrapS": 33071, "wrapT": 33071}), "####"),
    ] {
        let material = with(json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
        let mut gltf = Gltf::card(material, &alphas([0, 255, 0, 0]));
        let second = gltf.floats(&[[0.75, 0.25]; 6]);
        gltf.json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"] = second.into();
        gltf.json["textures"][0]["sampler"] = gltf.add("samplers", sampler.clone()).into();
        assert_eq!(pattern(&gltf.saved(), ""), expected, "{texture} {sampler}");
    }
}

#[test]
fn vertex_alpha_counts_also_in_a_mirrored_node() {
    let mut gltf = Gltf::card(masked(), &alphas([255, 255, 255, 0]));
    // Each corner's alpha is its x.
    let colours = gltf.floats(&[0.0, 0.0, 1.0, 0.0, 1.0, 1.0].map(|alpha| [1.0, 1.0, 1.0, alpha]));
    gltf.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = colours.into();
    assert_eq!(pattern(&gltf.saved(), ""), ".#..");
    gltf.json["nodes"][0] = json!({"mesh": 0, "scale": [-1, 1, 1], "translation": [1, 0, 0]});
    assert_eq!(pattern(&gltf.saved(), ""), "#...");
    gltf.json["materials"][0] = json!({"alphaMode": "BLEND"});
    assert_eq!(pattern(&gltf.saved(), ""), "#.#.");
}

#[test]
fn a_material_that_is_all_solid_or_all_glass_leaves_the_scene_plain() {
    assert!(Gltf::card(masked(), &alphas(RAMP)).saved().is_instanced());
    assert!(!Gltf::card(masked(), &alphas([128, 200, 255, 255])).saved().is_instanced());
    // None of these needs its texture.
    for changes in [
        json!({"alphaMode": "OPAQUE"}),
        json!({"alphaCutoff": 0}),
        json!({"alphaMode": "BLEND", "pbrMetallicRoughness": tinted(0.3)}),
    ] {
        assert!(!Gltf::card(with(changes), b"corrupt").saved().is_instanced());
    }
}

#[test]
fn a_mask_that_cannot_be_read_is_named_with_its_material() {
    let mut gltf = Gltf::card(masked(), &[]);
    gltf.json["images"][0] = json!({"uri": "needles.png"});
    let folder = gltf.saved();
    assert_eq!(pattern(&folder, "--opaque"), "####");
    folder.run("info a.gltf");
    let names = "a.gltf: material \"leaf\": cannot read texture \"needles.png\": ";
    let whole = alphas(RAMP);
    for (bytes, cause) in [
        (&whole[..whole.len() - 30], ""),
        (b"\xabKTX 20\xbb", "it is image/ktx2; save it as PNG. With --opaque"),
        (b"", "it is neither PNG nor JPEG"),
    ] {
        folder.fails("trace a.gltf rays -o out.csv", names);
        std::fs::write(folder.path("needles.png"), bytes).unwrap();
        folder.fails("trace a.gltf rays -o out.csv", &format!("{names}{cause}"));
    }
    let mut gltf = Gltf::card(masked(), &whole);
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 3.into();
    gltf.saved().fails("trace a.gltf rays -o out.csv", "\"leaf\": texture 0 needs TEXCOORD_3");
}
