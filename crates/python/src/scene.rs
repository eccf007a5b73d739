//! The class `Scene`: its signatures and docstrings.

#![allow(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]

use crate::bake::{self, Subject};
use crate::boundary::{enter, is_forked};
use crate::broadcast::Argument;
use crate::bvh::Bvh;
use crate::create;
use crate::devices;
use crate::error::{Error, Result, invalid, require};
use crate::geometry::{Geometry, Part};
use crate::host::new_array;
use crate::library::{Object, record};
use crate::query::{Call, Kind};
use crate::update::{self, Counts};
use occlude_bake::{Period, SunPath};
use occlude_gpu::Gpu;
use occlude_mesh::Transparency;
use occlude_pack::assembly::Shape;
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub const ALL: u32 = occlude_trace::shaders::layout::ALL_INSTANCES;

/// Triangles on a GPU, ready for queries. Any number of threads and streams may share one.
///
/// Arrays may be of numpy, torch, CuPy or JAX, or lists. The arguments of a query broadcast as
/// numpy's do, apart from their last axis of 3. Results have that leading shape, and are of the
/// arguments' library and on their device. CUDA tensors are read where they lie, in the order of
/// the current stream, and the call does not wait for the result. So if they hold a position that is
/// not finite, it may be a later query that raises. After float64 positions, the first query waits
/// for the build or the update.
///
/// Args:
///     vertices: (V, 3). As float64, map coordinates keep their precision.
///     faces: (F, 3) integers, the rows of `vertices` that make each triangle.
///     device: An `id` from `devices()`, or a part of a name. By default it is the one that
///         holds `vertices`, or else the best.
///     distinct_faces: Your promise that no face is written twice. It spares `contains` a pass on
///         the CPU once the GPU has built or moved the mesh.
#[pyclass(frozen, module = "occlude")]
pub struct Scene {
    pub gpu: &'static Gpu,
    pub counts: Counts,
    bvh: ManuallyDrop<RwLock<Bvh>>,
}

