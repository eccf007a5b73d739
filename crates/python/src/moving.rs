//! A scene that the device builds and refits.

use crate::bvh::Packed;
use crate::error::Result;
use crate::geometry::{Geometry, Part, Positions};
use crate::order::Order;
use occlude_cuda::Stream;
use occlude_pack::{Indices, Positions::F64, Scene, Transform, Triangles};
use occlude_trace::arrays::{Array, Shape};
use occlude_trace::{Buffer, CommandList, Device, DynamicScene, Error, MeshOptions, Tracer};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// Instances whose local origin lies beyond this are on a map, and would lose digits without it.
const MAP_COORDINATES: f64 = 65536.0;

pub struct Moving {
    bvh: DynamicScene,
    /// The vertices or transforms that it was last fitted to, in `f32` about `origin`.
    positions: Buffer,
    origin: [f64; 3],
    /// The same as they were given, if they came from the host.
    given: Option<Positions>,
    rest: Rest,
    /// Whether it was built for other positions than the caller has given.
    needs_build: bool,
    order: Mutex<Order>,
    /// Made on demand, for the present positions.
    geometry: OnceLock<Arc<Geometry>>,
    packed: OnceLock<Packed>,
}

/// What does not move.
enum Rest {
    Indices { buffer: Buffer, on_host: OnceLock<Vec<[u32; 3]>> },
    Meshes { geometry: Arc<Geometry>, scene: Arc<Scene> },
}

/// Inside tests are kept from the device's BVH unless the caller has promised this.
const DISTINCT: MeshOptions = MeshOptions { stride: 12, distinct_faces: true };

impl Moving {
    /// Builds a mesh from arrays on the device, and waits to learn whether they are sound. `None`
    /// if it is too large for the device's builder.
    pub fn mesh(
        device: &Device,
        [(vertices, vertex_count), (faces, face_count)]: [(Array, usize); 2],
        stream: &Stream,
    ) -> Result<Option<Self>> {
        if_it_fits(|| {
            let mut list = CommandList::new();
            let mut gather = |array: Array, rows: usize| {
                let packed = device.buffer((rows as u64).saturating_mul(12))?;
                array
                    .record_gather(device, &mut list, [rows as u64, 1, 3], &packed)
                    .map(|()| packed)
            };
            let (positions, buffer) = (gather(vertices, vertex_count)?, gather(faces, face_count)?);
            // SAFETY: the list has run before anyone else has the scene.
            let bvh = unsafe {
                DynamicScene::record_mesh(device, &positions, Some(&buffer), DISTINCT, &mut list)
            }?;
            stream.enqueue(list)?;
            stream.synchronize()?;
            bvh.check()?;
            let rest = Rest::Indices { buffer, on_host: OnceLock::new() };
            Ok(Self { needs_build: false, ..Self::new(bvh, positions, rest) })
        })
    }

    /// Ready for its first update. `None` if it is too large for the device's builder.
    pub fn from_packed(Packed { geometry, scene, tracer, .. }: &Packed) -> Result<Option<Self>> {
        let device = tracer.device();
        if_it_fits(|| {
            if geometry.is_instanced {
                let room =
                    device.buffer((scene.instances().len() * size_of::<Transform>()) as u64)?;
                let rest = Rest::Meshes { geometry: geometry.clone(), scene: scene.clone() };
                let moving = Self::new(DynamicScene::instances(device, scene)?, room, rest);
                return Ok(Self { origin: scene.origin(), ..moving });
            }
            let shape = &geometry.assembly.shapes[0];
            let (positions, buffer) =
                (device.upload(&narrowed(&shape.positions))?, device.upload(&shape.indices)?);
            let bvh = DynamicScene::mesh(device, &positions, Some(&buffer), DISTINCT)?;
            let rest = Rest::Indices { buffer, on_host: shape.indices.to_vec().into() };
            Ok(Self::new(bvh, positions, rest))
        })
    }

    fn new(bvh: DynamicScene, positions: Buffer, rest: Rest) -> Self {
        let (origin, given, order, geometry, packed) = Default::default();
        Self { bvh, positions, origin, given, rest, needs_build: true, order, geometry, packed }
    }

    pub fn part(&self) -> Part {
        match self.rest {
            Rest::Indices { .. } => Part::Vertices(0),
            Rest::Meshes { .. } => Part::Transforms,
        }
    }

