//! The size, area and closure of meshes, and of instances without flattening them.

use crate::{Error, Scenery, Transparency};
use foldhash::quality::FixedState;
use glam::{DMat3, DVec3};
use occlude_pack::Transform;
use occlude_pack::assembly::{Shape, placed_vertex};
use rayon::prelude::*;
use std::hash::BuildHasher;
use std::path::Path;

/// What a mesh file holds, with every instance counted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measures {
    /// The number of triangles.
    pub triangles: u64,
    /// The number of vertices, with those that no face uses.
    pub vertices: u64,
    /// As [`Mesh::area`](crate::Mesh::area).
    pub area: f64,
    /// As [`Mesh::bounds`](crate::Mesh::bounds).
    pub bounds: Option<[[f64; 3]; 2]>,
    /// As [`Mesh::is_closed`](crate::Mesh::is_closed).
    pub is_closed: bool,
}

impl Measures {
    /// Measures a file of any number of instances.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let flattened = Scenery::read(path, Transparency::Opaque)?.assembly.flatten();
        let flattened = flattened.map_err(|why| Error::invalid(path)(why.to_string()))?;
        let (shapes, instances) = (&flattened.assembly().shapes, &flattened.assembly().instances);
        let own = |it: &Shape| {
            (area(&it.positions, &it.indices, DMat3::IDENTITY), rim(&it.positions, &it.indices))
        };
        let (areas, rims): (Vec<_>, Vec<_>) = shapes.iter().map(own).unzip();
        let placed = instances.par_iter().map(|instance| {
            let (mesh, transform) = (instance.mesh as usize, &instance.transform);
            let rim = rims[mesh].as_deref().unwrap_or_default();
            (
                placed_area(&shapes[mesh], areas[mesh], transform),
                parity(&shapes[mesh], rim, transform),
            )
        });
        let (areas, parities): (Vec<_>, Vec<_>) = placed.unzip();
        let count = |of: fn(&Shape) -> usize| {
            instances.iter().map(|instance| of(&shapes[instance.mesh as usize]) as u64).sum()
        };
        Ok(Self {
            triangles: count(|shape| shape.indices.len()),
            vertices: count(|shape| shape.positions.len()),
            area: areas.into_iter().sum(),
            bounds: flattened.bounds(),
            is_closed: rims.iter().any(Option::is_some)
                && parities.into_iter().fold(0, |all, parity| all ^ parity) == 0,
        })
    }
}

fn placed_area(shape: &Shape, own_area: f64, transform: &Transform<f64>) -> f64 {
    let linear = DMat3::from_cols_array_2d(&transform.map(|[x, y, z, _]| [x, y, z])).transpose();
    let gram = linear.transpose() * linear;
    let scale = gram.x_axis.x;
    if gram.abs_diff_eq(DMat3::IDENTITY * scale, 1e-12 * scale) {
        own_area * scale
    } else {
        area(&shape.positions, &shape.indices, linear)
    }
}

/// The hashes of an instance's rim edges, XORed. Those of instances that close each other cancel,
/// and no list of all edges is needed.
fn parity(shape: &Shape, rim: &[[u32; 2]], transform: &Transform<f64>) -> u64 {
    let end = |vertex: u32| place(placed_vertex(transform, shape.positions[vertex as usize]));
    let edges = rim.iter().map(|edge| edge.map(end)).filter(|[a, b]| a != b);
    edges.fold(0, |all, [a, b]| all ^ FixedState::default().hash_one((a.min(b), a.max(b))))
}

/// The sum of the triangles' areas under a linear map.
pub(crate) fn area(positions: &[[f64; 3]], triangles: &[[u32; 3]], linear: DMat3) -> f64 {
    let corners = gather(positions, triangles).map(|corners| corners.map(DVec3::from));
    corners
        .fold(0.0, |sum, [a, b, c]| sum + (linear * (b - a)).cross(linear * (c - a)).length() / 2.0)
}

/// The edges that lie in an odd number of triangles, going by position, or `None` without any edge.
pub(crate) fn rim(positions: &[[f64; 3]], triangles: &[[u32; 3]]) -> Option<Vec<[u32; 2]>> {
    let place = |vertex: &u32| place(positions[*vertex as usize]);
    let mut by_place: Vec<u32> = (0..=u32::MAX).take(positions.len()).collect();
    by_place.sort_unstable_by_key(place);
    let mut welded = vec![0; by_place.len()];
    for same in by_place.chunk_by(|a, b| place(a) == place(b)) {
        same.iter().for_each(|&vertex| welded[vertex as usize] = same[0]);
    }
    let sides = gather(&welded, triangles).flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<_> =
        sides.filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b))).collect();
    edges.sort_unstable();
    let odd = edges.chunk_by(|a, b| a == b).filter(|uses| uses.len() % 2 == 1);
    (!edges.is_empty()).then(|| odd.map(|uses| uses[0].into()).collect())
}

/// What `per_vertex` holds for each triangle's corners, unless an index is out of range.
pub(crate) fn gather<T: Copy>(
    per_vertex: &[T],
    triangles: &[[u32; 3]],
) -> impl Iterator<Item = [T; 3]> {
    triangles.iter().filter_map(|triangle| {
        let [a, b, c] = triangle.map(|vertex| per_vertex.get(vertex as usize).copied());
        Some([a?, b?, c?])
    })
}

fn place(position: [f64; 3]) -> [u64; 3] {
    // Adding zero turns -0.0 into 0.0.
    position.map(|x| (x + 0.0).to_bits())
}
