//! A mesh on which probes are placed.

use super::facet::{Facet, gap};
use super::hierarchy::Node;
use super::site::{LEAST_SLOPE, Site};
use super::{Probe, unit};
use super::{clearance, reach};
use bytemuck::Zeroable;
use glam::{DVec3, Vec3};
use occlude_pack::{Error, Indices, Positions, Triangles};
use rayon::prelude::*;

/// A mesh on which probes are placed, for a scene packed from [`Surface::triangles`] in exact
/// storage. Each probe is moved just clear of the triangles that it touches, by an amount that
/// follows from the kernels' rounding bound.
pub struct Surface<'a> {
    /// As stored. Rounding would tilt the normals of small triangles.
    positions: &'a [[f64; 3]],
    triangles: Triangles<'a>,
}

impl<'a> Surface<'a> {
    /// Checks a mesh as [`Triangles::new`] does.
    pub fn new(positions: &'a [[f64; 3]], corners: &'a [[u32; 3]]) -> Result<Self, Error> {
        let indices = Indices::U32(corners.as_flattened());
        Ok(Self { positions, triangles: Triangles::new(Positions::F64(positions), indices)? })
    }

    /// The mesh, to be packed.
    pub fn triangles(&self) -> &Triangles<'a> {
        &self.triangles
    }

    /// A probe for each vertex, facing as the faces at its position do, so that splitting a vertex
    /// changes nothing. A vertex that lies in no face looks all round.
    pub fn vertex_probes(&self) -> Vec<Probe> {
        let tree = self.tree();
        // Adding zero turns -0.0 into 0.0.
        let place = |&vertex: &usize| (self.vertex(vertex) + 0.0).to_array().map(f64::to_bits);
        let mut by_place: Vec<_> = (0..self.positions.len()).collect();
        by_place.par_sort_unstable_by_key(|vertex| (place(vertex), *vertex));
        let placed = by_place.par_chunk_by(|a, b| place(a) == place(b)).flat_map_iter(|same| {
            let site = self.site(tree.as_ref(), self.vertex(same[0]));
            let (front, back) = site.vertex_probes();
            let mut probes = vec![front; same.len()];
            if let Some(back) = back {
                let facing = Vec3::from(front.normal).as_dvec3();
                for facet in &site.near {
                    let corners = self.triangles.indices()[facet.index as usize];
                    let slots = corners.map(|vertex| same.binary_search(&(vertex as usize)));
                    let probe = if facet.normal.dot(facing) > 0.0 { front } else { back };
                    slots.into_iter().flatten().for_each(|slot| probes[slot] = probe);
                }
            }
            probes
        });
        let mut probes = vec![Probe::zeroed(); by_place.len()];
        for (&vertex, probe) in by_place.iter().zip(placed.collect::<Vec<_>>()) {
            probes[vertex] = probe;
        }
        probes
    }

    /// A probe for each `x y z nx ny nz`, in the mesh's own coordinates.
    ///
    /// A point whose normal is zero looks all round. If it lies on a face, it counts as in front.
    pub fn point_probes(&self, points: &[[f64; 6]]) -> Vec<Probe> {
        let tree = self.tree();
        let probe = |&[x, y, z, nx, ny, nz]: &[f64; 6]| {
            let site = self.site(tree.as_ref(), self.in_frame([x, y, z]));
            site.point_probe(unit(DVec3::new(nx, ny, nz)))
        };
        points.par_iter().map(probe).collect()
    }

    fn site<'s>(&'s self, tree: Option<&'s Node>, position: DVec3) -> Site<'s> {
        let within = Box::new(move |distance| self.facets(tree, position, distance));
        Site { position, near: within(0.0), within }
    }

    /// The triangles whose rounding may matter up to `distance` from `position`.
    fn facets(&self, tree: Option<&Node>, position: DVec3, distance: f64) -> Vec<Facet> {
        let radius = |reach| distance + clearance(position, DVec3::ONE, reach / LEAST_SLOPE);
        let is_near = |bounds| gap(position, bounds) <= radius(reach(position, bounds));
        let mut near = Vec::new();
        let mut visit = |index| {
            let triangle @ [a, b, c] = self.triangle(index);
            if is_near([a.min(b).min(c), a.max(b).max(c)]) {
                let facet = Facet::new(index, triangle, position);
                near.extend(facet.filter(|facet| facet.distance <= radius(facet.reach)));
            }
            false
        };
        tree.map(|tree| tree.any(&is_near, &mut visit));
        near
    }

    fn tree(&self) -> Option<Node> {
        let centres = self.triangles.iter().map(|corners| corners.map(Vec3::from).iter().sum());
        let mut items: Vec<_> = (0..).zip(centres).collect();
        (!items.is_empty()).then(|| Node::build(&mut items, &|index| self.triangle(index)))
    }

    fn triangle(&self, index: u32) -> [DVec3; 3] {
        self.triangles.indices()[index as usize].map(|vertex| self.vertex(vertex as usize))
    }

    fn vertex(&self, index: usize) -> DVec3 {
        self.in_frame(self.positions[index])
    }

    fn in_frame(&self, position: [f64; 3]) -> DVec3 {
        DVec3::from(position) - DVec3::from(self.triangles.origin())
    }
}
