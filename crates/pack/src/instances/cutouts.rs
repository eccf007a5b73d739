//! Alpha masks, and the UVs that map triangles into them.

use crate::bvh::Unit;
use crate::{Error, rounding};
use foldhash::HashMap;
use occlude_shaders::layout::{WRAP_CLAMP, WRAP_MIRROR, WRAP_REPEAT, WRAP_SHIFT};

/// Where a mesh's triangles let rays through.
#[derive(Clone, Copy, Debug)]
pub struct Cutouts<'a> {
    /// The masks that the triangles name. Only those in use are packed, and equal ones once in a scene.
    pub masks: &'a [AlphaMask<'a>],
    /// One for each triangle.
    pub triangles: &'a [Cutout],
}

/// How one triangle is cut out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cutout {
    /// The index of its mask, or `None` if it is opaque. For vertex alphas alone, use one texel of 255.
    pub mask: Option<u32>,
    /// Each vertex's place in the mask, which spans 0 to 1.
    pub uvs: [[f32; 2]; 3],
    /// Each vertex's alpha.
    pub alphas: [u8; 3],
}

impl Cutout {
    /// A triangle that blocks everywhere.
    pub const OPAQUE: Self = Self { mask: None, uvs: [[0.0; 2]; 3], alphas: [u8::MAX; 3] };

    /// A triangle whose mask alone decides.
    pub fn new(mask: u32, uvs: [[f32; 2]; 3]) -> Self {
        Self { mask: Some(mask), uvs, ..Self::OPAQUE }
    }
}

/// An image of alphas, read without filtering.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlphaMask<'a> {
    /// The width and the height.
    pub size: [u32; 2],
    /// Row after row, from v = 0.
    pub texels: &'a [u8],
    /// What lies beyond 0 and 1, along u and along v.
    pub wrap: [Wrap; 2],
    /// A triangle blocks where texel / 255 × vertex alpha / 255 is at least this.
    /// Divide it by the material's alpha factor first.
    pub cutoff: f32,
}

/// What a mask holds beyond its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// Copies of it.
    #[default]
    Repeat,
    /// Its edge.
    Clamp,
    /// Its mirror image and itself in turn.
    Mirror,
}

impl AlphaMask<'_> {
    /// The width and the height, each under its wrap mode.
    pub(crate) fn sides(&self) -> [u32; 2] {
        let mode = |wrap| match wrap {
            Wrap::Repeat => WRAP_REPEAT,
            Wrap::Clamp => WRAP_CLAMP,
            Wrap::Mirror => WRAP_MIRROR,
        };
        [0, 1].map(|side| mode(self.wrap[side]) << WRAP_SHIFT | self.size[side])
    }

    /// The least product of a texel and a vertex alpha that blocks.
    pub(crate) fn threshold(&self) -> f32 {
        const FULL: f64 = 255.0 * 255.0;
        let product = f64::from(self.cutoff.min(2.0)) * FULL;
        // A cutoff of 0.2 means 51 / 255, although the `f32` lies a little above that.
        let is_whole = (product.round() / FULL) as f32 == self.cutoff;
        rounding::up(if is_whole { product.round() } else { product })
    }
}

impl<'a> Cutouts<'a> {
    /// A triangle's mask, unless the triangle blocks everywhere.
    pub(crate) fn mask_of(&self, cutout: &Cutout) -> Option<&'a AlphaMask<'a>> {
        self.masks.get(cutout.mask? as usize).filter(|mask| mask.cutoff > 0.0)
    }

    pub(crate) fn check(&self, mesh: usize, triangles: usize) -> Result<(), Error> {
        if self.triangles.len() != triangles {
            return Err(Error::CutoutCount { mesh, cutouts: self.triangles.len(), triangles });
        }
        for (triangle, cutout) in self.triangles.iter().enumerate() {
            let Some(index) = cutout.mask else { continue };
            let (mask, masks) = (index as usize, self.masks.len());
            let Some(&AlphaMask { size, texels, cutoff, .. }) = self.masks.get(mask) else {
                return Err(Error::MaskOutOfRange { mesh, triangle, mask, masks });
            };
            let fits = size.iter().all(|side| (1..1 << WRAP_SHIFT).contains(side));
            if !fits || size[0].checked_mul(size[1]).map(|it| it as usize) != Some(texels.len()) {
                return Err(Error::MaskSize { mesh, mask, size, texels: texels.len() });
            }
            if cutoff.is_nan() {
                return Err(Error::CutoffNotANumber { mesh, mask });
            }
            if !cutout.uvs.as_flattened().iter().all(|x| x.is_finite()) {
                return Err(Error::UvNotFinite { mesh, triangle, uvs: cutout.uvs });
            }
        }
        Ok(())
    }
}

/// Remembers the addresses of what meshes may share.
#[derive(Default)]
pub(super) struct Writer<'a> {
    /// By where they lie in memory, which spares hashing them again for each mesh.
    seen_texels: HashMap<*const [u8], u32>,
    texels: HashMap<&'a [u8], u32>,
    masks: HashMap<Unit, u32>,
}

impl<'a> Writer<'a> {
    /// Appends a mesh's checked cut-outs. Returns their address, or 0 if all its triangles are opaque.
    pub fn append(&mut self, units: &mut Vec<Unit>, cutouts: Cutouts<'a>) -> u32 {
        if cutouts.triangles.iter().all(|cutout| cutouts.mask_of(cutout).is_none()) {
            return 0;
        }
        let first = units.len();
        units.resize(first + 2 * cutouts.triangles.len(), [0; 4]);
        for (at, cutout) in (first..).step_by(2).zip(cutouts.triangles) {
            if let Some(mask) = cutouts.mask_of(cutout) {
                let [a, b, c] = cutout.uvs.map(|uv| uv.map(f32::to_bits));
                let [first, second, third] = cutout.alphas;
                let alphas = u32::from_le_bytes([first, second, third, 0]);
                units[at] = [a[0], a[1], b[0], b[1]];
                units[at + 1] = [c[0], c[1], self.mask(units, mask), alphas];
            }
        }
        first as u32
    }

    fn mask(&mut self, units: &mut Vec<Unit>, mask: &AlphaMask<'a>) -> u32 {
        let texels = *self.seen_texels.entry(mask.texels).or_insert_with(|| {
            *self.texels.entry(mask.texels).or_insert_with(|| append(units, mask.texels))
        });
        let [width, height] = mask.sides();
        let unit = [width, height, texels, mask.threshold().to_bits()];
        *self.masks.entry(unit).or_insert_with(|| append(units, bytemuck::bytes_of(&unit)))
    }
}

/// Appends bytes as whole units, and returns their address.
fn append(units: &mut Vec<Unit>, bytes: &[u8]) -> u32 {
    let address = units.len();
    units.resize(address + bytes.len().div_ceil(size_of::<Unit>()), [0; 4]);
    bytemuck::cast_slice_mut(&mut units[address..])[..bytes.len()].copy_from_slice(bytes);
    address as u32
}
