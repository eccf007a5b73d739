//! Values at vertices: means over the exposed part of the faces around them.

use crate::geometry::{angles, area, normal, weights, wide, width};
use crate::meter::Meter;
use crate::probe::{clearance, reach};
use crate::smoothing::Smoothing;
use crate::summary::Mean;
use crate::{Baker, Directions, Error, Progress, Sample, Summary, Surface, quietly};
use glam::DVec3;
use rayon::prelude::*;
use std::ops::ControlFlow;

/// How many samples are shared equally among the triangles. At least as many again go by area.
const SAMPLES: f64 = (1 << 15) as f64;
/// A triangle is cut into at most this number squared of cells.
const MOST_CUTS: u32 = 16;
/// About how many samples make up a vertex's value in a fine mesh, and share its rays.
const SAMPLES_PER_VERTEX: usize = 16;
/// How many samples are baked at a time.
const BATCH: usize = 1 << 20;

/// The result of [`Baker::vertices`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VertexValues {
    /// For each triangle's corners. They are equal across smooth edges, and differ across hard ones.
    pub corners: Vec<[f32; 3]>,
    /// For each vertex, in the caller's order: the mean of the corners that use it.
    pub vertices: Vec<f64>,
    /// What the bake chose and found.
    pub summary: Summary,
}

impl VertexValues {
    /// The value that a viewer shows at a place on a triangle.
    pub fn at(&self, triangle: u32, barycentrics: [f32; 2]) -> Option<f64> {
        Some(wide(*self.corners.get(triangle as usize)?).dot(weights(barycentrics)))
    }
}

/// The means of the samples around a corner or a vertex.
#[derive(Clone, Copy, Default)]
struct Means {
    exposed: Mean,
    buried: Mean,
}

impl Means {
    fn add(&mut self, value: f64, weight: f64, is_buried: bool) {
        if is_buried { &mut self.buried } else { &mut self.exposed }.add(value, weight);
    }

    fn get(&self) -> Option<f64> {
        self.exposed.get().or(self.buried.get())
    }
}

