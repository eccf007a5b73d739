//! Makes a glTF model of an OBJ, STL or PLY file: a node for each name, and in it a primitive for
//! each material.

use super::Occlusion;
use super::file::{Glb, append, index};
use super::materials::Materials;
use crate::Model;
use crate::error::Parsed;
use crate::formats::mtl::{Library, Mtl};
use foldhash::HashMap;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

/// A material and a baked image.
type Look = (Option<usize>, Option<usize>);
/// The triangles of each look.
type Object = BTreeMap<Look, Vec<usize>>;

pub(crate) fn convert(model: &Model, library: &Library, occlusion: &Occlusion) -> Parsed<Glb> {
    let asset = json!({"version": "2.0", "generator": "occlude"});
    let mut glb = Glb::new(json!({"asset": asset, "scene": 0, "scenes": [{}]}), Vec::new());
    let (mut materials, mut made) = (Materials::default(), HashMap::default());
    // Some OBJ files give colours from 0 to 255.
    let is_bytes = model.details.colours.as_flattened().iter().any(|&channel| channel > 2.0);
    let converter = Converter { model, occlusion, white: if is_bytes { 255.0 } else { 1.0 } };
    for (name, object) in converter.objects() {
        let origin = converter.origin(&object);
        let mut primitives = Vec::new();
        for (look @ (material, image), triangles) in object {
            let mut primitive = converter.primitive(&mut glb, &triangles, origin)?;
            let has_uvs = primitive["attributes"].get("TEXCOORD_0").is_some();
            if let Entry::Vacant(entry) = made.entry((look, has_uvs)) {
                let name = material.map(|material| &model.materials()[material].name);
                let mtl = name.and_then(|name| library.materials.get(name));
                let mut new = materials.convert(&mut glb, mtl.unwrap_or(&Mtl::default()), has_uvs);
                new["name"] = name.map_or("default", String::as_str).into();
                if let (Occlusion::Textures(textures), Some(image)) = (occlusion, image) {
                    new["occlusionTexture"] = glb.occlusion_texture(textures, image)?;
                }
                entry.insert(glb.add("materials", new));
            }
            primitive["material"] = made[&(look, has_uvs)].into();
            primitives.push(primitive);
        }
        let mesh = glb.add("meshes", json!({"name": name, "primitives": primitives}));
        let node =
            glb.add("nodes", json!({"name": name, "mesh": mesh, "translation": origin.to_array()}));
        append(&mut glb.json["scenes"][0]["nodes"], node.into());
    }
    Ok(glb)
}

struct Converter<'a> {
    model: &'a Model,
    occlusion: &'a Occlusion<'a>,
    /// The value of white in the file's vertex colours.
    white: f32,
}

/// A position, a normal, a UV and a colour.
type Vertex = [f32; 11];

