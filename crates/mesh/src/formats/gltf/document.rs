//! The parts of a glTF document that bear on what blocks a ray.

use super::scene::Placement;
use crate::error::Parsed;
use crate::text::quote;
use glam::DMat4;
use gltf::json::{self, validation::Checked};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Document {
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
    // These stay JSON until a cut-out needs them, so that a fault in them stops nothing else.
    #[serde(default)]
    pub materials: Value,
    #[serde(default)]
    pub textures: Value,
    #[serde(default)]
    pub images: Value,
    #[serde(default)]
    pub samplers: Value,
    #[serde(default)]
    scenes: Vec<Roots>,
    #[serde(default)]
    scene: usize,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "CESIUM_RTC")]
    tile: Option<Tile>,
}

/// A map tile's coordinates are relative to its centre.
#[derive(Deserialize)]
struct Tile {
    center: [f64; 3],
}

#[derive(Deserialize)]
struct Roots {
    #[serde(default)]
    nodes: Vec<usize>,
}

/// The crate's own node holds its transform in `f32`, which would ruin map coordinates.
#[derive(Deserialize)]
pub(crate) struct Node {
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
    #[serde(rename = "KHR_node_visibility")]
    visibility: Option<Visibility>,
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

#[derive(Deserialize)]
struct InstancingExtension {
    attributes: Instancing,
}

/// Accessors with one element for each copy of a node's mesh.
#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) struct Instancing {
    pub translation: Option<usize>,
    pub rotation: Option<usize>,
    pub scale: Option<usize>,
}

/// The nodes of the scene that is shown.
pub(crate) struct Placed {
    /// The visible ones, depth first, as the file lists them.
    pub order: Vec<usize>,
    /// Each node's transform, if it is in the scene.
    pub world: Vec<Option<DMat4>>,
}

impl Document {
    /// Refuses a later version, and by name a required extension that may change the shape.
    pub fn check_support(&self) -> Parsed<()> {
        if !self.asset.version.starts_with("2.") {
            return Err(format!("it is glTF {}, not 2.0", quote(&self.asset.version)));
        }
        if let Some(least) = self.asset.min_version.as_ref().filter(|&least| least != "2.0") {
            return Err(format!("it needs a reader of glTF {}; export it as 2.0", quote(least)));
        }
        let Some(name) = self.extensions_required.iter().find(|name| !is_understood(name)) else {
            return Ok(());
        };
        let cause = if name.contains("compression") { "compression" } else { "that extension" };
        Err(format!(
            "it needs the extension {}, which is not supported; export it without {cause}",
            quote(name)
        ))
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
        let center = self.extensions.tile.as_ref().map_or([0.0; 3], |tile| tile.center);
        let origin = DMat4::from_translation(center.into());
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, origin, true)).collect();
        while let Some((index, parent, parent_is_visible)) = stack.pop() {
            let node = item(&self.nodes, index, "node")?;
            let world = parent * node.transform();
            if placed.world[index].replace(world).is_some() {
                return Err(format!("node {index} lies in a cycle or has two parents"));
            }
            let is_visible = parent_is_visible && node.is_visible();
            placed.order.extend(is_visible.then_some(index));
            stack.extend(node.children.iter().rev().map(|&child| (child, world, is_visible)));
        }
        Ok(placed)
    }
}

impl Node {
    pub fn instancing(&self) -> Option<&Instancing> {
        Some(&self.extensions.as_ref()?.instancing.as_ref()?.attributes)
    }

    fn is_visible(&self) -> bool {
        self.extensions.as_ref().and_then(|all| all.visibility.as_ref()?.visible).unwrap_or(true)
    }

    fn transform(&self) -> DMat4 {
        self.matrix.as_ref().map(DMat4::from_cols_array).unwrap_or_else(|| {
            let rotation = self.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
            Placement::new(
                self.translation.unwrap_or_default(),
                rotation,
                self.scale.unwrap_or([1.0; 3]),
            )
            .matrix()
        })
    }
}

impl Instancing {
    /// One of the accessors. All have the same count.
    pub fn any(&self) -> Option<usize> {
        self.translation.or(self.rotation).or(self.scale)
    }
}

/// Whether an extension is read here, or bears neither on the shape nor on accessors.
pub(crate) fn is_understood(name: &str) -> bool {
    const READ: [&str; 4] =
        ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility", "CESIUM_RTC"];
    const HARMLESS: [&str; 6] =
        ["_materials_", "_texture_", "_lights_", "_techniques_", "_animation_", "_xmp"];
    READ.contains(&name) || HARMLESS.iter().any(|part| name.contains(part))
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
