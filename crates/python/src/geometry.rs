//! A scene's meshes and instances on the host.

use crate::boundary::abandonable;
use crate::error::Result;
use occlude_pack::assembly::{Assembly, Shape};
use occlude_pack::{Scene, Transform};
use std::sync::Arc;

#[derive(Clone)]
pub struct Geometry {
    /// Unless it is instanced, it has one shape, which lies in place.
    pub assembly: Assembly<'static>,
    pub is_instanced: bool,
    /// Whether the mesh's vertices, or else the transforms, were given as `f32`. Those have no
    /// digits that a further local origin could save.
    pub is_f32: bool,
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

    pub fn with_indices(&self, indices: Vec<[u32; 3]>) -> Shape<'static> {
        Shape {
            positions: self.vertices().to_vec().into(),
            indices: indices.into(),
            cutouts: vec![],
        }
    }
}

impl Geometry {
    pub fn mesh(vertices: &Positions, indices: Vec<[u32; 3]>) -> Self {
        let assembly = vertices.with_indices(indices).into();
        Self { assembly, is_instanced: false, is_f32: vertices.is_f32 }
    }

    /// The part that the device can move by itself. It builds no meshes with cut-outs or in instances.
    pub fn moving_part(&self) -> Option<Part> {
        match self.is_instanced {
            true => Some(Part::Transforms),
            false => self.assembly.shapes[0].cutouts.is_empty().then_some(Part::Vertices(0)),
        }
    }

    /// The same with one part replaced by as many positions.
    pub fn with(mut self, part: Part, positions: &Positions) -> Self {
        match part {
            Part::Vertices(mesh) => {
                self.assembly.shapes[mesh].positions = positions.vertices().to_vec().into();
            }
            Part::Transforms => {
                let instances = self.assembly.instances.iter_mut().zip(positions.transforms());
                instances.for_each(|(instance, &transform)| instance.transform = transform);
            }
        }
        if self.is_instanced == (part == Part::Transforms) {
            self.is_f32 = positions.is_f32;
        }
        self
    }

    /// `None` picks the local origin. A mesh in `f32` stays where it is.
    pub fn pack(self: &Arc<Self>, origin: Option<[f64; 3]>) -> Result<Scene> {
        let geometry = self.clone();
        abandonable(move || {
            let Self { assembly, is_instanced, is_f32 } = &*geometry;
            if *is_instanced {
                return Ok(assembly.pack_instanced(origin)?);
            }
            let origin = origin.or(is_f32.then_some([0.0; 3]));
            Ok(assembly.borrowed().flatten()?.pack(Default::default(), origin)?.scene()?.clone())
        })
    }
}
