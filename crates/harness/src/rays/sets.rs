//! The ray sets that the suite times.

use super::{generate, point_in_box};
use crate::model::{narrow, widen};
use crate::transform::{parts, world_vertex};
use crate::{Error, Model};
use fastrand::Rng;
use glam::DVec3;
use occlude_pack::{IDENTITY, Instance, Ray};
use rayon::prelude::*;

/// A kind of work for a tracer. D is the diagonal of the scene's box. Surface points are uniform
/// by area, lifted by D/10,000 along their triangle's normal, and sorted in Morton order.
///
/// Among instances of a mesh whose diagonal is d, the lift is d/1,000 and `ao` rays have length 2d.
/// Points are uniform by area only if each instance is scaled alike on all axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaySet {
    /// One ray from each surface point along (0.3, 1, 0.2), of length D.
    Sun,
    /// 32 rays in a row from each surface point, cosine-distributed, of length D/10.
    Ao,
    /// Between two points uniform in the scene's box, unsorted.
    Segments,
    /// One ray from each surface point along an axis, of length D. The axis and its sign change
    /// every 1,024 rays, and the other components are zeros of that sign.
    Axis,
}

impl RaySet {
    /// The sets of the suite.
    pub const SUITE: [Self; 3] = [Self::Sun, Self::Ao, Self::Segments];
    /// The number of rays in each set of the suite.
    pub const SUITE_RAYS: usize = 1 << 22;

    /// What reports call this set.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sun => "sun",
            Self::Ao => "ao",
            Self::Segments => "segments",
            Self::Axis => "axis",
        }
    }

    /// Makes `count` rays for a scene.
    pub fn rays(self, model: &Model, count: usize, seed: u64) -> Result<Vec<Ray>, Error> {
        const AO_RAYS: usize = 32;
        let bounds = model.bounds()?;
        let diagonal = bounds[0].distance(bounds[1]);
        let (lift, ao_length) = match model.is_instanced() {
            true => model
                .mesh_bounds()
                .map(|[min, max]| min.distance(max))
                .map(|d| (d / 1000.0, 2.0 * d))?,
            false => (diagonal / 10_000.0, diagonal / 10.0),
        };
        let points = |count| surface_points(model, bounds, lift, count, seed);
        let ray = |from: &SurfacePoint, direction, length: f64| {
            Ray::new(from.position, narrow(direction)).with_range(0.0, length as f32)
        };
        Ok(match self {
            Self::Sun => {
                let sun = DVec3::new(0.3, 1.0, 0.2).normalize();
                let points = points(count)?;
                points.par_iter().map(|point| ray(point, sun, diagonal)).collect()
            }
            Self::Ao => {
                let points = points(count.div_ceil(AO_RAYS))?;
                generate(0..count, !seed, |index, rng| {
                    let point = &points[index / AO_RAYS];
                    ray(point, cosine_direction(widen(point.normal), rng), ao_length)
                })
            }
            Self::Segments => generate(0..count, seed, |_, rng| {
                let [from, to] = [(); 2].map(|()| narrow(point_in_box(bounds, rng)));
                Ray::between(from, to)
            }),
            Self::Axis => {
                let points = points(count)?;
                let axis = |run: usize| DVec3::AXES[run % 3] * [1.0, -1.0][run % 2];
                let along = |(index, point)| ray(point, axis(index / 1024), diagonal);
                points.par_iter().enumerate().map(along).collect()
            }
        })
    }
}

#[derive(Clone, Copy)]
struct SurfacePoint {
    morton: u64,
    position: [f32; 3],
    normal: [f32; 3],
}

fn surface_points(
    model: &Model,
    [min, max]: [DVec3; 2],
    lift: f64,
    count: usize,
    seed: u64,
) -> Result<Vec<SurfacePoint>, Error> {
    let triangle = |index: usize| model.indices[index].map(|i| model.vertices[i as usize]);
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
    let determinant = |instance: &Instance| parts(&instance.transform).0.determinant();
    let triangles =
        Weighted::new((0..model.indices.len()).map(|i| area(triangle(i).map(widen)).length()));
    let instances = Weighted::new(model.instances.iter().map(|it| determinant(it).cbrt().powi(2)));
    let Some(triangles) = triangles.filter(|_| instances.is_some() == model.is_instanced()) else {
        return Err(Error::NoSurface(model.name.clone()));
    };
    let alone = Instance::new(0, IDENTITY);
    let mut points = generate(0..count, seed, |_, rng| {
        let instance = instances.as_ref().map_or(&alone, |it| &model.instances[it.draw(rng)]);
        let [a, b, c] = triangle(triangles.draw(rng)).map(|v| world_vertex(&instance.transform, v));
        // A mirror reverses the winding, and rounding in world space can collapse a small triangle.
        let normal = area([a, b, c]).normalize_or(DVec3::Y) * determinant(instance).signum();
        let position = a + rng.f64().sqrt() * (b.lerp(c, rng.f64()) - a) + lift * normal;
        let morton = morton_code((position - min) / (max - min));
        SurfacePoint { morton, position: narrow(position), normal: narrow(normal) }
    });
    points.par_sort_by_key(|point| point.morton);
    Ok(points)
}

/// Draws indices in proportion to their weights, of which it holds the running totals.
struct Weighted(Vec<f64>);

impl Weighted {
    /// `None` if nothing has any weight.
    fn new(weights: impl Iterator<Item = f64>) -> Option<Self> {
        let mut total = 0.0;
        let running_total = |weight| {
            total += weight;
            total
        };
        let totals = weights.map(running_total).collect();
        (total > 0.0).then_some(Self(totals))
    }

    fn draw(&self, rng: &mut Rng) -> usize {
        // In (0, total], so that the search ends on an index that has a weight.
        let share = (1.0 - rng.f64()) * self.0[self.0.len() - 1];
        self.0.partition_point(|&sum| sum < share)
    }
}

/// Interleaves 21 bits of each coordinate of a point in the unit cube.
fn morton_code(point: DVec3) -> u64 {
    const STEPS: [(u32, u64); 5] = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    let [x, y, z] = point.to_array().map(|unit| {
        let cell = (unit.clamp(0.0, 1.0) * f64::from((1 << 21) - 1)) as u64;
        STEPS.iter().fold(cell, |bits, (shift, mask)| (bits | bits << shift) & mask)
    });
    x << 2 | y << 1 | z
}

fn cosine_direction(normal: DVec3, rng: &mut Rng) -> DVec3 {
    let (tangent, bitangent) = normal.normalize().any_orthonormal_pair();
    let (sin, cos) = (rng.f64() * std::f64::consts::TAU).sin_cos();
    let radius_squared = rng.f64();
    radius_squared.sqrt() * (cos * tangent + sin * bitangent)
        + (1.0 - radius_squared).sqrt() * normal
}
