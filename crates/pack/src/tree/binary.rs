//! A binary tree over the quads, built by obvhs.

use super::quads::Quad;
use glam::Vec3A;
use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use rayon::prelude::*;

/// A node's box and content.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub bounds: Aabb,
    pub content: Content,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Content {
    /// The index of the first of two neighbouring nodes.
    Children(u32),
    /// The index of a quad, and its area.
    Quad(u32, f32),
}

/// The nodes, root first. There are none if there are no quads.
pub(super) fn build(quads: &[Quad]) -> Vec<Node> {
    let boxes: Vec<Aabb> = quads.par_iter().map(padded_bounds).collect();
    let indices = (0..quads.len() as u32).collect();
    let mut tree = PlocBuilder::new().build(
        PlocSearchDistance::Medium,
        &boxes,
        indices,
        SortPrecision::U64,
        2,
    );
    ReinsertionOptimizer::default().run(&mut tree, 0.05, None);
    let nodes = tree.nodes.par_iter().map(|node| {
        let content = if node.is_leaf() {
            Content::Quad(node.first_index, quads[node.first_index as usize].area())
        } else {
            Content::Children(node.first_index)
        };
        Node { bounds: *node.aabb(), content }
    });
    nodes.collect()
}

/// A box that holds every hit that the triangle test can report, in spite of the box test's rounding.
fn padded_bounds(quad: &Quad) -> Aabb {
    let bounds = quad.bounds();
    // The triangle test moves a vertex by up to 2^-20 of its distance, which
    // exceeds the hit's by at most the quad's size. The box test rounds a plane
    // by up to 3 * 2^-24 of its coordinate, and the padding itself rounds too.
    let magnitude = bounds.min.abs().max(bounds.max.abs());
    let size = Vec3A::splat(bounds.diagonal().max_element());
    let padding = size * 2f32.powi(-20) + magnitude * 2f32.powi(-21);
    Aabb::new(bounds.min - padding, bounds.max + padding)
}
