//! A mesh's triangles, as what the device builds over.

use super::builder::{Builder, Primitives};
use super::hierarchy::{Hierarchy, checked_count, max_nodes, max_units, scratch};
use super::kernels::{Kernels, Launch};
use crate::error::{require, within};
use crate::{Buffer, Device, Error};
use occlude_shaders::ProgramId::*;
use occlude_shaders::build::GROUP;
use occlude_shaders::layout::{LINK_SHIFT, NODE_UNITS, RECORD_UNITS, TAG_EXACT};

const POSITION_BYTES: u64 = size_of::<[f32; 3]>() as u64;
const TRIANGLE_BYTES: u64 = size_of::<[u32; 3]>() as u64;

/// How to read a mesh in device buffers. Fields may be added, so end a literal with `..Default::default()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshOptions {
    /// Bytes from one position to the next: a multiple of 4, and by default 12.
    pub stride: u32,
    /// Your promise that no face is written twice, as in a mesh with a face for each side.
    /// The device does not look for such twins, so without it `contains` is an error.
    pub distinct_faces: bool,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { stride: POSITION_BYTES as u32, distinct_faces: false }
    }
}

#[derive(Debug)]
pub(crate) struct Mesh {
    indices: Option<Buffer>,
    stride: u64,
    vertex_count: u64,
    /// Each reference's four vertex indices.
    quads: Buffer,
    /// Each reference's two entries of the primitive ID table.
    quad_ids: Buffer,
}

impl Mesh {
    pub fn builder(
        device: &Device,
        vertices: &Buffer,
        indices: Option<&Buffer>,
        MeshOptions { stride, distinct_faces }: MeshOptions,
    ) -> Result<Builder<Self>, Error> {
        require(u64::from(stride) >= POSITION_BYTES && stride.is_multiple_of(4), || {
            format!("a vertex stride of {stride} bytes is under 12, or no multiple of 4")
        })?;
        within("bytes of vertices", vertices.size(), device.limits().storage_bytes)?;
        let vertex_count = positions_in(vertices, stride.into());
        let index_bytes = indices.map_or(4 * vertex_count, Buffer::size);
        require(index_bytes.is_multiple_of(TRIANGLE_BYTES), || match indices {
            Some(_) => {
                format!("{index_bytes} bytes are not three 32-bit indices for each triangle")
            }
            None => format!("{vertex_count} vertices without indices do not make whole triangles"),
        })?;
        let triangles = checked_count(device, "triangles", index_bytes / TRIANGLE_BYTES)?;
        within("units of 16 bytes in a BVH", bvh_units(triangles).into(), u32::MAX >> LINK_SHIFT)?;
        let launch = Launch {
            primitives: triangles,
            tag: TAG_EXACT,
            iterations: 1 + max_nodes(triangles) + 2 * triangles,
            twins_unknown: (!distinct_faces).into(),
            vertex_count: vertex_count as u32,
            vertex_stride: stride / 4,
            is_indexed: indices.is_some().into(),
            ..Launch::default()
        };
        let mesh = Self {
            indices: indices.cloned(),
            stride: stride.into(),
            vertex_count,
            quads: scratch(device, triangles, 16)?,
            quad_ids: scratch(device, triangles, 8)?,
        };
        Ok(Builder { hierarchy: Hierarchy::new(device, triangles)?, launch, primitives: mesh })
    }
}

impl Builder<Mesh> {
    /// The size of the scene that it writes. The table has half a unit for each record that fits.
    pub fn scene_units(&self) -> u32 {
        bvh_units(self.count()) + bvh_units(self.count()).div_ceil(2 * RECORD_UNITS)
    }
}

/// Each workgroup aligns its share.
fn bvh_units(triangles: u32) -> u32 {
    max_units(triangles) + NODE_UNITS * triangles.div_ceil(GROUP)
}

/// The last vertex needs nothing after its position.
fn positions_in(vertices: &Buffer, stride: u64) -> u64 {
    (vertices.size() + stride - POSITION_BYTES) / stride
}

impl Primitives for Mesh {
    fn check(&self, vertices: &Buffer) -> Result<(), Error> {
        let (given, wanted) = (positions_in(vertices, self.stride), self.vertex_count);
        require(given == wanted, || {
            format!("there are {given} vertices, but the mesh has {wanted}")
        })
    }

    fn scratch(&self) -> Vec<&Buffer> {
        vec![&self.quads, &self.quad_ids]
    }

    fn bad_position(&self) -> fn(u32) -> Error {
        |vertex| Error::BadVertex { vertex }
    }

    fn references(&self, kernels: &mut Kernels, hierarchy: &Hierarchy, vertices: &Buffer) {
        let Self { quads, quad_ids, .. } = self;
        let Hierarchy { turns: [offers, spare], aabbs, present, .. } = hierarchy;
        let indices = self.indices.as_ref().unwrap_or(vertices);
        kernels.list.clear(offers);
        // SAFETY: the scratch buffers have room for each triangle, and the kernels check each index.
        unsafe {
            if self.indices.is_some() {
                kernels.list.clear(spare);
                // `quads` is free until the last kernel, and holds each edge's slot in `spare`.
                kernels.run(BuildEdges, &[vertices, indices, offers, spare, quads]);
                kernels.run(BuildOffers, &[vertices, indices, offers, spare, quads]);
                kernels.run(BuildMatch, &[vertices, indices, offers, spare]);
                kernels.run(BuildMatch, &[vertices, indices, spare, offers]);
            }
            kernels.run(BuildQuads, &[vertices, indices, offers, aabbs, quads, quad_ids, present]);
        }
    }

    fn leaves(&self, kernels: &mut Kernels, hierarchy: &Hierarchy, vertices: &Buffer) {
        let Self { quads, quad_ids, .. } = self;
        let Hierarchy { leaves, aabbs, turns: [leaf_quads, _], .. } = hierarchy;
        let scene = kernels.scene;
        // SAFETY: a build has checked the quads' indices against this many vertices.
        unsafe {
            if kernels.launch.is_build != 0 {
                kernels.run(BuildGather, &[quads, quad_ids, leaves, leaf_quads, scene]);
            }
            kernels.run(BuildQuadLeaves, &[vertices, leaf_quads, leaves, aabbs, scene]);
        }
    }
}
