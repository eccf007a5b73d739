//! What `benchmark.py` needs from Rust: the suite's scenes and rays, and the Rust call's time.

use crate::boundary::enter;
use crate::error::{Result, invalid};
use crate::host::{self, new_array};
use crate::library::{Library, Numbers, Object};
use crate::scene::Scene;
use occlude_harness::{Model, RaySet, SEED};
use occlude_mesh::Mesh;
use occlude_pack::{Indices, Positions, Ray, Triangles};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::time::Instant;

type Workload<'py> = (Object<'py>, Object<'py>, Vec<(&'static str, Object<'py>)>);

/// The vertices and faces of a file's mesh, or of 64 copies, and `count` rays of each of the
/// suite's sets, as rows of origin, tmin, direction and tmax.
#[pyfunction]
pub fn suite_workload(
    py: Python<'_>,
    path: PathBuf,
    tiled: bool,
    count: usize,
) -> PyResult<Workload<'_>> {
    enter(|| {
        let (model, sets) = py.detach(|| -> Result<_> {
            let mesh = Mesh::read(path)?;
            let indices = Indices::U32(mesh.triangles.as_flattened());
            let model = Model::new("", &Triangles::new(Positions::F64(&mesh.positions), indices)?);
            let model = if tiled { model.tiled(4).map_err(invalid)? } else { model };
            let sets = RaySet::SUITE.map(|set| (set.name(), set.rays(&model, count, SEED)));
            Ok((model, sets))
        })?;
        let Model { vertices, indices, .. } = model;
        let sets = sets.into_iter().map(|(name, rays)| {
            Ok((name, new_array(py, &[count, 8], "float32", rays.map_err(invalid)?.into_iter())?))
        });
        Ok((
            new_array(py, &[vertices.len(), 3], "float32", vertices.into_iter())?,
            new_array(py, &[indices.len(), 3], "int32", indices.into_iter())?,
            sets.collect::<Result<_>>()?,
        ))
    })
}

/// The seconds that each of `repeats` calls of `Tracer::occluded_into` takes for such rows.
#[pyfunction]
pub fn time_rust_call(scene: &Scene, rays: &Object<'_>, repeats: usize) -> PyResult<Vec<f64>> {
    enter(|| {
        let numbers =
            host::reals(&Library::numpy(rays.py())?.view("rays", rays, Numbers::Real)?)?;
        rays.py().detach(|| {
            let ray = |row: &[f64; 8]| bytemuck::cast::<_, Ray>(row.map(|x| x as f32));
            let rays = Vec::from_iter(numbers.as_chunks().0.iter().map(ray));
            let (bvh, mut blocked) = (scene.read(), vec![false; rays.len()]);
            let target = bvh.target(false, None)?;
            let time = |_| {
                let start = Instant::now();
                target.tracer().occluded_into(&rays, &mut blocked)?;
                Ok(start.elapsed().as_secs_f64())
            };
            (0..repeats).map(time).collect()
        })
    })
}
