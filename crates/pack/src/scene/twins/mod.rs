//! Finds the twins: triangles that `contains` must not count, because their face is written again.
//!
//! A face with several copies may bound a solid, and must then count an odd number of times. Or it is
//! a party wall or a two-sided sheet, and must count an even number. [`patches`] finds the copies by
//! position, and [`parity`] decides what the edges force. What is left is a mesh that was
//! doubled whole, or else goes to [`regions`], which takes an enclosed space as solid.

mod parity;
mod patches;
mod regions;
mod sets;

use super::edges::Edges;
use crate::Triangles;
use parity::Parity;
use patches::{Face, Patches};
use sets::Sets;

/// Whether each triangle is a twin, or nothing if no face has a copy.
pub(super) fn find(triangles: &Triangles, edges: &Edges) -> Vec<bool> {
    let Some(patches) = Patches::new(triangles, edges) else { return Vec::new() };
    let faces = &patches.faces;
    let mut parity = Parity::new(faces, patches.junctions);
    for part in connected_parts(&patches) {
        if part.iter().any(|&face| parity.bounds[face as usize].is_none()) {
            let decisions = undoubled(&part, faces, &parity)
                .unwrap_or_else(|| by_regions(&part, &patches, &parity, triangles, edges));
            parity.decide(decisions);
        }
    }
    let mut twins = vec![false; triangles.len()];
    for (&Face { patch, copies, .. }, bounds) in faces.iter().zip(parity.bounds) {
        if bounds.is_some_and(|bounds| bounds != (copies % 2 == 1)) {
            patches.triangles.members(patch).for_each(|triangle| twins[triangle as usize] = true);
        }
    }
    twins
}

/// The faces, in sets that junctions connect.
fn connected_parts(patches: &Patches) -> Vec<Vec<u32>> {
    let mut parts = Sets::new(patches.faces.len());
    let mut first_faces = vec![None; patches.junctions];
    for (face, index) in patches.faces.iter().zip(0..) {
        for &junction in &face.boundary {
            parts.join(index, *first_faces[junction as usize].get_or_insert(index));
        }
    }
    let roots: Vec<_> =
        (0..patches.faces.len() as u32).filter(|&it| parts.root(it) == it).collect();
    roots.into_iter().map(|root| parts.members(root).collect()).collect()
}

/// If the part is a closed mesh that was written twice as a whole, the decisions that restore it.
fn undoubled(part: &[u32], faces: &[Face], parity: &Parity) -> Option<Vec<(u32, bool)>> {
    let copies = |face: u32| faces[face as usize].copies;
    let without_sheets =
        part.iter().copied().filter(|&it| parity.bounds[it as usize] != Some(false));
    let doublings = without_sheets.clone().map(|face| copies(face).trailing_zeros()).min()?;
    if doublings == 0 {
        return None;
    }
    let decisions: Vec<_> =
        without_sheets.map(|it| (it, copies(it) >> doublings & 1 == 1)).collect();
    let bounding = decisions.iter().filter(|it| it.1);
    let mut met: Vec<u32> =
        bounding.flat_map(|it| &faces[it.0 as usize].boundary).copied().collect();
    met.sort_unstable();
    met.chunk_by(PartialEq::eq).all(|run| run.len() % 2 == 0).then_some(decisions)
}

/// The decisions that [`regions`] makes for one copy of each face.
fn by_regions(
    part: &[u32],
    patches: &Patches,
    parity: &Parity,
    triangles: &Triangles,
    edges: &Edges,
) -> Vec<(u32, bool)> {
    let one_copy = |&face: &u32| {
        let members = patches.triangles.members(patches.faces[face as usize].patch);
        members.map(move |triangle| (face, (triangle, parity.bounds[face as usize])))
    };
    let (faces, known): (Vec<_>, Vec<_>) = part.iter().flat_map(one_copy).unzip();
    faces.into_iter().zip(regions::boundary(&known, triangles, edges)).collect()
}
