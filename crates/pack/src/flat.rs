//! Packets for the flat kernels, which test every triangle in order.

mod launch;
mod records;

pub use launch::{Camera, Launch, Rays};
pub use occlude_shaders::{Fetch, Kernel, Lanes, Layout, Precision, Record, Texel};

use crate::grid::Grid;
use crate::rounding::wide;
use crate::{Error, Quantization, Triangles};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use half::f16;
use occlude_shaders::layout::Q10_YZ_BITS;
use records::Rows;

/// The transform from stored coordinates to the caller's: the bytes of HLSL's `OccludeFrame`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Frame {
    origin: [f32; 3],
    reach: f32,
    step: [f32; 3],
    padding: u32,
}

/// A mesh in one [`Layout`], ready to upload.
#[derive(Clone, Debug)]
pub struct Packets {
    layout: Layout,
    bytes: Vec<u8>,
    frame: Frame,
    sphere: Sphere,
    dropped: usize,
    grid: Option<(Grid, Quantization)>,
}

#[derive(Clone, Copy, Debug)]
struct Sphere {
    centre: DVec3,
    radius: f64,
}

impl Packets {
    /// Packs the triangles in order. The last packet is filled up with copies of its last
    /// triangle, which changes no answer.
    ///
    /// Edges and planes come in `F32` and `F16`, and vertices in `F32`, `Q16` and `Q10`.
    pub fn pack(triangles: &Triangles, layout: Layout) -> Result<Self, Error> {
        let bits = match (layout.record, layout.precision) {
            (_, Precision::F32) | (Record::Edges | Record::Planes, Precision::F16) => None,
            (Record::Vertices, Precision::Q16) => Some([16; 3]),
            (Record::Vertices, Precision::Q10) => {
                Some([32 - 2 * Q10_YZ_BITS, Q10_YZ_BITS, Q10_YZ_BITS])
            }
            (record, precision) => return Err(Error::NoSuchLayout { record, precision }),
        };
        let grid = bits.map(|bits| Grid::fit(triangles, bits));
        let snap = |vertex| grid.map_or(vertex, |grid| grid.snap(vertex));
        let vertices = || triangles.iter().flatten().map(|v| wide(snap(v)));
        let [min, max] = triangles.bounds().unwrap_or_default().map(Vec3::from);
        let centre = min.midpoint(max).as_dvec3();
        let radius = vertices().map(|v| v.distance(centre)).fold(0.0, f64::max);

        let (origin, step) = match (grid, layout.record) {
            (Some(grid), _) => (grid.base, grid.step),
            (None, Record::Vertices) => ([0.0; 3], [1.0; 3]),
            // Within the unit ball, and by a power of two so that the scaling is exact.
            (None, _) => {
                (centre.as_vec3().into(), [radius.log2().ceil().max(-126.0).exp2() as f32; 3])
            }
        };
        let reach = vertices().map(|v| v.abs().max_element()).fold(0.0, f64::max) as f32;
        let frame = Frame { origin, reach, step, padding: 0 };

        let rows = |triangle: [[f32; 3]; 3]| match grid {
            Some(grid) => {
                Some(triangle.map(|v| glam::UVec3::from(grid.cell(v)).as_vec3().extend(0.0)))
            }
            None => records::rows(layout, triangle.map(|vertex| frame.stored(vertex))),
        };
        let records: Vec<Rows> = triangles.iter().filter_map(rows).collect();
        Ok(Self {
            layout,
            bytes: encode(layout, &records),
            frame,
            sphere: Sphere { centre, radius },
            dropped: triangles.len() - records.len(),
            grid: grid.map(|grid| (grid, grid.measure(triangles))),
        })
    }

    /// The layout that was asked for.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The bytes to upload.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of packets.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.layout.packet_bytes()
    }

    /// Whether there are no packets.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// What `occlude_flat_occluded` needs beside the bytes.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// How many triangles were left out because edges or planes of this precision cannot
    /// describe them: those without area, and slivers. Vertices describe every triangle.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// What the grid did to the mesh, in the quantized layouts.
    pub fn quantization(&self) -> Option<Quantization> {
        self.grid.map(|(_, quantization)| quantization)
    }

    /// One of the mesh's vertices as a quantized kernel sees it. Other layouts return it as it is.
    pub fn snap(&self, vertex: [f32; 3]) -> [f32; 3] {
        self.grid.map_or(vertex, |(grid, _)| grid.snap(vertex))
    }
}

