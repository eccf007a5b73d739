//! Values in a UV layout.

mod fill;
mod layout;
mod raster;

use crate::baker::Reading;
use crate::geometry::{area, interpolate, weights};
use crate::meter::Meter;
use crate::probe::Probe;
use crate::smoothing::Smoothing;
use crate::summary::{Mean, Tally};
use crate::{Baker, Directions, Error, Progress, Sample, Spread, Summary};
use fill::{Canvas, Texel};
pub use layout::{Layout, Outcome, Part};
use raster::{BAND, Footprint, Fragment, Raster, flat};
use rayon::prelude::*;
use std::ops::ControlFlow;

/// How many instances of a mesh are baked and averaged.
const MOST_COPIES: usize = 16;
/// About how many texels are baked at a time.
const BATCH: u32 = 1 << 20;
/// Faces on one texel clash if their values differ by this share of the total,
const CLASH: f64 = 0.25;
/// and a part is refused if this share of its samples do.
const MOST_CLASHES: f64 = 0.1;

/// The result of [`Baker::textures`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Textures {
    /// Rows of linear greys from the top, in which 255 is [`Directions::total`].
    pub images: Vec<Vec<u8>>,
    /// One for each part.
    pub outcomes: Vec<Outcome>,
    /// Of the texels in the charts.
    pub spread: Option<Spread>,
    /// What the bake chose and found.
    pub summary: Summary,
}

/// A part's samples: all, those that share a texel with another face, and those that clash with it.
#[derive(Clone, Copy, Default)]
struct Counts {
    all: usize,
    overlapping: usize,
    clashing: usize,
}

impl Baker<'_> {
    /// Bakes a sample for each texel, on the side that is seen and about the shading normal.
    /// Instances of a mesh share their texels, which get the mean of up to 16 of them.
    ///
    /// `distance` is as for [`Baker::vertices`].
    pub fn textures(
        &self,
        layout: &Layout,
        directions: &Directions,
        distance: Option<f64>,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Textures, Error> {
        layout.check(self.surface)?;
        let (summary, analysis) = (self.summary(directions, distance)?, self.analysis()?);
        let shading = Smoothing::new(self.surface, analysis).shading_normal(self.surface, analysis);
        let shade = |sample: &Sample, probe: Probe| probe.smoothed(shading(sample));
        let mut outcomes = layout.plan(self.surface);
        let baked = baked_copies(layout, &outcomes);
        let uv_area = baked
            .iter()
            .flat_map(|&(part, ..)| layout.mapped(part))
            .map(|(_, uvs)| area(flat(uvs)));
        let expected = uv_area.sum::<f64>() * f64::from(layout.size).powi(2);
        let meter = &mut Meter::new(expected as usize, progress);

        let (mut images, mut tally) = (Vec::new(), Tally::default());
        let planned = outcomes.clone();
        for image in 0..planned.iter().filter_map(Outcome::image).max().map_or(0, |last| last + 1) {
            let (mut raster, mut copies) = (Raster::new(layout.size), 1);
            for &(part, original, copy) in
                baked.iter().filter(|b| planned[b.0].image() == Some(image))
            {
                layout
                    .mapped(part)
                    .for_each(|(at, uvs)| raster.add(at, original as u32, copy, uvs));
                copies = copies.max(copy + 1);
            }
            let mut canvas = Canvas::new(layout.size);
            let mut counts = vec![Counts::default(); outcomes.len()];
            let bands: Vec<_> = (0..raster.band_count()).collect();
            for bands in bands.chunks((BATCH / (BAND * layout.size * copies)).max(1) as usize) {
                let fragments: Vec<_> =
                    bands.par_iter().flat_map_iter(|&at| raster.fragments(at)).collect();
                let sample = |&Fragment { footprint, barycentrics, .. }: &Fragment| {
                    let triangle = raster.footprints[footprint as usize].triangle;
                    Sample { triangle, barycentrics, side: analysis.sides.seen[triangle as usize] }
                };
                let samples: Vec<_> = fragments.par_iter().map(sample).collect();
                let readings = self.read(&samples, shade, directions, summary.distance, meter)?;
                let mut rest = &readings[..];
                for same in fragments.chunk_by(|a, b| a.texel == b.texel) {
                    let readings = rest.split_off(..same.len()).unwrap_or_default();
                    let footprint = |at: usize| &raster.footprints[same[at].footprint as usize];
                    let (value, state) =
                        combine(footprint, readings, directions.total(), &mut counts);
                    canvas.values[same[0].texel as usize] = value as f32;
                    canvas.states[same[0].texel as usize] = state;
                }
            }

            let mut is_used = false;
            for (index, part) in layout.parts.iter().enumerate() {
                if let Outcome::Baked { without_uvs, .. } = planned[index]
                    && planned[index].image() == Some(image)
                {
                    let Counts { all, overlapping, clashing } =
                        counts[part.copy_of.unwrap_or(index)];
                    let overlap = overlapping as f64 / all.max(1) as f64;
                    let is_fit = clashing as f64 <= MOST_CLASHES * all as f64;
                    let baked = Outcome::Baked { image: images.len(), overlap, without_uvs };
                    outcomes[index] = if is_fit { baked } else { Outcome::Overlapping };
                    is_used |= is_fit;
                }
            }
            if is_used {
                images.push(finish(canvas, directions.total(), &mut tally));
            }
        }
        Ok(Textures { images, outcomes, spread: tally.spread(), summary })
    }
}

