//! glTF 2.0 and GLB: the default scene in world space, posed as the file poses it.

mod accessors;
mod container;
mod document;

use crate::error::Parsed;
use crate::polygons::{Polygons, check_size, strip};
use accessors::Accessors;
use container::Container;
use document::{Document, Node, item, valid};
use glam::{DMat4, DQuat, DVec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
use std::path::Path;

/// `folder` is where buffers with a relative path lie.
pub(super) fn parse(bytes: &[u8], folder: &Path) -> Parsed<Polygons> {
    let container = Container::open(bytes)?;
    let document: Document = container.parse()?;
    document.check_support()?;
    let scene = Scene {
        accessors: Accessors::new(&document, container.binary, folder),
        placed: document.place_nodes()?,
        document: &document,
    };
    let [vertices, triangles] = scene.size()?;
    let mut polygons = Polygons::with_room(vertices, triangles)?;
    for (node, mesh, world) in scene.mesh_nodes() {
        for instance in scene.instances(node)? {
            scene.add_mesh(&mut polygons, node, mesh, world * instance)?;
        }
    }
    Ok(polygons)
}

struct Scene<'a> {
    document: &'a Document,
    accessors: Accessors<'a>,
    placed: document::Placed,
}

impl Scene<'_> {
    fn mesh_nodes(&self) -> impl Iterator<Item = (&Node, usize, DMat4)> {
        self.placed.order.iter().filter_map(|&index| {
            let node = &self.document.nodes[index];
            Some((node, node.mesh?, self.placed.world[index]?))
        })
    }

    /// Counts vertices and triangles before reading, since a small file can ask for any number.
    fn size(&self) -> Parsed<[usize; 2]> {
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
        let mut total = [0usize; 2];
        for (node, mesh, _) in self.mesh_nodes() {
            let copies = node.instancing().map_or(Ok(1), |i| i.any().map_or(Ok(1), count))?;
            let size = item(&sizes, mesh, "mesh")?;
            total = [0, 1].map(|i| total[i].saturating_add(size[i].max(1).saturating_mul(copies)));
            check_size(total[0], total[1])?;
        }
        Ok(total)
    }

    /// The copies that `EXT_mesh_gpu_instancing` asks for, or just one.
    fn instances(&self, node: &Node) -> Parsed<Vec<DMat4>> {
        let Some((instancing, any)) = node.instancing().and_then(|i| Some((i, i.any()?))) else {
            return Ok(vec![DMat4::IDENTITY]);
        };
        let count = self.accessors.count(any)?;
        let translations = self.accessors.read_or(instancing.translation, count, [0.0; 3])?;
        let rotations = self.accessors.read_or(instancing.rotation, count, [0.0, 0.0, 0.0, 1.0])?;
        let scales = self.accessors.read_or(instancing.scale, count, [1.0; 3])?;
        Ok((0..count).map(|i| compose(translations[i], rotations[i], scales[i])).collect())
    }

    fn add_mesh(&self, out: &mut Polygons, node: &Node, mesh: usize, world: DMat4) -> Parsed<()> {
        let mesh = item(&self.document.meshes, mesh, "mesh")?;
        let weights = node.weights.as_ref().or(mesh.weights.as_ref());
        for group in groups(&mesh.primitives) {
            let Some(accessor) = attribute(&group[0], Semantic::Positions) else { continue };
            let mut positions = self.accessors.read::<3>(accessor)?;
            self.morph(&mut positions, &group[0], weights.map_or(&[], Vec::as_slice))?;
            let mirrored = match node.skin.zip(attribute(&group[0], Semantic::Joints(0))) {
                Some((skin, _)) => self.skin(&mut positions, &group[0], skin)?,
                None => {
                    positions.iter_mut().for_each(|p| *p = transform(&world, *p).into());
                    world.determinant() < 0.0
                }
            };
            let first = out.positions.len() as u32;
            for primitive in group {
                let corners = self.corners(primitive, positions.len())?;
                let faces = faces(valid(&primitive.mode, "primitive mode")?, &corners)?;
                for [a, b, c] in faces.into_iter().map(|face| face.map(|v| first + v)) {
                    out.add_face(&if mirrored { [a, c, b] } else { [a, b, c] });
                }
            }
            out.positions.extend(positions);
        }
        Ok(())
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

    /// Applies the morph targets' default weights.
    fn morph(&self, positions: &mut [[f64; 3]], part: &Primitive, weights: &[f32]) -> Parsed<()> {
        for (target, &weight) in part.targets.iter().flatten().zip(weights) {
            if weight != 0.0 {
                let accessor = target.positions.as_ref().map(Index::value);
                let moves = self.accessors.read_or(accessor, positions.len(), [0.0; 3])?;
                for (x, step) in positions.as_flattened_mut().iter_mut().zip(moves.as_flattened()) {
                    *x += f64::from(weight) * step;
                }
            }
        }
        Ok(())
    }

    /// Moves vertices with their joints, which take the place of the node's own transform.
    /// Returns whether that mirrors them.
    fn skin(&self, positions: &mut [[f64; 3]], part: &Primitive, skin: usize) -> Parsed<bool> {
        let skin = item(&self.document.skins, skin, "skin")?;
        let binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.accessors.read(accessor.value())?,
            None => vec![DMat4::IDENTITY.to_cols_array(); skin.joints.len()],
        };
        let joints = skin.joints.iter().zip(&binds).map(|(joint, bind)| {
            let world = item(&self.placed.world, joint.value(), "node")?;
            Ok(world.ok_or("a skin's joint is not in the scene")? * DMat4::from_cols_array(bind))
        });
        let joints: Vec<_> = joints.collect::<Parsed<_>>()?;
        let mut sums = vec![(DVec3::ZERO, 0.0); positions.len()];
        for set in (0..).take_while(|&set| attribute(part, Semantic::Joints(set)).is_some()) {
            let read = |name| self.accessors.read_or(attribute(part, name), sums.len(), [0.0; 4]);
            let (which, weights) = (read(Semantic::Joints(set))?, read(Semantic::Weights(set))?);
            for (i, (sum, total)) in sums.iter_mut().enumerate() {
                for (joint, weight) in which[i].into_iter().zip(weights[i]).filter(|j| j.1 != 0.0) {
                    *sum +=
                        weight * transform(item(&joints, joint as usize, "joint")?, positions[i]);
                    *total += weight;
                }
            }
        }
        for (position, (sum, total)) in positions.iter_mut().zip(sums).filter(|p| p.1.1 != 0.0) {
            *position = (sum / total).into();
        }
        Ok(joints.first().is_some_and(|joint| joint.determinant() < 0.0))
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

fn transform(matrix: &DMat4, point: [f64; 3]) -> DVec3 {
    (*matrix * DVec3::from(point).extend(1.0)).truncate()
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DMat4 {
    // A file's quaternion has unit length only to the digits that were saved.
    let rotation = DQuat::from_array(rotation).normalize();
    DMat4::from_scale_rotation_translation(scale.into(), rotation, translation.into())
}
