//! Which triangles meet at which edges, going by position, and the patches that they form.

use crate::geometry::{area, unit};
use crate::{Side, Surface};
use glam::DVec3;
use occlude_pack::DisjointSets;
use rayon::prelude::*;

/// The cosines under which two faces at an edge lie on one another. Among more than two faces the
/// test is looser, since twins of a warped quad may be cut along different diagonals.
const FOLDED: f64 = 0.9999;
const FOLDED_AMONG_MANY: f64 = 0.98;
/// An edge with more faces than this joins none of them.
const MOST_FACES: usize = 8;

#[derive(Debug)]
pub struct Topology {
    /// For each vertex, one that stands for all at its position.
    pub welded: Vec<u32>,
    /// Sorted, so that those of one edge lie together.
    half_edges: Vec<HalfEdge>,
    /// For each triangle: its patch, and which of its sides is the patch's front.
    pub places: Vec<(u32, Side)>,
    /// The last has no triangles, and stands for all instances.
    pub patches: Vec<Patch>,
}

/// Triangles that hang together as one sheet, however they are wound. Its front is the side to
/// which most of its area is wound.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub triangles: Vec<u32>,
    pub area: f64,
    /// The area that is wound to the front.
    pub agreeing_area: f64,
    /// Whether its faces are written a second time, for the other side.
    pub has_twin: bool,
    /// How many edges join two of its triangles.
    inner_edges: usize,
}

/// The edge from one corner of a triangle to the next. Corner `3 t + k` is vertex `k` of `t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HalfEdge {
    /// The welded vertices, the lesser first.
    ends: [u32; 2],
    /// The triangle's corners at those ends.
    pub corners: [u32; 2],
}

impl HalfEdge {
    pub fn triangle(&self) -> u32 {
        self.corners[0] / 3
    }

    /// Whether two triangles are wound alike across their edge.
    fn agrees_with(&self, other: &Self) -> bool {
        let ascends = |edge: &Self| (edge.corners[0] + 1) % 3 == edge.corners[1] % 3;
        ascends(self) != ascends(other)
    }

    /// The direction from the edge into its triangle.
    fn wing(&self, surface: &Surface) -> DVec3 {
        let triangle = surface.triangle(self.triangle());
        let [from, to] = self.corners.map(|corner| corner as usize % 3);
        let along = unit(triangle[to] - triangle[from]);
        unit((triangle[3 - from - to] - triangle[from]).reject_from_normalized(along))
    }
}

/// What two triangles at an edge are to each other.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    WoundAlike,
    WoundApart,
    Twins,
}

impl Topology {
    pub fn new(surface: &Surface) -> Self {
        let welded = weld(surface);
        let half_edge = |corner: u32| {
            let mut corners = [corner, corner - corner % 3 + (corner + 1) % 3];
            let vertex = |c: u32| welded[surface.indices().as_flattened()[c as usize] as usize];
            corners.sort_by_key(|&corner| vertex(corner));
            HalfEdge { ends: corners.map(vertex), corners }
        };
        let corners = (0..3 * surface.indices().len() as u32).into_par_iter();
        let mut half_edges: Vec<_> = corners.map(half_edge).collect();
        half_edges.par_sort_unstable();
        let mut topology = Self { welded, half_edges, places: Vec::new(), patches: Vec::new() };
        topology.find_patches(surface);
        topology.patches.push(Patch::default());
        topology
    }

    /// The half-edges of each edge that several triangles share.
    pub fn shared_edges(&self) -> impl ParallelIterator<Item = &[HalfEdge]> {
        let edges = self.half_edges.par_chunk_by(|a, b| a.ends == b.ends);
        edges.filter(|edge| {
            (2..=MOST_FACES).contains(&edge.len()) && edge[0].ends[0] != edge[0].ends[1]
        })
    }

    /// Whether a patch is closed, and has its front on the inside.
    pub fn faces_inwards(&self, surface: &Surface, patch: u32) -> bool {
        let Patch { triangles, inner_edges, .. } = &self.patches[patch as usize];
        let volume = |&triangle: &u32| {
            let apex = surface.triangle(triangles[0])[0];
            let [a, b, c] = surface.triangle(triangle).map(|corner| corner - apex);
            a.dot(b.cross(c)) * self.places[triangle as usize].1.sign()
        };
        2 * inner_edges == 3 * triangles.len() && triangles.iter().map(volume).sum::<f64>() < 0.0
    }

