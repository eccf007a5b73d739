//! Where each cell is measured: on the side that sees the sky, at a place that nothing covers.

use super::Compass;
use super::grid::{Grid, Spot, Tile};
use crate::geometry::{normal, wide};
use crate::meter::Meter;
use crate::probe::Probe;
use crate::{Baker, Directions, Error, Sample, Side, quietly};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

/// The rays that look for the sky, and for anything within reach.
const SKY_RAYS: usize = 32;
const NEAR_RAYS: usize = 8;
/// That reach, as a share of the grid's size.
const REACH: f64 = 1.0 / 50.0;
/// A side wins if it sees this many times the sky of the other. Otherwise the winding decides.
const CLEARLY_MORE: f64 = 1.25;
/// A place that sees less sky than this is no reason to leave a cell's centre.
const GLIMPSE: f64 = 1.0 / 16.0;
/// How far out from its middle a cell is searched for an open place, in turn.
const SEARCHES: [f64; 2] = [0.5, 0.9];
/// The places that tell how much of a cell is open.
const SCATTER: usize = 32;

/// Where a cell is measured.
#[derive(Clone, Copy, Debug)]
pub struct Station {
    pub cell: usize,
    pub spot: Spot,
    /// How much of the cell it stands for.
    pub area: f64,
    /// The side of its patch, whose triangles may be wound either way.
    side: Side,
    /// The share of its rays that reach the sky.
    sky: f64,
    /// Whether nothing tells the sides apart, since no centre in its facet sees the sky.
    is_undecided: bool,
    /// Whether another face lies against it, as on a party wall. A crack between them lets no sun in.
    pub is_covered: bool,
}

struct Surveyor<'a, 'surface> {
    baker: &'a Baker<'surface>,
    grid: &'a Grid<'a>,
    sky: Directions,
    near: Directions,
}

/// A station for each cell, and then one for the buried part of each that is open only at its rim.
pub fn stations(baker: &Baker, grid: &Grid, compass: Compass) -> Result<Vec<Station>, Error> {
    let sky = Directions::even(SKY_RAYS)?.above(compass.up);
    let surveyor = Surveyor { baker, grid, sky, near: Directions::even(NEAR_RAYS)? };
    let mut stations = surveyor.centres()?;
    let (room, mut spoilt) = (surveyor.room(&stations)?, Vec::new());
    for (station, room) in stations.iter_mut().zip(room) {
        station.is_covered = station.sky == 0.0 && room <= 0.25;
        spoilt.extend((station.sky == 0.0 || room < 1.0).then_some(*station));
    }
    let mut buried: Vec<_> = spoilt.iter().copied().filter(|centre| centre.sky == 0.0).collect();
    for share in SEARCHES {
        let open = surveyor.open_places(&spoilt, share)?;
        // Of several in a cell, the last and most open stays.
        open.iter().for_each(|&better| stations[better.cell] = better);
        spoilt.retain(|at| open.binary_search_by_key(&at.cell, |open| open.cell).is_err());
    }
    buried.retain(|centre| stations[centre.cell].sky > 0.0);
    let rims: Vec<_> = buried.iter().map(|centre| stations[centre.cell]).collect();
    for (centre, open) in buried.into_iter().zip(surveyor.open_shares(&rims)?) {
        stations[centre.cell].area *= open;
        stations
            .extend((open < 1.0).then_some(Station { area: centre.area * (1.0 - open), ..centre }));
    }
    Ok(stations)
}

impl Station {
    pub fn sample(&self, grid: &Grid) -> Sample {
        let Spot { triangle, weights } = self.spot;
        let front = grid.topology.places[triangle as usize].1;
        let side = if grid.surface.keeps_winding {
            Side::Front
        } else {
            front.flipped_if(self.side == Side::Back)
        };
        Sample { triangle, barycentrics: [weights.y as f32, weights.z as f32], side }
    }

    pub fn normal(&self, grid: &Grid) -> DVec3 {
        normal(grid.surface.triangle(self.spot.triangle)) * self.sample(grid).side.sign()
    }
}