impl Frame {
    fn stored(&self, vertex: [f32; 3]) -> DVec3 {
        (wide(vertex) - wide(self.origin)) / wide(self.step)
    }
}

/// Lays records out as `stored.hlsli` describes.
fn encode(layout: Layout, records: &[Rows]) -> Vec<u8> {
    let (lanes, stride) = (layout.lanes as usize, layout.packet_bytes());
    let mut bytes = Vec::with_capacity(records.len().div_ceil(lanes) * stride);
    for packet in records.chunks(lanes) {
        let numbers = if lanes == 1 { 4 } else { layout.record.row_length() };
        let numbers = if layout.precision == Precision::Q10 { 1 } else { numbers };
        for (row, number) in (0..3).flat_map(|row| (0..numbers).map(move |number| (row, number))) {
            for lane in 0..lanes {
                let row = packet[lane.min(packet.len() - 1)][row];
                match layout.precision {
                    Precision::F32 => bytes.extend(row[number].to_ne_bytes()),
                    Precision::F16 => bytes.extend(f16::from_f32(row[number]).to_ne_bytes()),
                    Precision::Q16 => bytes.extend((row[number] as u16).to_ne_bytes()),
                    Precision::Q10 => {
                        let [x, y, z, _] = row.as_uvec4().to_array();
                        bytes.extend(((x << Q10_YZ_BITS | z) << Q10_YZ_BITS | y).to_ne_bytes());
                    }
                }
            }
        }
        bytes.resize(bytes.len().next_multiple_of(stride), 0);
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pack(kernel: &str, triangles: &[[[f32; 3]; 3]]) -> Packets {
        let positions = crate::Positions::F32(triangles.as_flattened());
        let triangles = Triangles::new(positions, crate::Indices::None).unwrap();
        Packets::pack(&triangles, Kernel::named(kernel).unwrap().layout).unwrap()
    }

    const LARGE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.25, 0.0], [0.5, 1.0, 0.75]];

    #[test]
    fn what_a_record_cannot_describe_is_counted_and_left_out() {
        let point = [[0.5; 3]; 3];
        let collinear = [[0.0; 3], [0.25; 3], [0.5; 3]];
        let sliver = [[0.0; 3], [1.0, 0.5, 0.0], [0.5, 0.25, 1e-6]];
        for (kernel, dropped) in [
            ("planes-x1-f16-storage", 3),
            ("planes-x1-f32-storage", 2),
            ("barycentric-x1-f16-storage", 2),
            ("watertight-x1-q10-storage", 0),
        ] {
            let packets = pack(kernel, &[LARGE, point, collinear, sliver]);
            assert_eq!((packets.dropped(), packets.len()), (dropped, 4 - dropped), "{kernel}");
        }
    }

    #[test]
    fn halves_do_not_depend_on_the_meshs_size_or_place() {
        for kernel in ["barycentric-x4-f16-tbuffer", "unit-x4-f16-tbuffer"] {
            for scale in [2f32.powi(-40), 2f32.powi(40)] {
                let moved = LARGE.map(|vertex| vertex.map(|x| (x + 4096.0) * scale));
                assert_eq!(pack(kernel, &[moved]).bytes(), pack(kernel, &[LARGE]).bytes());
            }
        }
    }

    #[test]
    fn a_grid_reports_what_it_moved_and_collapsed() {
        let speck = [[0.0; 3], [1e-4, 0.0, 0.0], [0.0, 1e-4, 0.0]];
        for (kernel, bytes, step, collapsed) in [
            ("watertight-x4-q16-tbuffer", 4 * 18, 1.0 / 65535.0, 0),
            ("watertight-x4-q10-tbuffer", 4 * 12, 1.0 / 1023.0, 1),
        ] {
            let packets = pack(kernel, &[LARGE, speck]);
            let report = packets.quantization().unwrap();
            assert_eq!((packets.bytes().len(), report.collapsed), (bytes, collapsed), "{kernel}");
            assert!(0.0 < report.displacement && report.displacement < step, "{kernel}");
        }
    }

    #[test]
    fn no_triangles_pack_to_nothing_and_a_senseless_layout_is_refused() {
        let none = Triangles::indexed(&[], &[]).unwrap();
        assert!(Kernel::all().iter().all(|it| Packets::pack(&none, it.layout).unwrap().is_empty()));
        let layout = Layout { precision: Precision::Q16, ..Kernel::all()[0].layout };
        assert!(matches!(Packets::pack(&none, layout), Err(Error::NoSuchLayout { .. })));
    }
}
