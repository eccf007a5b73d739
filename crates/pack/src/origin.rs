//! Chooses the local origin that `f64` vertices and rays are rounded about.
//!
//! `f32` resolves a point to 2^-24 of its distance from the origin. A mesh is split into clusters
//! that lie far apart, and the origin goes to the main one, so a stray object cannot drag it away.
//! Only differences of coordinates pick it, so it moves with the mesh.

use glam::DVec3;
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::VecDeque;

/// A mesh's origin, and one more for each cluster that lies too far from it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origins {
    pub main: DVec3,
    others: Vec<DVec3>,
    /// The size of the cluster with the most triangles.
    main_size: f64,
}

impl Origins {
    /// Chooses the main origin, unless one is `given`.
    pub fn new(vertices: &[[f64; 3]], indices: &[[u32; 3]], given: Option<DVec3>) -> Self {
        let mesh = Mesh { vertices, indices };
        let clusters = mesh.clusters();
        let main = given.unwrap_or_else(|| mesh.main_origin(&clusters));
        let mut others = Vec::new();
        for cluster in &clusters {
            if !others.iter().chain([&main]).any(|&origin| cluster.is_resolved_from(origin)) {
                others.push(cluster.bounds.centre());
            }
        }
        Self { main, others, main_size: clusters.first().map_or(0.0, |it| it.bounds.size()) }
    }

    /// The same for a mesh together with instances, each given by its AABB.
    ///
    /// The origins lie at round offsets from `anchor`, the first instance's translation. Subtracting
    /// them from the translations of a regular grid of tiles then rounds nothing, and opens no seam.
    pub fn with_instances(
        (vertices, indices): (&[[f64; 3]], &[[u32; 3]]),
        aabbs: &[[[f64; 3]; 2]],
        anchor: DVec3,
        given: Option<DVec3>,
    ) -> Self {
        // Packing refuses what lies beyond, and names it.
        let limit = crate::Triangles::MAX_COORDINATE;
        let all = vertices.iter().chain(aabbs.as_flattened());
        let all: Vec<_> = all.map(|it| it.map(|x| limit.min(x.max(-limit)))).collect();
        let across = |at: usize| [0, 1, 1].map(|corner| (vertices.len() + 2 * at + corner) as u32);
        let indices: Vec<_> = indices.iter().copied().chain((0..aabbs.len()).map(across)).collect();
        let Self { main, others, main_size } = Self::new(&all, &indices, given);

        let size = aabbs.first().map_or(0.0, |&[min, max]| distance(min.into(), max.into()));
        let step = crate::rounding::power_of_two_below(size / 64.0);
        let anchored = |origin: DVec3| {
            let near = anchor + ((origin - anchor) / step).round() * step;
            if origin != DVec3::ZERO && near.is_finite() { near } else { origin }
        };
        Self {
            main: given.unwrap_or(anchored(main)),
            others: others.into_iter().map(anchored).collect(),
            main_size,
        }
    }

    /// The other origins that lie over 1,024 of the main cluster's sizes away. Fine detail in an
    /// ordinary mesh is nearer.
    pub fn far_apart(&self) -> impl Iterator<Item = DVec3> {
        self.others.iter().copied().filter(|&it| distance(it, self.main) > 1024.0 * self.main_size)
    }

    pub fn extend(&mut self, others: impl Iterator<Item = DVec3>) {
        self.others.extend(others);
    }

    /// Whether the mesh stays where it is, and needs no other origin.
    pub fn is_in_place(&self) -> bool {
        self.main == DVec3::ZERO && self.others.is_empty()
    }

    /// Whether the main origin serves every ray.
    pub fn is_single(&self) -> bool {
        self.others.is_empty()
    }

    /// The origin for a ray that starts at `point`.
    pub fn for_point(&self, point: DVec3) -> DVec3 {
        // Rounding a ray by 2^-24 of 16 times its distance from a cluster is within the kernels' bound.
        const MUCH_NEARER: f64 = 16.0;
        let others = self.others.iter().map(|&origin| (distance(origin, point), origin));
        match others.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((to_it, nearest)) if MUCH_NEARER * to_it < distance(self.main, point) => nearest,
            _ => self.main,
        }
    }
}

struct Cluster {
    bounds: Aabb,
    triangles: usize,
    /// The farthest that its origin may lie.
    range: f64,
}

impl Cluster {
    fn is_resolved_from(&self, origin: DVec3) -> bool {
        distance(self.bounds.centre(), origin) <= self.range
    }
}

struct Mesh<'a> {
    vertices: &'a [[f64; 3]],
    indices: &'a [[u32; 3]],
}

