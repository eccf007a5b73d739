//! The caller's mesh, checked and brought to `f32`.

use crate::Error;
use crate::origin::Origins;
use glam::{DVec3, Vec3};
use std::borrow::Cow;

/// Vertex positions as the caller holds them.
#[derive(Clone, Copy, Debug)]
pub enum Positions<'a> {
    /// Kept bit for bit.
    F32(&'a [[f32; 3]]),
    /// Recentred if they lie far from the origin for their size, then rounded once.
    F64(&'a [[f64; 3]]),
    /// Three native-endian `f32` every `stride` bytes, at any alignment, kept bit for bit.
    Strided {
        /// The vertex buffer, starting at the first position.
        bytes: &'a [u8],
        /// Bytes from one position to the next.
        stride: usize,
    },
}

/// Three corners for each triangle.
#[derive(Clone, Copy, Debug)]
pub enum Indices<'a> {
    /// Every three vertices in a row make a triangle.
    None,
    /// 16-bit indices.
    U16(&'a [u16]),
    /// 32-bit indices.
    U32(&'a [u32]),
}

/// A checked mesh in `f32`: what every packing function takes.
#[derive(Clone, Debug)]
pub struct Triangles<'a> {
    vertices: Cow<'a, [[f32; 3]]>,
    corners: Cow<'a, [[u32; 3]]>,
    pub(crate) origins: Origins,
}

impl<'a> Triangles<'a> {
    /// The largest coordinate, 2^60. A product of two differences must stay finite in `f32`.
    pub const MAX_COORDINATE: f64 = (1u64 << 60) as f64;

    /// Checks a mesh, and borrows whatever needs no conversion.
    pub fn new(positions: Positions<'a>, indices: Indices<'a>) -> Result<Self, Error> {
        let vertices = match positions {
            Positions::F32(vertices) => Cow::Borrowed(vertices),
            Positions::F64(vertices) => return Self::recentred(vertices, indices, None),
            Positions::Strided { bytes, stride } => Cow::Owned(gather(bytes, stride)?),
        };
        let corners = checked_corners(indices, vertices.len())?;
        check_vertices(vertices.iter().map(|v| v.map(f64::from)))?;
        Ok(Self { vertices, corners, origins: Origins::default() })
    }

    /// An `f64` mesh, rounded about an origin of your choice, such as [`Triangles::origin_for`].
    pub fn with_origin(
        positions: &[[f64; 3]],
        indices: Indices<'a>,
        origin: [f64; 3],
    ) -> Result<Self, Error> {
        Self::recentred(positions, indices, Some(origin.into()))
    }

    fn recentred(
        positions: &[[f64; 3]],
        indices: Indices<'a>,
        origin: Option<DVec3>,
    ) -> Result<Self, Error> {
        let corners = checked_corners(indices, positions.len())?;
        check_vertices(positions.iter().copied())?;
        let origins = Origins::new(positions, &corners, origin);
        let shifted = positions.iter().map(|&v| DVec3::from(v) - origins.main);
        if origins.main != DVec3::ZERO {
            check_vertices(shifted.clone().map(Into::into))?;
        }
        Ok(Self { vertices: shifted.map(|v| v.as_vec3().into()).collect(), corners, origins })
    }

    /// The usual case of [`Triangles::new`]: `f32` positions and three 32-bit indices a triangle.
    pub fn indexed(positions: &'a [[f32; 3]], corners: &'a [[u32; 3]]) -> Result<Self, Error> {
        Self::new(Positions::F32(positions), Indices::U32(corners.as_flattened()))
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.corners.len()
    }

    /// Whether there are no triangles.
    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    /// The vertices in the caller's order, relative to [`Triangles::origin`].
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.vertices
    }

    /// Each triangle's indices into [`Triangles::vertices`].
    pub fn corners(&self) -> &[[u32; 3]] {
        &self.corners
    }

    /// Each triangle's vertices.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = [[f32; 3]; 3]> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(crate) fn get(&self, index: usize) -> [[f32; 3]; 3] {
        self.corners[index].map(|i| self.vertices[i as usize])
    }

    /// The same triangles with every vertex moved.
    pub(crate) fn moved(&self, to: impl Fn([f32; 3]) -> [f32; 3]) -> Triangles<'_> {
        let vertices = self.vertices.iter().map(|&vertex| to(vertex)).collect();
        Triangles { vertices, corners: Cow::Borrowed(&self.corners), origins: self.origins.clone() }
    }

    /// The least and greatest corner of the triangles' box, or `None` if there are none.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let boxes = self.iter().flatten().map(|v| [Vec3::from(v); 2]);
        let whole = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        Some(whole.map(Into::into))
    }

    /// What was subtracted from every vertex. It is zero unless an `f64` mesh was recentred.
    pub fn origin(&self) -> [f64; 3] {
        self.origins.main.into()
    }

    /// The origin that a ray from `point`, in the mesh's own coordinates, needs.
    ///
    /// It is [`Triangles::origin`], except near a part of an `f64` mesh that lies too far from there
    /// for `f32` to resolve. Trace such rays in a scene packed [`Triangles::with_origin`].
    pub fn origin_for(&self, point: [f64; 3]) -> [f64; 3] {
        self.origins.for_point(point.into()).into()
    }
}

fn gather(bytes: &[u8], stride: usize) -> Result<Vec<[f32; 3]>, Error> {
    const POSITION: usize = size_of::<[f32; 3]>();
    if stride < POSITION {
        return Err(Error::StrideTooShort { stride });
    }
    let positions = bytes.chunks(stride).filter_map(|vertex| vertex.get(..POSITION));
    Ok(positions.map(bytemuck::pod_read_unaligned).collect())
}

fn checked_corners(indices: Indices<'_>, vertices: usize) -> Result<Cow<'_, [[u32; 3]]>, Error> {
    fn in_threes<T>(corners: &[T]) -> Result<&[[T; 3]], Error> {
        match corners.as_chunks() {
            (triangles, []) => Ok(triangles),
            _ => Err(Error::PartialTriangle { corners: corners.len() }),
        }
    }
    let corners: Cow<[[u32; 3]]> = match indices {
        Indices::None => {
            let in_a_row: Vec<u32> = (0..=u32::MAX).take(vertices).collect();
            in_threes(&in_a_row)?.to_vec().into()
        }
        Indices::U16(indices) => in_threes(indices)?.iter().map(|t| t.map(u32::from)).collect(),
        Indices::U32(indices) => in_threes(indices)?.into(),
    };
    let flat = corners.as_flattened();
    match flat.iter().position(|&index| index as usize >= vertices) {
        Some(at) => Err(Error::IndexOutOfRange { triangle: at / 3, index: flat[at], vertices }),
        None => Ok(corners),
    }
}

fn check_vertices(vertices: impl Iterator<Item = [f64; 3]>) -> Result<(), Error> {
    let limit = Triangles::MAX_COORDINATE;
    for (vertex, position) in vertices.enumerate() {
        if !position.iter().all(|x| x.is_finite()) {
            return Err(Error::VertexNotFinite { vertex, position });
        }
        if position.iter().any(|x| x.abs() > limit) {
            return Err(Error::VertexTooLarge { vertex, position, limit });
        }
    }
    Ok(())
}
