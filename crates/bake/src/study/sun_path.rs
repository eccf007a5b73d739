//! Where the sun stands during a period, and for how long.

use super::{Compass, Period};
use crate::error::require;
use crate::{Directions, Error};
use jiff::civil::Date;
use rayon::prelude::*;
use solar_positioning::time::JulianDate;
use solar_positioning::{
    Horizon, Location, RefractionCorrection, SolarEvents, SolarPosition, SolarPositions, delta_t,
};
use std::fmt::{self, Display};

const DAY_SECONDS: f64 = 86_400.0;
/// The Julian date at which Unix time begins.
const UNIX_EPOCH: f64 = 2_440_587.5;
/// The true elevation at which the standard atmosphere shows the sun's centre on the horizon.
const HORIZON: Horizon = Horizon::Custom(-0.564);
/// About the most steps that are held at a time, however long the period.
const BATCH: usize = 1 << 16;

/// The sun as seen from a place, in steps through a period.
#[derive(Clone, Debug)]
pub struct SunPath {
    place: Location,
    period: Period,
    step_seconds: i64,
}

/// A time step, or the part of it in which the sun is up.
struct Step {
    /// The sun in the middle of it.
    sun: SolarPosition,
    seconds: i64,
}

impl SunPath {
    /// The default step in minutes.
    pub const STEP: f64 = 10.0;

    /// Latitude and longitude are in degrees, north and east, and `step` is in minutes.
    pub fn new(latitude: f64, longitude: f64, period: Period, step: f64) -> Result<Self, Error> {
        require(latitude.abs() <= 90.0, || {
            format!("the latitude, which comes first, must be from -90 to 90, not {latitude}")
        })?;
        require(longitude.abs() <= 180.0, || {
            format!("the longitude must be from -180 to 180, not {longitude}")
        })?;
        require((0.1..=240.0).contains(&step), || {
            format!("the step must be from 0.1 to 240 minutes, not {step}")
        })?;
        let step_seconds = (60.0 * step).round() as i64;
        Ok(Self { place: Location { latitude, longitude }, period, step_seconds })
    }

    pub(super) fn is_southern(&self) -> bool {
        self.place.latitude < 0.0
    }

    /// The period's dates, in batches of bounded size.
    pub(super) fn batches(&self) -> impl Iterator<Item = Vec<Date>> {
        let days = BATCH * self.step_seconds as usize / DAY_SECONDS as usize;
        let mut dates = self.period.dates();
        std::iter::repeat_with(move || dates.by_ref().take(days).collect())
            .take_while(|batch: &Vec<_>| !batch.is_empty())
    }

    /// The directions of the sun on some dates, weighted in whole seconds so that sums are exact.
    pub(super) fn directions(&self, dates: &[Date], compass: Compass) -> Result<Directions, Error> {
        let days = dates.par_iter().map(|&date| {
            self.steps(date)
                .map_err(|why| Error::InvalidArgument(format!("the sun on {date}: {why}")))
        });
        let days: Vec<_> = days.collect::<Result<_, _>>()?;
        let mut steps: Vec<_> = days.into_iter().flatten().collect();
        // A wave's rays share a probe, so they are coherent if their directions are close.
        steps.sort_by_cached_key(Step::morton_code);
        let weighted = |Step { sun, seconds }: &Step| {
            (compass.towards(sun.azimuth(), sun.elevation_angle()).to_array(), *seconds as f64)
        };
        let (mut vectors, mut seconds): (Vec<_>, Vec<_>) = steps.iter().map(weighted).unzip();
        // A direction set cannot be empty, even in the polar night.
        if steps.is_empty() {
            (vectors, seconds) = (vec![compass.up.to_array()], vec![0.0]);
        }
        Directions::given(&vectors, Some(&seconds))
    }

    /// Steps end at sunrise and sunset, so a free roof gets the day's length whatever the step.
    fn steps(&self, date: Date) -> Result<Vec<Step>, Box<dyn std::error::Error>> {
        let day = self.period.seconds(date, self.place.longitude)?;
        if day.is_empty() {
            return Ok(Vec::new());
        }
        let delta_t = delta_t::estimate_from_date(date.year().into(), date.month() as u32)?;
        let julian = |second: f64| UNIX_EPOCH + second / DAY_SECONDS;
        let [start, end] = [day.start, day.end].map(|second| julian(second as f64));
        let events = SolarEvents::new()
            .for_interval_from_julian(start, end, self.place, delta_t, HORIZON)?;
        let second = |julian: &f64| ((julian - UNIX_EPOCH) * DAY_SECONDS).round() as i64;
        let crossings = events.rises.iter().chain(&events.sets).map(second);
        let regular = day.clone().step_by(self.step_seconds as usize);
        let mut ends: Vec<_> = regular.chain(crossings).chain([day.end]).collect();
        ends.sort_unstable();
        ends.dedup();

        let (positions, air) = (SolarPositions::new(), Some(RefractionCorrection::standard()));
        let mut steps = Vec::new();
        for &[from, to] in ends.array_windows() {
            let middle = JulianDate::new(julian((from + to) as f64 / 2.0), delta_t)?;
            let sun = positions.at_from_julian(middle, self.place, 0.0, air)?;
            steps.extend(sun.is_sun_up().then_some(Step { sun, seconds: to - from }));
        }
        Ok(steps)
    }
}

impl Step {
    /// Its place on a Z-order curve through azimuth and elevation.
    fn morton_code(&self) -> u32 {
        let spread = |degrees: f64| {
            let whole = (degrees * 128.0) as u32;
            (0..16).fold(0, |code, bit| code | (whole >> bit & 1) << (2 * bit))
        };
        spread(self.sun.azimuth()) | spread(self.sun.elevation_angle()) << 1
    }
}

/// Such as `21 March 2027 at 52.01° N, 4.37° E`.
impl Display for SunPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let angle = |degrees: f64, [positive, negative]: [char; 2]| {
            let side = if degrees < 0.0 { negative } else { positive };
            format!("{}° {side}", (degrees.abs() * 1e4).round() / 1e4)
        };
        let Location { latitude, longitude } = self.place;
        let (latitude, longitude) = (angle(latitude, ['N', 'S']), angle(longitude, ['E', 'W']));
        write!(f, "{} at {latitude}, {longitude}", self.period)
    }
}
