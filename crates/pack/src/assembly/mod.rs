//! A model as a file holds it, and the way from there to a [`Scene`](crate::Scene).
//!
//! An [`Assembly`] is `f64` meshes, their cut-outs and their instances. [`Assembly::flatten`] merges
//! what is cheap to merge, and [`Flattened::pack`] picks the fastest kind of scene that holds the rest.
//!
//! ```
//! use occlude_pack::assembly::{Assembly, Shape};
//!
//! let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
//! let assembly = Assembly::from(Shape::new(&positions, &[[0, 1, 2]]));
//! let packed = assembly.flatten()?.pack(Default::default(), None)?;
//! assert!(!packed.scene()?.is_instanced());
//! # Ok::<(), occlude_pack::Error>(())
//! ```

mod bounds;
mod flatten;
mod opacity;
mod packed;

use crate::triangles::checked_indices;
use crate::{Cutout, Cutouts, Error, IDENTITY, Indices, Instance, Transform};
pub use bounds::transformed_aabb;
pub use flatten::Flattened;
use glam::{DMat4, DVec3};
pub use opacity::{Mask, Opacity};
pub use packed::Packed;
use std::borrow::Cow;

/// Meshes, and the instances that place them.
///
/// Triangles are numbered instance by instance. A mirrored instance swaps the second and third
/// vertex of each, so that it stays wound outwards.
#[derive(Clone, Debug, Default)]
pub struct Assembly<'a> {
    /// The meshes, each in its own space.
    pub shapes: Vec<Shape<'a>>,
    /// What their cut-outs refer to.
    pub masks: Vec<Mask>,
    /// Each names one of `shapes`.
    pub instances: Vec<Instance<f64>>,
}

/// One mesh of an [`Assembly`].
#[derive(Clone, Debug, Default)]
pub struct Shape<'a> {
    /// Its vertices.
    pub positions: Cow<'a, [[f64; 3]]>,
    /// Each triangle's indices into them.
    pub indices: Cow<'a, [[u32; 3]]>,
    /// One for each triangle, or none if all are opaque.
    pub cutouts: Vec<Cutout>,
}

impl<'a> Shape<'a> {
    /// An opaque mesh.
    pub fn new(positions: &'a [[f64; 3]], indices: &'a [[u32; 3]]) -> Self {
        Self { positions: positions.into(), indices: indices.into(), cutouts: Vec::new() }
    }
}

impl<'a> From<Shape<'a>> for Assembly<'a> {
    fn from(shape: Shape<'a>) -> Self {
        Self { shapes: vec![shape], masks: Vec::new(), instances: vec![in_place(0)] }
    }
}

impl<'a> Assembly<'a> {
    /// Whether it places no triangle.
    pub fn is_empty(&self) -> bool {
        let shape = |instance: &Instance<f64>| self.shapes.get(instance.mesh as usize);
        self.instances.iter().filter_map(shape).all(|shape| shape.indices.is_empty())
    }

    /// The same without copying its vertices.
    pub fn borrowed(&self) -> Assembly<'_> {
        let shapes = self.shapes.iter().map(|Shape { positions, indices, cutouts }| Shape {
            cutouts: cutouts.clone(),
            ..Shape::new(positions, indices)
        });
        let (masks, instances) = (self.masks.clone(), self.instances.clone());
        Assembly { shapes: shapes.collect(), masks, instances }
    }

    /// Adds another assembly, whose triangles are numbered after these.
    pub fn append(&mut self, mut other: Assembly<'a>) -> Result<(), Error> {
        self.check()?;
        other.check()?;
        let cutouts = other.shapes.iter_mut().flat_map(|shape| &mut shape.cutouts);
        cutouts.flat_map(|it| &mut it.mask).for_each(|mask| *mask += self.masks.len() as u32);
        other.instances.iter_mut().for_each(|instance| instance.mesh += self.shapes.len() as u32);
        self.shapes.extend(other.shapes);
        self.masks.extend(other.masks);
        self.instances.extend(other.instances);
        Ok(())
    }

    /// Finds any index that is out of range, and any number that is not finite.
    pub fn check(&self) -> Result<(), Error> {
        let masks = self.alpha_masks();
        for (index, shape) in self.shapes.iter().enumerate() {
            checked_indices(Indices::U32(shape.indices.as_flattened()), shape.positions.len())?;
            if let Some(vertex) = shape.positions.iter().position(|&v| !DVec3::from(v).is_finite())
            {
                return Err(Error::VertexNotFinite { vertex, position: shape.positions[vertex] });
            }
            if !shape.cutouts.is_empty() {
                Cutouts { masks: &masks, triangles: &shape.cutouts }
                    .check(index, shape.indices.len())?;
            }
        }
        let meshes = self.shapes.len();
        for (instance, &Instance { mesh, transform, .. }) in self.instances.iter().enumerate() {
            if mesh as usize >= meshes {
                return Err(Error::MeshOutOfRange { instance, mesh, meshes });
            }
            if !matrix(&transform).is_finite() {
                return Err(Error::TransformNotFinite { instance });
            }
        }
        Ok(())
    }
}

/// An instance that leaves its mesh where it is.
fn in_place(mesh: u32) -> Instance<f64> {
    Instance::new(mesh, IDENTITY.map(|row| row.map(f64::from)))
}

fn matrix(&[x, y, z]: &Transform<f64>) -> DMat4 {
    DMat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose()
}

/// A vertex of a [`Shape`] in the assembly's space.
pub fn placed_vertex(transform: &Transform<f64>, [x, y, z]: [f64; 3]) -> [f64; 3] {
    transform.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
}

fn is_mirrored(transform: &Transform<f64>) -> bool {
    matrix(transform).determinant() < 0.0
}

fn wound<T>([a, b, c]: [T; 3], is_mirrored: bool) -> [T; 3] {
    if is_mirrored { [a, c, b] } else { [a, b, c] }
}