impl Textures {
    /// The value that a viewer shows at a place on a triangle, from 0 to 1, if it has an image.
    pub fn at(&self, layout: &Layout, triangle: u32, barycentrics: [f32; 2]) -> Option<f64> {
        let part = layout.parts.partition_point(|part| part.triangles.end <= triangle as usize);
        let image = self.images.get(self.outcomes.get(part)?.image()?)?;
        let uv = interpolate(flat((*layout.uvs.get(triangle as usize)?)?), weights(barycentrics));
        let (size, at) = (i64::from(layout.size), uv.truncate() * f64::from(layout.size) - 0.5);
        let corner = |[x, y]: [i64; 2]| {
            let texel = at.floor().as_i64vec2() + glam::I64Vec2::new(x, y);
            let grey =
                image.get((texel.y.rem_euclid(size) * size + texel.x.rem_euclid(size)) as usize)?;
            Some(f64::from(*grey) / 255.0 * (1.0 - (at - texel.as_dvec2()).abs()).element_product())
        };
        [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().map(corner).sum()
    }
}

/// The parts to trace, each with its original and its number among that one's traced copies.
fn baked_copies(layout: &Layout, outcomes: &[Outcome]) -> Vec<(usize, usize, u32)> {
    let fit = (0..outcomes.len()).filter(|&part| outcomes[part].image().is_some());
    let mut parts: Vec<_> =
        fit.map(|part| (layout.parts[part].copy_of.unwrap_or(part), part)).collect();
    parts.sort_unstable();
    let chosen = parts
        .chunk_by(|a, b| a.0 == b.0)
        .flat_map(|copies| copies.iter().step_by(copies.len().div_ceil(MOST_COPIES)).zip(0..));
    chosen.map(|(&(original, part), copy)| (part, original, copy)).collect()
}

/// One texel from all its readings: the most open face of each copy, and the mean of the copies.
fn combine<'a>(
    footprint: impl Fn(usize) -> &'a Footprint,
    readings: &[Reading],
    total: f64,
    counts: &mut [Counts],
) -> (f64, Texel) {
    let (mut exposed, mut buried) = (Mean::default(), Mean::default());
    let mut first = 0;
    while first < readings.len() {
        let copy = footprint(first).copy;
        let end = (first..readings.len()).find(|&at| footprint(at).copy != copy);
        let layers = first..end.unwrap_or(readings.len());
        let seen = readings[layers.clone()].iter().filter(|reading| !reading.is_buried);
        let best = seen.map(|reading| reading.value).reduce(f64::max);
        for at in layers.clone() {
            let (counts, Reading { value, is_buried }) =
                (&mut counts[footprint(at).part as usize], readings[at]);
            counts.all += 1;
            counts.overlapping += usize::from(layers.len() > 1);
            counts.clashing +=
                usize::from(!is_buried && best.unwrap_or(0.0) - value > CLASH * total);
        }
        match best {
            Some(best) => exposed.add(best, 1.0),
            None => buried.add(readings[first].value, 1.0),
        }
        first = layers.end;
    }
    exposed
        .get()
        .map_or((buried.get().unwrap_or(0.0), Texel::Buried), |value| (value, Texel::Known))
}

/// Fills and pads an image, and counts its charts' values into `tally`.
fn finish(mut canvas: Canvas, total: f64, tally: &mut Tally) -> Vec<u8> {
    canvas.fill_buried();
    let charts =
        canvas.values.iter().zip(&canvas.states).filter(|(_, state)| **state == Texel::Known);
    charts.for_each(|(&value, _)| tally.add(value.into()));
    canvas.pad(tally.spread().map_or(total, |spread| spread.mean) as f32);
    canvas
        .values
        .par_iter()
        .map(|&value| (255.0 * f64::from(value) / total).round() as u8)
        .collect()
}
