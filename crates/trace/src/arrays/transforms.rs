//! Packing a strided array of transforms.

use super::array::{Array, Element, checked_count};
use crate::error::require;
use crate::{Buffer, CommandList, Device, Error};
use bytemuck::{Pod, Zeroable};
use occlude_pack::Transform;
use occlude_shaders::ProgramId::ArrayTransforms;
use occlude_shaders::arrays::GATHER_GROUP;

/// How far a matrix's last row may lie from 0, 0, 0, 1. An inverse is affine only to its rounding.
pub const AFFINE_TOLERANCE: f32 = 1e-4;

/// The push constants of `transforms.hlsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Launch {
    strides: [u32; 4],
    scene_origin: [f64; 3],
    first_row: u32,
    last_row: u32,
    is_square: u32,
    affine_tolerance: f32,
    unused: [u32; 2],
}

impl Array {
    /// Adds two packed copies of `f32` matrices to `list`: `given` as they are, and `localized` about
    /// `scene_origin`. There is a matrix for each [`Transform`] of `localized`.
    ///
    /// With `is_square`, one whose fourth row is not affine gets a NaN, which a build then refuses.
    pub fn record_transforms(
        &self,
        device: &Device,
        list: &mut CommandList,
        is_square: bool,
        scene_origin: [f64; 3],
        [given, localized]: [&Buffer; 2],
    ) -> Result<(), Error> {
        require(self.element == Element::F32, || "the transforms must be `f32`".into())?;
        let count = localized.size() / size_of::<Transform>() as u64;
        let given = given.slice(0..localized.size())?;
        given.check_writable(&[&self.buffer, localized])?;
        localized.check_writable(&[&self.buffer])?;
        let mut launch = Launch {
            strides: self.checked_strides([count, 3 + u64::from(is_square), 4], 1)?,
            scene_origin,
            is_square: is_square.into(),
            affine_tolerance: AFFINE_TOLERANCE,
            ..Launch::default()
        };
        for rows in device.limits().dispatches(checked_count([count, 3, 1], 4)?, GATHER_GROUP) {
            (launch.first_row, launch.last_row) = (rows.start as u32, rows.end as u32 - 1);
            let groups = ((rows.end - rows.start) as u32).div_ceil(GATHER_GROUP);
            let buffers = [&self.buffer, &given, localized];
            // SAFETY: all three buffers were checked against the number of matrices.
            unsafe { list.dispatch(ArrayTransforms, &buffers, &launch, groups) };
        }
        Ok(())
    }
}
