//! Pictures: the closest hits of a camera's rays, coloured by light or by a bake's values.

mod light;
mod values;
mod view;

use crate::face::Hit;
use crate::frame::Frame;
use crate::geometry::{normal, wide};
use crate::meter::Meter;
use crate::{Baker, Error, Progress, Side};
use glam::{DVec2, DVec3};
pub use light::Lighting;
use occlude_pack::Ray;
use rayon::prelude::*;
use std::iter::repeat;
use std::ops::ControlFlow;
pub(crate) use view::Camera;
pub use view::View;

/// Where a pixel is sampled: a rotated grid, which smooths edges near the axes best.
pub(crate) const SPOTS: [[f64; 2]; 4] =
    [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
/// The pixels that are worked on at a time, few enough that their memory is reused.
const BAND: usize = 1 << 15;
/// How many walls a ray may pass that have been cut away.
const MOST_CUTS: usize = 8;

/// A linear colour.
const BACKGROUND: DVec3 = DVec3::new(0.50, 0.66, 0.88);

/// What one of a pixel's rays sees.
pub(crate) struct Seen {
    /// The pixel's index times the number of spots, and the spot.
    pub sample: usize,
    pub ray: Ray,
    pub hit: Hit,
}

impl Baker<'_> {
    /// Rows of sRGB pixels from the top. `shade` gives a linear colour for each hit. Rays pass
    /// through the sides of triangles that `is_cut_away` accepts.
    pub(crate) fn draw(
        &self,
        camera: &Camera,
        background: DVec3,
        is_cut_away: impl Fn(u32, Side) -> bool + Sync,
        mut shade: impl FnMut(&Frame, &[Seen]) -> Result<Vec<DVec3>, Error>,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<[u8; 3]>, Error> {
        let frame = &*self.frame_at(camera.target)?;
        let eye = (camera.eye - frame.origin()).as_vec3().into();
        let mut picture = vec![[0; 3]; camera.size[0] * camera.size[1]];
        let mut meter = Meter::new(picture.len(), progress);
        for (first, band) in (0..).step_by(BAND).zip(picture.chunks_mut(BAND)) {
            let ray = |sample: usize| {
                Ray::new(eye, camera.direction(place_of(camera, sample)).as_vec3().into())
            };
            let samples = (first * SPOTS.len()..(first + band.len()) * SPOTS.len()).into_par_iter();
            let rays: Vec<_> = samples.clone().map(ray).collect();
            let hits = first_uncut(frame, &rays, &is_cut_away)?;
            let all = samples.zip(rays).zip(hits);
            let seen: Vec<_> = all
                .filter_map(|((sample, ray), hit)| Some(Seen { sample, ray, hit: hit? }))
                .collect();
            let colours = shade(frame, &seen)?;
            band.par_iter_mut().enumerate().for_each(|(at, pixel)| {
                let start = seen.partition_point(|seen| seen.sample / SPOTS.len() < first + at);
                let own =
                    (start..seen.len()).take_while(|&i| seen[i].sample / SPOTS.len() == first + at);
                let sum: DVec3 =
                    own.map(|i| colours[i]).chain(repeat(background)).take(SPOTS.len()).sum();
                *pixel = (sum / SPOTS.len() as f64).to_array().map(encoded);
            });
            meter.advance(band.len() as u64)?;
        }
        Ok(picture)
    }
}

fn first_uncut(
    frame: &Frame,
    rays: &[Ray],
    is_cut_away: &(impl Fn(u32, Side) -> bool + Sync),
) -> Result<Vec<Option<Hit>>, Error> {
    let mut hits = frame.closest(rays)?;
    for _ in 0..MOST_CUTS {
        let onward = hits.par_iter().zip(rays).enumerate().filter_map(|(index, (hit, ray))| {
            let (t, triangle) = hit.and_then(|hit| Some((hit.t, hit.face.flat()?)))?;
            let is_behind = normal(frame.triangle(triangle)).dot(wide(ray.direction)) > 0.0;
            let is_cut = is_cut_away(triangle, Side::Front.flipped_if(is_behind));
            is_cut.then(|| (index, ray.with_range(t * 1.00001, ray.tmax)))
        });
        let (indices, onward): (Vec<_>, Vec<_>) = onward.unzip();
        if onward.is_empty() {
            break;
        }
        indices.into_iter().zip(frame.closest(&onward)?).for_each(|(at, hit)| hits[at] = hit);
    }
    Ok(hits)
}

/// Where a sample lies in the picture.
pub(crate) fn place_of(camera: &Camera, sample: usize) -> DVec2 {
    pixel_of(camera, sample) + DVec2::from(SPOTS[sample % SPOTS.len()])
}

/// The top left corner of a sample's pixel.
fn pixel_of(camera: &Camera, sample: usize) -> DVec2 {
    let pixel = sample / SPOTS.len();
    DVec2::new((pixel % camera.size[0]) as f64, (pixel / camera.size[0]) as f64)
}

/// The sRGB transfer function, and its inverse.
fn encoded(linear: f64) -> u8 {
    let encoded =
        if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (255.0 * encoded).round() as u8
}

pub(crate) fn linear(encoded: f64) -> f64 {
    if encoded < 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
