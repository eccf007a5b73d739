//! A glTF file that is kept, to read more from it or to give it back.

use super::container::Container;
use super::quantized;
use super::scene::{Draw, Scene};
use crate::Part;
use crate::details::{Uvs, all, finite};
use crate::error::Parsed;
use crate::linked::{self, Image};
use crate::text::quote;
use glam::DVec3;
use gltf::json::mesh::Semantic;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub(crate) struct Source {
    bytes: Vec<u8>,
    folder: PathBuf,
    /// The whole document, with all that the shape does not need.
    pub tree: Value,
}

impl Source {
    pub fn new(bytes: Vec<u8>, folder: &Path) -> Parsed<Self> {
        Ok(Self { tree: Container::open(&bytes)?.tree()?, bytes, folder: folder.into() })
    }

    pub fn with_scene<T>(&self, work: impl FnOnce(&Scene) -> Parsed<T>) -> Parsed<T> {
        super::with_scene(&self.bytes, &self.folder, work)
    }

    /// One of the document's lists, such as `materials`.
    pub fn list(&self, name: &str) -> &[Value] {
        self.tree[name].as_array().map_or(&[], Vec::as_slice)
    }

    /// The name of a part's node, or else of its mesh.
    pub fn name_of(&self, part: &Part) -> &str {
        let name = |list: &str, index: Option<usize>| {
            self.tree[list][index?]["name"].as_str().filter(|name| !name.is_empty())
        };
        name("nodes", part.node).or(name("meshes", part.mesh)).unwrap_or_default()
    }

    /// The buffers and images that lie in files of their own.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let items = self.list("buffers").iter().chain(self.list("images"));
        linked::locate_uris(&self.folder, items.filter_map(|item| item["uri"].as_str()))
    }

    /// Loads the images that have a URI, and gives each one's index.
    pub fn linked_images(&self) -> impl Iterator<Item = (usize, Parsed<Image>)> {
        self.list("images").iter().enumerate().filter_map(|(index, image)| {
            let uri = image["uri"].as_str()?;
            let image = linked::load_uri(&self.folder, uri).and_then(Image::new);
            Some((index, image.map_err(|why| format!("{}: {why}", quote(uri)))))
        })
    }

    pub fn uvs(&self, set: u32, parts: &[Part]) -> Parsed<Uvs<'_>> {
        let mut at_corners = self.at_corners(|scene, draw| {
            let accessor = draw.attribute(Semantic::TexCoords(set));
            let uvs = scene.accessors.read_or(accessor, draw.vertices, [f64::NAN; 2])?;
            Ok(uvs.into_iter().map(|uv| finite(uv.map(|x| x as f32))).collect())
        })?;
        let restore = |part: &Part| {
            quantized::restore(&self.tree, part, set, &mut at_corners[part.triangles.clone()])
        };
        let transform_of_part = parts.iter().map(restore).collect::<Parsed<_>>()?;
        Ok(Uvs { at_corners, transform_of_part })
    }

    pub fn normals(&self) -> Parsed<Vec<Option<[[f32; 3]; 3]>>> {
        let unit = |normal: [f64; 3]| Some(DVec3::from(normal).try_normalize()?.as_vec3().into());
        self.at_corners(|scene, draw| Ok(scene.normals(draw)?.into_iter().map(unit).collect()))
    }

    /// Spreads the values of each draw's vertices over the mesh's triangles.
    fn at_corners<T: Copy>(
        &self,
        at_vertices: impl Fn(&Scene, &Draw) -> Parsed<Vec<Option<T>>>,
    ) -> Parsed<Vec<Option<[T; 3]>>> {
        let mut corners = Vec::new();
        self.with_scene(|scene| {
            scene.for_each_draw(|draw| {
                let values = at_vertices(scene, draw)?;
                for primitive in draw.primitives {
                    let triangles = scene.triangles(draw, primitive)?.into_iter();
                    corners
                        .extend(triangles.map(|t| all(draw.wind(t).map(|v| values[v as usize]))));
                }
                Ok(())
            })
        })?;
        Ok(corners)
    }
}
