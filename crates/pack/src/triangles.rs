//! The caller's mesh, checked and brought to `f32`.

use crate::origin::Origins;
use crate::rounding::wide;
use crate::{Error, parallel};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use occlude_shaders::layout::MAX_COORDINATE_EXPONENT;
use rayon::prelude::*;
use std::borrow::Cow;

pub(crate) type Triangle = [[f32; 3]; 3];

/// A triangle that repeats a vertex never blocks a ray, so a BVH may leave it out.
pub(crate) fn can_block([a, b, c]: Triangle) -> bool {
    a != b && b != c && c != a
}

/// Vertex positions as the caller holds them.
#[derive(Clone, Copy, Debug)]
pub enum Positions<'a> {
    /// Kept bit for bit.
    F32(&'a [[f32; 3]]),
    /// Rounded once, about a [local origin](Triangles::origin) if they lie far from zero.
    F64(&'a [[f64; 3]]),
    /// Three native-endian `f32` every `stride` bytes, at any alignment, kept bit for bit.
    Strided {
        /// The vertex buffer, starting at the first position.
        bytes: &'a [u8],
        /// Bytes from one position to the next.
        stride: usize,
    },
}

/// Three vertex indices for each triangle.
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
    indices: Cow<'a, [[u32; 3]]>,
    pub(crate) origins: Origins,
}

impl<'a> Triangles<'a> {
    /// The largest coordinate, 2^60. A product of two differences must stay finite in `f32`.
    pub const MAX_COORDINATE: f64 = (1u64 << MAX_COORDINATE_EXPONENT) as f64;

    /// Checks a mesh, and borrows whatever needs no conversion.
    pub fn new(positions: Positions<'a>, indices: Indices<'a>) -> Result<Self, Error> {
        let vertices = match positions {
            Positions::F32(vertices) => Cow::Borrowed(vertices),
            Positions::F64(vertices) => return Self::recentred(vertices, indices, None),
            Positions::Strided { bytes, stride } => Cow::Owned(gather(bytes, stride)?),
        };
        let indices = checked_indices(indices, vertices.len())?;
        check_vertices(vertices.iter().map(|v| v.map(f64::from)))?;
        Ok(Self { vertices, indices, origins: Origins::default() })
    }

    /// An `f64` mesh, rounded about an origin of your choice, such as [`Triangles::origin_for`].
    pub fn with_origin(
        positions: &[[f64; 3]],
        indices: Indices<'a>,
        origin: [f64; 3],
    ) -> Result<Self, Error> {
        if !DVec3::from(origin).is_finite() {
            return Err(Error::OriginNotFinite { origin });
        }
        Self::recentred(positions, indices, Some(origin.into()))
    }

    fn recentred(
        positions: &[[f64; 3]],
        indices: Indices<'a>,
        origin: Option<DVec3>,
    ) -> Result<Self, Error> {
        let indices = checked_indices(indices, positions.len())?;
        check_vertices(positions.iter().copied())?;
        let origins = Origins::new(positions, &indices, origin);
        let shifted = positions.iter().map(|&v| DVec3::from(v) - origins.main);
        if origins.main != DVec3::ZERO {
            check_vertices(shifted.clone().map(Into::into))?;
        }
        Ok(Self { vertices: shifted.map(|v| v.as_vec3().into()).collect(), indices, origins })
    }

    pub(crate) fn vertices_mut(&mut self) -> &mut [[f32; 3]] {
        self.vertices.to_mut()
    }

    /// The usual case of [`Triangles::new`]: `f32` positions and three 32-bit indices a triangle.
    pub fn indexed(positions: &'a [[f32; 3]], indices: &'a [[u32; 3]]) -> Result<Self, Error> {
        Self::new(Positions::F32(positions), Indices::U32(indices.as_flattened()))
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there are no triangles.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The vertices in the caller's order, relative to [`Triangles::origin`].
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.vertices
    }

    /// Each triangle's indices into [`Triangles::vertices`].
    pub fn indices(&self) -> &[[u32; 3]] {
        &self.indices
    }

    /// Each triangle's vertices.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = [[f32; 3]; 3]> {
        (0..self.len()).map(|index| self.get(index))
    }

    // The compiler does not inline an array's `map` here, which costs packing a tenth of its time.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Triangle {
        let [a, b, c] = self.indices[index];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    /// Makes a triangle block nothing, and keeps the numbers of the others.
    pub(crate) fn collapse(&mut self, index: usize) {
        self.indices.to_mut()[index] = [self.indices[index][0]; 3];
    }

    pub(crate) fn to_static(&self) -> Triangles<'static> {
        let (vertices, indices) = (self.vertices.to_vec().into(), self.indices.to_vec().into());
        Triangles { vertices, indices, origins: self.origins.clone() }
    }

    /// The same triangles with every vertex moved.
    pub(crate) fn moved(&self, to: impl Fn([f32; 3]) -> [f32; 3] + Sync) -> Triangles<'_> {
        let vertices = self.vertices.par_iter().map(|&vertex| to(vertex)).collect();
        Triangles { vertices, indices: Cow::Borrowed(&self.indices), origins: self.origins.clone() }
    }

    /// The triangles' AABB, or `None` if there are none.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let point = |&index: &u32| [Vec3::from(self.vertices[index as usize]); 2];
        let points = self.indices.as_flattened().par_iter().with_min_len(1 << 14).map(point);
        let whole = points.reduce_with(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        Some(whole.map(Into::into))
    }

    /// How well the triangles fill their AABBs: their area over that of the AABBs, both as seen along
    /// the three axes. It is at most 1/2, and near 0 for long diagonal triangles.
    pub fn tightness(&self) -> f64 {
        let areas = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| wide(self.vertices[index as usize]));
            let size = a.max(b).max(c) - a.min(b).min(c);
            DVec2::new((b - a).cross(c - a).abs().element_sum() / 2.0, size.dot(size.yzx()))
        };
        let sums = parallel::sum(&self.indices, areas);
        sums.x / sums.y.max(f64::MIN_POSITIVE)
    }

    /// The local origin, which was subtracted from every vertex. It is zero unless an `f64` mesh was recentred.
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

    /// Whether [`Triangles::origin`] serves every ray.
    pub fn has_one_origin(&self) -> bool {
        self.origins.is_single()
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

pub(crate) fn checked_indices(
    indices: Indices<'_>,
    vertices: usize,
) -> Result<Cow<'_, [[u32; 3]]>, Error> {
    fn in_threes<T>(indices: &[T]) -> Result<&[[T; 3]], Error> {
        match indices.as_chunks() {
            (triangles, []) => Ok(triangles),
            _ => Err(Error::PartialTriangle { indices: indices.len() }),
        }
    }
    let indices: Cow<[[u32; 3]]> = match indices {
        Indices::None if !vertices.is_multiple_of(3) => {
            return Err(Error::PartialTriangle { indices: vertices });
        }
        Indices::None => {
            let firsts = (0..u32::MAX).step_by(3).take(vertices / 3);
            firsts.map(|first| [first, first + 1, first + 2]).collect()
        }
        Indices::U16(indices) => in_threes(indices)?.iter().map(|t| t.map(u32::from)).collect(),
        Indices::U32(indices) => in_threes(indices)?.into(),
    };
    let flat = indices.as_flattened();
    match flat.iter().position(|&index| index as usize >= vertices) {
        Some(at) => Err(Error::IndexOutOfRange { triangle: at / 3, index: flat[at], vertices }),
        None => Ok(indices),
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
