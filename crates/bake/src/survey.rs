//! A look around from both sides of every patch, to learn which side is seen.

use crate::face::Hit;
use crate::frame::Frame;
use crate::geometry::{area, normal, r2, wide};
use crate::topology::{Patch, Topology};
use crate::{Baker, Error, Sample, Side};
use occlude_pack::Ray;
use rayon::prelude::*;
use std::f64::consts::{GOLDEN_RATIO, TAU};

/// The rays from each side of a place.
const RAYS: usize = 32;
/// How many places are shared among the patches by area. Each gets at least an equal share, up to 64.
const PLACES: usize = 1 << 15;
/// About how many samples are traced at a time.
const BATCH: usize = 1 << 15;

/// One side of a patch.
pub type PatchSide = (u32, Side);

/// What one side of a patch sees.
#[derive(Clone, Debug, Default)]
pub struct Outlook {
    /// The share of rays that get as far as the default distance, from its most open tenth.
    /// A mean would hide a wall that is mostly behind cupboards.
    pub openness: f64,
    /// The share that leave the scene, from the tenth where most do.
    pub sky: f64,
    /// The share of sky that a third of its places do not exceed.
    pub sheltered_sky: f64,
    /// The sides that its rays hit, with the share of all its rays that hit each.
    pub hits: Vec<(PatchSide, f32)>,
}

impl Outlook {
    /// The share of its rays that hit a side which `is_wanted` accepts.
    pub fn share(&self, is_wanted: impl Fn(PatchSide) -> bool) -> f32 {
        self.hits.iter().filter(|hit| is_wanted(hit.0)).map(|hit| hit.1).sum()
    }

    /// Whether at least half of what it hits is accepted by `is_wanted`.
    pub fn sees_mostly(&self, is_wanted: impl Fn(PatchSide) -> bool) -> bool {
        !self.hits.is_empty() && 2.0 * self.share(is_wanted) >= self.share(|_| true)
    }
}

/// For each of a sample's rays, the side that it hits, and whether that is near.
type Sightings = [Option<(PatchSide, bool)>; RAYS];

/// The outlooks of each patch's front and back.
pub fn survey(baker: &Baker, topology: &Topology) -> Result<Vec<[Outlook; 2]>, Error> {
    let patches = &topology.patches[..topology.patches.len() - 1];
    let whole = patches.iter().map(|patch| patch.area).sum::<f64>();
    let fewest = (PLACES / patches.len().max(1)).clamp(1, 64);
    let count = |patch: &Patch| {
        let most = (64 * patch.triangles.len()).min(1024);
        ((PLACES as f64 * patch.area / whole) as usize).clamp(fewest, most)
    };
    let mut outlooks = Vec::with_capacity(patches.len());
    while outlooks.len() < patches.len() {
        let mut room = BATCH as isize;
        let has_room = |patch: &&Patch| {
            room -= 2 * count(patch) as isize;
            room >= 0
        };
        let batch: Vec<_> = patches[outlooks.len()..].iter().take_while(has_room).collect();
        let spread = |patch: &&Patch| spread(baker, topology, patch, count(patch));
        let samples: Vec<_> = batch.par_iter().flat_map_iter(spread).collect();
        let sightings = baker.on_faces(&samples, |frame, at| look(baker, topology, frame, at))?;
        let mut rest = &sightings[..];
        let own = |patch: &&Patch| rest.split_off(..2 * count(patch)).unwrap_or_default();
        let by_patch: Vec<_> = batch.iter().map(own).collect();
        outlooks.par_extend(by_patch.into_par_iter().map(|both| {
            let (front, back) = both.split_at(both.len() / 2);
            [front, back].map(outlook)
        }));
    }
    // Instances are not surveyed. They count as furniture, so that the ground under a dense forest
    // is not baked from below.
    outlooks.push([Outlook { openness: 1.0, ..Outlook::default() }, Outlook::default()]);
    Ok(outlooks)
}

