//! What an assembly's cut-outs let through, judged on the CPU.

use super::{Assembly, Flattened};
use crate::{AlphaMask, Cutout, Wrap};
use glam::Vec2;
use std::sync::Arc;

/// An [`AlphaMask`] that owns its texels. Clones share them.
#[derive(Clone, Debug)]
pub struct Mask {
    size: [u32; 2],
    texels: Arc<[u8]>,
    /// The least and the greatest texel.
    range: [u8; 2],
    /// As [`AlphaMask::wrap`].
    pub wrap: [Wrap; 2],
    /// As [`AlphaMask::cutoff`].
    pub cutoff: f32,
}

/// Where a triangle blocks rays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opacity {
    /// Everywhere.
    Opaque,
    /// Where the alpha test says so.
    Masked,
    /// Nowhere, as glass does.
    Clear,
}

impl Mask {
    /// A mask that repeats, and blocks from one half.
    pub fn new(size: [u32; 2], texels: Vec<u8>) -> Self {
        let range = texels.iter().fold([u8::MAX, 0], |[min, max], &it| [min.min(it), max.max(it)]);
        Self { size, texels: texels.into(), range, wrap: [Wrap::Repeat; 2], cutoff: 0.5 }
    }

    /// One opaque texel, for vertex alphas alone.
    pub fn plain() -> Self {
        Self::new([1, 1], vec![u8::MAX])
    }

    /// Whether all its texels are equal, so that UVs do not matter.
    pub fn is_uniform(&self) -> bool {
        self.range[0] == self.range[1]
    }

    /// Where a triangle with these vertex alphas blocks, whatever its UVs.
    pub fn opacity(&self, [a, b, c]: [u8; 3]) -> Opacity {
        let threshold = self.view().threshold();
        let blocks = |texel: u8, alpha: u8| f32::from(texel) * f32::from(alpha) >= threshold;
        if blocks(self.range[0], a.min(b).min(c)) {
            Opacity::Opaque
        } else if blocks(self.range[1], a.max(b).max(c)) {
            Opacity::Masked
        } else {
            Opacity::Clear
        }
    }

    fn view(&self) -> AlphaMask<'_> {
        AlphaMask { size: self.size, texels: &self.texels, wrap: self.wrap, cutoff: self.cutoff }
    }

    /// The alpha test of `cutouts.hlsli`.
    fn blocks(&self, cutout: &Cutout, [u, v]: [f32; 2]) -> bool {
        let [a, b, c] = cutout.uvs.map(Vec2::from);
        let uv = a + u * (b - a) + v * (c - a);
        let [x, y] = [0, 1].map(|side| {
            let wrapped = match self.wrap[side] {
                Wrap::Repeat => uv[side].rem_euclid(1.0),
                Wrap::Clamp => uv[side],
                Wrap::Mirror => 1.0 - (uv[side].rem_euclid(2.0) - 1.0).abs(),
            };
            ((wrapped * self.size[side] as f32) as usize).min(self.size[side] as usize - 1)
        });
        let [a, b, c] = cutout.alphas.map(f32::from);
        let texel = f32::from(self.texels[y * self.size[0] as usize + x]);
        texel * (a + u * (b - a) + v * (c - a)) >= self.view().threshold()
    }
}

impl Assembly<'_> {
    pub(super) fn alpha_masks(&self) -> Vec<AlphaMask<'_>> {
        self.masks.iter().map(Mask::view).collect()
    }

    pub(super) fn opacity(&self, cutout: &Cutout) -> Opacity {
        cutout.mask.map_or(Opacity::Opaque, |mask| self.masks[mask as usize].opacity(cutout.alphas))
    }
}

impl Flattened<'_> {
    /// Where a triangle of the [merged mesh](Flattened::merged) blocks rays.
    pub fn opacity(&self, triangle: u32) -> Opacity {
        let cutout = self.merged().cutouts.get(triangle as usize);
        cutout.map_or(Opacity::Opaque, |cutout| self.assembly.opacity(cutout))
    }

    /// Whether rays pass through a place on a triangle of the merged mesh.
    pub fn is_hole(&self, triangle: u32, barycentrics: [f32; 2]) -> bool {
        match self.merged().cutouts.get(triangle as usize) {
            Some(cutout @ &Cutout { mask: Some(mask), .. }) => {
                !self.assembly.masks[mask as usize].blocks(cutout, barycentrics)
            }
            _ => false,
        }
    }
}
