//! Pictures: the closest hits of a camera's rays, coloured by light or by a bake's values.

mod bands;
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
use std::ops::ControlFlow;
pub(crate) use view::Camera;
pub use view::View;

/// Where a pixel is sampled: a rotated grid, which smooths edges near the axes best.
pub(crate) const SPOTS: [[f64; 2]; 4] =
    [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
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
    /// Rows of sRGB pixels from the top. `shade` gives a linear colour for each hit, by tracing
    /// `shading_rays` from it. Rays pass through the side of a triangle that `cut_away` names.
    pub(crate) fn draw(
        &self,
        camera: &Camera,
        background: DVec3,
        cut_away: impl Fn(u32) -> Option<Side> + Sync,
        (shade, shading_rays): (
            impl Fn(&Frame, &[Seen]) -> Result<Vec<DVec3>, Error> + Sync,
            usize,
        ),
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<[u8; 3]>, Error> {
        let frame = &*self.frame_at(camera.target)?;
        let eye = (camera.eye - frame.origin()).as_vec3().into();
        let mut picture = vec![[0; 3]; camera.size[0] * camera.size[1]];
        let rays_a_pixel = SPOTS.len() * (1 + MOST_CUTS + shading_rays);
        frame.expect(picture.len() as u64 * rays_a_pixel as u64)?;
        let ray =
            |sample| Ray::new(eye, camera.direction(place_of(camera, sample)).as_vec3().into());
        let draw_band = |first: usize, band: &mut [[u8; 3]]| {
            let samples = first * SPOTS.len()..(first + band.len()) * SPOTS.len();
            let rays = Vec::from_iter(samples.clone().map(ray));
            let hits = first_uncut(frame, &rays, &cut_away)?;
            let mut seen = Vec::with_capacity(rays.len());
            let all = samples.zip(rays).zip(hits);
            seen.extend(
                all.filter_map(|((sample, ray), hit)| Some(Seen { sample, ray, hit: hit? })),
            );
            let mut colours = seen.iter().zip(shade(frame, &seen)?).peekable();
            for (number, pixel) in (first..).zip(band) {
                let mut next = || colours.next_if(|(seen, _)| seen.sample / SPOTS.len() == number);
                let sum: DVec3 = SPOTS.iter().map(|_| next().map_or(background, |it| it.1)).sum();
                *pixel = (sum / SPOTS.len() as f64).to_array().map(encoded);
            }
            Ok(())
        };
        let meter = &mut Meter::new(picture.len(), progress);
        bands::draw_in_bands(&mut picture, meter, draw_band)?;
        Ok(picture)
    }
}

fn first_uncut(
    frame: &Frame,
    rays: &[Ray],
    cut_away: impl Fn(u32) -> Option<Side>,
) -> Result<Vec<Option<Hit>>, Error> {
    let mut hits = frame.closest(rays)?;
    for _ in 0..MOST_CUTS {
        let onward = hits.iter().zip(rays).enumerate().filter_map(|(index, (hit, ray))| {
            let (t, triangle) = hit.and_then(|hit| Some((hit.t, hit.face.flat()?)))?;
            let is_behind = || normal(frame.triangle(triangle)).dot(wide(ray.direction)) > 0.0;
            let is_cut =
                cut_away(triangle).is_some_and(|side| side == Side::Front.flipped_if(is_behind()));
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

/// The sRGB transfer function.
fn encoded(linear: f64) -> u8 {
    let encoded =
        if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (255.0 * encoded).round() as u8
}

/// The inverse of the sRGB transfer function, from 0 to 1.
pub(crate) fn linear(encoded: f64) -> f64 {
    if encoded < 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