/// Samples at `count` places, evenly by area: first on the patch's front, and then on its back.
fn spread(baker: &Baker, topology: &Topology, patch: &Patch, count: usize) -> Vec<Sample> {
    let mut sum = 0.0;
    let running = patch.triangles.iter().map(|&triangle| {
        sum += area(baker.surface.triangle(triangle));
        sum
    });
    let running: Vec<_> = running.collect();
    let sample = |index: usize| {
        let reached = sum * ((index % count) as f64 + 0.5) / count as f64;
        let triangle = patch.triangles[running.partition_point(|&area| area < reached)];
        let [across, along] = r2(1 + index % count);
        let barycentrics = [1.0 - along, along].map(|weight| (across.sqrt() * weight) as f32);
        let side = topology.places[triangle as usize].1.flipped_if(index >= count);
        Sample { triangle, barycentrics, side }
    };
    (0..2 * count).map(sample).collect()
}

fn look(
    baker: &Baker,
    topology: &Topology,
    frame: &Frame,
    samples: &[Sample],
) -> Result<Vec<Sightings>, Error> {
    let rays = samples.par_iter().map(|sample| -> [Ray; RAYS] {
        let probe = baker.probe(frame, sample);
        let normal = wide(probe.normal).normalize_or(glam::DVec3::Z);
        let (tangent, bitangent) = normal.any_orthonormal_pair();
        std::array::from_fn(|ray| {
            let rim = (ray as f64 + 0.5) / RAYS as f64;
            let (sin, cos) =
                (TAU * (ray as f64 * GOLDEN_RATIO + f64::from(sample.noise()))).sin_cos();
            let direction =
                rim.sqrt() * (cos * tangent + sin * bitangent) + (1.0 - rim).sqrt() * normal;
            Ray::new(probe.origin, direction.as_vec3().into())
        })
    });
    let rays: Vec<_> = rays.collect();
    let hits = frame.closest(rays.as_flattened())?;
    let near = baker.surface.default_distance();
    let sighting = |ray: &Ray, hit: Hit| {
        let side = hit.face.flat().map_or((topology.patches.len() as u32 - 1, Side::Front), |at| {
            let (patch, front) = topology.places[at as usize];
            (patch, front.flipped_if(normal(frame.triangle(at)).dot(wide(ray.direction)) > 0.0))
        });
        (side, f64::from(hit.t) < near)
    };
    let sightings = rays.par_iter().zip(hits.par_chunks(RAYS));
    Ok(sightings
        .map(|(rays, hits)| std::array::from_fn(|i| Some(sighting(&rays[i], hits[i]?))))
        .collect())
}

fn outlook(samples: &[Sightings]) -> Outlook {
    let sorted_shares = |counts: fn(&&Option<(PatchSide, bool)>) -> bool| {
        let share = |rays: &Sightings| rays.iter().filter(counts).count() as f64 / RAYS as f64;
        let mut shares: Vec<_> = samples.iter().map(share).collect();
        shares.sort_unstable_by(f64::total_cmp);
        shares
    };
    let open = sorted_shares(|ray| ray.is_none_or(|(_, is_near)| !is_near));
    let sky = sorted_shares(|ray| ray.is_none());
    let tenth = samples.len().div_ceil(10);
    let best_tenth = |shares: &[f64]| shares.iter().rev().take(tenth).sum::<f64>() / tenth as f64;
    let mut hits: Vec<_> = samples.as_flattened().iter().flatten().map(|hit| hit.0).collect();
    hits.sort_unstable_by_key(|&(patch, side)| (patch, side as u8));
    let share = |same: &[PatchSide]| (same[0], same.len() as f32 / (samples.len() * RAYS) as f32);
    Outlook {
        openness: best_tenth(&open),
        sky: best_tenth(&sky),
        sheltered_sky: sky[sky.len() / 3],
        hits: hits.chunk_by(PartialEq::eq).map(share).collect(),
    }
}
