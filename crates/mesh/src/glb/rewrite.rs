//! Gives a glTF model back with a baked result, and otherwise as it was.

use super::file::{Glb, items, remove_extension};
use super::nodes::Copies;
use super::{Occlusion, colours, prune, textures};
use crate::Part;
use crate::error::Parsed;
use crate::formats::gltf::{Scene, Source};

pub(crate) fn rewrite(source: &Source, parts: &[Part], occlusion: &Occlusion) -> Parsed<Glb> {
    check_objects(source)?;
    source.with_scene(|scene| {
        let mut glb = self_contained(source, scene)?;
        let mut copies = Copies::new(source);
        match occlusion {
            Occlusion::Colours(values) => colours::apply(&mut glb, scene, &mut copies, values)?,
            Occlusion::Textures(images) => {
                textures::apply(&mut glb, scene, &mut copies, parts, images)?
            }
        }
        copies.place(&mut glb, scene)?;
        prune::prune(&mut glb);
        Ok(glb)
    })
}

/// Reading is more lenient, since serde also takes a list for a structure.
fn check_objects(source: &Source) -> Parsed<()> {
    let lists = ["accessors", "bufferViews", "images", "materials", "meshes", "nodes"];
    let mut all = lists.iter().flat_map(|list| source.list(list)).chain([&source.tree]);
    let primitives = source.list("meshes").iter().filter_map(|mesh| mesh["primitives"].as_array());
    if all.all(|item| item.is_object()) && primitives.flatten().all(|item| item.is_object()) {
        return Ok(());
    }
    Err("it is not glTF 2.0: it has something else in the place of an object".into())
}

/// The document with all its buffers and images inside. An image that is missing keeps its URI.
fn self_contained(source: &Source, scene: &Scene) -> Parsed<Glb> {
    let views = (0..source.list("bufferViews").len()).map(|view| scene.accessors.view(view));
    let mut glb = Glb::new(source.tree.clone(), views.collect::<Parsed<_>>()?);
    // These are optional if the file was read, and point into buffers that are gone.
    for name in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        items(&mut glb.json, "bufferViews").for_each(|view| remove_extension(view, name));
        glb.forget_extension(name);
    }
    for (index, image) in source.linked_images() {
        if let Ok(image) = image {
            let entry = glb.json["images"][index].take();
            glb.json["images"][index] = glb.embed(image, entry);
        }
    }
    Ok(glb)
}
