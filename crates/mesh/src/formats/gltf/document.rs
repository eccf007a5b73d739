//! The parts of a glTF document that bear on shape. Materials and textures are never looked at.

use super::compose;
use crate::error::Parsed;
use crate::text::quote;
use glam::DMat4;
use gltf::json::{self, validation::Checked};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Document {
    asset: json::Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
    #[serde(default)]
    pub accessors: Vec<json::Accessor>,
    #[serde(default)]
    pub buffers: Vec<json::Buffer>,
    #[serde(default)]
    pub buffer_views: Vec<json::buffer::View>,
    #[serde(default)]
    pub meshes: Vec<json::Mesh>,
    #[serde(default)]
    pub nodes: Vec<Node>,
    #[serde(default)]
    pub skins: Vec<json::Skin>,
    #[serde(default)]
    scenes: Vec<Roots>,
    #[serde(default)]
    scene: usize,
}

#[derive(Deserialize)]
struct Roots {
    #[serde(default)]
    nodes: Vec<usize>,
}

/// The crate's own node holds its transform in `f32`, which would ruin map coordinates.
#[derive(Deserialize)]
pub(super) struct Node {
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f32>>,
    #[serde(default)]
    children: Vec<usize>,
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    extensions: Option<NodeExtensions>,
}

#[derive(Deserialize)]
struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    instancing: Option<InstancingExtension>,
}

#[derive(Deserialize)]
struct InstancingExtension {
    attributes: Instancing,
}

/// Accessors with one element for each copy of a node's mesh.
#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Instancing {
    pub translation: Option<usize>,
    pub rotation: Option<usize>,
    pub scale: Option<usize>,
}

/// The nodes of the scene that is shown.
pub(super) struct Placed {
    /// Depth first, as the file lists them.
    pub order: Vec<usize>,
    /// Each node's transform, if it is in the scene.
    pub world: Vec<Option<DMat4>>,
}

impl Document {
    /// Refuses, by name, a required extension that may change the shape.
    pub fn check_extensions(&self) -> Parsed<()> {
        const READ: [&str; 2] = ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing"];
        const LOOKS: [&str; 4] = ["_materials_", "_texture_", "_lights_", "_techniques_"];
        if !self.asset.version.starts_with("2.") {
            return Err(format!("it is glTF {}, not 2.0", quote(&self.asset.version)));
        }
        let is_fine = |name: &str| READ.contains(&name) || LOOKS.iter().any(|l| name.contains(l));
        match self.extensions_required.iter().find(|name| !is_fine(name)) {
            Some(name) => Err(format!(
                "it needs the extension {}, which is not supported; export it without compression",
                quote(name)
            )),
            None => Ok(()),
        }
    }

    pub fn place_nodes(&self) -> Parsed<Placed> {
        if self.scenes.is_empty() && !self.meshes.is_empty() {
            return Err("it has meshes, but no scene that places them".into());
        }
        let mut placed = Placed { order: Vec::new(), world: vec![None; self.nodes.len()] };
        let roots = match self.scenes[..] {
            [] => &[][..],
            _ => &item(&self.scenes, self.scene, "scene")?.nodes,
        };
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, DMat4::IDENTITY)).collect();
        while let Some((index, parent)) = stack.pop() {
            let node = item(&self.nodes, index, "node")?;
            let world = parent * node.transform();
            if placed.world[index].replace(world).is_some() {
                return Err(format!("node {index} lies in a cycle or has two parents"));
            }
            placed.order.push(index);
            stack.extend(node.children.iter().rev().map(|&child| (child, world)));
        }
        Ok(placed)
    }
}

impl Node {
    pub fn instancing(&self) -> Option<&Instancing> {
        Some(&self.extensions.as_ref()?.instancing.as_ref()?.attributes)
    }

    fn transform(&self) -> DMat4 {
        self.matrix.as_ref().map(DMat4::from_cols_array).unwrap_or_else(|| {
            let rotation = self.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
            compose(self.translation.unwrap_or_default(), rotation, self.scale.unwrap_or([1.0; 3]))
        })
    }
}

impl Instancing {
    /// One of the accessors. All have the same count.
    pub fn any(&self) -> Option<usize> {
        self.translation.or(self.rotation).or(self.scale)
    }
}

/// Follows one of the file's references.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Parsed<&'a T> {
    list.get(index).ok_or_else(|| format!("it refers to {what} {index}, which does not exist"))
}

pub(super) fn valid<T: Copy>(value: &Checked<T>, what: &str) -> Parsed<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(format!("it has a {what} that glTF does not define")),
    }
}
