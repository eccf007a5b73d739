//! Checks a mesh's cut-outs against the caller's.

use super::ValidationError::{self, *};
use super::decode::Units;
use crate::Geometry;
use foldhash::HashSet;

/// The addresses of the texels that were found equal to those at a place in memory.
pub(super) type KnownTexels = HashSet<(u32, *const [u8])>;

/// `address` is 0 or that of the mesh's cut-outs in the scene's `units`.
pub(super) fn check(
    units: Units,
    address: u32,
    mesh: &Geometry,
    known: &mut KnownTexels,
) -> Result<(), ValidationError> {
    for triangle in 0..mesh.triangles.len() {
        let [[u0, v0, u1, v1], [u2, v2, mask_address, alphas]] = match address {
            0 => [[0; 4]; 2],
            _ => units.read("cut-out", i64::from(address) + 2 * triangle as i64)?,
        };
        let expected = mesh.cutouts.and_then(|cutouts| {
            let cutout = cutouts.triangles.get(triangle)?;
            Some((cutout, cutouts.mask_of(cutout)?))
        });
        let is_right = match expected {
            Some((cutout, mask)) if mask_address != 0 => {
                let [[width, height, texels, threshold]] =
                    units.read("alpha mask", mask_address.into())?;
                [[u0, v0], [u1, v1], [u2, v2]] == cutout.uvs.map(|uv| uv.map(f32::to_bits))
                    && alphas.to_le_bytes()[..3] == cutout.alphas
                    && [width, height] == mask.sides()
                    && threshold == mask.threshold().to_bits()
                    && (!known.insert((texels, mask.texels))
                        || units
                            .skip_to("texel", texels)?
                            .0
                            .as_flattened()
                            .starts_with(mask.texels))
            }
            _ => expected.is_none() && mask_address == 0,
        };
        is_right.then_some(()).ok_or(WrongCutout(triangle))?;
    }
    Ok(())
}
