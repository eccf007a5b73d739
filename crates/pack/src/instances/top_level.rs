//! Builds and writes the BVH over the instances, and their transforms after it.

use super::inverse::Errors;
use super::support::Support;
use super::{Instance, Mesh, affine};
use crate::bvh::{self, Arena, Child, Encoded, Format, Output, Reference, Unit};
use crate::scene::VerticesOf;
use crate::{Triangles, rounding};
use glam::{DAffine3, DVec3};
use occlude_shaders::build::*;
use occlude_shaders::layout::{INSTANCE_UNITS, NODE_UNITS, ROOT, TAG_INSTANCED, TRANSFORM_UNITS};
use rayon::prelude::*;

/// What the top level needs to know of a mesh.
#[derive(Clone, Debug)]
pub(super) struct Outline {
    support: Support,
    /// The largest magnitude on each axis.
    extent: DVec3,
    /// The area of its AABB's face across each axis, times the probability that a ray is blocked in it.
    blocking_areas: DVec3,
    /// The expected number of nodes and quads that a ray through its AABB tests.
    cost: f32,
}

impl Outline {
    pub fn new(root: &[Child], vertices_of: VerticesOf) -> Option<Self> {
        root.first()?;
        let support = Support::new(root, vertices_of);
        let [min, max] = bounds(&support, &DAffine3::IDENTITY);
        let (size, (opacity, cost)) = (max - min, bvh::any_hit_estimate(root));
        let extent = min.abs().max(max.abs());
        Some(Self { support, extent, blocking_areas: face_areas(size) * f64::from(opacity), cost })
    }

    /// Fills in the words that the GPU's builder reads, all but the address and the origin.
    fn write(&self, words: &mut [u32]) {
        let Self { support, extent: size, blocking_areas, cost } = self;
        let blocking = blocking_areas / face_areas(*size).max(DVec3::splat(f64::MIN_POSITIVE));
        for (at, values) in [
            (SHAPE_COST, &[f64::from(cost + SWITCH_ITERATIONS as f32)][..]),
            (SHAPE_EXTENT, &size.to_array()),
            (SHAPE_BLOCKING, &blocking.to_array()),
            (SHAPE_SUPPORT, &support.0),
        ] {
            for (word, &value) in words[at as usize..].iter_mut().zip(values) {
                *word = rounding::up(value).to_bits();
            }
        }
    }

    /// `None` for an instance that is scaled to a point.
    fn reference(&self, transform: &DAffine3, instance: usize) -> Option<Reference> {
        let matrix = transform.matrix3;
        if matrix.abs() * self.extent == DVec3::ZERO {
            return None;
        }
        let error = Errors::new(transform, self.extent).vertex;
        let [min, max] = bounds(&self.support, transform);
        let (min, max) = (min - error, max + error);
        let stretch =
            |axis: usize| matrix.col((axis + 1) % 3).cross(matrix.col((axis + 2) % 3)).length();
        Some(Reference {
            bounds: bvh::padded(min, max, (max - min).max_element() as f32),
            area: self.blocking_areas.dot([0, 1, 2].map(stretch).into()) as f32,
            cost: self.cost + SWITCH_ITERATIONS as f32,
            primitive: instance as u32,
        })
    }
}

/// Of a box, across each axis.
fn face_areas(size: DVec3) -> DVec3 {
    DVec3::new(size.y * size.z, size.z * size.x, size.x * size.y)
}

/// What a builder on the GPU needs in order to write an instanced scene's top level anew.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TopLevel {
    /// Each mesh's shape, as [`occlude_shaders::build`] lays it out.
    pub shapes: Vec<u32>,
    /// The address of the transforms. The top level may fill all before it.
    pub transforms_address: u32,
    /// The most iterations that a traversal spends in instances.
    pub instance_iterations: u32,
    /// For each mesh with cut-outs, their address and the number of triangles that they cover.
    pub cutouts: Vec<Option<(u32, usize)>>,
    /// The meshes whose parts lie too far apart for one local origin.
    pub far_apart_meshes: Vec<usize>,
}

impl TopLevel {
    pub(super) fn new(instances: &[Instance], meshes: &[Mesh]) -> Self {
        let mut shapes = vec![0; meshes.len() * SHAPE_WORDS as usize];
        for (words, mesh) in shapes.chunks_mut(SHAPE_WORDS as usize).zip(meshes) {
            words[SHAPE_ADDRESS as usize] = mesh.address;
            words[SHAPE_COST as usize] = 1f32.to_bits();
            let origin: [u32; 6] = bytemuck::cast(mesh.origin.to_array());
            words[SHAPE_ORIGIN as usize..][..origin.len()].copy_from_slice(&origin);
            mesh.shape.iter().for_each(|shape| shape.write(words));
        }
        Self {
            shapes,
            transforms_address: transforms_address(instances.len()) as u32,
            instance_iterations: iterations(0, instances.iter(), meshes),
            cutouts: meshes.iter().map(|mesh| mesh.cutouts).collect(),
            far_apart_meshes: (0..meshes.len()).filter(|&at| meshes[at].is_far_apart).collect(),
        }
    }
}

