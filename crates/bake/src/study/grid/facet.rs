//! Joining triangles into facets, so that a grid runs across them however a face was triangulated.

use super::clip::Squares;
use crate::Surface;
use crate::geometry::{area, bounds, longest_edge, normal};
use crate::topology::Topology;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

/// The cosine of 5 degrees, within which a facet's triangles face as its largest does.
const FLAT: f64 = 0.996;
const NONE: u32 = u32::MAX;

/// Triangles of one object that hang together and lie nearly in a plane, with a grid on that plane.
#[derive(Debug)]
pub struct Facet {
    /// Ascending.
    pub triangles: Vec<u32>,
    pub squares: Squares,
    /// The grid's corner, and what takes an offset from there to a column and a row.
    origin: DVec3,
    axes: [DVec3; 2],
}

struct Joiner<'a> {
    surface: &'a Surface<'a>,
    /// For each triangle: its normal on its patch's front,
    normals: Vec<DVec3>,
    /// the triangle beyond each edge, if that continues it,
    neighbours: Vec<[u32; 3]>,
    /// and the triangle from which its facet grew.
    seeds: Vec<u32>,
}

/// The facets in the order of their first triangles. Triangles without area are in none.
pub fn facets(
    surface: &Surface,
    topology: &Topology,
    object: impl Fn(u32) -> usize + Sync,
    up: DVec3,
    size: f64,
) -> Vec<Facet> {
    let count = surface.own_triangles as u32;
    let oriented = |at: u32| {
        let triangle = surface.triangle(at);
        // Rounding gives collinear corners a trace of area, and any normal.
        let has_area = area(triangle) > 1e-9 * longest_edge(triangle).powi(2);
        normal(triangle) * topology.places[at as usize].1.sign() * f64::from(has_area)
    };
    let mut joiner = Joiner {
        surface,
        normals: (0..count).into_par_iter().map(oriented).collect(),
        neighbours: vec![[NONE; 3]; count as usize],
        seeds: vec![NONE; count as usize],
    };
    let kin = |triangle: u32| (topology.places[triangle as usize].0, object(triangle));
    let pairs = topology.shared_edges().flat_map_iter(|edge| {
        let pairs = edge.iter().flat_map(move |a| edge.iter().map(move |b| (a, b.triangle())));
        pairs.filter(|&(a, b)| b < count && a.triangle() != b && kin(a.triangle()) == kin(b))
    });
    for (edge, beyond) in pairs.collect::<Vec<_>>() {
        let opposite = 3 - (edge.corners[0] % 3 + edge.corners[1] % 3);
        joiner.neighbours[edge.triangle() as usize][opposite as usize] = beyond;
    }

    let sized = |at: u32| (std::cmp::Reverse(area(surface.triangle(at)).to_bits()), at);
    let mut by_area: Vec<_> = (0..count).into_par_iter().map(sized).collect();
    by_area.par_sort_unstable();
    let grown = by_area.into_iter().filter_map(|(_, seed)| joiner.grow(seed, size));
    let mut grown: Vec<_> = grown.collect();
    grown.par_sort_unstable_by_key(|triangles| triangles[0]);
    grown.into_par_iter().map(|triangles| joiner.lay_out(triangles, up, size)).collect()
}

impl Facet {
    /// Where a point lies in the grid, whose squares have sides of 1.
    pub fn project(&self, point: DVec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(point - self.origin)).into()
    }
}

impl Joiner<'_> {
    /// Floods outwards from a triangle that is still free.
    fn grow(&mut self, seed: u32, size: f64) -> Option<Vec<u32>> {
        let facing = self.normals[seed as usize];
        if self.seeds[seed as usize] != NONE || facing == DVec3::ZERO {
            return None;
        }
        let anchor = self.surface.triangle(seed)[0];
        // A spiral ramp is nowhere steep, but must not come to lie over itself.
        let is_near_plane = |corner: &DVec3| facing.dot(corner - anchor).abs() < size;
        let (mut triangles, mut visited) = (vec![seed], 0);
        self.seeds[seed as usize] = seed;
        while let Some(&triangle) = triangles.get(visited) {
            visited += 1;
            for next in self.neighbours[triangle as usize] {
                if self.seeds.get(next as usize) == Some(&NONE)
                    && self.normals[next as usize].dot(facing) > FLAT
                    && self.surface.triangle(next).iter().all(is_near_plane)
                {
                    self.seeds[next as usize] = seed;
                    triangles.push(next);
                }
            }
        }
        triangles.sort_unstable();
        Some(triangles)
    }

    /// Fits whole squares of about `size` around the triangles. Rows are level on walls and pitched
    /// roofs, and follow the outline's longest edge on floors and slanting strips.
    fn lay_out(&self, triangles: Vec<u32>, up: DVec3, size: f64) -> Facet {
        let seed = self.seeds[triangles[0] as usize];
        let (facing, anchor) = (self.normals[seed as usize], self.surface.triangle(seed)[0]);
        let outline = triangles.iter().flat_map(|&triangle| {
            let (corners, beyond) =
                (self.surface.triangle(triangle), self.neighbours[triangle as usize]);
            (0..3)
                .filter(move |&edge| self.seeds.get(beyond[edge] as usize) != Some(&seed))
                .map(move |edge| corners[(edge + 1) % 3] - corners[(edge + 2) % 3])
        });
        let longest = outline.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let longest = longest.and_then(|edge| edge.reject_from_normalized(facing).try_normalize());

        let fitted = |along: DVec3| {
            let axes = [along, facing.cross(along)];
            let corners = triangles.iter().flat_map(|&triangle| self.surface.triangle(triangle));
            let flat = |corner: DVec3| DVec2::from(axes.map(|axis| axis.dot(corner - anchor)));
            let [min, max] = bounds(corners.map(|at| flat(at).extend(0.0))).unwrap_or_default();
            (axes, anchor + min.x * axes[0] + min.y * axes[1], (max - min).truncate())
        };
        let outlined = fitted(longest.unwrap_or(facing.any_orthonormal_vector()));
        let level = (facing.dot(up).abs() < FLAT).then(|| fitted(up.cross(facing).normalize()));
        let (axes, origin, extent) = level
            .filter(|level| level.2.element_product() < 1.5 * outlined.2.element_product())
            .unwrap_or(outlined);
        let counts = (extent / size).round().max(DVec2::ONE);
        let axes = [0, 1].map(|axis| axes[axis] * counts[axis] / extent[axis]);
        Facet { triangles, squares: Squares(counts.as_uvec2().into()), origin, axes }
    }
}