    fn find_patches(&mut self, surface: &Surface) {
        let add_links = |mut found, edge| {
            links(surface, edge, &mut found);
            found
        };
        let links: Vec<_> = self.shared_edges().fold(Vec::new, add_links).collect();
        let of_kind = |kind| links.iter().flatten().filter(move |link| link.0 == kind);

        // Member `2 t` is the front of triangle `t`, and `2 t + 1` its back. Where a sheet cannot be
        // oriented, the links that keep the winding win.
        let mut sheets = DisjointSets::new(2 * surface.indices().len());
        for &(kind, a, b) in of_kind(Link::WoundAlike).chain(of_kind(Link::WoundApart)) {
            let (a, b) = (2 * a, 2 * b + u32::from(kind == Link::WoundApart));
            if sheets.find(a) != sheets.find(b ^ 1) {
                sheets.join(a, b);
                sheets.join(a ^ 1, b ^ 1);
            }
        }
        // A patch's two sides get their numbers in a row, at its first triangle.
        let (sheets, count) = sheets.numbered();
        let place = |sheet: &u32| (sheet / 2, Side::Front.flipped_if(sheet % 2 == 1));
        self.places = sheets.iter().step_by(2).map(place).collect();
        self.patches = vec![Patch::default(); count / 2];
        for (triangle, &(patch, side)) in (0..).zip(&self.places) {
            let (patch, area) =
                (&mut self.patches[patch as usize], area(surface.triangle(triangle)));
            patch.triangles.push(triangle);
            patch.area += area;
            patch.agreeing_area += if side == Side::Front { area } else { 0.0 };
        }
        for patch in self.patches.iter_mut().filter(|patch| 2.0 * patch.agreeing_area < patch.area)
        {
            patch.agreeing_area = patch.area - patch.agreeing_area;
            for &triangle in &patch.triangles {
                self.places[triangle as usize].1 = !self.places[triangle as usize].1;
            }
        }

        for &(_, triangle, _) in of_kind(Link::WoundAlike).chain(of_kind(Link::WoundApart)) {
            self.patches[self.places[triangle as usize].0 as usize].inner_edges += 1;
        }
        let mut is_twin = vec![false; surface.indices().len()];
        for &(_, a, b) in of_kind(Link::Twins) {
            (is_twin[a as usize], is_twin[b as usize]) = (true, true);
        }
        for patch in &mut self.patches {
            let twins = patch.triangles.iter().filter(|&&triangle| is_twin[triangle as usize]);
            patch.has_twin = 2 * twins.count() > patch.triangles.len();
        }
    }
}

/// Adds the links between the triangles at one edge. They continue one another only where they
/// leave it in just two directions.
fn links(surface: &Surface, edge: &[HalfEdge], found: &mut Vec<(Link, u32, u32)>) {
    let folded = if edge.len() == 2 { FOLDED } else { FOLDED_AMONG_MANY };
    let mut wings = [DVec3::ZERO; MOST_FACES];
    wings.iter_mut().zip(edge).for_each(|(wing, half)| *wing = half.wing(surface));
    let is_folded = |i: usize, j: usize| wings[i].dot(wings[j]) > folded;
    let directions = (0..edge.len()).filter(|&i| !(0..i).any(|j| is_folded(i, j))).count();
    for (i, j) in pairs(edge.len()) {
        let link = match (is_folded(i, j), edge[i].agrees_with(&edge[j])) {
            (true, true) => Link::Twins,
            (false, true) if directions == 2 => Link::WoundAlike,
            (false, false) if edge.len() == 2 => Link::WoundApart,
            _ => continue,
        };
        found.push((link, edge[i].triangle(), edge[j].triangle()));
    }
}

/// Every two of `count` things.
pub fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..count).flat_map(|i| (0..i).map(move |j| (i, j)))
}

/// The context is never welded to the mesh.
fn weld(surface: &Surface) -> Vec<u32> {
    // Adding zero turns -0.0 into 0.0.
    let keyed = |(vertex, position): (usize, &[f64; 3])| {
        ((position.map(|x| (x + 0.0).to_bits()), vertex < surface.own_vertices), vertex as u32)
    };
    let mut by_place: Vec<_> = surface.positions().par_iter().enumerate().map(keyed).collect();
    by_place.par_sort_unstable();
    let mut welded = vec![0; by_place.len()];
    for same in by_place.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|&(_, vertex)| welded[vertex as usize] = same[0].1);
    }
    welded
}
