//! Checks an instanced scene: its top level, and each mesh that a leaf names.

use super::ValidationError::{self, *};
use super::decode::{self, Aabb, Child, InstanceLeaf, Kind, Units};
use super::{coverage, cutouts, mesh};
use crate::aabb::{around, union};
use crate::instances::affine;
use crate::instances::inverse::{Errors, MARGIN_LIMIT, MARGIN_SHIFT};
use crate::rounding::wide;
use crate::triangles::can_block;
use crate::{Geometry, Instance, Triangles, world_vertex};
use glam::{DAffine3, DVec3};
use occlude_shaders::build::SWITCH_ITERATIONS;
use occlude_shaders::layout::*;
use rayon::prelude::*;
use std::collections::hash_map::Entry;

/// [`validate`](super::validate()) for an instanced scene. Pass [`Scene::instances`](crate::Scene::instances).
///
/// Each instance that can block a ray must be in one leaf, with its transform and mask. Its AABBs
/// must hold its world vertices with their padding, and its margins must cover the error of its
/// inverse. The meshes that the leaves name must be valid, and have the right cut-outs.
pub fn validate_instanced(
    bytes: &[u8],
    meshes: &[Geometry],
    instances: &[Instance],
) -> Result<(), ValidationError> {
    let units = Units::new(bytes)?;
    let top = decode::decode(units)?;
    let transforms = top.transforms.ok_or(WrongKind)?;
    let mut leaves = vec![None; instances.len()];
    let (mut decoded, mut known_texels) = (foldhash::HashMap::default(), Default::default());
    let mut needed = top.nodes as u64 + 1;
    for kind in decode::leaves(&top.root) {
        let Kind::Instance(leaf) = kind else { continue };
        let slot = leaves.get_mut(leaf.instance as usize).filter(|slot| slot.is_none());
        *slot.ok_or(ForeignInstance(leaf.address))? = Some(&**leaf);
        let index = instances[leaf.instance as usize].mesh as usize;
        let geometry = meshes.get(index).ok_or(WrongInstance(leaf.instance as usize))?;
        let mesh = match decoded.entry((index, leaf.mesh)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(
                Mesh::new(units, leaf.mesh, geometry, &mut known_texels)
                    .map_err(|fault| InMesh(index, fault.into()))?,
            ),
        };
        needed += mesh.iterations + u64::from(SWITCH_ITERATIONS);
    }
    let check = |index: usize| {
        let instance = &instances[index];
        let address = i64::from(transforms) + i64::from(TRANSFORM_UNITS) * index as i64;
        let rows = units.read("transform", address)?;
        let is_stored = rows == instance.transform.map(|row| row.map(f32::to_bits));
        let geometry = meshes.get(instance.mesh as usize).filter(|_| is_stored);
        let triangles = geometry.ok_or(WrongInstance(index))?.triangles;
        match leaves[index] {
            Some(leaf) => {
                let mesh = &decoded[&(instance.mesh as usize, leaf.mesh)];
                check_leaf(leaf, instance, mesh, top.largest)
            }
            None if blocks(instance, triangles) => Err(MissingInstance(index)),
            None => Ok(()),
        }
    };
    (0..instances.len())
        .into_par_iter()
        .find_map_first(|it| check(it).err())
        .map_or(Ok(()), Err)?;
    top.allows(needed.min(u32::MAX.into()))
}

/// A valid mesh.
struct Mesh {
    root: Vec<Child>,
    iterations: u64,
    /// The AABB of the triangles that can block a ray.
    bounds: Aabb,
}

impl Mesh {
    fn new(
        scene: Units,
        address: u32,
        geometry: &Geometry,
        known_texels: &mut cutouts::KnownTexels,
    ) -> Result<Self, ValidationError> {
        if !address.is_multiple_of(NODE_ALIGNMENT) {
            return Err(MisalignedNode(i64::from(address) + i64::from(ROOT)));
        }
        let units = scene.skip_to("mesh", address)?;
        let [[tag, _, _, id_table], [.., cutouts]] = units.read("header", 0)?;
        if tag != TAG_EXACT || id_table == 0 {
            return Err(WrongKind);
        }
        let bvh = decode::decode(units)?;
        if bvh.oriented_nodes > 0 {
            return Err(WrongKind);
        }
        mesh::check(&bvh, geometry.triangles)?;
        cutouts::check(scene, cutouts, geometry, known_texels)?;
        let blockers = geometry.triangles.iter().filter(|&it| can_block(it));
        let bounds = blockers.map(|it| around(it.map(wide))).reduce(union).unwrap_or_default();
        Ok(Self { iterations: bvh.mesh_iterations(), root: bvh.root, bounds })
    }
}

fn blocks(instance: &Instance, triangles: &Triangles) -> bool {
    let is_point = instance.transform.iter().all(|row| row[..3] == [0.0; 3]);
    !is_point
        && triangles.iter().any(|it| can_block(it.map(|v| world_vertex(&instance.transform, v))))
}

fn check_leaf(
    leaf: &InstanceLeaf,
    instance: &Instance,
    mesh: &Mesh,
    largest: f32,
) -> Result<(), ValidationError> {
    let index = leaf.instance as usize;
    if leaf.mask != instance.mask
        || leaf.columns.map(|it| it[3]) != instance.transform.map(|it| it[3])
    {
        return Err(WrongInstance(index));
    }
    let transform = affine(&instance.transform);
    let errors = Errors::new(&transform, mesh.bounds[0].abs().max(mesh.bounds[1].abs()));
    for axis in 0..3 {
        let row = leaf.columns.map(|column| column[axis]);
        // A GPU may flush a subnormal to zero.
        let is_sound =
            |x: f32| x == 0.0 || x.is_normal() && f64::from(x.abs()) < Triangles::MAX_COORDINATE;
        let bits = leaf.margins >> (MARGIN_BITS * (2 - axis as u32)) & ((1 << MARGIN_BITS) - 1);
        let margin = f64::from(f32::from_bits(bits << MARGIN_SHIFT));
        if !(row.into_iter().all(is_sound)
            && (errors.margin(axis, wide(row))..MARGIN_LIMIT).contains(&margin))
        {
            return Err(BadInverse(index));
        }
    }
    let [min, max] = moved(mesh.bounds, &transform, errors.vertex);
    let slack = errors.vertex + (max - min).max_element() * gamma(VERTEX_ERROR);
    let largest = DVec3::splat(largest.into());
    let safe = [leaf.safe_bounds[0].max(-largest), leaf.safe_bounds[1].min(largest)];
    let mut stack = Vec::from_iter(&mesh.root);
    while let Some(child) = stack.pop() {
        let [min, max] = moved(child.bounds, &transform, slack);
        match &child.kind {
            _ if safe[0].cmple(min).all() && max.cmple(safe[1]).all() => {}
            Kind::Node(below) => stack.extend(below),
            Kind::Quad(quad) => {
                for triangle in quad.triangles.into_iter().filter(|&it| can_block(it)) {
                    let world = triangle.map(|vertex| world_vertex(&instance.transform, vertex));
                    if !coverage::holds(safe, world, &world.map(wide)) {
                        return Err(UncoveredInstance(index));
                    }
                }
            }
            Kind::Instance(_) => return Err(WrongKind),
        }
    }
    Ok(())
}

/// An AABB around a transformed one, grown by `slack`.
fn moved([min, max]: Aabb, transform: &DAffine3, slack: DVec3) -> Aabb {
    let centre = transform.transform_point3((min + max) / 2.0);
    let half = transform.matrix3.abs() * ((max - min) / 2.0) + slack;
    [centre - half, centre + half]
}
