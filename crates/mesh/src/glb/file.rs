//! A GLB file that is being put together.

use super::Textures;
use crate::error::Parsed;
use crate::formats::gltf::container::{BINARY, JSON, MAGIC};
use crate::linked::Image;
use foldhash::HashMap;
use serde_json::{Value, json};
use std::io::{self, Write};

pub(super) const FLOAT: u64 = 5126;
const SHORT: u64 = 5122;
const UNSIGNED_SHORT: u64 = 5123;
const UNSIGNED_INT: u64 = 5125;
const VERTEX_BUFFER: u64 = 34962;
const INDEX_BUFFER: u64 = 34963;
/// Buffer views start at multiples of the widest type that an extension stores.
const ALIGNMENT: usize = 8;

/// The document stays a tree, so that whatever is not understood in it is kept.
pub(crate) struct Glb {
    pub(super) json: Value,
    /// The bytes of each buffer view.
    pub(super) views: Vec<Vec<u8>>,
    /// The texture of each baked image that is in use.
    baked: HashMap<usize, usize>,
}

impl Glb {
    /// `json` must be an object.
    pub(super) fn new(json: Value, views: Vec<Vec<u8>>) -> Self {
        Self { json, views, baked: HashMap::default() }
    }

    /// Appends to one of the document's lists, and gives the index.
    pub(super) fn add(&mut self, list: &str, item: Value) -> usize {
        append(&mut self.json[list], item)
    }

    /// Replaces the item at `place`, or appends if there is none. Gives the index.
    pub(super) fn put(&mut self, list: &str, place: Option<usize>, item: Value) -> usize {
        let Some(place) = place else { return self.add(list, item) };
        self.json[list][place] = item;
        place
    }

    pub(super) fn add_view(&mut self, view: Value, bytes: Vec<u8>) -> usize {
        self.views.push(bytes);
        self.add("bufferViews", view)
    }

    /// Stores a vertex attribute of `width` components, of the type that `accessor` declares.
    pub(super) fn add_attribute(
        &mut self,
        mut accessor: Value,
        width: usize,
        numbers: impl Iterator<Item = f64>,
    ) -> usize {
        let (mut bytes, mut count) = (Vec::new(), 0);
        let component = accessor["componentType"].as_u64().unwrap_or(FLOAT);
        for (index, number) in (1..).zip(numbers) {
            encode(number, component, &mut bytes);
            if index % width == 0 {
                bytes.resize(bytes.len().next_multiple_of(4), 0);
                count += 1;
            }
        }
        let view = json!({"byteStride": bytes.len() / count.max(1), "target": VERTEX_BUFFER});
        accessor["bufferView"] = self.add_view(view, bytes).into();
        accessor["count"] = count.into();
        self.add("accessors", accessor)
    }

    pub(super) fn add_floats(&mut self, width: usize, numbers: impl Iterator<Item = f64>) -> usize {
        let accessor = json!({"componentType": FLOAT, "type": format!("VEC{width}")});
        self.add_attribute(accessor, width, numbers)
    }

    pub(super) fn add_indices(&mut self, indices: &[u32]) -> usize {
        // The largest value of a type would restart the primitive.
        let is_short = indices.iter().all(|&index| index < u16::MAX.into());
        let component = if is_short { UNSIGNED_SHORT } else { UNSIGNED_INT };
        let mut bytes = Vec::new();
        indices.iter().for_each(|&index| encode(index.into(), component, &mut bytes));
        let view = self.add_view(json!({"target": INDEX_BUFFER}), bytes);
        let count = indices.len();
        let accessor = json!({"bufferView": view, "componentType": component, "count": count, "type": "SCALAR"});
        self.add("accessors", accessor)
    }

    /// Stores an image's bytes, and points `entry` at them.
    pub(super) fn embed(&mut self, image: Image, mut entry: Value) -> Value {
        remove(&mut entry, "uri");
        entry["bufferView"] = self.add_view(json!({}), image.bytes).into();
        entry["mimeType"] = image.mime_type.into();
        entry
    }

