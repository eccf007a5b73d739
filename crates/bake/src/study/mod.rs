//! Studies of sun hours and sky view, on a grid of cells or at the caller's points.

mod chart;
mod compass;
mod grid;
mod period;
mod results;
mod stations;
mod sun_path;

use crate::error::require;
use crate::geometry::unit;
use crate::meter::Meter;
use crate::points::position;
use crate::{Baker, Directions, Error, Progress, Sample};
pub use compass::{Compass, Up};
use glam::DVec3;
pub use grid::Grid;
pub use period::Period;
use rayon::prelude::*;
use results::Subject;
pub use results::{Cell, CellMesh, Study};
use std::ops::ControlFlow;
pub use sun_path::SunPath;

/// Where a study measures.
#[derive(Clone, Copy, Debug)]
pub enum Sensors<'a> {
    /// In the cells of a grid on the baker's surface.
    Cells(&'a Grid<'a>),
    /// At each `x y z nx ny nz`, as [`Baker::points`] does. A zero normal faces up.
    Points(&'a [[f64; 6]]),
}

/// Sensors that are ready to be traced.
enum Placed {
    /// The cells that are not covered, and their samples.
    Cells(Vec<usize>, Vec<Sample>),
    Points(Vec<[f64; 6]>),
}

impl Baker<'_> {
    /// The hours of direct sun. The sun counts only while it is above the horizon.
    pub fn sun_hours<'a>(
        &self,
        sensors: Sensors<'a>,
        compass: Compass,
        path: &SunPath,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Study<'a>, Error> {
        let (mut study, placed) = self.begin(sensors, compass, Subject::Sun(path.clone()))?;
        let meter = &mut Meter::new(placed.len() * path.batches().count(), progress);
        for dates in path.batches() {
            self.add(&mut study, &placed, &path.directions(&dates, compass)?, meter)?;
        }
        study.cells.iter_mut().for_each(|cell| cell.value /= 3600.0);
        study.most /= 3600.0;
        Ok(study)
    }

    /// The cosine-weighted share of each sensor's hemisphere that is open sky, from `samples` rays:
    /// 1 on a free roof, and 0.5 on a free wall.
    pub fn sky_view<'a>(
        &self,
        sensors: Sensors<'a>,
        compass: Compass,
        samples: usize,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Study<'a>, Error> {
        let directions = Directions::even(samples)?.above(compass.up);
        let (mut study, placed) = self.begin(sensors, compass, Subject::Sky)?;
        self.add(&mut study, &placed, &directions, &mut Meter::new(placed.len(), progress))?;
        Ok(study)
    }

    /// A study in which all is still 0.
    fn begin<'a>(
        &self,
        sensors: Sensors<'a>,
        compass: Compass,
        subject: Subject,
    ) -> Result<(Study<'a>, Placed), Error> {
        let (cells, placed) = match sensors {
            Sensors::Cells(grid) => {
                self.check_own(grid)?;
                let mut stations = stations::stations(self, grid, compass)?;
                let cells = stations.par_iter().map(|station| Cell {
                    position: grid.position(station.spot).into(),
                    normal: station.normal(grid).into(),
                    area: Some(station.area),
                    object: Some(grid.object(station.spot.triangle)),
                    value: 0.0,
                });
                let cells = cells.collect();
                let open = (0..stations.len()).filter(|&at| !stations[at].is_covered).collect();
                stations.retain(|station| !station.is_covered);
                (cells, Placed::Cells(open, stations::samples(&stations, grid)))
            }
            Sensors::Points(points) => {
                let cell = |point: &[f64; 6]| {
                    let normal = DVec3::from_slice(&point[3..]);
                    let normal = if normal == DVec3::ZERO { compass.up } else { unit(normal) };
                    let (position, normal) = (position(point).into(), normal.into());
                    Cell { position, normal, area: None, object: None, value: 0.0 }
                };
                let mut facing = points.to_vec();
                for point in facing.iter_mut().filter(|point| point[3..] == [0.0; 3]) {
                    compass.up.write_to_slice(&mut point[3..]);
                }
                (points.iter().map(cell).collect(), Placed::Points(facing))
            }
        };
        Ok((Study { cells, most: 0.0, sensors, compass, subject }, placed))
    }

    /// Adds what is open of some directions.
    fn add(
        &self,
        study: &mut Study,
        placed: &Placed,
        directions: &Directions,
        meter: &mut Meter,
    ) -> Result<(), Error> {
        let mut stage = meter.stage();
        let progress = |Progress { done, .. }| stage(done);
        match placed {
            Placed::Cells(open, samples) => {
                let values = self.samples(samples, directions, f64::INFINITY, progress)?;
                open.iter().zip(values).for_each(|(&at, value)| study.cells[at].value += value);
            }
            Placed::Points(points) => {
                let values = self.points(points, directions, None, progress)?.values;
                study.cells.iter_mut().zip(values).for_each(|(cell, value)| cell.value += value);
            }
        }
        study.most += directions.total();
        Ok(())
    }

    fn check_own(&self, grid: &Grid) -> Result<(), Error> {
        let is_own = std::ptr::eq(grid.surface, self.surface);
        require(is_own, || "the grid was cut from another surface".into())
    }
}

impl Placed {
    fn len(&self) -> usize {
        match self {
            Self::Cells(open, _) => open.len(),
            Self::Points(points) => points.len(),
        }
    }
}

/// 1, 2 and 5 times the powers of ten, ascending from the first that is at least `least`.
fn round_numbers(least: f64) -> impl Iterator<Item = f64> {
    let decade = |power: i32| {
        // Dividing gives the 0.2 that prints as such.
        let scale = 10f64.powi(power.abs());
        [1.0, 2.0, 5.0].map(|digit| if power < 0 { digit / scale } else { digit * scale })
    };
    let first = least.log10().floor().max(f64::MIN_10_EXP.into()) as i32;
    (first..f64::MAX_10_EXP).flat_map(decade).filter(move |&number| number >= least)
}
