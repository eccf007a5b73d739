//! Drops the accessors and buffer views that nothing uses, such as those of vertices that were split.

use super::file::{Glb, index};
use crate::formats::gltf::is_understood;
use serde_json::Value;

/// Paths to the fields that name an accessor. `*` is every item or field.
const ACCESSOR_USES: [&str; 7] = [
    "meshes/*/primitives/*/attributes/*",
    "meshes/*/primitives/*/targets/*/*",
    "meshes/*/primitives/*/indices",
    "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*",
    "skins/*/inverseBindMatrices",
    "animations/*/samplers/*/input",
    "animations/*/samplers/*/output",
];
const VIEW_USES: [&str; 4] = [
    "accessors/*/bufferView",
    "accessors/*/sparse/*/bufferView",
    "images/*/bufferView",
    // Such as the shaders of `KHR_techniques_webgl`, and the profiles of `EXT_lights_ies`.
    "extensions/*/*/*/bufferView",
];

pub(super) fn prune(glb: &mut Glb) {
    // Any other extension may name them too, by numbers that must then stay.
    let mut extensions =
        glb.json.get("extensionsUsed").and_then(Value::as_array).into_iter().flatten();
    if extensions.all(|name| name.as_str().is_some_and(is_understood)) {
        keep_used(&mut glb.json, "accessors", &ACCESSOR_USES);
        retain(&mut glb.views, &keep_used(&mut glb.json, "bufferViews", &VIEW_USES));
    }
}

/// Shortens a list and renumbers its uses. Tells which items were kept.
fn keep_used(json: &mut Value, list: &str, uses: &[&str]) -> Vec<bool> {
    let mut is_used = vec![false; json.get(list).and_then(Value::as_array).map_or(0, Vec::len)];
    for path in uses {
        visit(json, path, &mut |field| {
            if let Some(is_used) = index(field).and_then(|item| is_used.get_mut(item)) {
                *is_used = true;
            }
        });
    }
    let count_before =
        |count: &mut usize, &is_used| Some(std::mem::replace(count, *count + usize::from(is_used)));
    let numbers: Vec<_> = is_used.iter().scan(0, count_before).collect();
    for path in uses {
        visit(json, path, &mut |field| {
            if let Some(&number) = index(field).and_then(|item| numbers.get(item)) {
                *field = number.into();
            }
        });
    }
    if let Some(items) = json.get_mut(list).and_then(Value::as_array_mut) {
        retain(items, &is_used);
    }
    is_used
}

fn retain<T>(items: &mut Vec<T>, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    items.retain(|_| is_kept.next() == Some(&true));
}

fn visit(value: &mut Value, path: &str, action: &mut impl FnMut(&mut Value)) {
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match (step, value) {
        ("", value) => action(value),
        ("*", Value::Array(items)) => items.iter_mut().for_each(|item| visit(item, rest, action)),
        ("*", Value::Object(fields)) => fields.values_mut().for_each(|f| visit(f, rest, action)),
        (key, value) => value.get_mut(key).into_iter().for_each(|field| visit(field, rest, action)),
    }
}
