//! A mesh of any size, or instances of several, packed into a BVH for `scene.hlsli`.

mod bundles;
mod edges;
mod encode;
mod instanced;
mod mesh;
mod presplit;
mod quads;
mod twins;

pub(crate) use mesh::{Nodes, PackedMesh, VerticesOf};

use crate::bvh::Unit;
use crate::grid::Grid;
use crate::instances::Instanced;
use crate::origin::Origins;
use crate::{Error, Quantization, Ray, Triangles};

/// How a scene stores its vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Storage {
    /// Every `f32` bit for bit.
    #[default]
    Exact,
    /// Snapped to one grid of 16 bits an axis, which moves vertices but cannot crack.
    Compact,
}

/// How to pack a scene. The default is exact and answers every query.
///
/// Fields may be added, so end a literal with `..Default::default()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneOptions {
    /// How vertices are stored.
    pub storage: Storage,
    /// Whether to append the primitive ID table, which `closest`, `count` and `contains` need.
    pub triangle_map: bool,
}

impl Default for SceneOptions {
    fn default() -> Self {
        Self { storage: Storage::Exact, triangle_map: true }
    }
}

/// A packed BVH and its triangles, to upload for `scene.hlsli`. The bytes
/// are no file format: the includes refuse those of any other release.
#[derive(Clone, Debug)]
pub struct Scene {
    units: Vec<Unit>,
    occlusion_units: usize,
    has_oriented_nodes: bool,
    triangles: usize,
    pub(crate) origins: Origins,
    bounds: Option<[[f32; 3]; 2]>,
    grid: Option<(Grid, Quantization)>,
    options: SceneOptions,
    instanced: Option<Instanced>,
}

impl Scene {
    /// Builds the BVH on all cores. The same triangles give the same bytes.
    pub fn pack(triangles: &Triangles, options: SceneOptions) -> Result<Self, Error> {
        let (PackedMesh { units, occlusion_units, has_oriented_nodes, bounds, grid }, ()) =
            PackedMesh::new(triangles, options, Nodes::MayBeOriented, |_, _| ())?;
        Ok(Self {
            units,
            occlusion_units,
            has_oriented_nodes,
            triangles: triangles.len(),
            origins: triangles.origins.clone(),
            bounds,
            grid,
            options,
            instanced: None,
        })
    }

    /// What to upload, at any offset that is a multiple of 16 bytes.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.units)
    }

    /// How many of [`Scene::bytes`] occlusion reads: all but a lone mesh's primitive ID table.
    /// To upload only those, pack without the table, or the header would still point at it.
    pub fn occlusion_size(&self) -> usize {
        self.occlusion_units * size_of::<Unit>()
    }

    /// Whether long thin triangles got nodes with a frame of their own. The includes read those unasked.
    pub fn has_oriented_nodes(&self) -> bool {
        self.has_oriented_nodes
    }

    /// The options that it was packed with.
    pub fn options(&self) -> SceneOptions {
        self.options
    }

    /// The number of triangles that it was packed from, counting each instance's.
    pub fn triangle_count(&self) -> usize {
        self.triangles
    }

    /// The local origin. It was subtracted from the vertices, and must be from rays: see [`Ray::from_f64`].
    pub fn origin(&self) -> [f64; 3] {
        self.origins.main.into()
    }

    /// The origin that a ray from `point` needs: see [`Triangles::origin_for`].
    pub fn origin_for(&self, point: [f64; 3]) -> [f64; 3] {
        self.origins.for_point(point.into()).into()
    }

    /// Whether [`Scene::origin`] serves every ray.
    pub fn has_one_origin(&self) -> bool {
        self.origins.is_single()
    }

    /// The AABB of the stored triangles, or `None` if there are none. That of instances is a little loose.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        self.bounds
    }

    /// What compact storage did to the mesh. In exact storage, nothing moved or collapsed.
    pub fn quantization(&self) -> Quantization {
        self.grid.map(|(_, quantization)| quantization).unwrap_or_default()
    }

    /// A vertex of the mesh as the scene stores it.
    pub fn stored(&self, vertex: [f32; 3]) -> [f32; 3] {
        self.grid.map_or(vertex, |(grid, _)| grid.snap(vertex))
    }

    /// [`Ray::lifted`] for a ray that starts on one of this scene's triangles.
    /// For an instance, pass the vertices that [`world_vertex`](crate::world_vertex) gives.
    pub fn lift(&self, ray: Ray, triangle: [[f32; 3]; 3]) -> Ray {
        ray.lifted(triangle, self.quantization().ray_offset())
    }
}
