//! A scene on its device: packed on the CPU until it first moves, and from then on built there.

use crate::bakers::LastBaker;
use crate::error::{Result, TraceResult};
use crate::geometry::{Geometry, Part, Positions};
use crate::moving::Moving;
use crate::tables;
use occlude_cuda::Stream;
use occlude_pack::Scene;
use occlude_trace::arrays::{Changes, Element, MeshChange, Table};
use occlude_trace::query::Contains;
use occlude_trace::{Buffer, ByOrigin, CommandList, Device, Tracer};
use std::sync::Arc;

pub struct Bvh {
    form: Form,
    /// The caller's promise that no face is written twice.
    distinct_faces: bool,
    pub last_baker: LastBaker,
}

enum Form {
    Packed(Box<Packed>),
    Moving(Box<Moving>),
}

pub struct Packed {
    pub geometry: Arc<Geometry>,
    pub scene: Arc<Scene>,
    pub tracer: Tracer,
    pub by_origin: ByOrigin<Tracer>,
    /// The local origin on the device, unless it is zero.
    origin: Option<Buffer>,
}

/// What answers a query.
pub enum Target<'a> {
    Packed(&'a Packed),
    /// With its local origin, which only a query from the host is sure to know.
    Moving(&'a Moving, [f64; 3]),
}

impl Packed {
    pub fn new(device: &Device, geometry: Arc<Geometry>) -> Result<Self> {
        let scene = Arc::new(geometry.pack(None)?);
        let tracer = Tracer::new(device, &scene)?;
        let by_origin = ByOrigin::new(scene.origin(), tracer.clone());
        let origin =
            (scene.origin() != [0.0; 3]).then(|| device.upload(&scene.origin())).transpose()?;
        Ok(Self { geometry, scene, tracer, by_origin, origin })
    }
}

impl<'a> Target<'a> {
    /// The scene, if rays must be sorted among several local origins of it.
    pub fn scattered(&self) -> Option<&'a Packed> {
        match self {
            Self::Packed(it) if !it.geometry.is_f32() && !it.scene.has_one_origin() => Some(it),
            _ => None,
        }
    }

    pub fn tracer(&self) -> &'a Tracer {
        match self {
            Self::Packed(packed) => &packed.tracer,
            Self::Moving(moving, _) => &moving.tracer,
        }
    }

    pub fn origin(&self) -> [f64; 3] {
        match self {
            Self::Packed(packed) => packed.scene.origin(),
            Self::Moving(_, origin) => *origin,
        }
    }

    pub fn origin_on_device(&self) -> Option<Buffer> {
        match self {
            Self::Packed(packed) => packed.origin.clone(),
            Self::Moving(moving, _) => moving.origin.clone(),
        }
    }

    /// Starts a query on the caller's stream.
    pub fn enqueue(&self, list: CommandList, stream: &Stream) -> TraceResult<()> {
        match self {
            Self::Packed(_) => stream.enqueue(list),
            Self::Moving(moving, _) => moving.order().query(list, stream),
        }
    }
}

impl Bvh {
    pub fn packed(device: &Device, geometry: Geometry, distinct_faces: bool) -> Result<Self> {
        let packed = Packed::new(device, Arc::new(geometry))?;
        Ok(Self {
            form: Form::Packed(Box::new(packed)),
            distinct_faces,
            last_baker: LastBaker::default(),
        })
    }

    pub fn moving(moving: Moving, distinct_faces: bool) -> Self {
        Self {
            form: Form::Moving(Box::new(moving)),
            distinct_faces,
            last_baker: LastBaker::default(),
        }
    }

    pub fn geometry(&self) -> Result<Arc<Geometry>> {
        match &self.form {
            Form::Packed(packed) => Ok(packed.geometry.clone()),
            Form::Moving(moving) => moving.geometry(),
        }
    }

    /// For a query on a stream, or else from the host. Only the CPU's packer gives a scene several
    /// local origins, and finds the twin faces that an inside test needs.
    pub fn target(&self, is_inside_test: bool, stream: Option<&Stream>) -> Result<Target<'_>> {
        let moving = match &self.form {
            Form::Packed(packed) => return Ok(Target::Packed(packed)),
            Form::Moving(moving) => moving,
        };
        let findings = moving.order().prepare(stream)?.cloned().unwrap_or_default();
        if findings.is_far_apart || is_inside_test && moving.tracer.program::<Contains>().is_err() {
            return moving.packed().map(Target::Packed);
        }
        Ok(Target::Moving(moving, findings.origin))
    }

    /// Has the device follow new positions, in a stream's order or else with a wait. `false` if
    /// they need [`Bvh::repack`].
    pub fn update(
        &mut self,
        parts: Vec<(Part, Table)>,
        stream: Option<&Stream>,
    ) -> TraceResult<bool> {
        let (rest, tracer, moving) = match &self.form {
            Form::Packed(packed) => (&packed.geometry, &packed.tracer, None),
            Form::Moving(moving) => (&moving.rest, &moving.tracer, Some(moving)),
        };
        // Cut-outs make a mesh an instance, within which the device looks for no parts far apart.
        let has_cutouts = tracer.is_instanced() && !rest.is_instanced;
        if has_cutouts && parts.iter().any(|(_, table)| table.array.element == Element::F64) {
            return Ok(false);
        }
        // Packed `f64` meshes have digits to lose, and an update that waits anyway can check for free.
        let (device, checks_origin) = (tracer.device(), stream.is_none() && !rest.has_f32_vertices);
        let mut changes = Changes { checks_origin, ..Changes::default() };
        for (part, table) in parts {
            let Part::Vertices(mesh) = part else {
                changes.transforms = Some(table);
                continue;
            };
            let is_new = moving.is_none_or(|it| it.order().scene().faces(mesh).is_none());
            let faces =
                is_new.then(|| tables::faces(device, &rest.blocking_faces(mesh))).transpose()?;
            changes.meshes.push(MeshChange { mesh, vertices: table, faces });
        }
        let device = device.clone();
        self.last_baker = LastBaker::default();
        match &mut self.form {
            Form::Moving(moving) => moving.update(&changes, stream)?,
            Form::Packed(packed) => {
                let instanced = Some(&*packed.scene).filter(|scene| scene.is_instanced());
                if instanced.is_some() && changes.transforms.is_none() {
                    changes.transforms = Some(tables::transforms(&device, &packed.geometry)?);
                }
                let from = (packed.geometry.clone(), instanced);
                let moving = Moving::new(&device, from, self.distinct_faces, &changes, stream)?;
                self.form = Form::Moving(Box::new(moving));
            }
        }
        Ok(true)
    }

    /// Packs the scene anew on the CPU. An error changes nothing.
    pub fn repack(&mut self, device: &Device, parts: &[(Part, Positions)]) -> Result<()> {
        let geometry = match &self.form {
            Form::Packed(packed) => Geometry::clone(&packed.geometry),
            Form::Moving(moving) => moving.download()?,
        };
        let moved =
            parts.iter().fold(geometry, |all, (part, positions)| all.with(*part, positions));
        Self::packed(device, moved, self.distinct_faces).map(|packed| *self = packed)
    }
}
