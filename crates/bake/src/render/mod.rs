//! A picture in sunlight: the closest hits of a camera's rays, and two bakes at what they hit.

mod view;

use crate::{Fan, Probe, bake};
use glam::{DVec2, DVec3};
use occlude_pack::{Hit, Ray, Triangles};
use occlude_trace::{Error, Tracer};
use rayon::prelude::*;
use std::iter::repeat;
use view::Camera;
pub use view::View;

/// Where a pixel is sampled: a rotated grid, which smooths edges near the axes best.
const SPOTS: [[f64; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
/// The pixels that are worked on at a time, few enough that their memory is reused.
const BAND: usize = 1 << 15;

/// Linear colours, as a white surface returns them.
const SUN: DVec3 = DVec3::new(0.45, 0.36, 0.22);
const SKY: DVec3 = DVec3::new(0.55, 0.58, 0.66);
const BACKGROUND: DVec3 = DVec3::new(0.50, 0.66, 0.88);

/// A picture with sun shadows and ambient occlusion, as rows of sRGB pixels from the top.
///
/// The scene must have been packed from `triangles`, in exact storage and with its triangle
/// map. `progress` gets the number of pixels that have been finished since its last call.
pub fn render(
    tracer: &Tracer,
    triangles: &Triangles,
    view: &View,
    mut progress: impl FnMut(usize),
) -> Result<Vec<[u8; 3]>, Error> {
    let camera = Camera::new(view, triangles)?;
    let invalid = |error| match error {
        Error::InvalidArgument(why) => Error::InvalidArgument(format!("samples: {why}")),
        other => other,
    };
    let sky = Fan::even(view.samples.div_ceil(SPOTS.len())).map_err(invalid)?;
    let sun = Fan::given(&[camera.sun.into()], None).map_err(invalid)?;
    let [width, height] = view.size.map(|side| side as usize);
    let mut picture = vec![[0; 3]; width * height];
    for (first, band) in (0..).step_by(BAND).zip(picture.chunks_mut(BAND)) {
        let pixel_of = |sample: usize| {
            let pixel = first + sample / SPOTS.len();
            DVec2::new((pixel % width) as f64, (pixel / width) as f64)
        };
        let ray = |sample| camera.ray(pixel_of(sample) + DVec2::from(SPOTS[sample % SPOTS.len()]));
        let rays: Vec<_> = (0..band.len() * SPOTS.len()).into_par_iter().map(ray).collect();
        let hits = tracer.closest(&rays)?;
        let probe = |sample: usize| {
            let probe = probe_at(&rays[sample], hits[sample]?, triangles)?;
            Some((sample, probe.turned(turn_at(pixel_of(sample), sample % SPOTS.len()))))
        };
        let (seen, probes): (Vec<usize>, Vec<_>) =
            (0..rays.len()).into_par_iter().filter_map(probe).unzip();
        let open = bake(tracer, &probes, &sky, camera.distance, drop)?;
        let lit = bake(tracer, &probes, &sun, f32::INFINITY, drop)?;

        let colour = |at| shade(&camera, &probes[at], open[at], lit[at]);
        band.par_iter_mut().enumerate().for_each(|(at, pixel)| {
            let first = seen.partition_point(|&sample| sample / SPOTS.len() < at);
            let own = (first..seen.len()).take_while(|&i| seen[i] / SPOTS.len() == at);
            let sum: DVec3 = own.map(colour).chain(repeat(BACKGROUND)).take(SPOTS.len()).sum();
            *pixel = (sum / SPOTS.len() as f64).to_array().map(srgb);
        });
        progress(band.len());
    }
    Ok(picture)
}

fn probe_at(ray: &Ray, hit: Hit, triangles: &Triangles) -> Option<Probe> {
    let corners = triangles.indices().get(hit.triangle as usize)?;
    Some(Probe::at_hit(ray, hit.t, corners.map(|vertex| triangles.vertices()[vertex as usize])))
}

/// An angle that differs most between neighbours: even steps for a pixel's spots, after a start
/// from Roberts' R2 sequence.
fn turn_at(pixel: DVec2, spot: usize) -> f32 {
    let start = pixel.dot(DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2));
    ((start + spot as f64 / SPOTS.len() as f64).fract() * std::f64::consts::TAU) as f32
}

fn shade(camera: &Camera, probe: &Probe, open: f64, lit: f64) -> DVec3 {
    let normal = DVec3::from(probe.normal.map(f64::from));
    // The sky is brighter above and on the sun's side, which keeps faces in the shade apart.
    let sky = 0.75 + 0.1 * normal.dot(camera.up) + 0.15 * normal.dot(camera.sun);
    SKY * sky * open + SUN * normal.dot(camera.sun) * lit
}

fn srgb(linear: f64) -> u8 {
    let encoded =
        if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (255.0 * encoded).round() as u8
}
