//! Which parts have UVs that can hold a bake, and which of them can share an image.

use super::raster::{MOST_TILES, Raster, flat};
use crate::error::require;
use crate::geometry::{area, bounds};
use crate::{Error, Surface};
use rayon::prelude::*;
use std::ops::Range;

/// The side of the image in which overlaps between parts are sought.
const COARSE: u32 = 256;
/// Mirrored halves stack two or four deep. A part that stacks deeper is not tried.
const MOST_LAYERS: f64 = 8.0;

/// The UVs to bake into.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    /// The side of each image in texels, up to 16,384.
    pub size: u32,
    /// For each triangle that has them. 0, 0 is the top left corner, and the image repeats.
    pub uvs: &'a [Option<[[f32; 2]; 3]>],
    /// The runs of triangles that can each be given an image.
    pub parts: &'a [Part],
    /// Whether all must go into one image. Otherwise parts that overlap get different ones.
    pub is_one_image: bool,
}

/// Triangles that share an image.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Their indices.
    pub triangles: Range<usize>,
    /// The first part that is an instance of the same mesh, if it is not this one.
    pub copy_of: Option<usize>,
}

/// What became of a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// It was baked.
    Baked {
        /// The index of its image.
        image: usize,
        /// The share of its texels that several faces lie on. They get the most open one's value.
        overlap: f64,
        /// How many of its triangles have no UVs, and were left out.
        without_uvs: usize,
    },
    /// It has no UVs.
    NoUvs,
    /// Most of it has no area in the layout, as when UVs only pick colours from a palette.
    Collapsed,
    /// Faces that are lit differently lie on the same texels.
    Overlapping,
}

impl Outcome {
    /// The index of the part's image, if it has one.
    pub fn image(&self) -> Option<usize> {
        if let Self::Baked { image, .. } = *self { Some(image) } else { None }
    }
}

impl Layout<'_> {
    const MAX_SIZE: u32 = 1 << 14;

    pub(super) fn check(&self, surface: &Surface) -> Result<(), Error> {
        require((1..=Self::MAX_SIZE).contains(&self.size), || {
            format!("a texture's side must be from 1 to {} texels", Self::MAX_SIZE)
        })?;
        let count = surface.own_triangles;
        require(self.uvs.len() == count, || {
            format!("{} triangles have UVs, of {count}", self.uvs.len())
        })?;
        let is_sound = |(index, part): (usize, &Part)| {
            let is_original = |first: usize| first < index && self.parts[first].copy_of.is_none();
            part.triangles.end <= count && part.copy_of.is_none_or(is_original)
        };
        require(self.parts.iter().enumerate().all(is_sound), || {
            "a part must lie in the mesh, and be a copy only of an earlier original".into()
        })
    }

    /// A part's triangles that have finite UVs.
    pub(super) fn mapped(&self, part: usize) -> impl Iterator<Item = (u32, [[f32; 2]; 3])> {
        let finite = |uvs: &[[f32; 2]; 3]| uvs.as_flattened().iter().all(|x| x.is_finite());
        let triangles = self.parts[part].triangles.clone();
        triangles.filter_map(move |at| Some((at as u32, self.uvs[at].filter(finite)?)))
    }

    /// Each part's outcome, as far as it is known before baking.
    pub(super) fn plan(&self, surface: &Surface) -> Vec<Outcome> {
        let mut images: Vec<Vec<bool>> = Vec::new();
        let mut outcomes = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let mut assign = |texels: Vec<u32>| {
                let has_room = |taken: &Vec<bool>| {
                    let common = texels.iter().filter(|&&texel| taken[texel as usize]).count();
                    self.is_one_image || common <= texels.len() / 200
                };
                let image = images.iter().position(has_room).unwrap_or(images.len());
                images.resize(images.len().max(image + 1), vec![false; (COARSE * COARSE) as usize]);
                texels.iter().for_each(|&texel| images[image][texel as usize] = true);
                let without_uvs = part.triangles.len() - self.mapped(index).count();
                Outcome::Baked { image, overlap: 0.0, without_uvs }
            };
            outcomes.push(match part.copy_of {
                Some(original) => outcomes[original],
                None => self.coarse_texels(surface, index).map_or_else(|unfit| unfit, &mut assign),
            });
        }
        outcomes
    }

    /// The texels of a small image that a part covers, or why it is unfit.
    fn coarse_texels(&self, surface: &Surface, part: usize) -> Result<Vec<u32>, Outcome> {
        let (mut uv_area, mut spread_out, mut collapsed, mut widest) = (0.0, 0.0, 0.0, 0f64);
        for (triangle, uvs) in self.mapped(part) {
            let (in_layout, in_space) = (area(flat(uvs)), area(surface.triangle(triangle)));
            let [min, max] = bounds(flat(uvs)).unwrap_or_default();
            uv_area += in_layout;
            *if in_layout > 1e-14 { &mut spread_out } else { &mut collapsed } += in_space;
            widest = widest.max((max - min).max_element());
        }
        if self.mapped(part).next().is_none() {
            return Err(Outcome::NoUvs);
        } else if collapsed > spread_out {
            return Err(Outcome::Collapsed);
        } else if uv_area > MOST_LAYERS || widest > MOST_TILES.into() {
            return Err(Outcome::Overlapping);
        }
        let mut raster = Raster::new(COARSE);
        self.mapped(part).for_each(|(triangle, uvs)| raster.add(triangle, 0, 0, uvs));
        let bands = (0..raster.band_count()).into_par_iter();
        let mut touched: Vec<_> = bands.flat_map_iter(|band| raster.fragments(band)).collect();
        touched.dedup_by_key(|fragment| fragment.texel);
        if uv_area * f64::from(COARSE * COARSE) > MOST_LAYERS * touched.len() as f64 {
            return Err(Outcome::Overlapping);
        }
        Ok(touched.iter().filter(|fragment| fragment.distance < 0.0).map(|f| f.texel).collect())
    }
}
