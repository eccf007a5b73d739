//! Lets each node have a mesh of its own, since each has a result of its own.

use super::file::{Glb, append, index, items, remove, remove_extension};
use crate::error::Parsed;
use crate::formats::gltf::{Draw, Scene, Source};
use foldhash::HashMap;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// A copy of its mesh for each node and GPU instance that is drawn, free to be changed.
pub(super) struct Copies<'a> {
    source: &'a Source,
    /// By node: the old mesh, and each instance's copy.
    nodes: BTreeMap<usize, (usize, Vec<Value>)>,
}

impl<'a> Copies<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, nodes: BTreeMap::new() }
    }

    pub fn primitives(&mut self, draw: &Draw) -> &mut [Value] {
        let (_, copies) = self.nodes.entry(draw.node).or_insert((draw.mesh, Vec::new()));
        if copies.len() <= draw.instance {
            copies.push(self.source.tree["meshes"][draw.mesh].clone());
        }
        let all = copies[draw.instance]["primitives"].as_array_mut();
        all.map_or(&mut [], |all| &mut all[draw.first_primitive..][..draw.primitives.len()])
    }

    /// For each mesh, whether a copy may take its place: no hidden node or other scene needs it.
    pub fn replaceable(&self) -> Vec<bool> {
        let mut is_free = vec![false; self.source.list("meshes").len()];
        self.nodes.values().for_each(|&(mesh, _)| is_free[mesh] = true);
        let nodes = self.source.list("nodes").iter().enumerate();
        for (_, node) in nodes.filter(|(number, _)| !self.nodes.contains_key(number)) {
            if let Some(is_free) = index(&node["mesh"]).and_then(|mesh| is_free.get_mut(mesh)) {
                *is_free = false;
            }
        }
        is_free
    }

    /// Puts the copies into the document. Those that came out alike stay one mesh.
    pub fn place(self, glb: &mut Glb, scene: &Scene) -> Parsed<()> {
        let (mut is_free, mut placed) = (self.replaceable(), HashMap::default());
        for (node, (old, copies)) in self.nodes {
            let place = |copy: Value| {
                *placed.entry((old, copy.to_string())).or_insert_with(|| {
                    glb.put("meshes", std::mem::take(&mut is_free[old]).then_some(old), copy)
                })
            };
            let meshes: Vec<_> = copies.into_iter().map(place).collect();
            if meshes.iter().all(|&mesh| mesh == meshes[0]) {
                glb.json["nodes"][node]["mesh"] = meshes[0].into();
            } else {
                instances_to_children(glb, scene, node, &meshes)?;
            }
        }
        if items(&mut glb.json, "nodes").all(|node| node["extensions"][INSTANCING].is_null()) {
            glb.forget_extension(INSTANCING);
        }
        Ok(())
    }
}

/// GPU instances share one mesh, so those that differ must become nodes.
fn instances_to_children(
    glb: &mut Glb,
    scene: &Scene,
    node: usize,
    meshes: &[usize],
) -> Parsed<()> {
    let parent = &mut glb.json["nodes"][node];
    remove_extension(parent, INSTANCING);
    let mut template = json!({});
    for key in ["mesh", "skin", "weights"] {
        if let Some(value) = remove(parent, key) {
            template[key] = value;
        }
    }
    let mut children = Vec::new();
    for (placement, &mesh) in scene.instances(node)?.iter().zip(meshes) {
        let mut child = template.clone();
        child["mesh"] = mesh.into();
        child["translation"] = json!(placement.translation.to_array());
        child["rotation"] = json!(placement.rotation.to_array());
        child["scale"] = json!(placement.scale.to_array());
        let child = glb.add("nodes", child);
        append(&mut glb.json["nodes"][node]["children"], child.into());
        children.push(child);
    }
    // Morph weights are animated at the node that has the mesh.
    let moves_weights = |c: &Value| c["target"]["node"] == node && c["target"]["path"] == "weights";
    for animation in items(&mut glb.json, "animations") {
        let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) else {
            continue;
        };
        for mut channel in channels.extract_if(.., |c| moves_weights(c)).collect::<Vec<_>>() {
            for &child in &children {
                channel["target"]["node"] = child.into();
                channels.push(channel.clone());
            }
        }
    }
    Ok(())
}
