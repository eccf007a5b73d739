//! Placing a probe at one point, among the triangles around it.
//!
//! The probe must be above its horizon by the rounding error of every triangle that stays below,
//! so a convex solid blocks nothing. It must be in front of every triangle that touches the point
//! and rises above the horizon, so nothing leaks through a concave corner.

use super::facet::Facet;
use super::offset::{Plane, STRETCH, clearing};
use super::{Probe, unit};
use crate::lift::clearance;
use glam::DVec3;

/// An even fan of up to 8,192 rays rises at least this steeply, and soon outgrows an error.
pub const LEAST_SLOPE: f64 = 1.0 / 128.0;

pub struct Site {
    pub position: DVec3,
    /// The triangles whose rounding may matter here.
    pub near: Vec<Facet>,
}

impl Site {
    /// The probe for the vertices that lie here, or two where a sheet has a face on both sides.
    pub fn vertex_probes(&self) -> (Probe, Option<Probe>) {
        let own = || self.near.iter().filter(|facet| facet.has_corner_here());
        let Some(widest) = own().max_by(|a, b| a.weight().total_cmp(&b.weight())) else {
            return (self.point_probe(DVec3::ZERO), None);
        };
        let (sum, weight) = normal_of(own());
        // No wedge can be thinner than the rounding of its faces.
        if sum.length() > weight * widest.clearance.min(widest.width) / widest.reach {
            return (self.probe(unit(sum), Facet::has_corner_here), None);
        }
        let side = |facing: DVec3| {
            let is_own = |f: &Facet| f.has_corner_here() && f.normal.dot(facing) > 0.0;
            let normal = unit(normal_of(self.near.iter().filter(|f| is_own(f))).0);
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
        let (horizon, rising) = self.horizon(normal);
        let (own, others): (Vec<_>, Vec<_>) = rising.into_iter().partition(|&f| is_own(f));
        let mut planes = Vec::from_iter(horizon);
        planes.extend(own.iter().map(|facet| plane(facet, 1.0)));
        let essential = planes.len();
        if !others.is_empty() {
            let body = self.body(normal, &is_own);
            planes.extend(others.iter().map(|facet| plane(facet, side(facet, body, normal))));
        }
        let step = clearing(&planes).or_else(|| clearing(&planes[..essential]));
        // Where no point is in front of all the faces, as at a twisted saddle, stand on one of them.
        let on_a_face = || {
            let facet = own.iter().max_by(|a, b| a.weight().total_cmp(&b.weight()))?;
            let inward = facet.centre().clamp_length_max(STRETCH * facet.clearance);
            Some(inward + facet.clearance * facet.normal)
        };
        Probe::new(self.position + step.or_else(on_a_face).unwrap_or_default(), normal)
    }

    /// The plane that clears all that lies below the horizon, and what touches the point besides.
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
                _ if facet.distance <= facet.clearance && !facet.is_sliver() => rising.push(facet),
                _ => {}
            }
        }
        (horizon, rising)
    }

    /// Towards the middle of the face that the point belongs to, or zero.
    fn body(&self, normal: DVec3, is_own: impl Fn(&Facet) -> bool) -> DVec3 {
        if self.near.iter().any(&is_own) {
            let own = self.near.iter().filter(|facet| is_own(facet));
            return unit(own.map(|facet| facet.weight() * unit(facet.centre())).sum());
        }
        let touching = self.near.iter().filter(|facet| facet.distance <= facet.clearance);
        let fit = |facet: &Facet| facet.normal.dot(normal).abs();
        let best =
            touching.filter(|facet| fit(facet) > 0.0).max_by(|a, b| fit(a).total_cmp(&fit(b)));
        best.map_or(DVec3::ZERO, |facet| unit(facet.centre()))
    }
}

/// The weighted sum of the faces' normals, and the sum of the weights.
fn normal_of<'a>(facets: impl Iterator<Item = &'a Facet>) -> (DVec3, f64) {
    facets.fold((DVec3::ZERO, 0.0), |(sum, total), facet| {
        let weight = facet.weight();
        (sum + weight * facet.normal, total + weight)
    })
}

/// Which side of another face a point belongs on: 1 in front, -1 behind. The foot of a wall belongs
/// above the floor, since the rest of the wall is there.
fn side(facet: &Facet, body: DVec3, normal: DVec3) -> f64 {
    let tilt = |hint: DVec3| facet.normal.dot(hint) * STRETCH;
    // Rounding the point to `f32` moves it by under a quarter of the clearance.
    let height = -facet.normal.dot(facet.corners[0]) / facet.clearance * 4.0;
    [tilt(body), tilt(normal), height]
        .into_iter()
        .find(|hint| hint.abs() > 1.0)
        .map_or(1.0, f64::signum)
}

fn plane(facet: &Facet, side: f64) -> Plane {
    let normal = side * facet.normal;
    Plane { normal, height: normal.dot(facet.corners[0]) + facet.clearance }
}
