//! A scene's meshes and instances on the host.

use crate::boundary::abandonable;
use crate::error::Result;
use occlude_pack::assembly::{Assembly, Opacity, Shape};
use occlude_pack::{Scene, Transform, Triangles};
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Clone)]
pub struct Geometry {
    /// Unless it is instanced, it has one shape, which lies in place.
    pub assembly: Assembly<'static>,
    pub is_instanced: bool,
    /// Whether all vertices were given as `f32`.
    pub has_f32_vertices: bool,
    /// The same for the transforms, if there are any.
    pub has_f32_transforms: bool,
}

/// What an update moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// The vertices of this mesh.
    Vertices(usize),
    Transforms,
}

/// The numbers of vertices or of transforms, in a row.
#[derive(Clone)]
pub struct Positions {
    pub values: Vec<f64>,
    pub is_f32: bool,
}

impl Positions {
    pub fn vertices(&self) -> &[[f64; 3]] {
        self.values.as_chunks().0
    }

    pub fn transforms(&self) -> &[Transform<f64>] {
        self.values.as_chunks::<4>().0.as_chunks().0
    }

    /// The vertices, with zero for those that no face uses and that the packer would refuse, as in
    /// a mesh from a depth map. The device's builder never reads them.
    pub fn used_vertices(&self, indices: &[[u32; 3]]) -> Cow<'_, [[f64; 3]]> {
        let fits = |vertex: &[f64; 3]| vertex.iter().all(|x| x.abs() <= Triangles::MAX_COORDINATE);
        let given = self.vertices();
        if given.iter().all(fits) {
            return given.into();
        }
        let cleared = given.iter().map(|vertex| if fits(vertex) { *vertex } else { [0.0; 3] });
        let mut vertices = Vec::from_iter(cleared);
        let used = indices.as_flattened().iter().map(|&index| index as usize);
        used.filter(|&index| index < given.len()).for_each(|index| vertices[index] = given[index]);
        vertices.into()
    }

    pub fn with_indices(&self, indices: Vec<[u32; 3]>) -> Shape<'static> {
        let positions = self.used_vertices(&indices).into_owned().into();
        Shape { positions, indices: indices.into(), cutouts: Vec::new() }
    }
}

impl Geometry {
    pub fn mesh(vertices: &Positions, indices: Vec<[u32; 3]>) -> Self {
        let assembly = vertices.with_indices(indices).into();
        Self {
            assembly,
            is_instanced: false,
            has_f32_vertices: vertices.is_f32,
            has_f32_transforms: true,
        }
    }

    /// Whether it has no digits that a further local origin could save.
    pub fn is_f32(&self) -> bool {
        self.has_f32_vertices && self.has_f32_transforms
    }

    /// A mesh's faces, with a point in place of each that its cut-out leaves clear all over.
    pub fn blocking_faces(&self, mesh: usize) -> Cow<'_, [[u32; 3]]> {
        let Assembly { shapes, masks, .. } = &self.assembly;
        let mut faces = Cow::Borrowed(&*shapes[mesh].indices);
        for (face, cutout) in shapes[mesh].cutouts.iter().enumerate() {
            if cutout
                .mask
                .is_some_and(|mask| masks[mask as usize].opacity(cutout.alphas) == Opacity::Clear)
            {
                faces.to_mut()[face] = [0; 3];
            }
        }
        faces
    }

    /// The same with one part replaced by as many positions.
    pub fn with(mut self, part: Part, positions: &Positions) -> Self {
        match part {
            Part::Vertices(mesh) => {
                let is_only = self.assembly.shapes.len() == 1;
                let shape = &mut self.assembly.shapes[mesh];
                shape.positions = positions.used_vertices(&shape.indices).into_owned().into();
                self.has_f32_vertices = positions.is_f32 && (is_only || self.has_f32_vertices);
            }
            Part::Transforms => {
                let instances = self.assembly.instances.iter_mut().zip(positions.transforms());
                instances.for_each(|(instance, &transform)| instance.transform = transform);
                self.has_f32_transforms = positions.is_f32;
            }
        }
        self
    }

    /// `None` picks the local origin. A mesh in `f32` stays where it is.
    pub fn pack(self: &Arc<Self>, origin: Option<[f64; 3]>) -> Result<Scene> {
        let geometry = self.clone();
        abandonable(move || {
            let Self { assembly, is_instanced, .. } = &*geometry;
            if *is_instanced {
                let scene = assembly.pack_instanced(origin)?;
                // With one origin for all rays, instances that are hidden far away must not take it
                // from those near zero.
                let near_zero = scene.origin_for([0.0; 3]);
                return Ok(match geometry.is_f32() && near_zero != scene.origin() {
                    true => assembly.pack_instanced(Some(near_zero))?,
                    false => scene,
                });
            }
            let origin = origin.or(geometry.is_f32().then_some([0.0; 3]));
            Ok(assembly.borrowed().flatten()?.pack(Default::default(), origin)?.scene()?.clone())
        })
    }
}