#[pymethods]
impl Scene {
    #[new]
    #[pyo3(signature = (vertices, faces, device=None, *, distinct_faces=false))]
    fn from_mesh<'py>(
        vertices: &Object<'py>,
        faces: &Object<'py>,
        device: Option<&Object<'py>>,
        distinct_faces: bool,
    ) -> PyResult<Self> {
        enter(|| create::mesh([vertices, faces], device, distinct_faces))
    }

    /// Reads an OBJ, STL, PLY, glTF or GLB file as one mesh.
    ///
    /// Args:
    ///     instanced: Keeps a glTF file's instances, and so takes less memory.
    ///     opaque: Lets every triangle block everywhere, whatever the alpha of its material.
    #[staticmethod]
    #[pyo3(signature = (path, device=None, *, instanced=false, opaque=false))]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        device: Option<&Object<'_>>,
        instanced: bool,
        opaque: bool,
    ) -> PyResult<Self> {
        let transparency = if opaque { Transparency::Opaque } else { Transparency::Cutouts };
        enter(|| create::load(py, path, device, instanced, transparency))
    }

    /// Places meshes many times.
    ///
    /// Args:
    ///     meshes: A list of (vertices, faces).
    ///     mesh_ids: (N,), each instance's index into `meshes`, or one for all.
    ///     transforms: (N, 3, 4) or (N, 4, 4), object to world, with the translation last in each row.
    ///     masks: (N,) of 32 bits. A query meets the instances that share a bit with its `mask`.
    ///     distinct_faces: As for `Scene`.
    #[staticmethod]
    #[pyo3(signature = (meshes, mesh_ids, transforms, masks=None, device=None, *, distinct_faces=false))]
    fn instanced<'py>(
        meshes: &Object<'py>,
        mesh_ids: &Object<'py>,
        transforms: &Object<'py>,
        masks: Option<&Object<'py>>,
        device: Option<&Object<'py>>,
        distinct_faces: bool,
    ) -> PyResult<Self> {
        enter(|| create::instanced([meshes, mesh_ids, transforms], masks, device, distinct_faces))
    }

    /// Whether each ray meets a triangle at tmin < t < tmax, with t in units of its direction.
    ///
    /// A ray with a NaN or a zero direction meets nothing.
    #[pyo3(signature = (origins, directions, tmin=None, tmax=None, mask=ALL.into()))]
    #[pyo3(text_signature = "($self, origins, directions, tmin=0, tmax=1e999, mask=0xffffffff)")]
    fn occluded<'py>(
        &self,
        origins: &Object<'py>,
        directions: &Object<'py>,
        tmin: Option<&Object<'py>>,
        tmax: Option<&Object<'py>>,
        mask: i64,
    ) -> PyResult<Object<'py>> {
        self.ask(origins.py(), Kind::Occluded, rays(origins, directions, tmin, tmax), mask)
    }

    /// Each ray's closest hit, as `Hits`. The arguments are those of `occluded`.
    #[pyo3(signature = (origins, directions, tmin=None, tmax=None, mask=ALL.into()))]
    #[pyo3(text_signature = "($self, origins, directions, tmin=0, tmax=1e999, mask=0xffffffff)")]
    fn closest<'py>(
        &self,
        origins: &Object<'py>,
        directions: &Object<'py>,
        tmin: Option<&Object<'py>>,
        tmax: Option<&Object<'py>>,
        mask: i64,
    ) -> PyResult<Object<'py>> {
        self.ask(origins.py(), Kind::Closest, rays(origins, directions, tmin, tmax), mask)
    }

    /// How many times each ray crosses a surface. A crossing at an edge or a vertex counts once.
    #[pyo3(signature = (origins, directions, tmin=None, tmax=None, mask=ALL.into()))]
    #[pyo3(text_signature = "($self, origins, directions, tmin=0, tmax=1e999, mask=0xffffffff)")]
    fn count<'py>(
        &self,
        origins: &Object<'py>,
        directions: &Object<'py>,
        tmin: Option<&Object<'py>>,
        tmax: Option<&Object<'py>>,
        mask: i64,
    ) -> PyResult<Object<'py>> {
        self.ask(origins.py(), Kind::Count, rays(origins, directions, tmin, tmax), mask)
    }

    /// Whether the points `a` and `b` see each other. Either may lie on a surface.
    #[pyo3(signature = (a, b, mask=ALL.into()), text_signature = "($self, a, b, mask=0xffffffff)")]
    fn visible<'py>(&self, a: &Object<'py>, b: &Object<'py>, mask: i64) -> PyResult<Object<'py>> {
        self.ask(a.py(), Kind::Visible, points([("a", Some(a)), ("b", Some(b))]), mask)
    }

    /// Whether each point lies inside the closed mesh, whatever its winding.
    #[pyo3(signature = (points, mask=ALL.into()), text_signature = "($self, points, mask=0xffffffff)")]
    fn contains<'py>(&self, points: &Object<'py>, mask: i64) -> PyResult<Object<'py>> {
        let arguments = self::points([("points", Some(points)), ("", None)]);
        self.ask(points.py(), Kind::Contains, arguments, mask)
    }

    /// Moves the vertices of one mesh, or the instances, or both. Their numbers stay the same.
    ///
    /// An error in them changes nothing. But CUDA tensors are followed with no wait: if they are
    /// not finite, queries raise once that is known, and until an update mends them.
    #[pyo3(signature = (vertices=None, transforms=None, mesh=0))]
    fn update<'py>(
        &self,
        py: Python<'py>,
        vertices: Option<&Object<'py>>,
        transforms: Option<&Object<'py>>,
        mesh: usize,
    ) -> PyResult<()> {
        let vertices = vertices.map(|value| (Part::Vertices(mesh), value));
        let parts = vertices.into_iter().chain(transforms.map(|value| (Part::Transforms, value)));
        enter(|| update::update(py, self, &Vec::from_iter(parts)))
    }

    /// The cosine-weighted share of directions that are open: 1 in the open, and 0 where shut in.
    ///
    /// Args:
    ///     points: (..., 3), which may lie on a surface. Without them, each vertex gets a value.
    ///     normals: The way that each point faces. Without one, it looks all round.
    ///     samples: The rays for each value.
    ///     distance: How far they reach: by default a tenth of the mesh's diagonal from a vertex,
    ///         and without limit from a point.
    #[pyo3(signature = (points=None, normals=None, *, samples=1024, distance=None))]
    fn ambient_occlusion<'py>(
        &self,
        py: Python<'py>,
        points: Option<&Object<'py>>,
        normals: Option<&Object<'py>>,
        samples: usize,
        distance: Option<f64>,
    ) -> PyResult<Object<'py>> {
        enter(|| bake::ambient_occlusion(py, self, [points, normals], samples, distance))
    }

    /// The hours of direct sun at each point, or without points as the `Cells` of a grid.
    ///
    /// Args:
    ///     points: (..., 3), which may lie on a surface.
    ///     normals: The way that each point faces. Without one, it faces up.
    ///     up: The vertical axis, "z" or "y". North is then +y or -z.
    ///     at: Latitude and longitude in degrees, negative to the south and the west.
    ///     date: A day, such as "2027-03-21", or a range, such as "2027-01-01..2027-12-31".
    ///     north: How many degrees north is turned clockwise, as seen from above.
    ///     grid: The size of a cell. By default it suits the mesh.
    ///     step: The minutes between two positions of the sun.
    ///     hours: Counts only these of each day, such as "9:00..15:00".
    ///     zone: The time zone of `hours`, such as "Europe/Amsterdam".
    #[pyo3(signature = (
        points=None, normals=None, *, up, at, date, north=0.0, grid=None, step=SunPath::STEP,
        hours=None, zone=None
    ))]
    fn sun_hours<'py>(
        &self,
        points: Option<&Object<'py>>,
        normals: Option<&Object<'py>>,
        up: &str,
        at: [f64; 2],
        date: &Object<'py>,
        north: f64,
        grid: Option<f64>,
        step: f64,
        hours: Option<&str>,
        zone: Option<&str>,
    ) -> PyResult<Object<'py>> {
        enter(|| {
            let days = Period::days(&date.str()?.to_string())?;
            let period = match (hours, zone) {
                (Some(hours), Some(zone)) => days.between(hours, zone)?,
                (Some(_), None) => return Err(invalid("hours need a zone")),
                (None, _) => days,
            };
            let sun = Subject::Sun(SunPath::new(at[0], at[1], period, step)?);
            bake::study(date.py(), self, [points, normals], (up, north, grid), sun)
        })
    }

    /// The cosine-weighted share of open sky: 1 on a free roof, and 0.5 on a free wall.
    ///
    /// `samples` is the rays for each value. The rest is as for `sun_hours`.
    #[pyo3(signature = (points=None, normals=None, *, up, north=0.0, grid=None, samples=1024))]
    fn sky_view<'py>(
        &self,
        py: Python<'py>,
        points: Option<&Object<'py>>,
        normals: Option<&Object<'py>>,
        up: &str,
        north: f64,
        grid: Option<f64>,
        samples: usize,
    ) -> PyResult<Object<'py>> {
        let sky = Subject::Sky { samples };
        enter(|| bake::study(py, self, [points, normals], (up, north, grid), sky))
    }

    /// The `id` of the device that holds it.
    #[getter]
    fn device(&self) -> String {
        devices::id(self.gpu)
    }

    /// A numpy copy of the mesh's vertices, (V, 3).
    #[getter]
    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        enter(|| {
            let geometry = self.geometry(py, false)?;
            let vertices = &geometry.assembly.shapes[0].positions;
            reals(py, &[vertices.len(), 3], vertices.as_flattened(), geometry.has_f32_vertices)
        })
    }

    /// A numpy copy of the mesh's faces, (F, 3).
    #[getter]
    fn faces<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        enter(|| faces(py, &self.geometry(py, false)?.assembly.shapes[0]))
    }

    /// Numpy copies of an instanced scene's meshes, as a list of (vertices, faces).
    #[getter]
    fn meshes<'py>(&self, py: Python<'py>) -> PyResult<Vec<(Object<'py>, Object<'py>)>> {
        let mesh = |shape: &Shape| {
            let size = [shape.positions.len(), 3];
            Ok((reals(py, &size, shape.positions.as_flattened(), false)?, faces(py, shape)?))
        };
        enter(|| self.geometry(py, true)?.assembly.shapes.iter().map(mesh).collect())
    }

    /// A numpy copy of each instance's index into `meshes`, (N,).
    #[getter]
    fn mesh_ids<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        enter(|| {
            let instances = &self.geometry(py, true)?.assembly.instances;
            new_array(
                py,
                &[instances.len()],
                "int64",
                instances.iter().map(|it| i64::from(it.mesh)),
            )
        })
    }

    /// A numpy copy of the instances' transforms, (N, 3, 4).
    #[getter]
    fn transforms<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        enter(|| {
            let geometry = self.geometry(py, true)?;
            let all = Vec::from_iter(geometry.assembly.instances.iter().map(|it| it.transform));
            reals(
                py,
                &[all.len(), 3, 4],
                all.as_flattened().as_flattened(),
                geometry.has_f32_transforms,
            )
        })
    }

    fn __repr__(&self) -> String {
        let size = match self.counts.instances {
            Some(instances) => format!("{instances} instances"),
            None => format!("{} vertices", self.counts.vertices[0]),
        };
        format!("<occlude.Scene of {size} on the device {:?}>", self.device())
    }
}