impl Converter<'_> {
    /// In the order in which their names first appear.
    fn objects(&self) -> Vec<(&str, Object)> {
        let (mut objects, mut numbers) = (Vec::new(), HashMap::default());
        for (index, part) in self.model.parts().iter().enumerate() {
            let number = *numbers.entry(&part.name).or_insert_with(|| {
                objects.push((&*part.name, Object::new()));
                objects.len() - 1
            });
            let image = match self.occlusion {
                Occlusion::Textures(textures) => textures.image_of_part[index],
                Occlusion::Colours(_) => None,
            };
            objects[number]
                .1
                .entry((part.material, image))
                .or_default()
                .extend(part.triangles.clone());
        }
        objects
    }

    /// glTF holds vertices in `f32`, so a far object's are measured from a round point near it.
    /// That is zero for an object near zero, and the same for most neighbours.
    fn origin(&self, object: &Object) -> DVec3 {
        const LEAST_STEP: f64 = 64.0;
        let corners = object.values().flatten().flat_map(|&triangle| self.corners(triangle));
        let (min, max) =
            corners.fold((DVec3::MAX, DVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let step = (4.0 * (max - min).max_element()).max(LEAST_STEP).log2().ceil().exp2();
        // Adding zero turns -0.0 into 0.0.
        (min.midpoint(max) / step).round() * step + 0.0
    }

    fn corners(&self, triangle: usize) -> [DVec3; 3] {
        let mesh = self.model.mesh();
        mesh.triangles[triangle].map(|vertex| mesh.positions[vertex as usize].into())
    }

    fn primitive(&self, glb: &mut Glb, triangles: &[usize], origin: DVec3) -> Parsed<Value> {
        let obj = &self.model.details.obj;
        let has_normals = triangles.iter().any(|&triangle| obj.normals_of(triangle).is_some());
        let has_uvs = triangles.iter().any(|&triangle| obj.uvs_of(triangle).is_some());
        let has_colours = matches!(self.occlusion, Occlusion::Colours(_))
            || !self.model.details.colours.is_empty();
        let (mut vertices, mut numbers) = (Vec::new(), HashMap::default());
        let corners = triangles.iter().flat_map(|&t| self.vertices(t, origin, has_normals));
        let number = |vertex: Vertex| {
            *numbers.entry(vertex.map(f32::to_bits)).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        let indices: Vec<_> = corners.map(number).collect();
        let mut attributes = json!({});
        for (name, fields, is_present) in [
            ("POSITION", 0..3, true),
            ("NORMAL", 3..6, has_normals),
            ("TEXCOORD_0", 6..8, has_uvs),
            ("COLOR_0", 8..11, has_colours),
        ] {
            if is_present {
                let numbers = vertices.iter().flat_map(|vertex| &vertex[fields.clone()]);
                attributes[name] = glb.add_floats(fields.len(), numbers.map(|&x| x.into())).into();
            }
        }
        let positions = vertices.iter().map(|vertex| Vec3::from_slice(vertex));
        let accessor =
            &mut glb.json["accessors"][index(&attributes["POSITION"]).unwrap_or_default()];
        for (key, pick) in [("min", Vec3::min as fn(_, _) -> _), ("max", Vec3::max)] {
            let bound = positions.clone().reduce(pick).filter(|bound| bound.is_finite());
            accessor[key] =
                json!(bound.ok_or("it is too large for glTF's 32-bit floats")?.to_array());
        }
        Ok(json!({"attributes": attributes, "indices": glb.add_indices(&indices)}))
    }

    fn vertices(&self, triangle: usize, origin: DVec3, with_normals: bool) -> [Vertex; 3] {
        let details = &self.model.details;
        let corners @ [a, b, c] = self.corners(triangle);
        let flat = || [(b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3().into(); 3];
        let normals = with_normals.then(|| details.obj.normals_of(triangle).unwrap_or_else(flat));
        let uvs = details.obj.uvs_of(triangle).unwrap_or_default();
        let values = match self.occlusion {
            Occlusion::Colours(values) => values[triangle],
            Occlusion::Textures(_) => [1.0; 3],
        };
        [0, 1, 2].map(|corner| {
            let vertex = self.model.mesh().triangles[triangle][corner] as usize;
            let colour =
                details.colours.get(vertex).map(|srgb| srgb.map(|x| linear(x / self.white)));
            let [r, g, b] = colour.unwrap_or([1.0; 3]).map(|channel| channel * values[corner]);
            let [x, y, z] = (corners[corner] - origin).as_vec3().into();
            let ([nx, ny, nz], [u, v]) = (normals.unwrap_or_default()[corner], uvs[corner]);
            [x, y, z, nx, ny, nz, u, v, r, g, b]
        })
    }
}

/// Decodes sRGB. What is out of range or no number becomes black or white.
fn linear(srgb: f32) -> f32 {
    if srgb > 0.04045 { ((srgb.min(1.0) + 0.055) / 1.055).powf(2.4) } else { srgb.max(0.0) / 12.92 }
}