impl Surveyor<'_, '_> {
    /// The cells' centres. A facet takes the side that sees more sky or, where neither does, the
    /// side that its patch as a whole favours.
    fn centres(&self) -> Result<Vec<Station>, Error> {
        let (cells, topology) = (&self.grid.cells, &self.grid.topology);
        let centres = |side| {
            let centre = |cell: usize| {
                let Tile { centre: spot, area, .. } = cells[cell];
                Station { cell, spot, area, side, sky: 0.0, is_undecided: false, is_covered: false }
            };
            self.with_sky((0..cells.len()).into_par_iter().map(centre).collect())
        };
        let (mut stations, backs) = (centres(Side::Front)?, centres(Side::Back)?);
        let seen = |at: usize| cells[at].area * DVec2::new(stations[at].sky, backs[at].sky);
        let by_facet: Vec<DVec2> = self.grid.facets().map(|own| own.map(seen).sum()).collect();
        let patch = |cell: usize| topology.places[cells[cell].centre.triangle as usize].0 as usize;
        let mut by_patch = vec![DVec2::ZERO; topology.patches.len()];
        self.grid.facets().zip(&by_facet).for_each(|(own, sky)| by_patch[patch(own.start)] += sky);

        for (own, sky) in self.grid.facets().zip(by_facet) {
            let patch = patch(own.start);
            // A face that is written once for each side should be studied once from each.
            let is_twin =
                topology.patches[patch].has_twin && 4.0 * sky.min_element() > sky.max_element();
            if !is_twin && winner(sky).or(winner(by_patch[patch])) == Some(Side::Back) {
                stations[own.clone()].copy_from_slice(&backs[own.clone()]);
            }
            stations[own].iter_mut().for_each(|at| at.is_undecided = sky == DVec2::ZERO);
        }
        Ok(stations)
    }

    /// The places around some stations that see the sky and touch nothing, by cell and then by sky.
    fn open_places(&self, around: &[Station], share: f64) -> Result<Vec<Station>, Error> {
        let others = around.par_iter().flat_map_iter(|&at| {
            let spots = self.grid.outskirts(at.cell, share);
            let sides = [at.side].into_iter().chain(at.is_undecided.then_some(!at.side));
            sides.flat_map(move |side| {
                spots.map(|spot| Station { spot, side, is_covered: false, ..at })
            })
        });
        let mut open = self.with_sky(others.collect())?;
        open.retain(|at| at.sky >= GLIMPSE);
        let mut room = self.room(&open)?.into_iter();
        open.retain(|_| room.next() == Some(1.0));
        open.sort_by(|a, b| a.cell.cmp(&b.cell).then(a.sky.total_cmp(&b.sky)));
        Ok(open)
    }

    /// The share of each open station's cell that sees any sky.
    fn open_shares(&self, open: &[Station]) -> Result<Vec<f64>, Error> {
        let places = open.par_iter().flat_map_iter(|&at| {
            self.grid.scatter(at.cell, SCATTER).into_iter().map(move |spot| Station { spot, ..at })
        });
        let share = |own: &[Station]| {
            // The station itself is open, even if all of these miss the rim.
            (own.iter().filter(|at| at.sky > 0.0).count() as f64).max(0.5) / SCATTER as f64
        };
        Ok(self.with_sky(places.collect())?.chunks(SCATTER).map(share).collect())
    }

    fn with_sky(&self, mut stations: Vec<Station>) -> Result<Vec<Station>, Error> {
        let samples = samples(&stations, self.grid);
        let skies = self.baker.samples(&samples, &self.sky, f64::INFINITY, quietly)?;
        stations.iter_mut().zip(skies).for_each(|(station, sky)| station.sky = sky);
        Ok(stations)
    }

    /// The share of each station's rays that meet nothing within reach.
    fn room(&self, stations: &[Station]) -> Result<Vec<f64>, Error> {
        let reach = REACH * self.grid.size();
        self.baker.on_faces(&samples(stations, self.grid), |frame, samples| {
            let aside = |sample| {
                // A ray that starts right in the plane of a wall may not see it.
                let probe = self.baker.probe(frame, sample);
                let (a, b) = wide(probe.normal).normalize_or(DVec3::Z).any_orthonormal_pair();
                let origin = wide(probe.origin) + reach * (0.103 * a + 0.071 * b);
                Probe::new(origin, wide(probe.normal))
            };
            let probes: Vec<_> = samples.par_iter().map(aside).collect();
            frame.open(&probes, &self.near, reach, &mut Meter::unseen())
        })
    }
}

pub fn samples(stations: &[Station], grid: &Grid) -> Vec<Sample> {
    stations.par_iter().map(|station| station.sample(grid)).collect()
}

/// `sky` is what the front and the back see.
fn winner(sky: DVec2) -> Option<Side> {
    let is_clear = sky.max_element() > CLEARLY_MORE * sky.min_element();
    is_clear.then(|| Side::Front.flipped_if(sky.y > sky.x))
}
