//! A mesh's vertices or the instances' transforms: as they were given, and in `f32` about a local
//! origin that the device chooses.

use super::array::{Element, Table};
use crate::build::scratch;
use crate::error::require;
use crate::{Buffer, CommandList, Device, Error};
use bytemuck::{Pod, Zeroable};
use occlude_shaders::ProgramId::{self, *};
use occlude_shaders::arrays::{FRAME_WORDS, GATHER_GROUP};

/// How far a matrix's last row may lie from 0, 0, 0, 1. An inverse is affine only to its rounding.
pub const AFFINE_TOLERANCE: f32 = 1e-4;

/// The push constants of `positions.hlsli`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Launch {
    first_item: u32,
    end_item: u32,
    vertex_count: u32,
    words: u32,
    rows: u32,
    affine_tolerance: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// The vertices of a scene that is one mesh. In `f32`, they have no digits that an origin could save.
    Lone,
    /// The vertices of a mesh among instances.
    Nested,
    Transforms,
}

#[derive(Clone, Debug)]
pub(super) struct Positions {
    role: Role,
    count: u32,
    pub is_f64: bool,
    /// Of a matrix, or 1.
    rows: u32,
    given: Buffer,
    /// What the builder reads.
    pub localized: Buffer,
    /// The local origin, and what the kernels know of it.
    pub frame: Buffer,
}

impl Positions {
    /// Copies a table, and reuses the buffers of `earlier`. With `keeps_earlier`, the copy gets a new
    /// buffer, so that a failed update can go back to the old one.
    pub fn record(
        device: &Device,
        list: &mut CommandList,
        (role, table): (Role, &Table),
        earlier: Option<&Self>,
        keeps_earlier: bool,
    ) -> Result<Self, Error> {
        let [count, rows, columns] = table.shape;
        let fits = match role {
            Role::Transforms => matches!([rows, columns], [3 | 4, 4]),
            _ => [rows, columns] == [1, 3],
        };
        require(fits && earlier.is_none_or(|it| count == it.count.into()), || {
            format!("the positions cannot have the shape {:?}", table.shape)
        })?;
        let is_f64 = table.array.element == Element::F64;
        require(is_f64 || table.array.element == Element::F32, || {
            "positions cannot be integers".into()
        })?;
        let room = earlier.filter(|_| !keeps_earlier).map(|it| &it.given);
        let (given, count) = (table.record_gather(device, list, room)?, count as u32);
        let is_in_place = role == Role::Lone && !is_f64;
        let localized = match earlier {
            _ if is_in_place => given.clone(),
            Some(earlier) if !earlier.is_in_place() => earlier.localized.clone(),
            _ => scratch(device, count, 4 * rows.min(3) * columns)?
                .slice(0..4 * rows.min(3) * columns * u64::from(count))?,
        };
        let frame = match earlier {
            Some(earlier) => earlier.frame.clone(),
            None => scratch(device, FRAME_WORDS, 4).inspect(|frame| list.clear(frame))?,
        };
        Ok(Self { role, count, is_f64, rows: rows as u32, given, localized, frame })
    }

    /// Whether the builder reads them as they were given, so that the frame means nothing.
    pub fn is_in_place(&self) -> bool {
        self.role == Role::Lone && !self.is_f64
    }

    /// Chooses the origin, and rounds the positions about it.
    ///
    /// # Safety
    /// `tables` are a mesh's indices, or the instances and their shapes, for so many primitives.
    pub unsafe fn record_localize(
        &self,
        device: &Device,
        list: &mut CommandList,
        (tables, primitives): (&[&Buffer], u32),
    ) {
        let [origin, localize, _] = self.programs();
        if !self.is_in_place() {
            let buffers = [&[&self.frame, &self.given], tables].concat();
            // SAFETY: the caller's promise, and the kernels check each index.
            unsafe {
                list.dispatch(origin, &buffers, &self.launch(0, primitives), 1);
                self.run(
                    device,
                    list,
                    localize,
                    self.count,
                    &[&buffers[..], &[&self.localized]].concat(),
                );
            }
        }
    }

    /// Limits how far from zero the next [`Positions::record_localize`] may put the origin. Transforms
    /// that are not checked need it, or an instance near zero could lose its precision.
    ///
    /// # Safety
    /// `tables` are the instances and their shapes.
    pub unsafe fn record_limit(&self, device: &Device, list: &mut CommandList, tables: &[&Buffer]) {
        let buffers = [&[&self.frame, &self.given], tables].concat();
        // SAFETY: the caller's promise.
        unsafe { self.run(device, list, ArrayOriginLimit, self.count, &buffers) };
    }

    /// Looks for parts too far from the origin. If there is one, `scene` answers nothing until its
    /// next build or refit.
    ///
    /// # Safety
    /// As for [`Positions::record_localize`].
    pub unsafe fn record_check(
        &self,
        device: &Device,
        list: &mut CommandList,
        (tables, primitives): (&[&Buffer], u32),
        scene: &Buffer,
    ) {
        let buffers = [&[&self.frame, &self.given], tables, &[scene]].concat();
        // SAFETY: the caller's promise. A scene is sound with any lower bound on its iterations.
        unsafe { self.run(device, list, self.programs()[2], primitives, &buffers) };
    }

    /// The numbers as they were given, less any fourth row.
    pub fn download(&self, device: &Device) -> Result<Vec<f64>, Error> {
        let numbers = match self.is_f64 {
            true => device.download::<f64>(&self.given)?,
            false => device.download::<f32>(&self.given)?.into_iter().map(f64::from).collect(),
        };
        Ok(match self.rows {
            4 => numbers.chunks(16).flat_map(|matrix| &matrix[..12]).copied().collect(),
            _ => numbers,
        })
    }

    fn programs(&self) -> [ProgramId; 3] {
        match self.role {
            Role::Transforms => [ArrayTransformOrigin, ArrayTransforms, ArrayFarInstances],
            _ => [ArrayVertexOrigin, ArrayVertices, ArrayFarTriangles],
        }
    }

    fn launch(&self, first_item: u32, end_item: u32) -> Launch {
        Launch {
            first_item,
            // Faces without vertices have nothing to read.
            end_item: if self.count == 0 { first_item } else { end_item },
            vertex_count: self.count,
            words: 1 + u32::from(self.is_f64),
            rows: self.rows,
            affine_tolerance: AFFINE_TOLERANCE,
        }
    }

    /// # Safety
    /// These are the program's bindings, and they hold so many items.
    unsafe fn run(
        &self,
        device: &Device,
        list: &mut CommandList,
        program: ProgramId,
        items: u32,
        buffers: &[&Buffer],
    ) {
        for range in device.limits().dispatches(items.into(), GATHER_GROUP) {
            let (first, end) = (range.start as u32, range.end as u32);
            let groups = (end - first).div_ceil(GATHER_GROUP);
            // SAFETY: the caller's promise.
            unsafe { list.dispatch(program, buffers, &self.launch(first, end), groups) };
        }
    }
}
