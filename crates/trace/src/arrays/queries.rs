//! The queries, from separate arrays of rays to separate arrays of results.

use super::array::{Array, Element, Shape, checked_count};
use crate::error::require;
use crate::limits::RAY_BYTES;
use crate::query::{ClosestSurface, Contains, Count, Occluded, Query, Visible};
use crate::rows;
use crate::tracer::ray_count;
use crate::{Answer, Buffer, CommandList, Error, Tracer};
use bytemuck::{Pod, Zeroable};
use occlude_pack::{Hit, Ray, Storage};
use occlude_shaders::ProgramId::{self, *};
use occlude_shaders::arrays::{FORMAT_BITS, FORMAT_CONSTANT, FORMAT_F64};
use occlude_shaders::layout::TRACE_GROUP;
use std::mem::offset_of;

/// One part of each ray.
#[derive(Clone, Debug)]
pub enum Operand {
    /// Of `f32` or `f64`, which is rounded once.
    Array(Array),
    /// The same for all rays. A limit is the first of the three.
    Constant([f64; 3]),
}

/// Rays whose parts lie in separate arrays.
#[derive(Clone, Debug)]
pub struct Rays {
    /// The axes that all operands have.
    pub shape: Shape,
    /// Their origins, directions, `tmin` and `tmax`.
    pub operands: [Operand; 4],
    /// The scene's local origin as three `f64`, which is subtracted from points before they are rounded.
    pub scene_origin: Option<Buffer>,
}

