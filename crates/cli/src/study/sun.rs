//! `occlude sun`: the hours of direct sun.

use super::{StudyArgs, Wording};
use crate::{Global, input, progress};
use anyhow::{Context, Result};
use occlude_bake::{Period, SunPath};

/// Study the hours of direct sun on a model, for a day or a range of days
#[derive(clap::Args)]
#[command(after_help = "Examples:
  occlude sun town.obj --up z -o sun.csv --at 52.01,4.37 --date 2027-03-21 --picture sun.png
  occlude sun house.glb -o year.ply --at -33.87,151.21 --date 2027-01-01..2027-12-31
  occlude sun house.glb -o windows.csv --points windows.txt --context street.glb \\
    --at -33.87,151.21 --date 2027-06-21 --hours 9:00..15:00 --zone Australia/Sydney")]
pub struct Args {
    /// Latitude and longitude in degrees, negative to the south and the west
    #[arg(long, value_name = "LAT,LON", value_parser = place, allow_hyphen_values = true)]
    at: [f64; 2],
    /// A day, such as 2027-03-21, or the first and the last of a range
    #[arg(long, value_name = "DAY[..DAY]", value_parser = Period::days)]
    date: Period,
    /// The time between two positions of the sun
    #[arg(long, value_name = "MINUTES", default_value_t = SunPath::STEP, allow_negative_numbers = true)]
    step: f64,
    /// Count only these hours of each day, such as 9:00..15:00 [default: the whole day]
    #[arg(long, value_name = "FROM..TO", requires = "zone")]
    hours: Option<String>,
    /// The time zone of --hours, such as Europe/Amsterdam. Its daylight saving is followed
    #[arg(long, value_name = "NAME")]
    zone: Option<String>,
    #[command(flatten)]
    study: StudyArgs,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let Args { at: [latitude, longitude], date, step, hours, zone, study } = args;
    if zone.is_some() && hours.is_none() {
        note!("Not using --zone, since whole days need none.");
    }
    let period = match hours.zip(zone) {
        Some((hours, zone)) => date.between(&hours, &zone)?,
        None => date,
    };
    let path = SunPath::new(latitude, longitude, period, step)?;
    let wording = Wording { column: "hours", subject: format!("hours of direct sun, {path},") };
    study.run(global, wording, |baker, sensors, compass| {
        baker.sun_hours(sensors, compass, &path, progress::of("Tracing"))
    })
}

fn place(text: &str) -> Result<[f64; 2]> {
    input::numbers(text).context("it must be a latitude and a longitude, such as 52.01,4.37")
}
