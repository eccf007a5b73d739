//! A camera that suits both objects and rooms, and the shadow rays of what it sees.

use crate::model::{narrow, widen};
use crate::{Error, Model};
use glam::DVec3;
use occlude_pack::{Hit, Ray};
use occlude_vk::Tracer;
use rayon::prelude::*;

/// A square picture, row by row, from near a corner of the scene's box towards its centre, with
/// a field of 90°.
pub fn view(model: &Model, side: usize) -> Result<Vec<Ray>, Error> {
    let eye = place(model, DVec3::new(0.35, 0.1, 0.4))?;
    let forward = (place(model, DVec3::ZERO)? - eye).normalize_or(DVec3::Z);
    let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
    let across = |pixel: usize| (2 * pixel + 1) as f64 / side as f64 - 1.0;
    let ray = |pixel: usize| {
        let direction =
            forward + across(pixel % side) * right + across(pixel / side) * forward.cross(right);
        Ray::new(narrow(eye), narrow(direction.normalize()))
    };
    Ok((0..side * side).into_par_iter().map(ray).collect())
}

/// For each of about `pixels` pixels, the segment to a point light from just in front of what
/// it sees. A pixel that sees nothing starts one diagonal away, as a backdrop's would.
pub fn to_light(model: &Model, tracer: &Tracer, pixels: usize) -> Result<Vec<Ray>, Error> {
    let [min, max] = model.bounds()?;
    let diagonal = min.distance(max);
    let light = narrow(place(model, DVec3::new(-0.1, 0.4, 0.3))?);
    let view = view(model, pixels.isqrt())?;
    let shadow = |(ray, hit): (&Ray, Option<Hit>)| {
        let distance = hit.map_or(diagonal, |hit| f64::from(hit.t) - diagonal / 10_000.0);
        Ray::between(narrow(widen(ray.origin) + distance * widen(ray.direction)), light)
    };
    Ok(view.par_iter().zip(tracer.closest(&view)?).map(shadow).collect())
}

/// A point in the scene's box, given from its centre in units of its extent.
fn place(model: &Model, offset: DVec3) -> Result<DVec3, Error> {
    let [min, max] = model.bounds()?;
    Ok(min.midpoint(max) + offset * (max - min))
}
