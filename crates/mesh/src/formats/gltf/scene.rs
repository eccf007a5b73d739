//! What a glTF scene draws, and in which order.

use super::accessors::Accessors;
use super::document::{Document, Node, Placed, item, valid};
use crate::error::Parsed;
use crate::linked;
use crate::polygons::{check_size, strip};
use glam::{DMat4, DQuat, DVec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
use std::path::{Path, PathBuf};

pub(crate) struct Scene<'a> {
    pub(super) document: &'a Document,
    pub accessors: Accessors<'a>,
    pub(super) placed: Placed,
}

/// Primitives of one mesh that share their vertices, at one place.
pub(crate) struct Draw<'a> {
    pub node: usize,
    /// Which of the node's GPU instances it is, or 0.
    pub instance: usize,
    pub mesh: usize,
    pub first_primitive: usize,
    pub primitives: &'a [Primitive],
    pub vertices: usize,
    is_mirrored: bool,
    pub(super) world: DMat4,
    /// A skin's matrices, which take the place of `world`.
    pub(super) joints: Option<&'a [DMat4]>,
    pub(super) weights: &'a [f32],
}

impl Draw<'_> {
    /// Turns the corners of a triangle from the file's order into the mesh's, or back. They differ
    /// in a mirrored node, which must stay wound outwards.
    pub fn wind<T>(&self, [a, b, c]: [T; 3]) -> [T; 3] {
        if self.is_mirrored { [a, c, b] } else { [a, b, c] }
    }

    /// The same before its node and its instance place it.
    pub(super) fn in_own_space(&self) -> Self {
        Self { world: DMat4::IDENTITY, is_mirrored: false, ..*self }
    }

    pub(super) fn attribute(&self, name: Semantic) -> Option<usize> {
        attribute(&self.primitives[0], name)
    }
}