impl Baker<'_> {
    /// Samples the faces by area, on the side that is seen, and averages what is not buried onto
    /// their corners. An even set's count is about the number of rays for each vertex.
    ///
    /// Without a `distance`, an even set gets [`Surface::default_distance`], and others no limit.
    pub fn vertices(
        &self,
        directions: &Directions,
        distance: Option<f64>,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<VertexValues, Error> {
        let (surface, summary) = (self.surface, self.summary(directions, distance)?);
        let smoothing = Smoothing::new(surface, self.analysis()?);
        let triangles = (0..surface.own_triangles as u32).into_par_iter();
        let areas: Vec<_> = triangles.clone().map(|at| area(surface.triangle(at))).collect();
        let (groups, exposed_areas) =
            self.sample_groups(&smoothing, &areas, directions, summary.distance, progress)?;
        let groups = with_buried_filled(&smoothing, &groups, &areas);
        let at_corners = |triangle: u32| smoothing.groups(triangle).map(|group| groups[group]);

        let means = self.vertex_means(at_corners, &areas, &exposed_areas)?;
        let loose = means.iter().zip(surface.positions()).filter(|(mean, _)| mean.is_none());
        let loose: Vec<_> = loose.map(|(_, &[x, y, z])| [x, y, z, 0.0, 0.0, 0.0]).collect();
        let loose = self.points(&loose, directions, Some(summary.distance), quietly)?;
        let mut loose = loose.values.into_iter();
        let vertices: Vec<_> =
            means.into_iter().filter_map(|mean| mean.or_else(|| loose.next())).collect();

        let corners = triangles.map(|triangle| {
            let (values, indices) = (at_corners(triangle), surface.indices()[triangle as usize]);
            [0, 1, 2].map(|k| values[k].unwrap_or_else(|| vertices[indices[k] as usize]) as f32)
        });
        Ok(VertexValues { corners: corners.collect(), vertices, summary })
    }

    /// The means of each smoothing group, and each triangle's area that is not buried.
    fn sample_groups(
        &self,
        smoothing: &Smoothing,
        areas: &[f64],
        directions: &Directions,
        distance: f64,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(Vec<Means>, Vec<f64>), Error> {
        // With fewer rays, samples in dim places would be taken for buried.
        let shared_out = Directions::even((directions.count() / SAMPLES_PER_VERTEX).max(16))?;
        let each = if directions.is_even { &shared_out } else { directions };
        let cuts = cuts(self.surface, areas, each);
        let faces = (0..).zip(self.seen_sides()?).zip(&cuts);
        let mut samples =
            faces.flat_map(|((triangle, &side), &cuts)| Sample::grid(triangle, side, cuts));
        let meter =
            &mut Meter::new(cuts.iter().map(|&cuts| (cuts * cuts) as usize).sum(), progress);
        let mut groups = vec![Means::default(); smoothing.count];
        let mut exposed_areas = vec![0.0; areas.len()];
        while let batch @ [_, ..] = &samples.by_ref().take(BATCH).collect::<Vec<_>>()[..] {
            let readings = self.read(batch, |_, probe| probe, each, distance, meter)?;
            for (sample, reading) in batch.iter().zip(readings) {
                let triangle = sample.triangle as usize;
                let cell = areas[triangle] / f64::from(cuts[triangle].pow(2));
                exposed_areas[triangle] += if reading.is_buried { 0.0 } else { cell };
                // The more open a place, the more it is seen. Otherwise the floor under a cupboard
                // would darken the floor beside it.
                let seen = if each.is_even && !reading.is_buried { reading.value } else { 1.0 };
                // Squared weights favour the near corner, and blur less.
                let weights = weights(sample.barycentrics).to_array().map(|w| cell * seen * w * w);
                for (group, weight) in smoothing.groups(sample.triangle).into_iter().zip(weights) {
                    groups[group].add(reading.value, weight, reading.is_buried);
                }
            }
        }
        Ok((groups, exposed_areas))
    }

    /// The mean of the corners that use each vertex. One without faces of any area takes the mean at
    /// its position, if there is one.
    fn vertex_means(
        &self,
        at_corners: impl Fn(u32) -> [Option<f64>; 3],
        areas: &[f64],
        exposed_areas: &[f64],
    ) -> Result<Vec<Option<f64>>, Error> {
        let (surface, welded) = (self.surface, &self.analysis()?.topology.welded);
        // Angles keep the way that a polygon was cut into triangles from mattering.
        let weights = (0..areas.len()).into_par_iter().map(|at| {
            let area = if exposed_areas[at] > 0.0 { exposed_areas[at] } else { areas[at] };
            angles(surface.triangle(at as u32)).map(|angle| angle * area)
        });
        let mut own = vec![Means::default(); surface.own_vertices];
        let mut at_position = own.clone();
        for (triangle, weights) in weights.collect::<Vec<_>>().into_iter().enumerate() {
            let is_buried = exposed_areas[triangle] == 0.0;
            for (k, value) in at_corners(triangle as u32).into_iter().enumerate() {
                let (Some(value), vertex) = (value, surface.indices()[triangle][k] as usize) else {
                    continue;
                };
                own[vertex].add(value, weights[k], is_buried);
                at_position[welded[vertex] as usize].add(value, weights[k], is_buried);
            }
        }
        let mean =
            |(own, &position): (&Means, &u32)| own.get().or(at_position[position as usize].get());
        Ok(own.iter().zip(welded).map(mean).collect())
    }
}

/// How finely to cut each triangle into samples.
fn cuts(surface: &Surface, areas: &[f64], directions: &Directions) -> Vec<u32> {
    // A long list of directions is traced whole from every sample, so it gets fewer of them.
    let is_long = !directions.is_even && directions.count() > 256;
    let (fewest, count) = (if is_long { 1 } else { 2 }, areas.len() as f64);
    let samples = SAMPLES.max(f64::from(fewest * fewest) * count / 2.0);
    let (whole, alike) = (areas.iter().sum::<f64>(), SAMPLES / count);
    let cuts = |(index, &area): (usize, &f64)| {
        let wanted = ((alike + samples * area / whole).sqrt() as u32).clamp(fewest, MOST_CUTS);
        // Close to a sliver's edges, a sample could be lifted through the next face of a sharp wedge.
        let triangle = surface.triangle(index as u32);
        let position = triangle[0] - DVec3::from(surface.packed.origin_for(triangle[0].into()));
        let lift = clearance(position, normal(triangle), reach(triangle[0], triangle));
        if area > 0.0 { ((width(triangle) / (128.0 * lift)) as u32).clamp(1, wanted) } else { 0 }
    };
    areas.par_iter().enumerate().map(cuts).collect()
}

/// Each group's value. One whose samples are all buried takes its neighbours', since a strip of
/// its faces may show between the samples.
fn with_buried_filled(smoothing: &Smoothing, groups: &[Means], areas: &[f64]) -> Vec<Option<f64>> {
    let mut neighbours = vec![Mean::default(); groups.len()];
    for (triangle, &area) in (0..).zip(areas) {
        let corners = smoothing.groups(triangle);
        for buried in corners.into_iter().filter(|&group| groups[group].exposed.weight == 0.0) {
            for value in corners.into_iter().filter_map(|group| groups[group].exposed.get()) {
                neighbours[buried].add(value, area);
            }
        }
    }
    groups.iter().zip(neighbours).map(|(own, neighbours)| neighbours.get().or(own.get())).collect()
}
