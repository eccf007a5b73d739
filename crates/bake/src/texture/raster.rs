//! Which places on which triangles an image's texels stand for.

use crate::geometry::{Triangle, area, bounds, closest_weights, interpolate};
use glam::{DVec2, DVec3, Vec2};
use std::f64::consts::FRAC_1_SQRT_2;

/// The rows that are rasterized together.
pub const BAND: u32 = 16;
/// A triangle that reaches this far across the UV square only repeats a texture.
pub const MOST_TILES: f32 = 4.0;

/// A triangle in an image, measured in texels.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub triangle: u32,
    /// The part that it belongs to or is a copy of, and which of the copies it is in.
    pub part: u32,
    pub copy: u32,
    corners: Triangle,
}

/// A place that a texel stands for.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub texel: u32,
    /// How far outside the triangle the texel's centre lies. It is negative for one inside.
    pub distance: f32,
    pub footprint: u32,
    pub barycentrics: [f32; 2],
}

/// Footprints, sorted into the bands of an image.
pub struct Raster {
    pub footprints: Vec<Footprint>,
    bands: Vec<Vec<u32>>,
    size: u32,
}

pub fn flat(uvs: [[f32; 2]; 3]) -> Triangle {
    uvs.map(|uv| Vec2::from(uv).as_dvec2().extend(0.0))
}

impl Raster {
    pub fn new(size: u32) -> Self {
        Self { footprints: Vec::new(), bands: vec![Vec::new(); size.div_ceil(BAND) as usize], size }
    }

    /// Adds a triangle wherever a repeating sampler puts it.
    pub fn add(&mut self, triangle: u32, part: u32, copy: u32, uvs: [[f32; 2]; 3]) {
        let (size, uvs) = (f64::from(self.size), flat(uvs));
        let Some([min, max]) = bounds(uvs).filter(|_| area(uvs) > 0.0) else { return };
        // UVs that pass the border by under half a texel do not wrap.
        let (middle, slack) = (min.midpoint(max), 0.5 / size);
        let [first, last] = [(min + slack).min(middle), (max - slack).max(middle)]
            .map(|at| at.floor().as_i64vec3());
        for (u, v) in (first.x..=last.x).flat_map(|u| (first.y..=last.y).map(move |v| (u, v))) {
            let tile = DVec3::new(u as f64, v as f64, 0.0);
            let rows = self.span([min, max].map(|at| (at.y - tile.y) * size));
            for band in
                &mut self.bands[(rows.start / BAND) as usize..rows.end.div_ceil(BAND) as usize]
            {
                band.push(self.footprints.len() as u32);
            }
            let corners = uvs.map(|uv| (uv - tile) * size);
            self.footprints.push(Footprint { triangle, part, copy, corners });
        }
    }

    pub fn band_count(&self) -> u32 {
        self.bands.len() as u32
    }

    /// A band's fragments, in the order of texels and then of copies. A texel has one for each
    /// triangle that covers its centre or, failing that, for the nearest one that touches it.
    pub fn fragments(&self, band: u32) -> Vec<Fragment> {
        let mut found = Vec::new();
        for &footprint in &self.bands[band as usize] {
            self.scan(footprint, band, &mut found);
        }
        let copy = |fragment: &Fragment| self.footprints[fragment.footprint as usize].copy;
        let rank =
            |f: &Fragment| (f.texel, f.distance >= 0.0, f.distance.max(0.0).to_bits(), copy(f));
        found.sort_by_key(rank);
        found.dedup_by(|later, first| later.texel == first.texel && later.distance >= 0.0);
        found
    }

    fn scan(&self, footprint: u32, band: u32, found: &mut Vec<Fragment>) {
        let corners = self.footprints[footprint as usize].corners;
        let [min, max] = bounds(corners).unwrap_or_default();
        let at = corners.map(DVec3::truncate);
        let edges = [0, 1, 2].map(|k| at[(k + 2) % 3] - at[(k + 1) % 3]);
        let twice_area = edges[0].perp_dot(edges[1]);
        let heights = twice_area.abs() / DVec3::from(edges.map(DVec2::length));
        let rows = self.span([min.y, max.y]);
        for y in rows.start.max(band * BAND)..rows.end.min((band + 1) * BAND) {
            for x in self.span([min.x, max.x]) {
                let centre = DVec2::new(x.into(), y.into()) + 0.5;
                let areas = [0, 1, 2].map(|k| edges[k].perp_dot(centre - at[(k + 1) % 3]));
                let mut weights = DVec3::from(areas) / twice_area;
                // A centre on a shared edge is inside neither triangle, so it is no overlap.
                let mut distance = 1e-6 - (weights * heights).min_element();
                if (0.0..FRAC_1_SQRT_2).contains(&distance) {
                    weights = closest_weights(corners, centre.extend(0.0));
                    distance = interpolate(corners, weights).truncate().distance(centre);
                    // On the very edge, a sample would lie in the plane of the next face.
                    weights = weights
                        .lerp(DVec3::splat(1.0 / 3.0), (0.1 / heights.max_element()).min(0.1));
                }
                if distance < FRAC_1_SQRT_2 {
                    let barycentrics = [weights.y as f32, weights.z as f32];
                    let (texel, distance) = (y * self.size + x, distance as f32);
                    found.push(Fragment { texel, distance, footprint, barycentrics });
                }
            }
        }
    }

    /// The rows or columns that an interval touches.
    fn span(&self, [from, to]: [f64; 2]) -> std::ops::Range<u32> {
        (from as u32).min(self.size)..(to.ceil() as u32).min(self.size)
    }
}
