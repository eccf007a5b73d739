//! Improves the top of the binary BVH with obvhs's reinsertion. A top-down
//! build buries walls and floors among small triangles, and this lifts them out.

use super::binned_sah::BinaryNode;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::bvh2::reinsertion::{find_reinsertion, reinsert_node};
use std::collections::BinaryHeap;

/// How many of the largest nodes take part. More gain under 1%, and where all
/// AABBs overlap the work grows with the square of this.
pub(super) const TOP_NODES: usize = 4095;

/// Rewrites the top of the BVH into the root and the [`TOP_NODES`] unused nodes that follow it.
pub(super) fn improve(nodes: &mut [BinaryNode]) {
    let (mut top, subtrees) = largest(nodes);
    top.init_parents_if_uninit();
    for _pass in 0..2 {
        for index in 1..top.nodes.len() {
            // One at a time: obvhs's batches of moves can form a cycle.
            let found = find_reinsertion(&top, index);
            // A slight gain in SAH cost is not worth a less balanced BVH.
            if found.area_diff > 0.1 * top.nodes[index].aabb().half_area() {
                reinsert_node(&mut top, found.from as usize, found.to as usize);
            }
        }
    }
    let mut parents_first = vec![top.nodes[0]];
    for index in 0..top.nodes.len() {
        if !parents_first[index].is_leaf() {
            let next = parents_first.len() as u32;
            let first = std::mem::replace(&mut parents_first[index].first_index, next);
            parents_first.extend(&top.nodes[first as usize..][..2]);
        }
    }
    for (index, node) in parents_first.iter().enumerate().rev() {
        let first = node.first_index as usize;
        nodes[index] = if node.is_leaf() {
            subtrees[first]
        } else {
            BinaryNode::parent(&nodes[first], &nodes[first + 1], first)
        };
    }
}

/// The largest nodes as a BVH of their own, and the subtrees that its leaves stand for.
fn largest(nodes: &[BinaryNode]) -> (Bvh2, Vec<BinaryNode>) {
    let leaf = |node: BinaryNode, index: usize| Bvh2Node::new(node.bounds(), 1, index as u32);
    let (mut top, mut subtrees) = (vec![leaf(nodes[0], 0)], vec![nodes[0]]);
    let mut by_area = BinaryHeap::from([(0, 0)]);
    while top.len() < TOP_NODES
        && let Some((_, index)) = by_area.pop()
    {
        if let Some(children) = subtrees[index].children() {
            top[index].make_inner(subtrees.len() as u32);
            for child in children.map(|child| nodes[child]) {
                by_area.push((child.bounds().half_area().to_bits(), top.len()));
                top.push(leaf(child, top.len()));
                subtrees.push(child);
            }
        }
    }
    // obvhs allocates a stack of twice `max_depth`, and the depth is at most half the node count.
    let max_depth = top.len().div_ceil(4) + 1;
    (Bvh2 { nodes: top, max_depth, ..Default::default() }, subtrees)
}