    /// Queries on it need [`Moving::settle`] or [`Moving::enqueue_query`].
    pub fn tracer(&self) -> &Tracer {
        self.bvh.tracer()
    }

    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }

    /// Waits for the last update, and gives any fault in its positions.
    pub fn settle(&self) -> Result<()> {
        self.order().settle(&self.bvh, &self.positions)
    }

    pub fn enqueue_query(&self, list: CommandList, stream: &Stream) -> Result<()> {
        self.order().query(&self.bvh, &self.positions, list, stream)
    }

    /// Follows positions on the host. `false` if they need several local origins.
    pub fn update(&mut self, given: &Positions) -> Result<bool> {
        let (origin, rounded) = match &self.rest {
            Rest::Indices { .. } if given.is_f32 => {
                let vertices = narrowed(given.vertices());
                Triangles::indexed(&vertices, &[])?;
                ([0.0; 3], vertices.into_flattened())
            }
            Rest::Indices { .. } => {
                let indices = Indices::U32(self.indices()?.as_flattened());
                let mesh = Triangles::new(F64(given.vertices()), indices)?;
                if !mesh.has_one_origin() {
                    return Ok(false);
                }
                (mesh.origin(), mesh.vertices().as_flattened().to_vec())
            }
            Rest::Meshes { scene, .. } => {
                let placed = scene.localize(given.transforms())?;
                if !placed.has_one_origin && !given.is_f32 {
                    return Ok(false);
                }
                (placed.origin, placed.transforms.into_flattened().into_flattened())
            }
        };
        self.order().drain()?;
        self.tracer().device().write(&self.positions, &rounded)?;
        match self.needs_build {
            true => self.bvh.rebuild(&self.positions)?,
            false => drop(self.bvh.update(&self.positions)?),
        }
        self.moved_to(origin, Some(given.clone()));
        Ok(true)
    }

    /// Follows `f32` positions with no wait. `false` if they must be made relative to an origin.
    pub fn enqueue_update(&mut self, from: &Array, stream: &Stream) -> Result<bool> {
        let shape: Shape = match &self.rest {
            Rest::Indices { .. } => [self.positions.size() / 12, 1, 3],
            Rest::Meshes { scene, .. } => {
                let is_on_a_map = self.origin.iter().any(|x| x.abs() > MAP_COORDINATES);
                if is_on_a_map || !scene.takes_transforms_as_they_are() {
                    return Ok(false);
                }
                [scene.instances().len() as u64, 3, 4]
            }
        };
        let mut list = CommandList::new();
        from.record_gather(self.tracer().device(), &mut list, shape, &self.positions)?;
        self.order().update(&self.bvh, &self.positions, list, self.needs_build, stream)?;
        self.moved_to([0.0; 3], None);
        Ok(true)
    }

    fn moved_to(&mut self, origin: [f64; 3], given: Option<Positions>) {
        (self.origin, self.given, self.needs_build) = (origin, given, false);
        (self.geometry, self.packed) = Default::default();
    }

    pub fn geometry(&self) -> Result<Arc<Geometry>> {
        let read = || {
            self.settle()?;
            let positions = self.given.clone().map_or_else(|| self.download(), Ok)?;
            let unplaced = Arc::unwrap_or_clone(self.unplaced_geometry()?);
            Ok(Arc::new(unplaced.with(self.part(), &positions)))
        };
        cached(&self.geometry, read).cloned()
    }

    /// The geometry, but for the part that moves.
    pub fn unplaced_geometry(&self) -> Result<Arc<Geometry>> {
        Ok(match &self.rest {
            Rest::Meshes { geometry, .. } => geometry.clone(),
            Rest::Indices { .. } => {
                let nowhere = Positions { values: Vec::new(), is_f32: true };
                Arc::new(Geometry::mesh(&nowhere, self.indices()?.to_vec()))
            }
        })
    }

    /// The same scene, packed on the CPU.
    pub fn packed(&self) -> Result<&Packed> {
        cached(&self.packed, || Packed::new(self.tracer().device(), self.geometry()?))
    }

    fn download(&self) -> Result<Positions> {
        let values = self.tracer().device().download::<f32>(&self.positions)?;
        Ok(Positions { values: values.into_iter().map(f64::from).collect(), is_f32: true })
    }

    fn indices(&self) -> Result<&[[u32; 3]]> {
        let Rest::Indices { buffer, on_host } = &self.rest else { return Ok(&[]) };
        Ok(cached(on_host, || Ok(self.tracer().device().download(buffer)?))?)
    }

    fn order(&self) -> MutexGuard<'_, Order> {
        self.order.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The device's builder reserves several times the memory of a packed scene.
fn if_it_fits<T>(build: impl FnOnce() -> std::result::Result<T, Error>) -> Result<Option<T>> {
    match build() {
        Err(Error::TooLarge { .. } | Error::OutOfMemory(_)) => Ok(None),
        built => Ok(Some(built?)),
    }
}

fn narrowed(vertices: &[[f64; 3]]) -> Vec<[f32; 3]> {
    vertices.iter().map(|vertex| vertex.map(|x| x as f32)).collect()
}

fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}
