//! Placing a probe at one point, among the triangles around it.
//!
//! The probe must be above its horizon by the rounding error of every triangle that stays below,
//! so a convex solid blocks nothing. It must be in front of every nearby triangle that
//! rises above the horizon, so nothing leaks through a concave corner. Where a gap is too
//! thin for both, the probe is shut in: it is never put behind a wall.

use super::clearance;
use super::facet::Facet;
use super::offset::{Plane, STRETCH, clearing};
use super::{Probe, unit};
use glam::DVec3;

/// An even fan of up to 8,192 rays rises at least this steeply, and soon outgrows an error.
pub const LEAST_SLOPE: f64 = 1.0 / 128.0;

pub struct Site<'a> {
    pub position: DVec3,
    /// The triangles whose rounding may matter here.
    pub near: Vec<Facet>,
    /// Finds the triangles that matter up to a distance from here.
    pub within: Box<dyn Fn(f64) -> Vec<Facet> + 'a>,
}

impl Site<'_> {
    /// The probe for the vertices that lie here, or two where a sheet has a face on both sides.
    pub fn vertex_probes(&self) -> (Probe, Option<Probe>) {
        let own = || self.near.iter().filter(|facet| facet.has_corner_here());
        let Some(widest) = own().max_by(|a, b| a.weight().total_cmp(&b.weight())) else {
            return (self.point_probe(DVec3::ZERO), None);
        };
        let (sum, weight) = weighted_sum(own(), |facet| facet.normal);
        // No wedge can be thinner than the rounding of its faces. The normals cancel at the tip
        // of a needle too, but there no face lies back to back with another.
        let cancels = sum.length() <= weight * widest.clearance.min(widest.width) / widest.reach;
        if !(cancels && own().any(|facet| facet.is_back_of(widest))) {
            return (self.probe(unit(sum), Facet::has_corner_here), None);
        }
        let side = |facing: DVec3| {
            let is_own = |f: &Facet| f.has_corner_here() && f.normal.dot(facing) > 0.0;
            let normal = unit(weighted_sum(self.near.iter().filter(|f| is_own(f)), |f| f.normal).0);
            (normal != DVec3::ZERO).then(|| self.probe(normal, is_own))
        };
        let front = side(widest.normal).unwrap_or_else(|| self.point_probe(widest.normal));
        (front, side(-widest.normal))
    }

    /// The probe for a point that is no vertex. Its normal is a unit vector or zero.
    pub fn point_probe(&self, normal: DVec3) -> Probe {
        self.probe(normal, |_| false)
    }

    /// `is_own` picks the faces of which the point is a vertex, and whose winding is trusted.
    fn probe(&self, normal: DVec3, is_own: impl Fn(&Facet) -> bool) -> Probe {
        let (horizon, mut rising) = self.horizon(normal);
        let body = self.body(normal, &is_own);
        let looks = if self.near.iter().any(&is_own) { DVec3::ZERO } else { normal };
        let plane = |facet: &&Facet| {
            let normal = facet.normal * if is_own(facet) { 1.0 } else { side(facet, body, looks) };
            Plane { normal, height: normal.dot(facet.corners[0]) + facet.clearance }
        };
        // Planes reach further than their triangles and may leave no room. Then the least
        // sure of them are dropped.
        let is_firm = |facet: &Facet| facet.touches() && !facet.is_sliver();
        let tiers: [&dyn Fn(&Facet) -> bool; 4] = [&|_| true, &Facet::touches, &is_firm, &is_own];
        let step = tiers.into_iter().find_map(|keep| {
            rising.retain(|facet| keep(facet));
            clearing(&rising.iter().map(plane).chain(horizon).collect::<Vec<_>>())
        });
        // A wall that the point lies on may be crossed, and so may one that it belongs behind.
        let is_wall = |facet: &Facet| {
            facet.height(DVec3::ZERO) > facet.clearance / 4.0
                && facet.top(normal) >= 0.0
                && side(facet, body, looks) > 0.0
        };
        rising.sort_by(|a, b| a.weight().total_cmp(&b.weight()));
        // The point lies on its own faces, so whether it went behind one shows from another.
        let went_behind = |step| {
            let mut own = self.near.iter().filter(|facet| is_own(facet));
            let seen_from = rising.iter().rfind(|facet| is_own(facet));
            own.any(|facet| {
                facet.height(step) < facet.clearance / 2.0 && facet.top(normal) > facet.clearance
            }) && seen_from.is_some_and(|facet| !self.is_in_sight(facet, step))
        };
        let step =
            step.filter(|&step| self.is_free(DVec3::ZERO, step, is_wall) && !went_behind(step));
        // Where no point is in front of all the faces, as at a twisted saddle, stand on one of them.
        let on_a_face = || {
            let mut own: Vec<_> = self.near.iter().filter(|facet| is_own(facet)).collect();
            own.sort_by(|a, b| a.weight().total_cmp(&b.weight()));
            own.iter().chain(&rising).rev().find_map(|facet| {
                Some(foot(facet) + facet.clearance * facet.normal)
                    .filter(|&step| self.is_in_sight(facet, step))
            })
        };
        match step.or_else(on_a_face) {
            Some(step) => Probe::new(self.position + step, normal),
            None => Probe::shut_in(self.position, normal),
        }
    }

    /// Whether a step ends on the same side of every wall as a face does.
    fn is_in_sight(&self, facet: &Facet, step: DVec3) -> bool {
        let foot = foot(facet);
        // The face itself and its back do not count.
        let is_wall = |other: &Facet| other.height(foot) > foot.length() * f64::from(f32::EPSILON);
        self.is_free(foot, step, is_wall)
    }

    /// Whether no wall stops a step.
    fn is_free(&self, from: DVec3, to: DVec3, is_wall: impl Fn(&Facet) -> bool) -> bool {
        let stops = |facet: &Facet| is_wall(facet) && facet.stops(from, to);
        // Few steps are so long that they leave the triangles found so far.
        let length = from.length().max(to.length());
        let is_long = self.near.iter().any(|facet| length > 8.0 * facet.clearance);
        !(self.near.iter().any(stops) || is_long && (self.within)(length).iter().any(stops))
    }

    /// The plane that clears all that lies below the horizon, and the triangles that rise above it.
    fn horizon(&self, normal: DVec3) -> (Option<Plane>, Vec<&Facet>) {
        let mut horizon = (normal != DVec3::ZERO)
            .then(|| Plane { normal, height: clearance(self.position, normal, 0.0) });
        let mut rising = Vec::new();
        for facet in &self.near {
            let (top, error) = (facet.top(normal), clearance(self.position, normal, facet.reach));
            match &mut horizon {
                Some(Plane { height, .. }) if top <= error => {
                    *height = height.max(top + error - facet.distance * LEAST_SLOPE);
                }
                _ => rising.push(facet),
            }
        }
        (horizon, rising)
    }

    /// The middle of the faces that the point belongs to, relative to it.
    fn body(&self, normal: DVec3, is_own: impl Fn(&Facet) -> bool) -> DVec3 {
        let own = self.near.iter().filter(|facet| is_own(facet));
        if let (sum, weight @ f64::MIN_POSITIVE..) = weighted_sum(own, Facet::centre) {
            return sum / weight;
        }
        let fit = |facet: &Facet| facet.normal.dot(normal).abs();
        let touching = self.near.iter().filter(|facet| facet.touches() && fit(facet) > 0.0);
        touching.max_by(|a, b| fit(a).total_cmp(&fit(b))).map_or(DVec3::ZERO, Facet::centre)
    }
}