impl<'a> Scene<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, folder: &'a Path) -> Parsed<Self> {
        document.check_support()?;
        let accessors = Accessors::new(document, binary, folder);
        Ok(Self { accessors, placed: document.place_nodes()?, document })
    }

    /// The visible nodes that have a mesh: each one's index, itself, and its mesh's index.
    pub fn mesh_nodes(&self) -> impl Iterator<Item = (usize, &Node, usize)> {
        self.placed.order.iter().filter_map(|&index| {
            let node = &self.document.nodes[index];
            Some((index, node, node.mesh?))
        })
    }

    /// The buffers and images that lie in files of their own.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let buffers = self.document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
        let images = self.document.images.as_array().into_iter().flatten();
        let uris = buffers.chain(images.filter_map(|image| image["uri"].as_str()));
        linked::locate_uris(self.accessors.folder, uris)
    }

    /// Counts vertices and triangles before reading, since a small file can ask for any number.
    pub fn size(&self) -> Parsed<[usize; 2]> {
        let (sizes, mut total) = (self.mesh_sizes()?, [0usize; 2]);
        for (_, node, mesh) in self.mesh_nodes() {
            let (size, copies) = (item(&sizes, mesh, "mesh")?, self.copies(node)?);
            total = [0, 1].map(|i| total[i].saturating_add(size[i].max(1).saturating_mul(copies)));
            check_size(total[0], total[1])?;
        }
        Ok(total)
    }

    /// Counts the instances likewise.
    pub(super) fn instance_count(&self) -> Parsed<usize> {
        const LIMIT: usize = crate::Mesh::MAX_TRIANGLES;
        match self.mesh_nodes().map(|(_, node, _)| self.copies(node)).sum::<Parsed<usize>>()? {
            count @ ..=LIMIT => Ok(count),
            count => Err(format!("it declares {count} instances, and the limit is {LIMIT}")),
        }
    }

    fn copies(&self, node: &Node) -> Parsed<usize> {
        let accessor = node.instancing().and_then(|instancing| instancing.any());
        Ok(accessor.map_or(Ok(1), |accessor| self.accessors.count(accessor))?.max(1))
    }

    /// At least each mesh's vertices and triangles.
    pub(super) fn mesh_sizes(&self) -> Parsed<Vec<[usize; 2]>> {
        let count = |accessor: usize| Ok::<_, String>(self.accessors.count(accessor)?.max(1));
        let mut sizes = Vec::new();
        for mesh in &self.document.meshes {
            let (mut vertices, mut triangles) = (0, 0);
            for group in groups(&mesh.primitives) {
                let positions = attribute(&group[0], Semantic::Positions).map_or(Ok(1), count)?;
                vertices += positions;
                for primitive in group {
                    let corners = primitive.indices.map_or(Ok(positions), |i| count(i.value()))?;
                    let listed = primitive.mode == Valid(Mode::Triangles);
                    triangles += if listed { corners.div_ceil(3) } else { corners };
                }
            }
            sizes.push([vertices, triangles]);
        }
        Ok(sizes)
    }

    /// The copies that `EXT_mesh_gpu_instancing` asks for, or just one.
    pub fn instances(&self, node: usize) -> Parsed<Vec<Placement>> {
        const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
        let instancing = self.document.nodes[node].instancing();
        let Some((instancing, any)) = instancing.and_then(|i| Some((i, i.any()?))) else {
            return Ok(vec![Placement::new([0.0; 3], UNTURNED, [1.0; 3])]);
        };
        let count = self.accessors.count(any)?;
        let translations = self.accessors.read_or(instancing.translation, count, [0.0; 3])?;
        let rotations = self.accessors.read_or(instancing.rotation, count, UNTURNED)?;
        let scales = self.accessors.read_or(instancing.scale, count, [1.0; 3])?;
        Ok((0..count).map(|i| Placement::new(translations[i], rotations[i], scales[i])).collect())
    }

    /// Visits the draws in the order of the mesh's triangles.
    pub fn for_each_draw(&self, mut visit: impl FnMut(&Draw) -> Parsed<()>) -> Parsed<()> {
        for (index, node, mesh) in self.mesh_nodes() {
            let content = item(&self.document.meshes, mesh, "mesh")?;
            let weights =
                node.weights.as_deref().or(content.weights.as_deref()).unwrap_or_default();
            let has_joints =
                |primitive: &Primitive| attribute(primitive, Semantic::Joints(0)).is_some();
            let skin = node.skin.filter(|_| content.primitives.iter().any(has_joints));
            let joints = skin.map(|skin| self.joints(skin)).transpose()?;
            for (instance, placement) in self.instances(index)?.into_iter().enumerate() {
                let world = self.placed.world[index].unwrap_or_default() * placement.matrix();
                let mut next = 0;
                for primitives in groups(&content.primitives) {
                    let first_primitive = next;
                    next += primitives.len();
                    let Some(positions) = attribute(&primitives[0], Semantic::Positions) else {
                        continue;
                    };
                    let joints = joints.as_deref().filter(|_| has_joints(&primitives[0]));
                    let leading = joints.and_then(<[_]>::first).unwrap_or(&world);
                    visit(&Draw {
                        node: index,
                        instance,
                        mesh,
                        first_primitive,
                        primitives,
                        vertices: self.accessors.count(positions)?,
                        is_mirrored: leading.determinant() < 0.0,
                        world,
                        joints,
                        weights,
                    })?;
                }
            }
        }
        Ok(())
    }

    /// A primitive's triangles, wound as in the file.
    pub fn triangles(&self, draw: &Draw, primitive: &Primitive) -> Parsed<Vec<[u32; 3]>> {
        faces(valid(&primitive.mode, "primitive mode")?, &self.corners(primitive, draw.vertices)?)
    }

    fn corners(&self, primitive: &Primitive, vertices: usize) -> Parsed<Vec<u32>> {
        let Some(indices) = primitive.indices else { return Ok((0..vertices as u32).collect()) };
        let corners = self.accessors.read(indices.value())?.into_iter().map(|[index]| {
            let fits = index.fract() == 0.0 && (0.0..vertices as f64).contains(&index);
            fits.then_some(index as u32)
                .ok_or_else(|| format!("accessor {indices} names vertex {index} of {vertices}"))
        });
        corners.collect()
    }
}

/// A translation, a rotation and a scale.
pub(crate) struct Placement {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Placement {
    pub(super) fn new(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> Self {
        // A file's quaternion has unit length only to the digits that were saved.
        let rotation = DQuat::from_array(rotation).normalize();
        Self { translation: translation.into(), rotation, scale: scale.into() }
    }

    pub(super) fn matrix(&self) -> DMat4 {
        DMat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// Runs of primitives that share their vertices, as some exporters save a mesh's materials.
fn groups(primitives: &[Primitive]) -> impl Iterator<Item = &[Primitive]> {
    primitives
        .chunk_by(|a, b| a.attributes == b.attributes && a.targets.is_none() && b.targets.is_none())
}

fn attribute(primitive: &Primitive, name: Semantic) -> Option<usize> {
    primitive.attributes.get(&Valid(name)).map(Index::<Accessor>::value)
}

fn faces(mode: Mode, corners: &[u32]) -> Parsed<Vec<[u32; 3]>> {
    Ok(match (mode, corners) {
        (Mode::Triangles, _) => match corners.as_chunks() {
            (faces, []) => faces.to_vec(),
            _ => return Err(format!("{} corners do not make whole triangles", corners.len())),
        },
        (Mode::TriangleStrip, _) => strip(corners).collect(),
        (Mode::TriangleFan, [hub, rim @ ..]) => {
            rim.array_windows().map(|&[b, c]| [*hub, b, c]).collect()
        }
        _ => Vec::new(),
    })
}