/// The bound on a traversal's iterations in these instances, and in so many nodes above them.
fn iterations<'a>(
    nodes: u32,
    instances: impl Iterator<Item = &'a Instance>,
    meshes: &[Mesh],
) -> u32 {
    let within = instances.map(|it| meshes[it.mesh as usize].iterations + SWITCH_ITERATIONS);
    within.fold(1 + nodes, u32::saturating_add)
}

/// An AABB around the transformed vertices, before they round.
fn bounds(support: &Support, transform: &DAffine3) -> [DVec3; 2] {
    [-1.0, 1.0].map(|sign| {
        let reach = [0, 1, 2].map(|axis| support.along(sign * transform.matrix3.row(axis)));
        transform.translation + sign * DVec3::from(reach)
    })
}

/// Whether the transform is finite, and keeps the mesh's vertices and their terms in range.
pub(super) fn is_in_range(instance: &Instance, mesh: &Mesh) -> bool {
    let (transform, limit) = (affine(&instance.transform), Triangles::MAX_COORDINATE);
    transform.is_finite()
        && mesh.shape.as_ref().is_none_or(|shape| {
            let terms = Errors::new(&transform, shape.extent).terms.max_element();
            let corners = || bounds(&shape.support, &transform);
            terms <= limit
                || terms <= 4.0 * limit
                    && corners().iter().all(|it| it.abs().max_element() <= limit)
        })
}

/// The address of the transforms. Any top level fits before it, so the meshes never move.
fn transforms_address(instances: usize) -> usize {
    ROOT as usize
        + NODE_UNITS as usize * bvh::max_nodes(instances)
        + INSTANCE_UNITS as usize * instances
}

/// The units that [`write()`] fills.
pub(super) fn size(instances: usize) -> usize {
    transforms_address(instances) + TRANSFORM_UNITS as usize * instances
}

/// Overwrites the start of `units`, and returns the AABB of the instances.
pub(super) fn write(
    units: &mut [Unit],
    instances: &[Instance],
    meshes: &[Mesh],
) -> Option<[[f32; 3]; 2]> {
    let mesh_of = |instance: &Instance| &meshes[instance.mesh as usize];
    let reference = |(index, instance): (usize, &Instance)| {
        mesh_of(instance).shape.as_ref()?.reference(&affine(&instance.transform), index)
    };
    let references: Vec<_> = instances.par_iter().enumerate().filter_map(reference).collect();
    let arena = Arena::new();
    let root = bvh::build(&references, &[], Format::Instances, &arena);

    let address = transforms_address(instances.len());
    let (top_level, transforms) = units[..size(instances.len())].split_at_mut(address);
    top_level.par_chunks_mut(1 << 14).for_each(|block| block.fill([0; 4]));
    let output = Output { start: 0, units: top_level, ids: None };
    let Encoded { nodes, largest } =
        bvh::encode(root, Format::Instances, output, |index, record| {
            let instance = &instances[index[0] as usize];
            record.units.copy_from_slice(&leaf(index[0], instance, mesh_of(instance)));
        });
    transforms.par_chunks_mut(TRANSFORM_UNITS as usize).zip(instances).for_each(
        |(rows, instance)| {
            rows.copy_from_slice(bytemuck::cast_slice(&instance.transform));
        },
    );

    let present = references.iter().map(|it| &instances[it.primitive as usize]);
    let iterations = iterations(nodes, present, meshes);
    units[0] = [TAG_INSTANCED, iterations, largest.to_bits(), address as u32];
    let bounds = bvh::bounds_of(root);
    (!root.is_empty()).then(|| [bounds.min.into(), bounds.max.into()])
}

fn leaf(index: u32, instance: &Instance, mesh: &Mesh) -> [Unit; INSTANCE_UNITS as usize] {
    let extent = mesh.shape.as_ref().map_or(DVec3::ZERO, |shape| shape.extent);
    let ([a, b, c], margins) = Errors::new(&affine(&instance.transform), extent).inverse();
    let column = |j: usize| [a[j], b[j], c[j], instance.transform[j][3]].map(f32::to_bits);
    [column(0), column(1), column(2), [mesh.address, instance.mask, index, margins]]
}
