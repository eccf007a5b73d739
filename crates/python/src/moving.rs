//! A scene that the device builds and refits.

use crate::bvh::Packed;
use crate::error::{Result, TraceResult};
use crate::geometry::{Geometry, Part, Positions};
use crate::order::Order;
use occlude_cuda::Stream;
use occlude_pack::Scene;
use occlude_trace::arrays::{ArrayScene, Changes};
use occlude_trace::backend::lock;
use occlude_trace::{Buffer, CommandList, Device, Error, Tracer};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

pub struct Moving {
    order: Mutex<Order>,
    /// All that the device was not given.
    pub rest: Arc<Geometry>,
    pub tracer: Tracer,
    pub origin: Option<Buffer>,
    /// Made on demand, for the present positions.
    geometry: OnceLock<Arc<Geometry>>,
    packed: OnceLock<Packed>,
}

impl Moving {
    /// `packed` holds the meshes of `rest`, if it is an instanced scene. Without a stream, it waits.
    pub fn new(
        device: &Device,
        (rest, packed): (Arc<Geometry>, Option<&Scene>),
        distinct_faces: bool,
        changes: &Changes,
        stream: Option<&Stream>,
    ) -> TraceResult<Self> {
        let mut list = CommandList::new();
        // SAFETY: `Order` starts the list, and holds back all other work until it has run.
        let scene =
            unsafe { ArrayScene::record(device, packed, distinct_faces, changes, &mut list) }?;
        let (tracer, origin) = (scene.tracer().clone(), scene.origin().cloned());
        let order = Order::new(scene, list, stream)?;
        if stream.is_none() {
            order.check()?;
        }
        let (geometry, packed) = Default::default();
        Ok(Self { order: order.into(), rest, tracer, origin, geometry, packed })
    }

    pub fn update(&mut self, changes: &Changes, stream: Option<&Stream>) -> TraceResult<()> {
        let mut order = lock(&self.order);
        let result = order.update(changes, stream);
        (self.tracer, self.origin) =
            (order.scene().tracer().clone(), order.scene().origin().cloned());
        (self.geometry, self.packed) = Default::default();
        result
    }

    pub fn order(&self) -> MutexGuard<'_, Order> {
        lock(&self.order)
    }

    /// Waits for the last update, and gives any fault in it.
    pub fn geometry(&self) -> Result<Arc<Geometry>> {
        self.order().check()?;
        cached(&self.geometry, || self.download().map(Arc::new)).cloned()
    }

    /// The geometry as it was last given, with any faults.
    pub fn download(&self) -> Result<Geometry> {
        let (order, mut geometry) = (self.order(), Geometry::clone(&self.rest));
        let positions = |(values, is_f64): (Vec<f64>, bool)| Positions { values, is_f32: !is_f64 };
        order.wait()?;
        for mesh in 0..geometry.assembly.shapes.len() {
            let Some((faces, vertices)) =
                order.scene().faces(mesh).zip(order.scene().vertices(mesh)?)
            else {
                continue;
            };
            let indices = &mut geometry.assembly.shapes[mesh].indices;
            if indices.is_empty() {
                *indices = self.tracer.device().download(faces)?.into();
            }
            geometry = geometry.with(Part::Vertices(mesh), &positions(vertices));
        }
        Ok(match order.scene().transforms()?.filter(|_| geometry.is_instanced) {
            Some(transforms) => geometry.with(Part::Transforms, &positions(transforms)),
            None => geometry,
        })
    }

    /// The same scene, packed on the CPU.
    pub fn packed(&self) -> Result<&Packed> {
        cached(&self.packed, || Packed::new(self.tracer.device(), self.geometry()?))
    }
}

/// The device's builder reserves several times the memory of a packed scene.
pub fn if_it_fits<T>(built: TraceResult<T>) -> Result<Option<T>> {
    match built {
        Err(Error::TooLarge { .. } | Error::OutOfMemory(_)) => Ok(None),
        built => Ok(Some(built?)),
    }
}

fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}
