//! glTF 2.0 and GLB: the default scene in world space, posed as the file poses it.

mod accessors;
pub(crate) mod container;
mod cutouts;
mod document;
mod material;
mod pose;
mod quantized;
mod scene;
mod shapes;
mod source;

use crate::error::Parsed;
use crate::polygons::Polygons;
use container::Container;
use std::path::Path;

pub(crate) use document::is_understood;
pub(crate) use material::TRANSFORM;
pub(crate) use scene::{Draw, Scene};
pub(crate) use source::Source;

/// `folder` is where buffers with a relative path lie.
pub(super) fn parse(bytes: &[u8], folder: &Path, mut polygons: Polygons) -> Parsed<Polygons> {
    with_scene(bytes, folder, |scene| {
        let [vertices, triangles] = scene.size()?;
        polygons.reserve(vertices, triangles)?;
        scene.for_each_draw(|draw| add_draw(scene, draw, &mut polygons))?;
        Ok(polygons)
    })
}

pub(crate) fn with_scene<T>(
    bytes: &[u8],
    folder: &Path,
    work: impl FnOnce(&Scene) -> Parsed<T>,
) -> Parsed<T> {
    let container = Container::open(bytes)?;
    work(&Scene::new(&container.parse()?, container.binary, folder)?)
}

fn add_draw(scene: &Scene, draw: &Draw, out: &mut Polygons) -> Parsed<()> {
    let positions = scene.positions(draw)?;
    let first = out.positions.len() as u32;
    for (index, primitive) in (draw.first_primitive..).zip(draw.primitives) {
        if let Some(details) = &mut out.details {
            details.begin_part(|part| {
                (part.node, part.mesh) = (Some(draw.node), Some(draw.mesh));
                (part.primitive, part.material) =
                    (Some(index), primitive.material.map(|m| m.value()));
            });
        }
        for triangle in scene.triangles(draw, primitive)? {
            out.add_face(&draw.wind(triangle).map(|vertex| first + vertex));
        }
    }
    out.positions.extend(positions);
    Ok(())
}
