//! A mesh of any size, packed into a BVH for `scene.hlsli`.
//!
//! Triangles pair into [`quads`], [`presplit`] gives each one or more
//! AABBs, [`bvh`] builds over those, and [`encode`] writes the bytes.

mod encode;
mod presplit;
mod quads;

use crate::grid::Grid;
use crate::origin::Origins;
use crate::{Error, Quantization, Ray, Triangles, bvh};
use occlude_shaders::layout;

/// How a scene stores its vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Storage {
    /// Every `f32` bit for bit.
    #[default]
    Exact,
    /// Snapped to one grid of 16 bits an axis, which moves vertices but cannot crack.
    Compact,
}

/// How to pack a scene. The default is exact and answers both queries.
///
/// Fields may be added, so end a literal with `..Default::default()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneOptions {
    /// How vertices are stored.
    pub storage: Storage,
    /// Whether to append the primitive ID table, which only closest hits need.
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
    units: Vec<encode::Unit>,
    occlusion_units: usize,
    triangles: usize,
    origins: Origins,
    bounds: Option<[[f32; 3]; 2]>,
    grid: Option<(Grid, Quantization)>,
    options: SceneOptions,
}

impl Scene {
    /// Builds the BVH on all cores. The same triangles give the same bytes.
    pub fn pack(triangles: &Triangles, options: SceneOptions) -> Result<Self, Error> {
        let too_large = Error::SceneTooLarge { triangles: triangles.len() };
        if triangles.len() > layout::MAP_TRIANGLE_MASK as usize {
            return Err(too_large);
        }
        let grid = (options.storage == Storage::Compact).then(|| Grid::fit(triangles, [16; 3]));
        let snapped = grid.map(|grid| triangles.moved(|vertex| grid.snap(vertex)));
        let stored = snapped.as_ref().unwrap_or(triangles);

        let quads = quads::pair(stored);
        let leaf_size = if grid.is_some() { layout::COMPACT_LEAF_QUADS } else { 1 };
        let root = bvh::build(&presplit::references(&quads), leaf_size);
        let grid = grid.map(|grid| (grid, grid.measure(triangles)));
        let source = encode::Source { triangles: stored, quads: &quads, grid };
        let (units, occlusion_units) =
            encode::scene(&root, source, options.triangle_map).ok_or(too_large)?;
        Ok(Self {
            units,
            occlusion_units,
            triangles: triangles.len(),
            origins: triangles.origins.clone(),
            bounds: stored.bounds(),
            grid,
            options,
        })
    }

    /// What to upload, at any offset that is a multiple of 16 bytes.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.units)
    }

    /// How many of [`Scene::bytes`] occlusion reads: all but the primitive ID table.
    /// To upload only those, pack without the table, or the header would still point at it.
    pub fn occlusion_size(&self) -> usize {
        self.occlusion_units * size_of::<encode::Unit>()
    }

    /// The options that it was packed with.
    pub fn options(&self) -> SceneOptions {
        self.options
    }

    /// The number of triangles that it was packed from.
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

    /// The AABB of the stored triangles, or `None` if there are none.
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
    pub fn lift(&self, ray: Ray, triangle: [[f32; 3]; 3]) -> Ray {
        ray.lifted(triangle, self.quantization().ray_offset())
    }
}
