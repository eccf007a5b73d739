//! Ambient occlusion, sun hours and sky view, from arguments to results.

use crate::boundary::cancellable;
use crate::broadcast::{Argument, Broadcast};
use crate::error::{Result, invalid, require};
use crate::host::{new_array, reserved};
use crate::library::{Library, Object, record};
use crate::scene::Scene;
use occlude_bake::{Baker, Cell, Compass, Directions, Grid, Sensors, SunPath, Surface, Up};
use pyo3::prelude::*;

/// The arguments `points` and `normals`.
pub type Places<'a, 'py> = [Option<&'a Object<'py>>; 2];

/// What a study measures.
pub enum Subject {
    Sun(SunPath),
    Sky { samples: usize },
}

/// The caller's points, each with its normal or zero.
struct Points<'py> {
    rows: Vec<[f64; 6]>,
    shape: Vec<usize>,
    library: Library<'py>,
}

impl<'py> Points<'py> {
    fn read(py: Python<'py>, [points, normals]: Places<'_, 'py>) -> Result<Option<Self>> {
        if points.is_none() {
            return require(normals.is_none(), || "normals need points".into()).map(|()| None);
        }
        let arguments =
            [Argument::vectors("points", points), Argument::vectors("normals", normals)];
        let both = Broadcast::new(&Library::numpy(py)?, &arguments)?;
        let mut rows = reserved(both.count())?;
        rows.resize(both.count(), [0.0; 6]);
        both.read(0, 0, &mut rows, |row, point| row[..3].copy_from_slice(&point));
        both.read(1, 0, &mut rows, |row, normal| row[3..].copy_from_slice(&normal));
        let library = Library::of(py, &Vec::from_iter(points.into_iter().chain(normals)))?;
        Ok(Some(Self { rows, shape: both.shape, library }))
    }

    fn answer(&self, py: Python<'py>, values: &[f64]) -> Result<Object<'py>> {
        self.library.adopt(floats(py, &self.shape, values)?)
    }
}

fn floats<'py>(py: Python<'py>, shape: &[usize], values: &[f64]) -> Result<Object<'py>> {
    new_array(py, shape, "float32", values.iter().map(|&value| value as f32))
}

fn with_baker<T>(
    scene: &Scene,
    (has_points, up): (bool, Option<Up>),
    bake: impl FnOnce(&Surface, &Baker) -> Result<T>,
) -> Result<T> {
    let bvh = scene.read();
    let (geometry, last_baker) = (bvh.geometry()?, bvh.last_baker.clone());
    drop(bvh);
    require(has_points || !geometry.is_instanced, || "an instanced scene needs points".into())?;
    last_baker.get(scene.gpu, geometry, up)?.with_dependent(|surface, baker| bake(surface, baker))
}

pub fn ambient_occlusion<'py>(
    py: Python<'py>,
    scene: &Scene,
    places: Places<'_, 'py>,
    samples: usize,
    distance: Option<f64>,
) -> Result<Object<'py>> {
    let (points, directions) = (Points::read(py, places)?, &Directions::even(samples)?);
    let rows = points.as_ref().map(|points| &points.rows);
    let bake = |_: &Surface, baker: &Baker| {
        cancellable(|progress| match rows {
            Some(rows) => baker.points(rows, directions, distance, progress).map(|it| it.values),
            None => baker.vertices(directions, distance, progress).map(|it| it.vertices),
        })
    };
    let values = py.detach(|| with_baker(scene, (rows.is_some(), None), bake))?;
    points.map_or_else(|| floats(py, &[values.len()], &values), |points| points.answer(py, &values))
}

pub fn study<'py>(
    py: Python<'py>,
    scene: &Scene,
    places: Places<'_, 'py>,
    (up, north, cell_size): (&str, f64, Option<f64>),
    subject: Subject,
) -> Result<Object<'py>> {
    let up = match up {
        "y" | "Y" => Up::Y,
        "z" | "Z" => Up::Z,
        _ => return Err(invalid(format!("up must be \"y\" or \"z\", not {up:?}"))),
    };
    let (points, compass) = (Points::read(py, places)?, Compass::new(up, north)?);
    require(points.is_none() || cell_size.is_none(), || "give points or grid, not both".into())?;
    let rows = points.as_ref().map(|points| &points.rows[..]);
    let measure = |surface: &Surface, baker: &Baker| {
        let grid =
            rows.is_none().then(|| Grid::new(surface, compass, &[0], cell_size)).transpose()?;
        let sensors = grid.as_ref().map_or(Sensors::Points(rows.unwrap_or(&[])), Sensors::Cells);
        let study = cancellable(|progress| match &subject {
            Subject::Sun(path) => baker.sun_hours(sensors, compass, path, progress),
            Subject::Sky { samples } => baker.sky_view(sensors, compass, *samples, progress),
        });
        study.map(|study| study.cells)
    };
    let cells = py.detach(|| with_baker(scene, (rows.is_some(), Some(up)), measure))?;
    let values = Vec::from_iter(cells.iter().map(|cell| cell.value));
    if let Some(points) = points {
        return points.answer(py, &values);
    }
    let vectors = |of: fn(&Cell) -> [f64; 3]| {
        new_array(py, &[cells.len(), 3], "float64", cells.iter().map(of))
    };
    let areas = cells.iter().map(|cell| cell.area.unwrap_or_default());
    let parts = (
        vectors(|cell| cell.position)?,
        vectors(|cell| cell.normal)?,
        new_array(py, &[cells.len()], "float64", areas)?,
        floats(py, &[cells.len()], &values)?,
    );
    record(py, "Cells", parts)
}
