//! Finds the triangles of instances near a place, without flattening them.

use super::boxes::{ULP, aabb, bvh_over};
use crate::face::FaceId;
use crate::frame::Frame;
use crate::geometry::{bounds, wide};
use crate::probe::clearance;
use glam::DVec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use occlude_pack::assembly::{Shape, transformed_aabb};
use rayon::prelude::*;

/// A two-level BVH over all of a frame's instances but the flat mesh.
pub struct Instances {
    leaves: Vec<Leaf>,
    top_level: Bvh2,
    /// For each shape after the flat mesh, in its own space.
    shapes: Vec<Bvh2>,
}

struct Leaf {
    instance: u32,
    /// How far the transform's rounding may have moved a vertex.
    error: f64,
    /// That, and the greatest clearance of one of its triangles.
    margin: f64,
}

impl Instances {
    pub fn new(frame: &Frame) -> Self {
        let placed = frame.geometry.instance_bounds().filter(|(instance, _)| *instance != 0);
        let leaf = |(instance, corners): (u32, [[f64; 3]; 2])| {
            let [min, max] = corners.map(|corner| DVec3::from(corner) - frame.origin());
            let stored = frame.packed().instances()[instance as usize].transform;
            let largest = min.abs().max(max.abs());
            let error = 4.0 * ULP * (largest + wide(stored.map(|row| row[3])).abs()).max_element();
            let margin = 2.0 * error + clearance(largest, DVec3::ONE, (max - min).max_element());
            (Leaf { instance, error, margin }, aabb([min, max], DVec3::splat(margin)))
        };
        let (leaves, boxes): (Vec<_>, Vec<_>) = placed.map(leaf).unzip();
        let own_space = |Shape { positions, indices, .. }: &Shape| {
            let corners = indices.iter().map(|it| it.map(|index| positions[index as usize].into()));
            let boxes = corners.map(|it| aabb(bounds(it).unwrap_or_default(), DVec3::ZERO));
            bvh_over(&boxes.collect::<Vec<_>>())
        };
        let shapes = frame.geometry.assembly().shapes[1..].par_iter().map(own_space).collect();
        Self { leaves, top_level: bvh_over(&boxes), shapes }
    }

    /// Visits the triangles that may come within their clearance of `region`, each with its error.
    pub fn near(&self, frame: &Frame, region: Aabb, mut visit: impl FnMut(FaceId, f64)) {
        self.top_level.aabb_traverse(region, |bvh, node| {
            let leaf = bvh.primitive_indices[bvh.nodes[node as usize].first_index as usize];
            let Leaf { instance, error, margin } = self.leaves[leaf as usize];
            let placed = &frame.geometry.assembly().instances[instance as usize];
            let shape = &self.shapes[placed.mesh as usize - 1];
            // The boxes go to world space, since a flat instance has no inverse.
            let mut stack = vec![0];
            while let Some(node) = stack.pop().map(|node: u32| &shape.nodes[node as usize]) {
                let own = [node.aabb().min, node.aabb().max].map(|it| it.as_dvec3().into());
                let corners = transformed_aabb(&placed.transform, own);
                let corners = corners.map(|corner| DVec3::from(corner) - frame.origin());
                if !aabb(corners, DVec3::splat(margin)).intersect_aabb(&region) {
                    continue;
                }
                if node.is_leaf() {
                    let triangle = shape.primitive_indices[node.first_index as usize];
                    visit(FaceId { instance, triangle }, error);
                } else {
                    stack.extend([node.first_index, node.first_index + 1]);
                }
            }
            true
        });
    }
}
