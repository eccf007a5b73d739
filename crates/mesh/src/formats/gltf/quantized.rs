//! Quantized UVs. A tool such as gltfpack puts what restores them into the material's texture transform.

use super::material::{TRANSFORM, texture_use};
use crate::Part;
use crate::error::Parsed;
use glam::{DAffine2, DVec2, Vec2};
use serde_json::Value;

type Uvs = [Option<[[f32; 2]; 3]>];

/// Restores a part's UVs if they are quantized, and gives the `KHR_texture_transform` that did so.
pub(super) fn restore<'a>(
    document: &'a Value,
    part: &Part,
    set: u32,
    uvs: &mut Uvs,
) -> Parsed<Option<&'a Value>> {
    let textures = part.material.filter(|_| has_integer_uvs(document, part, set) == Some(true));
    for texture in textures.map_or(Vec::new(), |at| transformed(&document["materials"][at])) {
        let used = texture_use(texture)?;
        // A transform that only tiles a texture, or picks it from an atlas, leads away from one image.
        if used.uv_set == set && misfit(uvs, used.transform) < misfit(uvs, DAffine2::IDENTITY) {
            for uv in uvs.iter_mut().flatten().flatten() {
                *uv = used.transform.transform_point2(Vec2::from(*uv).into()).as_vec2().into();
            }
            return Ok(Some(&texture["extensions"][TRANSFORM]));
        }
    }
    Ok(None)
}

fn has_integer_uvs(document: &Value, part: &Part, set: u32) -> Option<bool> {
    let attributes = &document["meshes"][part.mesh?]["primitives"][part.primitive?]["attributes"];
    let accessor = attributes[format!("TEXCOORD_{set}")].as_f64()? as usize;
    let component = document["accessors"][accessor]["componentType"].as_f64()?;
    Some(component != f64::from(gltf::json::accessor::FLOAT))
}

/// The textures that have a transform, in a material or in its extensions.
fn transformed(value: &Value) -> Vec<&Value> {
    if value["extensions"].get(TRANSFORM).is_some() {
        return vec![value];
    }
    let fields = value.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras");
    fields.flat_map(|(_, field)| transformed(field)).collect()
}

/// By how many doublings the transformed UVs are wider or narrower than one image.
fn misfit(uvs: &Uvs, transform: DAffine2) -> f64 {
    let corners = uvs.iter().flatten().flatten();
    let placed = corners.map(|&uv| transform.transform_point2(Vec2::from(uv).into()));
    let [min, max] = placed
        .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[min, max], uv| [min.min(uv), max.max(uv)]);
    (max - min).max_element().log2().abs()
}
