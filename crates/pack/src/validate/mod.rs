//! Checks a scene's bytes, whichever builder wrote them.

mod coverage;
mod decode;
mod error;
mod stats;

pub use error::ValidationError;
pub use stats::BvhStats;

use crate::Triangles;
use crate::triangles::{Triangle, can_block};
use ValidationError::*;
use decode::{Child, Kind, Quad};
use occlude_shaders::layout::{ENTRY_REVERSED, MAP_TRIANGLE_BITS, MAP_TRIANGLE_MASK};
use rayon::prelude::*;

/// Checks that traversing `bytes` is safe, and gives the guaranteed answers for `triangles`.
///
/// Every address must be in bounds and aligned, the depth must fit the stack, and the header's bound
/// on iterations must suffice. The leaves must hold every triangle that can block a ray and no other,
/// under its own index, and its AABBs must cover it with the padding that rounding needs.
///
/// Any bytes may be passed, at any alignment.
pub fn validate(bytes: &[u8], triangles: &Triangles) -> Result<(), ValidationError> {
    let bvh = decode::decode(bytes)?;
    let snapped = bvh.grid.map(|grid| triangles.moved(|vertex| grid.snap(vertex)));
    let mesh = snapped.as_ref().unwrap_or(triangles);

    // Without a primitive ID table, triangles are known by their vertices, and equal ones count as one.
    let mut by_vertices = foldhash::HashMap::default();
    if !bvh.has_id_table {
        by_vertices.extend(mesh.iter().map(unordered).zip(0..));
    }
    let mut aabbs = vec![Vec::new(); mesh.len()];
    for quad in quads(&bvh.root) {
        for (stored, id) in quad.triangles.into_iter().zip(quad.ids).filter(|it| can_block(it.0)) {
            let index = match bvh.has_id_table {
                true => named_by(id, stored, mesh).ok_or(WrongPrimitiveId(quad.address))?,
                false => {
                    *by_vertices.get(&unordered(stored)).ok_or(ForeignTriangle(quad.address))?
                }
            };
            aabbs[index].push(quad.safe_bounds);
        }
    }
    let fault = (0..mesh.len()).into_par_iter().find_map_first(|index| {
        let triangle = Some(mesh.get(index)).filter(|&triangle| can_block(triangle))?;
        if by_vertices.get(&unordered(triangle)).is_some_and(|&equal| equal != index) {
            None
        } else if aabbs[index].is_empty() {
            Some(MissingTriangle(index))
        } else {
            (!coverage::is_covered(triangle, &aabbs[index])).then_some(UncoveredTriangle(index))
        }
    });
    fault.map_or(Ok(()), Err)?;
    // The lift relies on this to clear a snapped triangle.
    let moved = bvh.grid.map_or(0.0, |grid| grid.measure(triangles).displacement);
    (moved <= bvh.displacement).then_some(()).ok_or(Header("displacement"))
}

fn quads(root: &[Child]) -> Vec<&Quad> {
    let (mut stack, mut quads) = (Vec::from_iter(root), Vec::new());
    while let Some(child) = stack.pop() {
        match &child.kind {
            Kind::Quad(quad) => quads.push(&**quad),
            Kind::Node(children) => stack.extend(children),
        }
    }
    quads
}

/// The index in a primitive ID, if the mesh's triangle there is `stored` in the ID's vertex order.
fn named_by(id: u32, stored: Triangle, mesh: &Triangles) -> Option<usize> {
    let (index, order) = ((id & MAP_TRIANGLE_MASK) as usize, (id >> MAP_TRIANGLE_BITS) as usize);
    let second = order & 3;
    let third = (second + if id & ENTRY_REVERSED == 0 { 1 } else { 2 }) % 3;
    let is_valid = index < mesh.len() && second < 3;
    (is_valid && [3 - second - third, second, third].map(|at| stored[at]) == mesh.get(index))
        .then_some(index)
}

fn unordered(triangle: Triangle) -> [[u32; 3]; 3] {
    // Adding zero turns -0.0 into 0.0.
    let mut vertices = triangle.map(|vertex| vertex.map(|x| (x + 0.0).to_bits()));
    vertices.sort_unstable();
    vertices
}