    pub(super) fn add_texture(&mut self, image: Image, name: &str) -> usize {
        let entry = self.embed(image, json!({"name": name}));
        let source = self.add("images", entry);
        self.add("textures", json!({"source": source}))
    }

    /// A material's `occlusionTexture` for one of the baked images.
    pub(super) fn occlusion_texture(&mut self, textures: &Textures, image: usize) -> Parsed<Value> {
        if !self.baked.contains_key(&image) {
            let mut bytes = Vec::new();
            let encoded = textures.images[image].encode(&mut bytes);
            encoded.map_err(|error| format!("baked image {image}: {error}"))?;
            let texture = self.add_texture(Image::new(bytes)?, &format!("occlusion_{image}"));
            self.baked.insert(image, texture);
        }
        Ok(json!({"index": self.baked[&image], "texCoord": textures.uv_set}))
    }

    /// Takes an extension's name off the document's lists.
    pub(super) fn forget_extension(&mut self, name: &str) {
        for list in ["extensionsUsed", "extensionsRequired"] {
            if let Some(names) = self.json.get_mut(list).and_then(Value::as_array_mut) {
                names.retain(|other| other != name);
            }
        }
    }

    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let Self { mut json, views, .. } = self;
        let mut binary = 0;
        for (view, bytes) in items(&mut json, "bufferViews").zip(&views) {
            view["buffer"] = 0.into();
            view["byteOffset"] = binary.into();
            view["byteLength"] = bytes.len().into();
            binary += bytes.len().next_multiple_of(ALIGNMENT);
        }
        json["buffers"] = if binary > 0 { json!([{"byteLength": binary}]) } else { json!([]) };
        // glTF forbids empty lists.
        if let Some(fields) = json.as_object_mut() {
            fields.retain(|key, value| key == "extras" || *value != json!([]));
        }
        let mut text = serde_json::to_vec(&json)?;
        // The three headers take 28 bytes.
        text.resize((28 + text.len()).next_multiple_of(ALIGNMENT) - 28, b' ');
        let total = 20 + text.len() + if binary > 0 { 8 + binary } else { 0 };
        let word = |size: usize| {
            let too_large = |_| io::Error::other("a .glb holds at most 4 GB; split the model");
            u32::try_from(size).map(u32::to_le_bytes).map_err(too_large)
        };
        out.write_all([*MAGIC, word(2)?, word(total)?, word(text.len())?, *JSON].as_flattened())?;
        out.write_all(&text)?;
        if binary > 0 {
            out.write_all([word(binary)?, *BINARY].as_flattened())?;
        }
        views.iter().try_for_each(|bytes| {
            out.write_all(bytes)?;
            out.write_all(&[0; ALIGNMENT][..bytes.len().next_multiple_of(ALIGNMENT) - bytes.len()])
        })
    }
}

fn encode(number: f64, component: u64, out: &mut Vec<u8>) {
    // The low bytes of a signed integer are those of any narrower type.
    let integer = (number as i64).to_le_bytes();
    match component {
        FLOAT => out.extend((number as f32).to_le_bytes()),
        UNSIGNED_INT => out.extend(&integer[..4]),
        UNSIGNED_SHORT | SHORT => out.extend(&integer[..2]),
        _ => out.push(integer[0]),
    }
}

/// Appends to a list, which it begins if need be, and gives the index.
pub(super) fn append(list: &mut Value, item: Value) -> usize {
    let Some(items) = list.as_array_mut() else {
        *list = json!([item]);
        return 0;
    };
    items.push(item);
    items.len() - 1
}

/// The objects in one of an object's lists.
pub(super) fn items<'a>(
    object: &'a mut Value,
    list: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object
        .get_mut(list)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter(|item| item.is_object())
}

pub(super) fn index(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

pub(super) fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}

pub(super) fn remove_extension(object: &mut Value, name: &str) {
    let Some(extensions) = object.get_mut("extensions") else { return };
    if remove(extensions, name).is_some() && *extensions == json!({}) {
        remove(object, "extensions");
    }
}
