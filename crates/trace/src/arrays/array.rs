//! A strided array in a buffer, and packing it.

use crate::error::{require, within};
use crate::{Buffer, CommandList, Device, Error};
use bytemuck::{Pod, Zeroable};
use occlude_shaders::ProgramId::ArrayGather;
use occlude_shaders::arrays::GATHER_GROUP;

/// The sizes of three axes, outermost first. Results are packed in row-major order.
pub type Shape = [u64; 3];

/// The type of an array's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `i32` or `u32`.
    Int32,
    /// `i64` or `u64`.
    Int64,
}

impl Element {
    /// Its size.
    pub fn bytes(self) -> u64 {
        match self {
            Self::F32 | Self::Int32 => 4,
            Self::F64 | Self::Int64 => 8,
        }
    }
}

/// Numbers or vectors along the axes of a [`Shape`]. Places and steps count elements.
#[derive(Clone, Debug)]
pub struct Array {
    /// It holds every element.
    pub buffer: Buffer,
    /// Their type.
    pub element: Element,
    /// The place of the first.
    pub first: u64,
    /// The step along each axis. It may be negative, or zero to broadcast.
    pub strides: [i64; 3],
    /// The step from one component of a vector to the next.
    pub component_stride: i64,
}

/// The push constants of `gather.hlsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Launch {
    strides: [u32; 4],
    inner_sizes: [u32; 2],
    first_element: u32,
    last_element: u32,
    source_words: u32,
    packed_words: u32,
    unused: [u32; 2],
}

/// The numbers of an array, along its own axes.
#[derive(Clone, Debug)]
pub struct Table {
    /// Its `component_stride` is not read.
    pub array: Array,
    /// `[n, 1, 3]` for vertices or faces, and `[n, 3, 4]` or `[n, 4, 4]` for transforms.
    pub shape: Shape,
}

impl Table {
    /// Integers are packed into 32 bits.
    fn packed_words(&self) -> u32 {
        if self.array.element == Element::F64 { 2 } else { 1 }
    }

    /// A packed copy, in `room` if that has its size. An integer that is negative or does not fit
    /// becomes 2^31 or more, which is out of range as an index.
    pub(super) fn record_gather(
        &self,
        device: &Device,
        list: &mut CommandList,
        room: Option<&Buffer>,
    ) -> Result<Buffer, Error> {
        let (Self { array, shape }, packed_words) = (self, self.packed_words());
        let (count, strides) =
            (checked_count(*shape, packed_words)?, array.checked_strides(*shape, 1)?);
        let bytes = 4 * u64::from(packed_words) * count;
        within("bytes in an array", bytes.max(array.buffer.size()), device.limits().storage_bytes)?;
        let room = room.filter(|it| it.size() == bytes && !it.overlaps(&array.buffer));
        let packed = room.cloned().map_or_else(|| device.buffer(bytes), Ok)?.read_only();
        for range in device.limits().dispatches(count, GATHER_GROUP) {
            let launch = Launch {
                strides,
                inner_sizes: [shape[1] as u32, shape[2] as u32],
                first_element: range.start as u32,
                last_element: range.end as u32 - 1,
                source_words: array.element.bytes() as u32 / 4,
                packed_words,
                unused: [0; 2],
            };
            let groups = ((range.end - range.start) as u32).div_ceil(GATHER_GROUP);
            // SAFETY: both buffers were checked against the shape.
            unsafe { list.dispatch(ArrayGather, &[&array.buffer, &packed], &launch, groups) };
        }
        Ok(packed)
    }
}

impl Array {
    /// The steps and the first place as `strides.hlsli` takes them, if all elements lie in the buffer.
    pub(super) fn checked_strides(&self, shape: Shape, components: u64) -> Result<[u32; 4], Error> {
        let axes = shape.into_iter().zip(self.strides).chain([(components, self.component_stride)]);
        let (mut least, mut most) = (i128::from(self.first), i128::from(self.first));
        for (size, stride) in axes.filter(|_| !shape.contains(&0)) {
            *if stride < 0 { &mut least } else { &mut most } +=
                i128::from(size - 1) * i128::from(stride);
        }
        let elements = self.buffer.size() / self.element.bytes();
        require(shape.contains(&0) || least >= 0 && most < elements.into(), || {
            format!("an array reaches from element {least} to {most}, in a buffer of {elements}")
        })?;
        within("bytes in an array", self.buffer.size(), 4 * u64::from(u32::MAX))?;
        let [outer, middle, inner] = self.strides.map(|stride| stride as u32);
        Ok([outer, middle, inner, self.first as u32])
    }
}

/// The number of items, if a kernel can address `words` words for each, with a workgroup to spare.
pub(super) fn checked_count(shape: Shape, words: u32) -> Result<u64, Error> {
    let count = shape.into_iter().fold(1, u64::saturating_mul);
    within("items in one call", count, (u32::MAX - GATHER_GROUP) / words).map(|()| count)
}
