//! Puts values at triangle corners into a glTF model's vertex colours.

use super::file::{Glb, index, items, remove, remove_extension};
use super::nodes::Copies;
use crate::error::Parsed;
use crate::formats::gltf::{Draw, Scene};
use crate::split::Split;
use foldhash::HashMap;
use serde_json::Value;

const COLOUR: &str = "COLOR_0";

pub(super) fn apply(
    glb: &mut Glb,
    scene: &Scene,
    copies: &mut Copies,
    mut values: &[[f32; 3]],
) -> Parsed<()> {
    let mut painter = Painter { glb, scene, split_attributes: HashMap::default() };
    scene.for_each_draw(|draw| {
        let triangles = draw.primitives.iter().map(|primitive| scene.triangles(draw, primitive));
        let triangles: Vec<_> = triangles.collect::<Parsed<_>>()?;
        let all = triangles.concat();
        let own = values.split_off(..all.len()).ok_or("it changed after it was read")?;
        let own: Vec<_> = own.iter().map(|&corners| draw.wind(corners)).collect();
        let primitives = copies.primitives(draw);
        if all.is_empty() {
            return Ok(());
        }
        let split = Split::new(draw.vertices, &all, &own, 1.0);
        let shared = painter.vertices(primitives[0].clone(), draw, &split)?;
        let mut rest = &split.triangles[..];
        // Points and lines keep the old vertices.
        for (primitive, old) in primitives.iter_mut().zip(&triangles).filter(|p| !p.1.is_empty()) {
            let new;
            (new, rest) = rest.split_at(old.len());
            for key in ["attributes", "targets"].into_iter().filter(|&key| !shared[key].is_null()) {
                primitive[key] = shared[key].clone();
            }
            // Without indices, the copies would be drawn too.
            if new != &old[..] || !split.copies.is_empty() && primitive["indices"].is_null() {
                primitive["indices"] = painter.glb.add_indices(new.as_flattened()).into();
                remove(primitive, "mode");
            }
            // A viewer would prefer the compressed vertices, which lack the result.
            remove_extension(primitive, "KHR_draco_mesh_compression");
        }
        Ok(())
    })
}

struct Painter<'a> {
    glb: &'a mut Glb,
    scene: &'a Scene<'a>,
    /// By the copies and the old accessor. Nodes that split a mesh alike share all but its colours.
    split_attributes: HashMap<Vec<u32>, HashMap<usize, usize>>,
}

impl Painter<'_> {
    /// Gives a primitive the attributes and morph targets of the split, coloured vertices.
    fn vertices(&mut self, mut primitive: Value, draw: &Draw, split: &Split) -> Parsed<Value> {
        for target in items(&mut primitive, "targets") {
            self.attributes(target, draw, split)?;
        }
        let attributes = &mut primitive["attributes"];
        self.attributes(attributes, draw, split)?;
        if attributes[COLOUR].is_null() {
            let greys = split.values.iter().flat_map(|&value| [value.into(); 3]);
            attributes[COLOUR] = self.glb.add_floats(3, greys).into();
        }
        Ok(primitive)
    }

    fn attributes(&mut self, attributes: &mut Value, draw: &Draw, split: &Split) -> Parsed<()> {
        for (name, accessor) in attributes.as_object_mut().into_iter().flatten() {
            let old = index(accessor).ok_or("an attribute names no accessor")?;
            if name == COLOUR {
                *accessor = self.multiplied(old, draw, split)?.into();
            } else if !split.copies.is_empty() {
                *accessor = self.with_copies(old, draw, split)?.into();
            }
        }
        Ok(())
    }

    /// Alpha stays as it is.
    fn multiplied(&mut self, colours: usize, draw: &Draw, split: &Split) -> Parsed<usize> {
        let (width, old) = self.scene.accessors.read_flat(colours, draw.vertices, true)?;
        if !matches!(width, 3 | 4) {
            return Err(format!("accessor {colours} should hold colours"));
        }
        let new = split.sources().zip(&split.values).flat_map(|(vertex, &value)| {
            let channels = old[vertex * width..][..width].iter().zip([value, value, value, 1.0]);
            channels.map(|(channel, factor)| channel * f64::from(factor))
        });
        Ok(self.glb.add_floats(width, new))
    }

    /// The type and the bounds stay as they are.
    fn with_copies(&mut self, old: usize, draw: &Draw, split: &Split) -> Parsed<usize> {
        let known = self.split_attributes.entry(split.copies.clone()).or_default();
        if let Some(&new) = known.get(&old) {
            return Ok(new);
        }
        let (width, numbers) = self.scene.accessors.read_flat(old, draw.vertices, false)?;
        let mut accessor = self.glb.json["accessors"][old].clone();
        remove(&mut accessor, "byteOffset");
        remove(&mut accessor, "sparse");
        let numbers = split.sources().flat_map(|vertex| &numbers[vertex * width..][..width]);
        let new = self.glb.add_attribute(accessor, width, numbers.copied());
        known.insert(old, new);
        Ok(new)
    }
}
