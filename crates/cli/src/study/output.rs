//! A study as a table, as coloured cells and as a closing line.

use crate::bake::report::{counted, short};
use crate::input;
use anyhow::{Result, bail};
use occlude_bake::{CellMesh, Study};
use occlude_mesh::{Cell, Mesh, Part, TableFormat, write_csv};
use std::path::Path;

pub enum Format {
    Csv,
    Ply,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match TableFormat::of(path) {
            Some(TableFormat::Csv) => Ok(Self::Csv),
            _ if input::has_extension(path, "ply") => Ok(Self::Ply),
            _ => bail!("the output's name must end in .csv or .ply"),
        }
    }
}

/// `size` is that of the cells, if they are not the user's points.
pub fn table(
    path: &Path,
    study: &Study,
    parts: &[Part],
    size: Option<f64>,
    column: &str,
) -> Result<()> {
    // Digits beyond these are noise. Six keep a micrometre of map coordinates.
    let places = size.map(|size| places_for(size, 5).max(6));
    let row = |index: usize| {
        let cell = &study.cells[index];
        let [x, y, z] = cell.position.map(|at| places.map_or(at, |places| rounded(at, places)));
        let [nx, ny, nz] = cell.normal.map(|part| rounded(part, 6));
        let area = cell.area.map(|area| Cell::Number(rounded(area, places_for(area, 10))));
        [x, y, z, nx, ny, nz].map(Cell::Number).into_iter().chain([
            area.unwrap_or(Cell::Text("")),
            Cell::Text(cell.object.map_or("", |object| &parts[object].name)),
            Cell::Number(rounded(cell.value, 6)),
        ])
    };
    let names = ["x", "y", "z", "nx", "ny", "nz", "area", "object", column];
    Ok(write_csv(path, &names, study.cells.len(), row)?)
}

pub fn cells(path: &Path, study: &Study) -> Result<()> {
    let CellMesh { positions, triangles, values, .. } = study.mesh();
    Ok(Mesh { positions, triangles }.write_coloured(path, &values, |value| study.colour(value))?)
}

pub fn closing_line(path: &Path, study: &Study, size: Option<f64>, subject: &str) -> String {
    let count = study.cells.len();
    let (what, mean) = match size {
        Some(size) => {
            (format!("{} of about {size}", counted(count, "cell", "cells")), "area-weighted mean")
        }
        None => (counted(count, "point", "points"), "mean"),
    };
    let mean = study.mean().map_or(String::new(), |value| {
        format!(" The {mean} is {}, of a possible {}.", short(value), short(study.most))
    });
    format!("Wrote {}: {subject} for {what}.{mean}", input::output_name(path))
}

/// The decimal places that leave a positive value so many significant digits.
fn places_for(value: f64, digits: i32) -> i32 {
    (f64::from(digits - 1) - value.log10().floor()).clamp(0.0, 200.0) as i32
}

fn rounded(value: f64, places: i32) -> f64 {
    let scale = 10f64.powi(places);
    // Adding zero turns -0 into 0.
    (value * scale).round() / scale + 0.0
}
