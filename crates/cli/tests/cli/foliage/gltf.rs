//! Builds the glTF files and their images.

use crate::Folder;
use crate::shapes::Shape;
use png::{BitDepth, ColorType};
use serde_json::{Value, json};

pub struct Gltf {
    pub json: Value,
    binary: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), binary: Vec::new() }
    }

    /// One card whose material is `material`, and whose texture 0 is `image`.
    pub fn card(material: Value, image: &[u8]) -> Self {
        let mut gltf = Self::new();
        gltf.material(material, image);
        let mesh = gltf.mesh(&Shape::floor(0.0), Some(0));
        gltf.add("nodes", json!({"mesh": mesh}));
        gltf
    }

    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        let index = items.len() - 1;
        self.json[list] = items.into();
        index
    }

    pub fn material(&mut self, material: Value, image: &[u8]) {
        let view = self.view(image);
        let source = self.add("images", json!({"bufferView": view}));
        self.add("textures", json!({"source": source}));
        self.add("materials", material);
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(values.as_flattened()));
        let (kind, count) = (format!("VEC{N}"), values.len());
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": 5126, "type": kind, "count": count}),
        )
    }

    /// A mesh whose UVs are its x and z.
    pub fn mesh(&mut self, shape: &Shape, material: Option<usize>) -> usize {
        let fan = |face: &Vec<usize>| -> Vec<_> {
            face[1..].windows(2).flat_map(|side| [face[0], side[0], side[1]]).collect()
        };
        let corners = shape.faces.iter().flat_map(fan).map(|at| shape.vertices[at].as_vec3());
        let (positions, uvs): (Vec<_>, Vec<_>) =
            corners.map(|v| (v.to_array(), [v.x, v.z])).unzip();
        let attributes =
            json!({"POSITION": self.floats(&positions), "TEXCOORD_0": self.floats(&uvs)});
        self.add(
            "meshes",
            json!({"primitives": [{"attributes": attributes, "material": material}]}),
        )
    }

    /// A node that places a mesh at each translation.
    pub fn scatter(&mut self, mesh: usize, translations: &[[f32; 3]]) -> usize {
        let attributes = json!({"TRANSLATION": self.floats(translations)});
        let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
        self.add("nodes", json!({"mesh": mesh, "extensions": extensions}))
    }

    /// Saves `a.gltf` in a new folder. Every node is a root.
    pub fn saved(&self) -> Folder {
        let mut json = self.json.clone();
        let roots: Vec<_> = (0..json["nodes"].as_array().unwrap().len()).collect();
        json["scenes"] = json!([{"nodes": roots}]);
        json["buffers"] = json!([{"uri": "a.bin", "byteLength": self.binary.len()}]);
        let folder = Folder::with(&[("a.gltf", &json.to_string())]);
        std::fs::write(folder.path("a.bin"), &self.binary).unwrap();
        folder
    }
}

/// A material that texture 0 cuts out.
pub fn masked() -> Value {
    json!({"name": "leaf", "alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})
}

/// A PNG of two by two texels. `transparency` is its tRNS chunk.
pub fn png(colour: ColorType, depth: BitDepth, data: &[u8], transparency: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(vec![9; 12]);
    }
    if !transparency.is_empty() {
        encoder.set_trns(transparency);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

pub fn alphas(alphas: [u8; 4]) -> Vec<u8> {
    png(ColorType::Rgba, BitDepth::Eight, alphas.map(|a| [50, 200, 50, a]).as_flattened(), &[])
}

/// Parallel unit squares from y = 0 down, which make a mesh too large to flatten many times.
pub fn stack(count: u32) -> Shape {
    (0..count).map(|at| Shape::floor(-f64::from(at) / 1024.0)).reduce(Shape::and).unwrap()
}

/// Places two units apart, in rows of 64 along x.
pub fn plantation(count: u16) -> Vec<[f32; 3]> {
    (0..count).map(|at| [2.0 * f32::from(at % 64), 0.0, 2.0 * f32::from(at / 64)]).collect()
}