impl Scene {
    pub fn new(gpu: &'static Gpu, bvh: Bvh, counts: Counts) -> Self {
        Self { gpu, counts, bvh: ManuallyDrop::new(RwLock::new(bvh)) }
    }

    /// Call it without the GIL.
    pub fn read(&self) -> RwLockReadGuard<'_, Bvh> {
        self.bvh.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Call it without the GIL.
    pub fn write(&self) -> RwLockWriteGuard<'_, Bvh> {
        self.bvh.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn ask<'py>(
        &self,
        py: Python<'py>,
        kind: Kind,
        arguments: [Argument<'_, 'py>; 4],
        mask: i64,
    ) -> PyResult<Object<'py>> {
        enter(|| {
            // `~bits` is negative in Python.
            let fits = (-(1 << 32)..1 << 32).contains(&mask);
            require(fits, || format!("the mask {mask} has more than 32 bits"))?;
            let mut results = Call { kind, arguments, mask: mask as u32 }.run(py, self)?;
            match kind {
                Kind::Closest => record(py, "Hits", PyTuple::new(py, results)?),
                _ => Ok(results.remove(0)),
            }
        })
    }

    /// For an attribute that only a scene of one kind has.
    fn geometry(&self, py: Python<'_>, is_instanced: bool) -> Result<Arc<Geometry>> {
        let why = match (is_instanced, self.counts.instances) {
            (false, Some(_)) => "an instanced scene has meshes, mesh_ids and transforms instead",
            (true, None) => "a scene of one mesh has vertices and faces instead",
            _ => return py.detach(|| self.read().geometry()),
        };
        Err(Error(PyAttributeError::new_err(why)))
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // In a forked child, freeing would call a driver whose threads are gone.
        if !is_forked() {
            // SAFETY: nothing uses the field after this.
            unsafe { ManuallyDrop::drop(&mut self.bvh) };
        }
    }
}

