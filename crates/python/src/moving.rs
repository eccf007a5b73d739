//! A scene that the device builds and refits.

use crate::bvh::Packed;
use crate::error::Result;
use crate::geometry::{Geometry, Part, Positions};
use crate::order::Order;
use occlude_cuda::Stream;
use occlude_pack::{Indices, Positions::F64, Scene, Transform, Triangles};
use occlude_trace::arrays::Array;
use occlude_trace::backend::lock;
use occlude_trace::{Buffer, CommandList, Device, DynamicScene, Error, MeshOptions, Tracer};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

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
    Indices {
        buffer: Buffer,
        on_host: OnceLock<Vec<[u32; 3]>>,
    },
    /// `given` holds the transforms that last came from the device, as they came.
    Meshes {
        geometry: Arc<Geometry>,
        scene: Arc<Scene>,
        given: Buffer,
    },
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
                let rest = Rest::Meshes {
                    geometry: geometry.clone(),
                    scene: scene.clone(),
                    given: device.buffer(room.size())?,
                };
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
                let vertices = narrowed(&given.used_vertices(self.indices()?));
                Triangles::indexed(&vertices, &[])?;
                ([0.0; 3], vertices.into_flattened())
            }
            Rest::Indices { .. } => {
                let indices = Indices::U32(self.indices()?.as_flattened());
                let vertices = given.used_vertices(self.indices()?);
                let mesh = Triangles::new(F64(&vertices), indices)?;
                if !mesh.has_one_origin() {
                    return Ok(false);
                }
                (mesh.origin(), mesh.vertices().as_flattened().to_vec())
            }
            Rest::Meshes { geometry, scene, .. } => {
                let placed = scene.localize(given.transforms())?;
                let is_all_f32 = given.is_f32 && geometry.has_f32_vertices;
                if !placed.has_one_origin && !is_all_f32 {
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

    /// Follows `f32` positions with no wait. `false` if the host must choose their local origin.
    pub fn enqueue_update(
        &mut self,
        from: &Array,
        is_square: bool,
        stream: &Stream,
    ) -> Result<bool> {
        let (device, mut list) = (self.tracer().device(), CommandList::new());
        let origin = match &self.rest {
            Rest::Indices { .. } => {
                let shape = [self.positions.size() / 12, 1, 3];
                from.record_gather(device, &mut list, shape, &self.positions)?;
                [0.0; 3]
            }
            Rest::Meshes { scene, .. } if !scene.meshes_are_in_place() || self.has_strayed() => {
                return Ok(false);
            }
            Rest::Meshes { given, .. } => {
                let copies = [given, &self.positions];
                from.record_transforms(device, &mut list, is_square, self.origin, copies)?;
                self.origin
            }
        };
        self.order().update(&self.bvh, &self.positions, list, self.needs_build, stream)?;
        self.moved_to(origin, None);
        Ok(true)
    }

    /// Whether an update with no wait is known to have left the scene far from its local origin.
    pub fn has_strayed(&self) -> bool {
        /// The host recentres much sooner. Here a coordinate still resolves 2^-16 of the scene.
        const SIZES: f32 = 256.0;
        self.order().reported_bounds().is_some_and(|[min, max]| {
            let on_each_axis =
                |of: fn(f32, f32) -> f32| (0..3).map(move |at| of(min[at], max[at]).abs());
            let size = on_each_axis(|min, max| max - min).fold(0.0, f32::max);
            size > 0.0 && on_each_axis(|min, _| min).any(|distance| distance > SIZES * size)
        })
    }

    fn moved_to(&mut self, origin: [f64; 3], given: Option<Positions>) {
        (self.origin, self.given, self.needs_build) = (origin, given, false);
        (self.geometry, self.packed) = Default::default();
    }

    pub fn geometry(&self) -> Result<Arc<Geometry>> {
        let read = || {
            let positions = self.given()?;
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

    /// The positions as they were last given.
    pub fn given(&self) -> Result<Positions> {
        self.settle()?;
        if let Some(given) = &self.given {
            return Ok(given.clone());
        }
        let on_device =
            if let Rest::Meshes { given, .. } = &self.rest { given } else { &self.positions };
        let values = self.tracer().device().download::<f32>(on_device)?;
        Ok(Positions { values: values.into_iter().map(f64::from).collect(), is_f32: true })
    }

    fn indices(&self) -> Result<&[[u32; 3]]> {
        let Rest::Indices { buffer, on_host } = &self.rest else { return Ok(&[]) };
        Ok(cached(on_host, || Ok(self.tracer().device().download(buffer)?))?)
    }

    fn order(&self) -> MutexGuard<'_, Order> {
        lock(&self.order)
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
