//! A mesh that is ready to be baked.

use crate::Error;
use crate::error::require;
use crate::geometry::{self, Triangle};
use glam::DVec3;
use occlude_pack::{Indices, Positions, Scene, Triangles};
use std::borrow::Cow;

/// A packed mesh, with any context: geometry that blocks rays and gets no values.
///
/// Making one needs no device, so it can overlap with opening one.
#[derive(Debug)]
pub struct Surface<'a> {
    /// The mesh's and then the context's, here and in `indices`.
    pub(crate) positions: Cow<'a, [[f64; 3]]>,
    pub(crate) indices: Cow<'a, [[u32; 3]]>,
    /// How many vertices and triangles are the mesh's own.
    pub(crate) own_vertices: usize,
    pub(crate) own_triangles: usize,
    /// The AABB of those triangles.
    pub(crate) bounds: [DVec3; 2],
    /// The greatest extent of a triangle along an axis.
    pub(crate) largest_triangle: f64,
    pub(crate) packed: Packed,
    pub(crate) normals: &'a [Option<[[f32; 3]; 3]>],
    pub(crate) keeps_winding: bool,
    pub(crate) up: Option<DVec3>,
}

/// The triangles, rounded to `f32` about one origin.
#[derive(Clone, Debug)]
pub(crate) struct Packed {
    pub vertices: Vec<[f32; 3]>,
    pub scene: Scene,
}

impl<'a> Surface<'a> {
    /// Checks and packs a mesh.
    pub fn new(positions: &'a [[f64; 3]], indices: &'a [[u32; 3]]) -> Result<Self, Error> {
        Self::with_context(positions, indices, [])
    }

    /// The same with the positions and indices of other meshes, in the same coordinates.
    pub fn with_context<'b>(
        positions: &'a [[f64; 3]],
        indices: &'a [[u32; 3]],
        context: impl IntoIterator<Item = (&'b [[f64; 3]], &'b [[u32; 3]])>,
    ) -> Result<Self, Error> {
        let (own_vertices, own_triangles) = (positions.len(), indices.len());
        let (mut all_positions, mut all_indices) = (Cow::from(positions), Cow::from(indices));
        for (number, (more, triangles)) in context.into_iter().enumerate() {
            if number == 0 {
                checked(positions, indices)?;
            }
            checked(more, triangles)
                .map_err(|why| Error::InvalidArgument(format!("context {}: {why}", number + 1)))?;
            let first = all_positions.len();
            require(u32::try_from(first + more.len()).is_ok(), || "too many vertices".into())?;
            all_positions.to_mut().extend(more);
            all_indices.to_mut().extend(triangles.iter().map(|t| t.map(|i| first as u32 + i)));
        }
        let packed = Packed::new(&checked(&all_positions, &all_indices)?)?;
        let corners = indices.as_flattened().iter().map(|&i| positions[i as usize].into());
        let extent = |triangle: &[u32; 3]| {
            let corners = triangle.map(|vertex| all_positions[vertex as usize].into());
            geometry::bounds(corners).map_or(0.0, |[min, max]| (max - min).max_element())
        };
        Ok(Self {
            largest_triangle: all_indices.iter().map(extent).fold(0.0, f64::max),
            positions: all_positions,
            indices: all_indices,
            own_vertices,
            own_triangles,
            bounds: geometry::bounds(corners).unwrap_or_default(),
            packed,
            normals: &[],
            keeps_winding: false,
            up: None,
        })
    }

    /// Gives the shading normals at each triangle's corners. Where there are none, an edge is
    /// smooth if it bends by less than 40 degrees.
    pub fn with_normals(self, normals: &'a [Option<[[f32; 3]; 3]>]) -> Self {
        Self { normals, ..self }
    }

    /// Whether to bake every face from its front, and not from the side that is seen.
    pub fn keep_winding(self, keeps_winding: bool) -> Self {
        Self { keeps_winding, ..self }
    }

    /// Gives the vertical, where it is known. Ground that faces down is then baked from above.
    pub fn with_up(self, up: Option<[f64; 3]>) -> Self {
        Self { up: up.and_then(|up| DVec3::from(up).try_normalize()), ..self }
    }

    /// How far ambient occlusion looks by default: a tenth of the mesh's diagonal.
    pub fn default_distance(&self) -> f64 {
        self.bounds[0].distance(self.bounds[1]) / 10.0
    }

    /// A triangle in the caller's coordinates.
    pub(crate) fn triangle(&self, index: u32) -> Triangle {
        self.indices[index as usize].map(|vertex| self.positions[vertex as usize].into())
    }

    /// The corners of the mesh's own triangles.
    pub(crate) fn corners(&self) -> impl Iterator<Item = DVec3> {
        (0..self.own_triangles as u32).flat_map(|at| self.triangle(at))
    }

    pub(crate) fn shading_normals(&self, triangle: u32) -> Option<[DVec3; 3]> {
        Some((*self.normals.get(triangle as usize)?)?.map(geometry::wide))
    }

    pub(crate) fn packed_about(&self, origin: [f64; 3]) -> Result<Packed, Error> {
        let indices = Indices::U32(self.indices.as_flattened());
        Packed::new(&Triangles::with_origin(&self.positions, indices, origin)?)
    }
}

impl Packed {
    fn new(triangles: &Triangles) -> Result<Self, Error> {
        let scene = Scene::pack(triangles, Default::default())?;
        Ok(Self { vertices: triangles.vertices().into(), scene })
    }
}

fn checked<'a>(positions: &'a [[f64; 3]], indices: &'a [[u32; 3]]) -> Result<Triangles<'a>, Error> {
    Ok(Triangles::new(Positions::F64(positions), Indices::U32(indices.as_flattened()))?)
}
