//! A mesh that is ready to be baked.

use crate::Error;
use crate::geometry::{self, Triangle};
use glam::{BVec3, DVec3};
use occlude_pack::assembly::{Assembly, Flattened, Packed, Shape};
use rayon::prelude::*;

/// A packed mesh, with any context: geometry that blocks rays and gets no values.
///
/// Making one needs no device, so it can overlap with opening one.
#[derive(Debug)]
pub struct Surface<'a> {
    /// Its merged mesh is the mesh's triangles and then the context's, less any that stay instanced.
    pub(crate) geometry: Flattened<'a>,
    /// How many vertices and triangles are the mesh's own.
    pub(crate) own_vertices: usize,
    pub(crate) own_triangles: usize,
    /// Whether the instances are the mesh's too, which holds only for a picture.
    owns_instances: bool,
    /// The AABB of the mesh.
    pub(crate) bounds: [DVec3; 2],
    /// The greatest extent of a triangle along an axis.
    pub(crate) largest_triangle: f64,
    pub(crate) packed: Packed,
    pub(crate) normals: &'a [Option<[[f32; 3]; 3]>],
    pub(crate) keeps_winding: bool,
    pub(crate) up: Option<DVec3>,
}

impl<'a> Surface<'a> {
    /// Checks and packs an opaque mesh.
    pub fn new(positions: &'a [[f64; 3]], indices: &'a [[u32; 3]]) -> Result<Self, Error> {
        Self::with_context(Shape::new(positions, indices).into(), [])
    }

    /// The same with cut-outs, and with other meshes in the same coordinates. The instances of
    /// `mesh` are flattened, since each gets its own values. The context keeps its own.
    pub fn with_context(
        mesh: Assembly<'a>,
        context: impl IntoIterator<Item = Assembly<'a>>,
    ) -> Result<Self, Error> {
        let mesh = mesh.flatten_all()?;
        let Shape { positions, indices, .. } = mesh.merged();
        let (own, bounds) = ([positions.len(), indices.len()], mesh.bounds());
        let mut all = Assembly::from(mesh);
        for (number, more) in (1..).zip(context) {
            all.append(more)
                .map_err(|why| Error::InvalidArgument(format!("context {number}: {why}")))?;
        }
        Self::packed(all.flatten()?, own, bounds)
    }

    /// A model to [render](crate::Baker::render), which keeps its instances. A bake would give
    /// values only to its [merged mesh](Flattened::merged).
    pub fn to_render(model: Assembly<'a>) -> Result<Self, Error> {
        let model = model.flatten()?;
        let Shape { positions, indices, .. } = model.merged();
        let (own, bounds) = ([positions.len(), indices.len()], model.bounds());
        Ok(Self { owns_instances: true, ..Self::packed(model, own, bounds)? })
    }

    fn packed(
        geometry: Flattened<'a>,
        [own_vertices, own_triangles]: [usize; 2],
        bounds: Option<[[f64; 3]; 2]>,
    ) -> Result<Self, Error> {
        Ok(Self {
            packed: geometry.pack(Default::default(), None)?,
            largest_triangle: geometry.largest_triangle(),
            geometry,
            own_vertices,
            own_triangles,
            owns_instances: false,
            bounds: bounds.unwrap_or_default().map(DVec3::from),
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

    /// Of all that blocks rays, the context too.
    pub(crate) fn diagonal(&self) -> f64 {
        let corners = self.packed.bounds().into_iter().flatten().map(geometry::wide);
        geometry::bounds(corners).map_or(0.0, |[min, max]| min.distance(max))
    }

    /// The flat mesh's vertices: the mesh's, and then the context's.
    pub(crate) fn positions(&self) -> &[[f64; 3]] {
        &self.geometry.merged().positions
    }

    pub(crate) fn indices(&self) -> &[[u32; 3]] {
        &self.geometry.merged().indices
    }

    /// A triangle of the flat mesh in the caller's coordinates.
    pub(crate) fn triangle(&self, index: u32) -> Triangle {
        self.indices()[index as usize].map(|vertex| self.positions()[vertex as usize].into())
    }

    /// The corners of the mesh's own triangles, and of its instances' AABBs.
    pub(crate) fn corners(&self) -> impl ParallelIterator<Item = DVec3> {
        let boxes = self.owns_instances.then(|| self.geometry.instance_bounds());
        let boxes = boxes.into_iter().flatten().filter(|(instance, _)| *instance != 0);
        let boxes = boxes.flat_map(|(_, [min, max])| {
            let sides = (0..8).map(|corner| BVec3::from([1, 2, 4].map(|bit| corner & bit != 0)));
            sides.map(move |is_max| DVec3::select(is_max, max.into(), min.into()))
        });
        let own = (0..self.own_triangles as u32).into_par_iter();
        own.flat_map_iter(|at| self.triangle(at)).chain(Vec::from_iter(boxes))
    }

    pub(crate) fn shading_normals(&self, triangle: u32) -> Option<[DVec3; 3]> {
        Some((*self.normals.get(triangle as usize)?)?.map(geometry::wide))
    }
}
