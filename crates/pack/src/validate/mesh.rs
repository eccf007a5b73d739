//! Checks a decoded mesh against the caller's triangles.

use super::ValidationError::{self, *};
use super::decode::{self, Bvh, Kind, Quad};
use super::{cells, coverage};
use crate::Triangles;
use crate::triangles::{Triangle, can_block};
use occlude_shaders::layout::{ENTRY_REVERSED, ENTRY_TWIN, PRIMITIVE_ID_BITS, PRIMITIVE_ID_MASK};
use rayon::prelude::*;

/// A leaf that holds a triangle, and which of its two that is.
type Reference<'a> = (&'a Quad, usize);

pub(super) fn check(bvh: &Bvh, triangles: &Triangles) -> Result<(), ValidationError> {
    let snapped = bvh.grid.map(|grid| triangles.moved(|vertex| grid.snap(vertex)));
    let mesh = snapped.as_ref().unwrap_or(triangles);

    // Without a primitive ID table, triangles are known by their vertices, and equal ones count as one.
    let mut by_vertices = foldhash::HashMap::default();
    if !bvh.has_id_table {
        by_vertices.extend(mesh.iter().map(unordered).zip(0..));
    }
    let mut references = vec![Vec::<Reference>::new(); mesh.len()];
    for kind in decode::leaves(&bvh.root) {
        let Kind::Quad(quad) = kind else { continue };
        for (half, stored) in quad.triangles.into_iter().enumerate().filter(|it| can_block(it.1)) {
            let index = match bvh.has_id_table {
                true => {
                    named_by(quad.ids[half], stored, mesh).ok_or(WrongPrimitiveId(quad.address))?
                }
                false => {
                    *by_vertices.get(&unordered(stored)).ok_or(ForeignTriangle(quad.address))?
                }
            };
            references[index].push((quad, half));
        }
    }
    let fault = (0..mesh.len()).into_par_iter().find_map_first(|index| {
        let triangle = Some(mesh.get(index)).filter(|&triangle| can_block(triangle))?;
        let own = &references[index];
        if by_vertices.get(&unordered(triangle)).is_some_and(|&equal| equal != index) {
            None
        } else if own.is_empty() {
            Some(MissingTriangle(index))
        } else if !coverage::is_covered(triangle, own.iter().map(|it| it.0.safe_bounds)) {
            Some(UncoveredTriangle(index))
        } else {
            (bvh.has_id_table && !counts_once(triangle, own)).then_some(BadCells(index))
        }
    });
    fault.map_or(Ok(()), Err)?;

    let is_twin = |index: usize| {
        references[index].first().is_some_and(|&(quad, half)| quad.ids[half] & ENTRY_TWIN != 0)
    };
    if (0..mesh.len()).any(is_twin)
        && is_closed(mesh, |_| true)
        && !is_closed(mesh, |it| !is_twin(it))
    {
        return Err(BadTwins);
    }
    // The lift relies on this to clear a snapped triangle.
    let moved = bvh.grid.map_or(0.0, |grid| grid.measure(triangles).displacement);
    (moved <= bvh.displacement).then_some(()).ok_or(Header("displacement"))
}

fn counts_once(triangle: Triangle, references: &[Reference]) -> bool {
    if let [(quad, _)] = references {
        return quad.cell == Quad::ALL_SPACE;
    }
    // Equal entries mean one vertex order, so that all compute the same point.
    let entry = |&(quad, half): &Reference| quad.ids[half];
    references
        .iter()
        .all(|it| entry(it) == entry(&references[0]) && cells::is_covered(triangle, it.0))
        && cells::is_partition(&Vec::from_iter(references.iter().map(|it| it.0.cell)))
}

/// Whether an even number of the chosen triangles meet at every edge.
fn is_closed(mesh: &Triangles, is_chosen: impl Fn(usize) -> bool) -> bool {
    let chosen = (0..mesh.len()).filter(|&it| is_chosen(it)).map(|it| mesh.get(it));
    let sorted = chosen.filter(|&it| can_block(it)).map(unordered);
    let mut edges: Vec<_> = sorted.flat_map(|[a, b, c]| [[a, b], [b, c], [a, c]]).collect();
    edges.par_sort_unstable();
    edges.chunks(2).all(|pair| pair.len() == 2 && pair[0] == pair[1])
}

/// The index in a primitive ID, if the mesh's triangle there is `stored` in the ID's vertex order.
fn named_by(id: u32, stored: Triangle, mesh: &Triangles) -> Option<usize> {
    let (index, order) = ((id & PRIMITIVE_ID_MASK) as usize, (id >> PRIMITIVE_ID_BITS) as usize);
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
