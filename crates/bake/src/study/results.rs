//! What a study found.

use super::{Compass, Sensors, SunPath};
use crate::geometry::normal;
use crate::summary::Mean;
use rayon::prelude::*;

/// The result of [`Baker::sun_hours`](crate::Baker::sun_hours) or
/// [`Baker::sky_view`](crate::Baker::sky_view).
#[derive(Clone, Debug)]
pub struct Study<'a> {
    /// One for each point, or for each cell of the grid. A cell whose centre is buried and whose
    /// rim is open has a second at the end, for its buried part.
    pub cells: Vec<Cell>,
    /// What a free roof gets: the hours for which the sun is up, or 1.
    pub most: f64,
    pub(super) sensors: Sensors<'a>,
    pub(super) compass: Compass,
    pub(super) subject: Subject,
}

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Sun(SunPath),
    Sky,
}

/// A cell of a grid or one of the caller's points, with its value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// Where it was measured, in the mesh's own coordinates. That is a cell's centre, unless the
    /// centre is buried or touches a wall and another place in the cell is open.
    pub position: [f64; 3],
    /// The unit normal of the side that was measured.
    pub normal: [f64; 3],
    /// A point has none.
    pub area: Option<f64>,
    /// Its object's index among those that the grid was given. A point has none.
    pub object: Option<usize>,
    /// Hours, or the share of sky.
    pub value: f64,
}

/// A study's cells as triangles that face the measured side, or its points as bare vertices.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CellMesh {
    /// No two cells share a vertex.
    pub positions: Vec<[f64; 3]>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// For each vertex, its cell's value.
    pub values: Vec<f64>,
}

impl Study<'_> {
    /// The mean value, weighted by area where there are areas. `None` if there are no sensors.
    pub fn mean(&self) -> Option<f64> {
        let mut mean = Mean::default();
        self.cells.iter().for_each(|cell| mean.add(cell.value, cell.area.unwrap_or(1.0)));
        mean.get()
    }

    /// A value's sRGB colour in a perceptually even map: inferno for the sun, viridis for the sky.
    pub fn colour(&self, value: f64) -> [u8; 3] {
        let share = (value / self.most.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        match self.subject {
            // Its ends are too near black and white, which hide outlines and the page.
            Subject::Sun(_) => colorous::INFERNO.eval_continuous(0.1 + 0.85 * share),
            Subject::Sky => colorous::VIRIDIS.eval_continuous(share),
        }
        .into_array()
    }

    /// The cells' shapes.
    pub fn mesh(&self) -> CellMesh {
        let Sensors::Cells(grid) = self.sensors else {
            let (positions, values) = self.cells.iter().map(|at| (at.position, at.value)).unzip();
            return CellMesh { positions, values, triangles: Vec::new() };
        };
        let add = |mut mesh: CellMesh, (index, cell): (usize, &Cell)| {
            for outline in grid.outlines(index) {
                let first = mesh.positions.len() as u32;
                for (corner, spot) in (0..).zip(outline) {
                    mesh.positions.push(grid.position(spot).into());
                    if corner >= 2 {
                        let wound = normal(grid.surface.triangle(spot.triangle));
                        let is_front = wound.dot(cell.normal.into()) > 0.0;
                        let fan = if is_front {
                            [0, corner - 1, corner]
                        } else {
                            [0, corner, corner - 1]
                        };
                        mesh.triangles.push(fan.map(|at| first + at));
                    }
                }
            }
            mesh.values.resize(mesh.positions.len(), cell.value);
            mesh
        };
        let cells = self.cells.par_iter().take(grid.cells.len()).enumerate();
        let mut whole = CellMesh::default();
        for part in cells.fold(CellMesh::default, add).collect::<Vec<_>>() {
            let first = whole.positions.len() as u32;
            whole.triangles.extend(part.triangles.iter().map(|own| own.map(|at| first + at)));
            whole.positions.extend(part.positions);
            whole.values.extend(part.values);
        }
        whole
    }
}
