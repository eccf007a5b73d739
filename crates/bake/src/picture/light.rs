//! A picture in sunlight: two bakes at what the camera's rays hit.

use super::view::{Camera, direction};
use super::{BACKGROUND, SPOTS, Seen, View, pixel_of};
use crate::baker::check_distance;
use crate::frame::{Frame, Query};
use crate::geometry::{R2_STEPS, wide};
use crate::meter::Meter;
use crate::probe::Probe;
use crate::{Baker, Directions, Error, Progress};
use glam::DVec3;
use std::ops::ControlFlow;

/// Linear colours, as a white surface returns them.
const SUN: DVec3 = DVec3::new(0.45, 0.36, 0.22);
const SKY: DVec3 = DVec3::new(0.55, 0.58, 0.66);

/// The light of [`Baker::render`].
#[derive(Clone, Debug, PartialEq)]
pub struct Lighting {
    /// The direction towards the sun. By default it is high, in front and to the left.
    pub sun: Option<[f64; 3]>,
    /// Rays of ambient occlusion for each pixel.
    pub samples: usize,
    /// Their length. By default it is [`Surface::default_distance`](crate::Surface::default_distance).
    pub distance: Option<f64>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self { sun: None, samples: 128, distance: None }
    }
}

impl Baker<'_> {
    /// A picture with sun shadows and ambient occlusion, as rows of sRGB pixels from the top.
    pub fn render(
        &self,
        view: &View,
        lighting: &Lighting,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<[u8; 3]>, Error> {
        let camera = Camera::new(view, self.surface)?;
        let sun = lighting.sun.map_or(camera.upright * DVec3::new(-0.35, 1.0, 0.25), DVec3::from);
        let (sun, up) = (direction(sun, "the sun's direction")?, camera.upright * DVec3::Y);
        let distance =
            check_distance(lighting.distance.unwrap_or(self.surface.default_distance()))?;
        let sky = Directions::even(lighting.samples.div_ceil(SPOTS.len()))
            .map_err(|why| Error::InvalidArgument(format!("samples: {why}")))?;
        let beam = Directions::given(&[sun.into()], None)?;
        let shade = |frame: &Frame, seen: &[Seen]| {
            let probe = |&Seen { sample, ref ray, hit }: &Seen| {
                // Even steps for a pixel's spots, after a start that differs most between neighbours.
                let start = pixel_of(&camera, sample).dot(R2_STEPS.into());
                let turn = (start + (sample % SPOTS.len()) as f64 / SPOTS.len() as f64).fract();
                Probe::at_hit(ray, hit.t, frame.triangle(hit.face)).turned(turn as f32)
            };
            let probes: Vec<_> = seen.iter().map(probe).collect();
            let queries = [Query::Open(&sky, distance), Query::Open(&beam, f64::INFINITY)];
            let sums = frame.sum(&probes, queries, &mut Meter::unseen())?;
            let colours = probes.iter().zip(sums).map(|(probe, [open, lit])| {
                let normal = wide(probe.normal);
                // The sky is brighter above and on the sun's side, which keeps faces in the shade apart.
                let sky = 0.75 + 0.1 * normal.dot(up) + 0.15 * normal.dot(sun);
                SKY * sky * open + SUN * normal.dot(sun) * lit
            });
            Ok(colours.collect())
        };
        self.draw(&camera, BACKGROUND, |_| None, (shade, sky.count() + beam.count()), progress)
    }
}
