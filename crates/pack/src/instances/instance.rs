//! What an instanced scene is made from, and the formula that defines it.

use crate::{Cutouts, Triangles};
use glam::{DAffine3, DVec3};
use occlude_shaders::layout::ALL_INSTANCES;

/// The three rows of an object-to-world matrix. The last column is the translation.
pub type Transform<T = f32> = [[T; 4]; 3];

/// The transform that moves nothing.
pub const IDENTITY: Transform = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];

/// A vertex of an instance in world space, bit for bit as queries see it.
///
/// For each row `m`, it is `((m[0] * x + m[1] * y) + m[2] * z) + m[3]`, with each step rounded to
/// `f32` and none fused. Instances whose world vertices are equal cannot leak at their seam.
/// [`Scene::lift`](crate::Scene::lift) takes such vertices.
pub fn world_vertex(transform: &Transform, [x, y, z]: [f32; 3]) -> [f32; 3] {
    transform.map(|m| ((m[0] * x + m[1] * y) + m[2] * z) + m[3])
}

/// A mesh, placed in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance<T = f32> {
    /// The mesh's index.
    pub mesh: u32,
    /// Any finite transform: it may mirror, shear or flatten.
    pub transform: Transform<T>,
    /// A ray meets the instance only if their masks share a bit.
    pub mask: u32,
}

impl<T> Instance<T> {
    /// An instance with every bit of its mask set.
    pub fn new(mesh: u32, transform: Transform<T>) -> Self {
        Self { mesh, transform, mask: ALL_INSTANCES }
    }

    /// The same instance with another mask.
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }
}

/// A mesh for instances to share.
#[derive(Clone, Copy, Debug)]
pub struct Geometry<'a> {
    /// Its triangles, in object space.
    pub triangles: &'a Triangles<'a>,
    /// Where they let rays through, or `None` if they are opaque.
    pub cutouts: Option<Cutouts<'a>>,
}

impl<'a> From<&'a Triangles<'a>> for Geometry<'a> {
    fn from(triangles: &'a Triangles<'a>) -> Self {
        Self { triangles, cutouts: None }
    }
}

/// `f32` or `f64`.
pub(crate) trait Float: Copy + Into<f64> + Sync {}
impl<T: Copy + Into<f64> + Sync> Float for T {}

pub(crate) fn affine<T: Float>(rows: &Transform<T>) -> DAffine3 {
    let [x, y, z, w] = [0, 1, 2, 3].map(|column| DVec3::from(rows.map(|row| row[column].into())));
    DAffine3::from_cols(x, y, z, w)
}

/// The transform as a scene stores it: from vertices about `mesh_origin` to a world about `origin`.
pub(crate) fn localized<T: Float>(
    rows: &Transform<T>,
    mesh_origin: DVec3,
    origin: DVec3,
) -> Transform {
    let mut rows = rows.map(|row| row.map(Into::into));
    if mesh_origin != DVec3::ZERO || origin != DVec3::ZERO {
        let translation = affine::<f64>(&rows).transform_point3(mesh_origin) - origin;
        (0..3).for_each(|axis| rows[axis][3] = translation[axis]);
    }
    rows.map(|row| row.map(|x: f64| x as f32))
}