/// A point a little way into a face.
fn foot(facet: &Facet) -> DVec3 {
    facet.centre().clamp_length_max(STRETCH * facet.clearance)
}

/// The sum of the faces' weighted values, and the sum of the weights.
fn weighted_sum<'a>(
    facets: impl Iterator<Item = &'a Facet>,
    value: impl Fn(&Facet) -> DVec3,
) -> (DVec3, f64) {
    facets.fold((DVec3::ZERO, 0.0), |(sum, total), facet| {
        let weight = facet.weight();
        (sum + weight * value(facet), total + weight)
    })
}

/// Which side of another face a point belongs on: 1 in front, -1 behind. Where they touch, the
/// foot of a wall belongs above the floor, since its body is there. Next comes the way that a
/// point was told to look, then where it lies, and last the winding.
fn side(facet: &Facet, body: DVec3, looks: DVec3) -> f64 {
    let hints = if facet.touches() {
        &[body, looks * STRETCH * facet.clearance, DVec3::ZERO][..]
    } else {
        &[DVec3::ZERO]
    };
    let mut heights = hints.iter().map(|&hint| facet.height(hint));
    // Rounding a point to `f32` moves it by under a quarter of the clearance.
    heights.find(|height| height.abs() > facet.clearance / 4.0).map_or(1.0, f64::signum)
}
