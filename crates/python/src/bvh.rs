//! A scene on its device: packed on the CPU until it first moves, and from then on built there.

use crate::error::Result;
use crate::geometry::{Geometry, Part, Positions};
use crate::moving::Moving;
use occlude_cuda::Stream;
use occlude_pack::Scene;
use occlude_trace::arrays::Array;
use occlude_trace::{ByOrigin, CommandList, Device, Tracer};
use std::sync::Arc;

pub struct Bvh {
    form: Form,
    /// The caller's promise that no face is written twice.
    distinct_faces: bool,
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
}

/// What answers a query.
pub enum Target<'a> {
    Packed(&'a Packed),
    Moving(&'a Moving),
}

impl Packed {
    pub fn new(device: &Device, geometry: Arc<Geometry>) -> Result<Self> {
        let scene = Arc::new(geometry.pack(None)?);
        let tracer = Tracer::new(device, &scene)?;
        let by_origin = ByOrigin::new(scene.origin(), tracer.clone());
        Ok(Self { geometry, scene, tracer, by_origin })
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
            Self::Moving(moving) => moving.tracer(),
        }
    }

    pub fn origin(&self) -> [f64; 3] {
        match self {
            Self::Packed(packed) => packed.scene.origin(),
            Self::Moving(moving) => moving.origin(),
        }
    }

    /// Must come before a query from the host.
    pub fn settle(&self) -> Result<()> {
        if let Self::Moving(moving) = self { moving.settle() } else { Ok(()) }
    }

    /// Starts a query on the caller's stream.
    pub fn enqueue(&self, list: CommandList, stream: &Stream) -> Result<()> {
        match self {
            Self::Packed(_) => Ok(stream.enqueue(list)?),
            Self::Moving(moving) => moving.enqueue_query(list, stream),
        }
    }
}

impl Bvh {
    pub fn packed(device: &Device, geometry: Geometry, distinct_faces: bool) -> Result<Self> {
        let packed = Packed::new(device, Arc::new(geometry))?;
        Ok(Self { form: Form::Packed(Box::new(packed)), distinct_faces })
    }

    pub fn moving(moving: Moving, distinct_faces: bool) -> Self {
        Self { form: Form::Moving(Box::new(moving)), distinct_faces }
    }

    pub fn geometry(&self) -> Result<Arc<Geometry>> {
        match &self.form {
            Form::Packed(packed) => Ok(packed.geometry.clone()),
            Form::Moving(moving) => moving.geometry(),
        }
    }

    /// An inside test needs the twin faces, which only the CPU's packer finds.
    pub fn target(&self, is_inside_test: bool) -> Result<Target<'_>> {
        Ok(match &self.form {
            Form::Packed(packed) => Target::Packed(packed),
            Form::Moving(moving)
                if is_inside_test && !self.distinct_faces && moving.part() != Part::Transforms =>
            {
                Target::Packed(moving.packed()?)
            }
            Form::Moving(moving) => Target::Moving(moving),
        })
    }

    /// Follows positions on the host, and waits for it. An error in them changes nothing.
    pub fn update(&mut self, device: &Device, parts: &[(Part, Positions)]) -> Result<()> {
        if let [(part, positions)] = parts
            && self.move_by(*part, |moving| moving.update(positions))?
        {
            return Ok(());
        }
        let geometry = Arc::unwrap_or_clone(match &self.form {
            Form::Moving(moving) if parts.iter().any(|it| it.0 == moving.part()) => {
                moving.unplaced_geometry()?
            }
            _ => self.geometry()?,
        });
        let moved =
            parts.iter().fold(geometry, |all, (part, positions)| all.with(*part, positions));
        Self::packed(device, moved, self.distinct_faces).map(|packed| *self = packed)
    }

    /// Follows `f32` positions in a stream's order. `false` if they must go through the host.
    pub fn enqueue_update(
        &mut self,
        part: Part,
        from: &Array,
        is_square: bool,
        stream: &Stream,
    ) -> Result<bool> {
        // Instances often start as placeholders, so the first transforms choose the origin anew.
        if part == Part::Transforms && matches!(self.form, Form::Packed(_)) {
            return Ok(false);
        }
        self.move_by(part, |moving| moving.enqueue_update(from, is_square, stream))
    }

    pub fn has_strayed(&self, waits: bool) -> Result<bool> {
        let Form::Moving(moving) = &self.form else { return Ok(false) };
        if waits {
            moving.settle()?;
        }
        Ok(moving.has_strayed())
    }

    /// Repeats the last update on the host, which chooses the local origin.
    pub fn recentre(&mut self, device: &Device) -> Result<()> {
        let Form::Moving(moving) = &self.form else { return Ok(()) };
        self.update(device, &[(moving.part(), moving.given()?)])
    }

    fn move_by(
        &mut self,
        part: Part,
        step: impl FnOnce(&mut Moving) -> Result<bool>,
    ) -> Result<bool> {
        match &mut self.form {
            Form::Moving(moving) if moving.part() == part => step(moving),
            Form::Packed(packed) if packed.geometry.moving_part() == Some(part) => {
                let Some(mut moving) = Moving::from_packed(packed)? else { return Ok(false) };
                let has_moved = step(&mut moving)?;
                if has_moved {
                    self.form = Form::Moving(Box::new(moving));
                }
                Ok(has_moved)
            }
            _ => Ok(false),
        }
    }
}
