//! Rays that cross a closed surface where it is most likely to let them through.

use super::{generate, point_in_box};
use crate::model::{narrow, widen};
use crate::{Error, Oracle};
use glam::DVec3;
use occlude_pack::Ray;
use rayon::prelude::*;
use std::ops::Range;

/// An endless seeded sequence of rays, every one of which must be blocked.
///
/// Each starts inside the mesh, well clear of its surface, and is aimed at a vertex or at a point
/// on an edge. Half have no end, and half end just outside the mesh's box. Each has its own
/// origin, because the origin decides how the vertices round.
#[derive(Debug)]
pub struct LeakRays<'a> {
    mesh: &'a Oracle,
    /// The centres of cubes that lie inside the mesh, and half their side.
    cubes: (Vec<DVec3>, f64),
    outside: [DVec3; 2],
    seed: u64,
}

impl<'a> LeakRays<'a> {
    /// Finds points inside a closed mesh. `name` is for errors.
    pub fn new(name: &str, mesh: &'a Oracle, seed: u64) -> Result<Self, Error> {
        const CANDIDATES: usize = 2048;
        const ENOUGH: usize = 16;
        let bounds @ [min, max] = mesh.bounds().ok_or_else(|| Error::NoSurface(name.into()))?;
        if !mesh.is_closed() {
            return Err(Error::NotClosed(name.into()));
        }
        let size = (max - min).max_element();
        let candidates = generate(0..CANDIDATES, !seed, |_, rng| narrow(point_in_box(bounds, rng)));
        let inside: Vec<_> = candidates.into_par_iter().filter(|&p| mesh.contains(p)).collect();
        // The widest clearance keeps a point inside when a lossy kernel moves the surface.
        let cubes = [64.0, 512.0, 4096.0].into_iter().find_map(|share| {
            let clear = inside.par_iter().filter(|&&point| mesh.is_clear(point, size / share));
            let centres: Vec<_> = clear.map(|&point| widen(point)).collect();
            (centres.len() >= ENOUGH).then_some((centres, size / share / 2.0))
        });
        let cubes = cubes.ok_or_else(|| Error::NoInside(name.into()))?;
        Ok(Self { mesh, cubes, outside: [min - size / 64.0, max + size / 64.0], seed })
    }

    /// The rays with these numbers, made in parallel.
    pub fn batch(&self, numbers: Range<usize>) -> Vec<Ray> {
        generate(numbers, self.seed, |number, rng| {
            let (centres, half_side) = &self.cubes;
            let centre = centres[rng.usize(..centres.len())];
            let origin = widen(narrow(point_in_box([centre - half_side, centre + half_side], rng)));
            let (triangle, corner) =
                (self.mesh.triangle(rng.usize(..self.mesh.len())), rng.usize(..3));
            let along_edge = if number % 2 == 0 { 0.0 } else { rng.f64() };
            let target = triangle[corner].lerp(triangle[(corner + 1) % 3], along_edge);
            let direction = target - origin;
            let ray = Ray::new(narrow(origin), narrow(direction));
            if number % 4 < 2 {
                return ray;
            }
            let [min, max] = self.outside;
            let wall = DVec3::select(direction.cmplt(DVec3::ZERO), min, max);
            ray.with_range(0.0, ((wall - origin) / direction).abs().min_element() as f32)
        })
    }
}
