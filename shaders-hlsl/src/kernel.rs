//! The table of flat kernels, which test every triangle in order.

use crate::layout::{FLAT_CBUFFER_ROWS, FLAT_GROUP_SIDE, FLAT_MAX_PACKETS, FLAT_WIDE_GROUP_SIDE};
use std::fmt;

/// The triangle tests. Test `some-name` is `occlude_flat_some_name` in `flat/some_name.hlsli`.
const TESTS: [(&str, Record, &[Precision]); 5] = [
    ("barycentric", Record::Edges, FLOATS),
    ("unit", Record::Planes, FLOATS),
    ("planes", Record::Planes, FLOATS),
    ("planes-sign", Record::Planes, FLOATS),
    ("watertight", Record::Vertices, &[Precision::F32, Precision::Q16, Precision::Q10]),
];

const FLOATS: &[Precision] = &[Precision::F32, Precision::F16];

/// What is stored for a triangle, as three rows of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Record {
    /// One vertex and the two edges that leave it.
    Edges,
    /// Three planes, whose values at a point are its barycentrics `u` and `v` and its height.
    /// They are also the rows of the map that takes the triangle to the unit triangle.
    Planes,
    /// The three vertices.
    Vertices,
}

/// How many triangles a packet holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lanes {
    /// One.
    X1 = 1,
    /// Four, with the same number of each side by side.
    X4 = 4,
}

/// How a number is stored. The arithmetic is always `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// A 32-bit float.
    F32,
    /// A 16-bit float.
    F16,
    /// A 16-bit step on a grid that all vertices share.
    Q16,
    /// A vertex on such a grid in 32 bits: 10 for x, and 11 each for y and z.
    Q10,
}

/// The kind of buffer that packets are read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fetch {
    /// A uniform buffer.
    Cbuffer,
    /// A uniform texel buffer.
    Tbuffer,
    /// A storage buffer.
    Storage,
}

/// The format of a tbuffer's view. Every Vulkan device has all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Texel {
    Rgba32Float,
    Rgba16Float,
    Rgba16Uint,
    Rgba32Uint,
    R32Uint,
}

/// Everything that decides the packed bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// What is stored for a triangle.
    pub record: Record,
    /// How many triangles a packet holds.
    pub lanes: Lanes,
    /// How a number is stored.
    pub precision: Precision,
    /// The kind of buffer. A cbuffer pads each packet to a multiple of 16 bytes.
    pub fetch: Fetch,
}

/// A triangle test over a layout. It displays as its name, such as `unit-x4-f16-tbuffer`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// The test's name.
    pub test: String,
    /// The bytes that it reads.
    pub layout: Layout,
}

impl Record {
    /// Every record.
    pub const ALL: [Self; 3] = [Self::Edges, Self::Planes, Self::Vertices];

    /// The numbers in each of the three rows.
    pub fn row_length(self) -> usize {
        if self == Self::Planes { 4 } else { 3 }
    }
}

impl Layout {
    /// The format to view the bytes in, where they are read from a tbuffer.
    pub fn texel(&self) -> Texel {
        match (self.precision, self.lanes) {
            (Precision::F32, _) => Texel::Rgba32Float,
            (Precision::F16, _) => Texel::Rgba16Float,
            (Precision::Q16, _) => Texel::Rgba16Uint,
            (Precision::Q10, Lanes::X4) => Texel::Rgba32Uint,
            (Precision::Q10, Lanes::X1) => Texel::R32Uint,
        }
    }

    /// The size of what one fetch reads, which is a tbuffer's texel.
    pub fn element_bytes(&self) -> usize {
        match self.precision {
            Precision::F32 => 16,
            Precision::F16 | Precision::Q16 => 8,
            Precision::Q10 => 4 * self.lanes as usize,
        }
    }

    /// The step from one packet to the next.
    pub fn packet_bytes(&self) -> usize {
        let element_is_row = self.lanes == Lanes::X1 || self.precision == Precision::Q10;
        let elements = if element_is_row { 3 } else { 3 * self.record.row_length() };
        let alignment = if self.fetch == Fetch::Cbuffer { 16 } else { 1 };
        (elements * self.element_bytes()).next_multiple_of(alignment)
    }

    /// A kernel's workgroup takes a square of pixels with this side, or as many rays in a row.
    pub fn group_side(&self) -> u32 {
        match (self.fetch, self.precision) {
            (Fetch::Cbuffer, Precision::F32) => FLAT_WIDE_GROUP_SIDE,
            _ => FLAT_GROUP_SIDE,
        }
    }

    /// The most packets that one dispatch may test, on a device that can bind `bytes` of them.
    pub fn packets_per_dispatch(&self, bytes: usize) -> usize {
        let declared = 16 * FLAT_CBUFFER_ROWS as usize;
        let bytes = if self.fetch == Fetch::Cbuffer { bytes.min(declared) } else { bytes };
        (bytes / self.packet_bytes()).min(FLAT_MAX_PACKETS as usize)
    }
}

impl Kernel {
    /// Every built-in kernel.
    pub fn all() -> Vec<Self> {
        TESTS.iter().flat_map(|&(test, record, forms)| Self::family(test, record, forms)).collect()
    }

    /// The built-in kernel of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|kernel| kernel.to_string() == name)
    }

    /// The kernels made from a user's test.
    pub fn custom(test: &str, record: Record) -> Vec<Self> {
        let precisions = if record == Record::Vertices { &[Precision::F32] } else { FLOATS };
        Self::family(test, record, precisions)
    }

    fn family(test: &str, record: Record, precisions: &[Precision]) -> Vec<Self> {
        let mut kernels = Vec::new();
        for lanes in [Lanes::X1, Lanes::X4] {
            for &precision in precisions {
                for fetch in [Fetch::Cbuffer, Fetch::Tbuffer, Fetch::Storage] {
                    let layout = Layout { record, lanes, precision, fetch };
                    kernels.push(Self { test: test.into(), layout });
                }
            }
        }
        kernels
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Layout { lanes, precision, fetch, .. } = self.layout;
        f.pad(&format!("{}-{lanes}-{precision}-{fetch}", self.test))
    }
}

macro_rules! display_in_lower_case {
    ($($choice:ty),*) => {$(
        impl fmt::Display for $choice {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(&format!("{self:?}").to_lowercase())
            }
        }
    )*};
}

display_in_lower_case!(Record, Lanes, Precision, Fetch);