fn rays<'a, 'py>(
    origins: &'a Object<'py>,
    directions: &'a Object<'py>,
    tmin: Option<&'a Object<'py>>,
    tmax: Option<&'a Object<'py>>,
) -> [Argument<'a, 'py>; 4] {
    [
        Argument::vectors("origins", Some(origins)),
        Argument::vectors("directions", Some(directions)),
        Argument::numbers("tmin", tmin, 0.0),
        Argument::numbers("tmax", tmax, f64::INFINITY),
    ]
}

/// The arguments of a query that has no limits.
fn points<'a, 'py>(named: [(&'static str, Option<&'a Object<'py>>); 2]) -> [Argument<'a, 'py>; 4] {
    let [first, second] = named.map(|(name, value)| Argument::vectors(name, value));
    let unused = Argument::numbers("", None, 0.0);
    [first, second, unused, unused]
}

fn reals<'py>(
    py: Python<'py>,
    shape: &[usize],
    values: &[f64],
    is_f32: bool,
) -> Result<Object<'py>> {
    match is_f32 {
        true => new_array(py, shape, "float32", values.iter().map(|&value| value as f32)),
        false => new_array(py, shape, "float64", values.iter().copied()),
    }
}

fn faces<'py>(py: Python<'py>, Shape { indices, .. }: &Shape) -> Result<Object<'py>> {
    new_array(py, &[indices.len(), 3], "int64", indices.iter().map(|face| face.map(i64::from)))
}
