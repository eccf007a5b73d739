//! Turns an OBJ file's materials into glTF's.

use super::file::Glb;
use crate::formats::gltf::TRANSFORM;
use crate::formats::mtl::{Map, Mtl};
use foldhash::HashMap;
use serde_json::{Value, json};
use std::path::PathBuf;

/// The texture made of each image file, or `None` if it cannot be embedded.
#[derive(Default)]
pub(super) struct Materials(HashMap<PathBuf, Option<usize>>);

impl Materials {
    /// glTF allows textures only on primitives that have UVs.
    pub fn convert(&mut self, glb: &mut Glb, mtl: &Mtl, has_uvs: bool) -> Value {
        let maps = [&mtl.diffuse_map, &mtl.emissive_map, &mtl.normal_map];
        let [diffuse, emissive, normal] =
            maps.map(|map| self.texture(glb, map.as_ref().filter(|_| has_uvs)?));
        // Exporters leave any colour beside a texture, even black.
        let [r, g, b] = mtl.diffuse.filter(|_| diffuse.is_none()).unwrap_or([1.0; 3]);
        let opacity = mtl.opacity.unwrap_or(1.0);
        let mut material = json!({
            // These formats do not say which side of a face is seen.
            "doubleSided": true,
            "pbrMetallicRoughness": {
                "baseColorFactor": [r, g, b, opacity],
                "metallicFactor": mtl.metallic.unwrap_or(0.0),
                "roughnessFactor": mtl.roughness.unwrap_or(1.0),
            },
        });
        if opacity < 1.0 || mtl.has_cutouts {
            material["alphaMode"] = if opacity < 1.0 { "BLEND" } else { "MASK" }.into();
        }
        if let Some(glow) = emissive.as_ref().map(|_| [1.0; 3]).or(mtl.emissive) {
            material["emissiveFactor"] = json!(glow);
        }
        if let Some(texture) = diffuse {
            material["pbrMetallicRoughness"]["baseColorTexture"] = texture;
        }
        for (key, texture) in [("emissiveTexture", emissive), ("normalTexture", normal)] {
            if let Some(texture) = texture {
                material[key] = texture;
            }
        }
        material
    }

    fn texture(&mut self, glb: &mut Glb, map: &Map) -> Option<Value> {
        let name = map.path.file_stem().unwrap_or_default().to_string_lossy();
        let add = || Some(glb.add_texture(map.load().ok()?, &name));
        let mut texture = json!({"index": (*self.0.entry(map.path.clone()).or_insert_with(add))?});
        if (map.offset, map.scale) != ([0.0; 2], [1.0; 2]) {
            // In glTF v runs down.
            let offset = [map.offset[0], 1.0 - map.offset[1] - map.scale[1]];
            texture["extensions"] = json!({TRANSFORM: {"offset": offset, "scale": map.scale}});
            glb.json["extensionsUsed"] = json!([TRANSFORM]);
        }
        Some(texture)
    }
}