/// A query, and the packed arrays that it writes. Booleans are bytes, with room up to a multiple of
/// four. A ray that is unfinished counts as blocked, and a point as outside.
#[derive(Clone, Copy, Debug)]
pub enum Results<'a> {
    /// Whether each ray is blocked.
    Occluded(&'a Buffer),
    /// Whether each origin sees the point that stands in for its direction. No limit is read.
    Visible(&'a Buffer),
    /// Whether each origin lies inside. Nothing else is read.
    Contains(&'a Buffer),
    /// The crossings as `u32`, or `UNFINISHED`.
    Count(&'a Buffer),
    /// The `t`, triangle, instance, barycentrics and normal of a [`SurfaceHit`], in that order.
    Closest([&'a Buffer; 5]),
    /// The same as one array of those.
    SurfaceHits(&'a Buffer),
}

/// A closest hit with its normal, 32 bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct SurfaceHit {
    /// A miss has an infinite `t`. An unfinished ray has NaN, and the triangle `UNFINISHED`.
    pub hit: Hit,
    /// The unit normal by the triangle's winding, in world space, or zero for a miss. That of a
    /// mirrored instance keeps to its side of the surface.
    pub normal: [f32; 3],
    /// The instance, 0 in a scene without any, or `u32::MAX` for a miss.
    pub instance: u32,
}

impl Default for SurfaceHit {
    /// A miss.
    fn default() -> Self {
        let hit = Hit { t: f32::INFINITY, triangle: Hit::NO_TRIANGLE, barycentrics: [0.0; 2] };
        Self { hit, normal: [0.0; 3], instance: u32::MAX }
    }
}

impl Answer for SurfaceHit {
    type Raw = Self;

    fn from_raw(raw: Self) -> Option<Self> {
        Option::<Hit>::from_raw(raw.hit).map(|_| raw)
    }
}

/// The push constants of `trace.hlsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Launch {
    strides: [[u32; 4]; 4],
    high_words: [[u32; 2]; 3],
    component_strides: [u32; 2],
    inner_sizes: [u32; 2],
    first_ray: u32,
    ray_count: u32,
    mask: u32,
    formats: u32,
    has_origin: u32,
    is_interleaved: u32,
}

impl Rays {
    /// All the [`Ray`]s of a buffer.
    pub(crate) fn interleaved(rays: &Buffer) -> Result<Self, Error> {
        let (buffer, strides) = (rays.clone(), [0, 0, RAY_BYTES as i64 / 4]);
        let array = Array { buffer, element: Element::F32, first: 0, strides, component_stride: 1 };
        let at = |byte: usize| Operand::Array(Array { first: byte as u64 / 4, ..array.clone() });
        let (origin, direction) = (offset_of!(Ray, origin), offset_of!(Ray, direction));
        let operands = [origin, direction, offset_of!(Ray, tmin), offset_of!(Ray, tmax)].map(at);
        Ok(Self { shape: [1, 1, ray_count(rays)?], operands, scene_origin: None })
    }

    /// The constants that describe the operands, of which the first `points` are points.
    fn launch(&self, points: usize) -> Result<Launch, Error> {
        let mut launch = Launch {
            has_origin: self.scene_origin.is_some().into(),
            inner_sizes: [self.shape[1] as u32, self.shape[2] as u32],
            ..Launch::default()
        };
        for (index, operand) in self.operands.iter().enumerate() {
            let format = match operand {
                Operand::Constant(point) if index < points && self.scene_origin.is_some() => {
                    for (axis, bits) in point.map(f64::to_bits).into_iter().enumerate() {
                        launch.strides[index][axis] = bits as u32;
                        launch.high_words[axis][index] = (bits >> 32) as u32;
                    }
                    FORMAT_CONSTANT | FORMAT_F64
                }
                Operand::Constant(value) => {
                    let [x, y, z] = value.map(|x| x as f32);
                    launch.strides[index] = [x, y, z, 0.0].map(f32::to_bits);
                    FORMAT_CONSTANT
                }
                Operand::Array(array) => {
                    let step = launch.component_strides.get_mut(index);
                    let components = step.map(|step| *step = array.component_stride as u32);
                    let components = components.map_or(1, |()| 3);
                    launch.strides[index] = array.checked_strides(self.shape, components)?;
                    match array.element {
                        Element::F32 => 0,
                        Element::F64 => FORMAT_F64,
                        _ => return Err(Error::InvalidArgument("rays cannot be integers".into())),
                    }
                }
            };
            launch.formats |= format << (FORMAT_BITS * index as u32);
        }
        Ok(launch)
    }
}

impl Tracer {
    /// Adds a query on separate arrays to `list`. The scene must have exact storage.
    pub fn record_arrays(
        &self,
        list: &mut CommandList,
        rays: &Rays,
        results: Results<'_>,
    ) -> Result<(), Error> {
        let program = self.array_program(results)?;
        // Each output, and its bytes for a ray.
        let outputs = match results {
            Results::Occluded(to) | Results::Visible(to) | Results::Contains(to) => vec![(to, 1)],
            Results::Count(counts) => vec![(counts, 4)],
            // The kernel binds both forms, and writes one.
            Results::Closest(to) => {
                to.into_iter().zip([4, 4, 4, 8, 12]).chain([(to[0], 0)]).collect()
            }
            Results::SurfaceHits(hits) => vec![(hits, size_of::<SurfaceHit>() as u32); 6],
        };
        let widest = outputs.iter().map(|(_, bytes)| bytes.div_ceil(4)).fold(1, u32::max);
        let count = checked_count(rays.shape, widest)?;
        // The scene stands in for what the kernel binds and does not read.
        let [origins, directions, tmins, tmaxes] =
            rays.operands.each_ref().map(|operand| match operand {
                Operand::Array(array) => &array.buffer,
                Operand::Constant(_) => self.buffer(),
            });
        let scene_origin = rays.scene_origin.as_ref().unwrap_or(self.buffer());
        require(scene_origin.size() >= size_of::<[f64; 3]>() as u64, || {
            "a local origin is three `f64`".into()
        })?;
        let inputs = [origins, directions, tmins, tmaxes, scene_origin];
        for &(output, bytes) in &outputs {
            let (needed, room) = ((count * u64::from(bytes)).next_multiple_of(4), output.size());
            require(needed <= room, || format!("{needed} bytes of results do not fit {room}"))?;
            output.check_writable(&inputs)?;
        }
        let outputs = outputs.into_iter().map(|(output, _)| output);
        let buffers = Vec::from_iter([self.buffer()].into_iter().chain(inputs).chain(outputs));

        let mut launch = rays.launch(if let Results::Visible(_) = results { 2 } else { 1 })?;
        launch.mask = self.mask();
        launch.is_interleaved = matches!(results, Results::SurfaceHits(_)).into();
        for range in self.device().limits().dispatches(count, TRACE_GROUP) {
            (launch.first_ray, launch.ray_count) =
                (range.start as u32, (range.end - range.start) as u32);
            let groups = rows::groups(self.device(), program, launch.ray_count);
            // SAFETY: the program suits the scene, every array was checked against the shape, and
            // the kernel takes any bits as a ray.
            unsafe { list.dispatch(program, &buffers, &launch, groups) };
        }
        Ok(())
    }

    fn array_program(&self, results: Results<'_>) -> Result<ProgramId, Error> {
        /// `programs` are for a mesh and for instances. They need of a scene what `Q` does.
        fn choose<Q: Query>(tracer: &Tracer, programs: [ProgramId; 2]) -> Result<ProgramId, Error> {
            tracer.program::<Q>().map(|_| tracer.choose(programs))
        }
        require(self.options().storage == Storage::Exact, || {
            "queries on arrays need a scene in exact storage".into()
        })?;
        match results {
            Results::Occluded(_) => choose::<Occluded>(self, [ArrayOccluded, ArrayInstanced]),
            Results::Visible(_) => choose::<Visible>(self, [ArrayVisible, ArrayInstancedVisible]),
            Results::Contains(_) => {
                choose::<Contains>(self, [ArrayContains, ArrayInstancedContains])
            }
            Results::Count(_) => choose::<Count>(self, [ArrayCount, ArrayInstancedCount]),
            Results::Closest(_) | Results::SurfaceHits(_) => self.program::<ClosestSurface>(),
        }
    }
}
