//! The days, and the hours of each, that a study covers.

use crate::Error;
use crate::error::require;
use jiff::ToSpan;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use std::fmt::{self, Display};
use std::ops::Range;

const DAY_MINUTES: i64 = 24 * 60;

/// A day or a range of days, whole or between two times on the clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    first: Date,
    last: Date,
    hours: Option<Hours>,
}

#[derive(Clone, Debug, PartialEq)]
struct Hours {
    /// After midnight, on the clock.
    minutes: Range<i64>,
    zone: TimeZone,
}

impl Period {
    /// Whole days, such as `2027-03-21` or `2027-12-01..2028-02-29`, which includes both ends.
    pub fn days(text: &str) -> Result<Self, Error> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let (first, last) = (date(first)?, date(last)?);
        require(first <= last, || format!("the last day, {last}, lies before the first, {first}"))?;
        Ok(Self { first, last, hours: None })
    }

    /// Keeps only some `hours` of each day, such as `9:00..15:00`, on the clocks of a `zone`, such
    /// as `Europe/Amsterdam`.
    pub fn between(self, hours: &str, zone: &str) -> Result<Self, Error> {
        let minutes = hours.split_once("..").and_then(|(from, to)| Some(time(from)?..time(to)?));
        let minutes = minutes.ok_or_else(|| {
            let form = "two times from 0:00 to 24:00, such as 9:00..15:00";
            Error::InvalidArgument(format!("the hours must be {form}, not {hours:?}"))
        })?;
        require(!minutes.is_empty(), || format!("the hours {hours} must end after they start"))?;
        let known = TimeZone::get(zone).ok().filter(|zone| !zone.is_unknown());
        let zone = known.ok_or_else(|| {
            let form = "its IANA name, such as Europe/Amsterdam or UTC";
            Error::InvalidArgument(format!("{zone:?} is no time zone; give {form}"))
        })?;
        Ok(Self { hours: Some(Hours { minutes, zone }), ..self })
    }

    pub(super) fn dates(&self) -> impl Iterator<Item = Date> {
        self.first.series(1.day()).take_while(|&date| date <= self.last)
    }

    /// The Unix times that count on a date. A whole day runs from midnight to midnight in the mean
    /// solar time of `longitude`, so that no time zone matters.
    pub(super) fn seconds(&self, date: Date, longitude: f64) -> Result<Range<i64>, jiff::Error> {
        let (minutes, zone) = match self.hours.clone() {
            Some(Hours { minutes, zone }) => (minutes, zone),
            None => {
                let offset = Offset::from_seconds((240.0 * longitude).round() as i32)?;
                (0..DAY_MINUTES, TimeZone::fixed(offset))
            }
        };
        let at = |minutes: i64| {
            let clock = date.to_datetime(Time::midnight()).checked_add(minutes.minutes())?;
            Ok::<_, jiff::Error>(zone.to_timestamp(clock)?.as_second())
        };
        Ok(at(minutes.start)?..at(minutes.end)?)
    }
}

/// Such as `21 March 2027, 9:00 to 15:00 (Europe/Amsterdam)`.
impl Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.first != self.last {
            let form = if self.first.year() == self.last.year() { "%-d %B" } else { "%-d %B %Y" };
            write!(f, "{} to ", self.first.strftime(form))?;
        }
        write!(f, "{}", self.last.strftime("%-d %B %Y"))?;
        let Some(Hours { minutes, zone }) = &self.hours else { return Ok(()) };
        let [from, to] = [minutes.start, minutes.end].map(|m| format!("{}:{:02}", m / 60, m % 60));
        write!(f, ", {from} to {to} ({})", zone.iana_name().unwrap_or_default())
    }
}

fn date(text: &str) -> Result<Date, Error> {
    let date = Date::strptime("%Y-%m-%d", text.trim()).map_err(|why| {
        Error::InvalidArgument(format!("{text:?} is no date such as 2027-03-21: {why}"))
    })?;
    // The calendar is the Gregorian, and the estimate of the Earth's rotation ends in 3000.
    require((1583..3000).contains(&date.year()), || {
        format!("the year of {text:?} must be from 1583 to 2999")
    })?;
    Ok(date)
}

/// The minutes after midnight of `9:30`, `9` or `24:00`.
fn time(text: &str) -> Option<i64> {
    let (hour, minute) = text.trim().split_once(':').unwrap_or((text.trim(), "00"));
    let number = |text: &str| text.parse::<u8>().ok().map(i64::from);
    let minutes = 60 * number(hour)? + number(minute).filter(|&m| m < 60 && minute.len() == 2)?;
    (minutes <= DAY_MINUTES).then_some(minutes)
}