impl Mesh<'_> {
    fn main_origin(&self, clusters: &[Cluster]) -> DVec3 {
        let Some(mut main) = clusters.first() else { return DVec3::ZERO };
        // A ground plane loses nothing by giving the origin to the model that stands on it.
        for cluster in clusters {
            let origin = main.bounds.centre();
            if !cluster.is_resolved_from(origin)
                && distance(cluster.bounds.centre(), origin) <= main.bounds.size()
            {
                main = cluster;
            }
        }
        // Callers with a mesh near zero pass their rays unshifted, so it must stay in place.
        // A small detail in a room has the proportions of a house on a map: only units differ.
        const MAP_COORDINATES: f64 = 65536.0;
        let origin = main.bounds.centre();
        let is_on_a_map =
            distance(origin, DVec3::ZERO) > MAP_COORDINATES && !main.is_resolved_from(DVec3::ZERO);
        let whole = clusters.iter().fold(Aabb::EMPTY, |all, it| all.union(it.bounds));
        let is_beyond = |sizes| distance(whole.centre(), DVec3::ZERO) > sizes * whole.size();
        let is_far = is_on_a_map || is_beyond(64.0) || is_beyond(4.0) && !self.fits_f32();
        if is_far { origin } else { DVec3::ZERO }
    }

    fn fits_f32(&self) -> bool {
        let mut used = self.indices.as_flattened().iter().flat_map(|&i| self.vertices[i as usize]);
        used.all(|x| f64::from(x as f32) == x)
    }

    /// The clusters, those with the most triangles first.
    fn clusters(&self) -> Vec<Cluster> {
        const MAX_CLUSTERS: usize = 512;
        let mut clusters = Vec::new();
        let mut queue = VecDeque::from([Cow::Borrowed(self.indices)]);
        while let Some(triangles) = queue.pop_front() {
            let aabbs = triangles.par_iter().with_min_len(1 << 14).map(|&it| self.bounds(it));
            let bounds = aabbs.reduce(|| Aabb::EMPTY, Aabb::union);
            if bounds.size() <= 0.0 {
                continue;
            }
            let has_room = clusters.len() + queue.len() < MAX_CLUSTERS;
            match has_room.then(|| self.split(&triangles, bounds.size())).flatten() {
                Some(parts) => queue.extend(parts.into_iter().map(Cow::Owned)),
                None => clusters.push(self.cluster(&triangles, bounds)),
            }
        }
        clusters.sort_by_key(|it| std::cmp::Reverse((it.triangles, it.bounds.size().to_bits())));
        clusters
    }

    fn cluster(&self, triangles: &[[u32; 3]], bounds: Aabb) -> Cluster {
        let sample = triangles.iter().step_by(triangles.len().div_ceil(1024));
        let mut sizes: Vec<_> = sample.map(|&it| self.bounds(it).size()).collect();
        sizes.sort_by(f64::total_cmp);
        // At this range, rounding is a thousandth of the median triangle.
        let range = 16384.0 * sizes[sizes.len() / 2];
        let range = range.clamp(16.0 * bounds.size(), 1024.0 * bounds.size());
        Cluster { bounds, triangles: triangles.len(), range }
    }

    /// Splits off the small triangles, if they lie in few places.
    fn split(&self, triangles: &[[u32; 3]], size: f64) -> Option<Vec<Vec<[u32; 3]>>> {
        // Each origin may cost a packed scene, and any mesh has tiny triangles here
        // and there. Look for those only where rounding to `f32` could take centimetres.
        const CONTINENT: f64 = 1e6;
        self.split_off(triangles, size, size / 256.0, 32).or_else(|| {
            (size > CONTINENT).then(|| self.split_off(triangles, size, size / 65536.0, 256))?
        })
    }

    /// The clumps of triangles up to the size `small`, and the larger triangles as one more part.
    fn split_off(
        &self,
        triangles: &[[u32; 3]],
        size: f64,
        small: f64,
        max_clumps: usize,
    ) -> Option<Vec<Vec<[u32; 3]>>> {
        // Clumps this small cannot span the whole, so each split makes progress.
        let radius = size / (8 * max_clumps) as f64;
        let (mut large, mut clumps) = (Vec::new(), Vec::<(DVec3, Vec<_>)>::new());
        for &triangle in triangles {
            let bounds = self.bounds(triangle);
            if bounds.size() > small {
                large.push(triangle);
            } else if let Some(near) =
                clumps.iter_mut().find(|(seed, _)| distance(*seed, bounds.min) <= radius)
            {
                near.1.push(triangle);
            } else if clumps.len() < max_clumps {
                clumps.push((bounds.min, vec![triangle]));
            } else {
                return None;
            }
        }
        // Neighbouring clumps are parts of one object.
        let mut parts = Vec::new();
        while let Some((seed, mut part)) = clumps.pop() {
            let mut seeds = vec![seed];
            while let Some(seed) = seeds.pop() {
                for near in clumps.extract_if(.., |it| distance(it.0, seed) <= 3.0 * radius) {
                    seeds.push(near.0);
                    part.extend(near.1);
                }
            }
            parts.push(part);
        }
        (!parts.is_empty()).then(|| parts.into_iter().chain([large]).collect())
    }

    fn bounds(&self, triangle: [u32; 3]) -> Aabb {
        let [a, b, c] = triangle.map(|index| DVec3::from(self.vertices[index as usize]));
        Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
    }
}

#[derive(Clone, Copy)]
struct Aabb {
    min: DVec3,
    max: DVec3,
}

impl Aabb {
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn size(self) -> f64 {
        (self.max - self.min).max_element()
    }

    /// Near the centre, at a round offset from the corner, so that adding it does not round.
    fn centre(self) -> DVec3 {
        let step = crate::rounding::power_of_two_below(self.size() / 64.0).max(f64::MIN_POSITIVE);
        self.min + ((self.max - self.min) / 2.0 / step).floor() * step
    }
}

/// The largest difference on any axis.
fn distance(a: DVec3, b: DVec3) -> f64 {
    (a - b).abs().max_element()
}
