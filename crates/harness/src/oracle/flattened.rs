//! The triangles of a scene in world space. Instances are transformed as they are visited, so
//! billions of triangles take the memory of their meshes.

use super::bvh::{Node, enclose};
use crate::model::widen;
use crate::transform::{world_aabb, world_vertex};
use glam::DVec3;
use occlude_pack::{IDENTITY, Instance};

pub type Triangle = [DVec3; 3];

/// A triangle of an instance's mesh.
#[derive(Clone, Copy, PartialEq)]
pub struct Primitive {
    pub instance: u32,
    pub triangle: u32,
}

pub struct Mesh {
    pub vertices: Vec<[f32; 3]>,
    indices: Vec<[u32; 3]>,
    root: Option<Node>,
}

impl Mesh {
    pub fn new(vertices: Vec<[f32; 3]>, indices: Vec<[u32; 3]>) -> Self {
        let root = Node::over(indices.len(), |triangle| {
            let [a, b, c] = indices[triangle as usize].map(|i| widen(vertices[i as usize]));
            (a != b || b != c).then(|| enclose([a, b, c].into_iter()))
        });
        Self { vertices, indices, root }
    }
}

pub struct Flattened {
    pub meshes: Vec<Mesh>,
    /// A scene without instances has one, with the identity.
    instances: Vec<Instance>,
    /// For each instance, the number of triangles up to its last.
    ends: Vec<usize>,
    root: Option<Node>,
}

impl Flattened {
    /// Each instance names one of the meshes.
    pub fn new(meshes: Vec<Mesh>, instances: Vec<Instance>) -> Self {
        let mut total = 0;
        let running_total = |instance: &Instance| {
            total += meshes[instance.mesh as usize].indices.len();
            total
        };
        let ends = instances.iter().map(running_total).collect();
        let root = Node::over(instances.len(), |index| {
            let Instance { mesh, transform, .. } = &instances[index as usize];
            Some(world_aabb(transform, meshes[*mesh as usize].root.as_ref()?.bounds))
        });
        Self { meshes, instances, ends, root }
    }

    pub fn len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end)
    }

    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        self.root.as_ref().map(|root| root.bounds)
    }

    /// The triangle of this number, counting through the instances in their order.
    pub fn nth(&self, number: usize) -> Triangle {
        let instance = self.ends.partition_point(|&end| end <= number);
        let first = instance.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.triangle(&self.instances[instance], number - first)
    }

    /// The triangle, if it exists and its instance shares a bit with `mask`.
    pub fn get(&self, Primitive { instance, triangle }: Primitive, mask: u32) -> Option<Triangle> {
        let instance = self.instances.get(instance as usize).filter(|it| it.mask & mask != 0)?;
        let exists = (triangle as usize) < self.meshes[instance.mesh as usize].indices.len();
        exists.then(|| self.triangle(instance, triangle as usize))
    }

    /// Offers `found` the triangles in the world-space AABBs that `wanted` accepts, until it
    /// returns true. Moving the AABBs, and not the ray, needs no inverse.
    pub fn any(
        &self,
        mask: u32,
        wanted: impl Fn([DVec3; 2]) -> bool,
        mut found: impl FnMut(Primitive, Triangle) -> bool,
    ) -> bool {
        let mut visit = |index: u32| {
            let instance = &self.instances[index as usize];
            let root = self.meshes[instance.mesh as usize].root.as_ref();
            let Some(root) = root.filter(|_| instance.mask & mask != 0) else { return false };
            let mut found = |triangle: u32| {
                let vertices = self.triangle(instance, triangle as usize);
                found(Primitive { instance: index, triangle }, vertices)
            };
            match instance.transform == IDENTITY {
                true => root.any(&wanted, &mut found),
                false => root.any(&|it| wanted(world_aabb(&instance.transform, it)), &mut found),
            }
        };
        self.root.as_ref().is_some_and(|root| root.any(&wanted, &mut visit))
    }

    /// Whether every edge belongs to an even number of triangles, going by position. This alone
    /// holds all the instances' vertices in memory.
    pub fn is_closed(&self, mask: u32) -> bool {
        let mut whole = occlude_mesh::Mesh { positions: vec![], triangles: vec![] };
        for instance in self.instances.iter().filter(|it| it.mask & mask != 0) {
            let (mesh, first) = (&self.meshes[instance.mesh as usize], whole.positions.len());
            let placed = |&vertex| world_vertex(&instance.transform, vertex).to_array();
            whole.positions.extend(mesh.vertices.iter().map(placed));
            whole.triangles.extend(mesh.indices.iter().map(|it| it.map(|i| i + first as u32)));
        }
        whole.is_closed()
    }

    fn triangle(&self, instance: &Instance, triangle: usize) -> Triangle {
        let Mesh { vertices, indices, .. } = &self.meshes[instance.mesh as usize];
        indices[triangle].map(|i| world_vertex(&instance.transform, vertices[i as usize]))
    }
}
