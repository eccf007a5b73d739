//! Gives a glTF model's materials baked images as their `occlusionTexture`.

use super::Textures;
use super::file::{Glb, index, items};
use super::nodes::Copies;
use crate::Part;
use crate::error::Parsed;
use crate::formats::gltf::{Scene, TRANSFORM};
use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};
use std::collections::hash_map::Entry;

pub(super) fn apply(
    glb: &mut Glb,
    scene: &Scene,
    copies: &mut Copies,
    parts: &[Part],
    textures: &Textures,
) -> Parsed<()> {
    // The image and the UV transform of each primitive that is drawn. One without triangles is no
    // part, and has none.
    let mut images = Vec::new();
    let mut parts =
        parts.iter().zip(textures.image_of_part.iter().zip(textures.transform_of_part)).peekable();
    // The materials that something still needs as they are.
    let mut taken = HashSet::default();
    scene.for_each_draw(|draw| {
        for (number, primitive) in (draw.first_primitive..).zip(copies.primitives(draw)) {
            let own =
                parts.next_if(|(p, _)| (p.node, p.primitive) == (Some(draw.node), Some(number)));
            let image = own.and_then(|(_, (&image, &transform))| Some((image?, transform)));
            if image.is_none() {
                taken.extend(materials_of(primitive).filter_map(|material| index(material)));
            }
            images.push(image);
        }
        Ok(())
    })?;
    let is_replaced = copies.replaceable();
    for (_, mesh) in items(&mut glb.json, "meshes").enumerate().filter(|m| !is_replaced[m.0]) {
        taken.extend(items(mesh, "primitives").flat_map(materials_of).filter_map(|m| index(m)));
    }

    let originals = glb.json["materials"].clone();
    let (mut made, mut images) = (HashMap::default(), images.into_iter());
    scene.for_each_draw(|draw| {
        for (primitive, image) in copies.primitives(draw).iter_mut().zip(&mut images) {
            let Some(look @ (image, transform)) = image else { continue };
            // The default material has no entry, so it gets one.
            primitive["material"] = primitive["material"].take();
            for material in materials_of(primitive) {
                let old = index(material).filter(|&old| originals.get(old).is_some());
                if let Entry::Vacant(entry) = made.entry((old, look)) {
                    let mut new = old.map_or(json!({}), |old| originals[old].clone());
                    new["occlusionTexture"] = glb.occlusion_texture(textures, image)?;
                    if let Some(transform) = transform {
                        new["occlusionTexture"]["extensions"] = json!({TRANSFORM: transform});
                    }
                    entry.insert(glb.put("materials", old.filter(|&old| taken.insert(old)), new));
                }
                *material = made[&(old, look)].into();
            }
        }
        Ok(())
    })
}

/// The fields in which a primitive names a material: its own, and those of its variants.
fn materials_of(primitive: &mut Value) -> impl Iterator<Item = &mut Value> {
    let mut fields = Vec::new();
    for (key, value) in primitive.as_object_mut().into_iter().flatten() {
        if key == "material" {
            fields.push(value);
        } else if let (true, Some(variants)) =
            (key == "extensions", value.get_mut("KHR_materials_variants"))
        {
            fields
                .extend(items(variants, "mappings").filter_map(|entry| entry.get_mut("material")));
        }
    }
    fields.into_iter()
}
