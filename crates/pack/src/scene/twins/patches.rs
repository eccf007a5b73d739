//! Cuts a mesh into patches at its junctions, the edges with more than two triangles, and groups equal patches.

use super::sets::Sets;
use crate::Triangles;
use crate::polygon::vector_area;
use crate::rounding::wide;
use crate::scene::edges::{Edge, Edges};
use glam::DVec3;
use rayon::prelude::*;

/// Patches with the same boundary and vertices: copies of one face, however each is triangulated.
pub(super) struct Face {
    /// The junctions that each copy meets an odd number of times.
    pub boundary: Vec<u32>,
    /// A triangle of one copy.
    pub patch: u32,
    pub copies: u32,
}

pub(super) struct Patches {
    pub triangles: Sets,
    pub faces: Vec<Face>,
    pub junctions: usize,
}

/// A junction on the edge of a triangle, whose patch stands for some copies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Meeting {
    triangle: u32,
    junction: u32,
    copies: u32,
}

impl Patches {
    /// `None` if no face has two copies.
    pub fn new(mesh: &Triangles, edges: &Edges) -> Option<Self> {
        let all = 0..3 * mesh.len() as Edge;
        let is_third =
            |edge: Edge| edges.previous(edge).and_then(|it| edges.previous(it)).is_some();
        if !all.clone().into_par_iter().any(is_third) {
            return None;
        }
        let (mut triangles, mut junctions) = (Sets::new(mesh.len()), 0);
        let (mut meetings, mut is_met) = (Vec::new(), vec![false; all.len()]);
        // Backwards, so that a junction is reached at its last edge, which leads to all the others.
        for last in all.rev() {
            let Some(previous) = edges.previous(last).filter(|_| !is_met[last as usize]) else {
                continue;
            };
            if edges.previous(previous).is_none() {
                triangles.join(previous / 3, last / 3);
                continue;
            }
            for edge in std::iter::successors(Some(last), |&it| edges.previous(it)) {
                is_met[edge as usize] = true;
                meetings.push(Meeting {
                    triangle: edge / 3,
                    junction: junctions as u32,
                    copies: 1,
                });
            }
            junctions += 1;
        }
        let mut patches = Self { triangles, faces: Vec::new(), junctions };
        patches.add_faces(meetings, edges, |_| true);
        patches.faces.iter().find(|face| face.copies > 1)?;
        // Copies that share a diagonal make it a junction, which hides them from a copy without it.
        for _diagonals_within_diagonals in 0..3 {
            if !patches.join_across_plain_junctions() {
                break;
            }
            let open = patches.faces.extract_if(.., |face| !face.boundary.is_empty());
            let meetings = open.flat_map(|Face { boundary, patch: triangle, copies }| {
                boundary.into_iter().map(move |junction| Meeting { triangle, junction, copies })
            });
            let meetings = meetings.collect();
            // Joined patches can be large: two halves of a box have the same boundary and vertices too.
            patches.add_faces(meetings, edges, |patch| is_flat(patch, mesh));
        }
        Some(patches)
    }

    /// Joins patches wherever just two faces meet, with equally many copies. Returns whether there were any.
    fn join_across_plain_junctions(&mut self) -> bool {
        let mut met = vec![(0, [0; 2]); self.junctions];
        for (face, index) in self.faces.iter().zip(0u32..) {
            for &junction in &face.boundary {
                let (count, last_two) = &mut met[junction as usize];
                (*count, *last_two) = (*count + 1, [last_two[1], index]);
            }
        }
        let mut has_joined = false;
        for (count, last_two) in met {
            let [a, b] = last_two.map(|index| &self.faces[index as usize]);
            if count == 2 && a.copies == b.copies {
                self.triangles.join(a.patch, b.patch);
                has_joined = true;
            }
        }
        has_joined
    }

    fn add_faces(
        &mut self,
        mut meetings: Vec<Meeting>,
        edges: &Edges,
        may_be_copy: impl Fn(&[u32]) -> bool + Sync,
    ) {
        meetings.iter_mut().for_each(|it| it.triangle = self.triangles.root(it.triangle));
        meetings.par_sort_unstable();
        let face = |meetings: &[Meeting]| {
            let odd = meetings.chunk_by(PartialEq::eq).filter(|run| run.len() % 2 == 1);
            let Meeting { triangle: patch, copies, .. } = meetings[0];
            Face { boundary: odd.map(|run| run[0].junction).collect(), patch, copies }
        };
        let mut faces: Vec<_> =
            meetings.par_chunk_by(|a, b| a.triangle == b.triangle).map(face).collect();
        faces.par_sort_by(|a, b| a.boundary.cmp(&b.boundary));
        let alike = faces.par_chunk_by_mut(|a, b| a.boundary == b.boundary);
        alike.for_each(|faces| gather_copies(faces, &self.triangles, edges, &may_be_copy));
        self.faces.extend(faces.into_iter().filter(|face| face.copies > 0));
    }
}

/// Among faces with one boundary, moves the copies of all with equal vertices to the last of them.
fn gather_copies(
    faces: &mut [Face],
    triangles: &Sets,
    edges: &Edges,
    may_be_copy: impl Fn(&[u32]) -> bool,
) {
    if faces.len() == 1 || faces[0].boundary.is_empty() {
        return;
    }
    // Copies that share no inner edge are polygons, with about a triangle for each edge
    // of the boundary. This spares listing the vertices of large patches.
    let most_triangles = 4 * faces[0].boundary.len();
    let vertices = |(index, face): (usize, &Face)| {
        let patch: Vec<u32> = triangles.members(face.patch).take(most_triangles).collect();
        (patch.len() < most_triangles && may_be_copy(&patch)).then(|| {
            let mut vertices: Vec<u64> =
                patch.iter().flat_map(|&it| edges.vertex_keys(it)).collect();
            vertices.sort_unstable();
            vertices.dedup();
            (vertices, index)
        })
    };
    let mut sorted: Vec<_> = faces.iter().enumerate().filter_map(vertices).collect();
    sorted.sort_unstable();
    for pair in sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        faces[pair[1].1].copies += std::mem::take(&mut faces[pair[0].1].copies);
    }
}

/// Whether the triangles face nearly one way, whatever their winding.
fn is_flat(patch: &[u32], mesh: &Triangles) -> bool {
    let areas = patch.iter().map(|&it| vector_area(&mesh.get(it as usize).map(wide)));
    let sum = areas.clone().fold(DVec3::ZERO, |sum, it| sum + it * it.dot(sum).signum());
    sum.length() >= 0.99 * areas.map(DVec3::length).sum::<f64>()
}
