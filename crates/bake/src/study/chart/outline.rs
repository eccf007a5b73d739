//! Lines along creases and silhouettes. They show the shapes, where shading would falsify colours.

use super::canvas::{Colour, mixed};
use super::legend::{INK, PAPER};
use crate::face::FaceId;
use crate::frame::Frame;
use crate::geometry::normal;
use crate::picture::{Camera, SPOTS, Seen, place_of};
use rayon::prelude::*;

/// The cosine of 30 degrees, beyond which two faces meet in a crease.
const CREASE: f64 = 0.866;
/// A jump in depth is a silhouette from this many pixels' widths.
const JUMP: f64 = 3.0;
const OPACITY: f32 = 0.45;
/// On colours below this in all channels, only a light line shows.
const DARK: u8 = 100;

/// The triangle and the `t` that each of a picture's samples hit.
pub struct Hits(Vec<Option<(FaceId, f32)>>);

impl Hits {
    pub fn new(camera: &Camera) -> Self {
        Self(vec![None; camera.size[0] * camera.size[1] * SPOTS.len()])
    }

    pub fn record(&mut self, seen: &[Seen]) {
        seen.iter().for_each(|at| self.0[at.sample] = Some((at.hit.face, at.hit.t)));
    }

    /// Tints each pixel by the share of its samples that differ from the next pixel's.
    pub fn draw(&self, picture: &mut [Colour], camera: &Camera, frame: &Frame) {
        let differ = |a: usize, b: usize| match (self.0[a], self.0[b]) {
            (Some((near, t)), Some((far, u))) if near != far => {
                let [from, to] = [(a, t), (b, u)]
                    .map(|(sample, t)| f64::from(t) * camera.direction(place_of(camera, sample)));
                let [own, other] = [near, far].map(|triangle| normal(frame.triangle(triangle)));
                own.dot(other).abs() < CREASE
                    || own.dot(to - from).abs() > JUMP * f64::from(t) * camera.pixel_width()
            }
            (own, other) => own.is_some() != other.is_some(),
        };
        let [width, height] = camera.size;
        picture.par_iter_mut().enumerate().for_each(|(at, pixel)| {
            let steps = [(at % width + 1 < width, 1), (at / width + 1 < height, width)];
            let is_on_line = |&sample: &usize| {
                steps
                    .iter()
                    .any(|&(fits, step)| fits && differ(sample, sample + step * SPOTS.len()))
            };
            let count = (at * SPOTS.len()..(at + 1) * SPOTS.len()).filter(is_on_line).count();
            let is_dark = pixel.iter().all(|&part| part < DARK);
            let (colour, opacity) = if is_dark { (PAPER, OPACITY / 2.0) } else { (INK, OPACITY) };
            *pixel = mixed(*pixel, colour, opacity * count as f32 / SPOTS.len() as f32);
        });
    }
}
