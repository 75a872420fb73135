//! Days, and the hours in which a campaign sends.

use std::fmt;

use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
    tz::TimeZone,
};
use neutron_sdk::{DAY, Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, invalid};

/// A day in UTC, as YYYY-MM-DD.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(try_from = "String")]
#[schemars(extend("minLength" = 1))]
pub struct Day(String);

impl Day {
    pub fn of(time: Millis) -> Self {
        date_of(time).into()
    }

    pub fn start(&self) -> Millis {
        let midnight = format!("{self}T00:00Z").parse::<Timestamp>();
        midnight.map_or(0, |midnight| midnight.as_millisecond() as Millis)
    }

    /// YYYY-MM.
    pub fn month(&self) -> &str {
        &self.0[..7]
    }
}

impl From<Date> for Day {
    fn from(date: Date) -> Self {
        Self(date.to_string())
    }
}

impl TryFrom<String> for Day {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // What follows a `T` is the time of day, which a caller may have left on.
        let date = text.trim().split('T').next().and_then(|date| date.parse::<Date>().ok());
        let date = date.filter(|date| date.year() >= 1970).map(Self::from);
        date.ok_or_else(|| "write a day as YYYY-MM-DD".into())
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// In UTC.
pub fn date_of(time: Millis) -> Date {
    TimeZone::UTC.to_datetime(instant(time)).date()
}

fn instant(time: Millis) -> Timestamp {
    Timestamp::from_millisecond(time as i64).unwrap_or(Timestamp::MAX)
}

pub fn zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| invalid("name a time zone like Europe/Copenhagen or UTC"))
}

/// A time to come, as a caller wrote it: a day, which begins at `hour`, a day and a time in `zone`, or
/// those with their offset.
pub fn time_ahead(text: &str, hour: i8, zone: &TimeZone, now: Millis) -> Result<Millis> {
    let local = || match text.contains(':') {
        true => text.parse::<DateTime>(),
        false => text.parse().map(|day: Date| day.at(hour, 0, 0, 0)),
    };
    let time = text.parse::<Timestamp>().or_else(|_| zone.to_timestamp(local()?));
    let time = time.map_err(|_| {
        invalid(
            "that is no real day or time: write a day as 2027-03-15, or a time as 2027-03-15T14:30",
        )
    })?;
    match u64::try_from(time.as_millisecond()).unwrap_or(0) {
        past if past + DAY <= now => Err(invalid(format!("{text} has passed: check the date"))),
        far if far > now + 5 * 366 * DAY => Err(invalid(format!("{text} is over five years away"))),
        time => Ok(time),
    }
}

/// Such as `15 March 2027 at 09:00 CET`.
pub fn in_words(time: Millis, zone: TimeZone) -> String {
    instant(time).to_zoned(zone).strftime("%-d %B %Y at %H:%M %Z").to_string()
}

pub fn next_midnight(zone: TimeZone, now: Millis) -> Millis {
    let end = instant(now).to_zoned(zone).end_of_day();
    end.map_or(now + DAY, |end| end.timestamp().as_millisecond() as Millis + 1)
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Weekday {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

/// When letters may leave, in the campaign's time zone.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    /// Every day, if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 7))]
    days: Option<Vec<Weekday>>,
    /// HH:MM.
    #[schemars(length(max = 8))]
    start: String,
    /// HH:MM. At or before the start, the window runs past midnight.
    #[schemars(length(max = 8))]
    end: String,
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let days = Vec::from_iter(self.days.iter().flatten().map(|day| format!("{day:?}")));
        let days = if days.is_empty() { "every day".into() } else { days.join(", ") };
        write!(f, "{} to {}, on {days}", self.start, self.end)
    }
}

impl Window {
    pub fn hours(&self) -> Result<[Time; 2]> {
        let time = |text: &str| match text.trim() {
            "24:00" => Ok(Time::midnight()),
            text => Time::strptime("%H:%M", text).map_err(|_| invalid("write a time like 09:00")),
        };
        Ok([time(&self.start)?, time(&self.end)?])
    }

    pub fn is_open(&self, zone: &TimeZone, now: Millis) -> bool {
        let (local, Ok([start, end])) = (zone.to_datetime(instant(now)), self.hours()) else {
            return false;
        };
        let (has_begun, has_ended) = (local.time() >= start, local.time() >= end);
        let is_within = if start < end { has_begun && !has_ended } else { has_begun || !has_ended };
        let opened_on = if has_begun { local.weekday() } else { local.weekday().previous() };
        let is_its_day = |day: &Weekday| *day as i8 == opened_on.to_monday_zero_offset();
        is_within && self.days.as_ref().is_none_or(|days| days.iter().any(is_its_day))
    }

    /// The first time from `from` on at which it is open.
    pub fn next_open(&self, zone: &TimeZone, from: Millis) -> Option<Millis> {
        let (today, [start, _]) = (zone.to_datetime(instant(from)).date(), self.hours().ok()?);
        // Two weeks, since the change to summer time can skip a short window.
        let starts = today.series(jiff::Span::new().days(1)).take(15).filter_map(|day| {
            Some(zone.to_timestamp(day.to_datetime(start)).ok()?.as_millisecond() as Millis)
        });
        [from].into_iter().chain(starts).find(|at| *at >= from && self.is_open(zone, *at))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_open(window: serde_json::Value, at: &str) -> bool {
        let now = at.parse::<Timestamp>().unwrap().as_millisecond() as Millis;
        let window: Window = serde_json::from_value(window).unwrap();
        window.is_open(&zone("Europe/Copenhagen").unwrap(), now)
    }

    #[test]
    fn a_window_follows_summer_time_and_may_cross_midnight() {
        let office = || json!({"days": ["mon"], "start": "9:00", "end": "17:00"});
        assert!(is_open(office(), "2027-07-05T07:30Z") && !is_open(office(), "2027-01-04T07:30Z"));
        assert!(!is_open(office(), "2027-07-05T15:00Z") && !is_open(office(), "2027-07-06T10:00Z"));
        let night = || json!({"days": ["mon"], "start": "22:00", "end": "02:00"});
        assert!(is_open(night(), "2027-01-05T00:30Z") && !is_open(night(), "2027-01-04T00:30Z"));
        assert!(is_open(json!({"start": "00:00", "end": "24:00"}), "2027-01-09T22:59Z"));
    }

    #[test]
    fn a_closed_window_next_opens_on_one_of_its_days() {
        let ms = |at: &str| at.parse::<Timestamp>().unwrap().as_millisecond() as Millis;
        let office = json!({"days": ["mon"], "start": "9:00", "end": "17:00"});
        let office: Window = serde_json::from_value(office).unwrap();
        let next = |at| office.next_open(&zone("Europe/Copenhagen").unwrap(), ms(at));
        assert_eq!(next("2027-03-22T10:00Z"), Some(ms("2027-03-22T10:00Z")));
        assert_eq!(next("2027-03-22T16:00Z"), Some(ms("2027-03-29T07:00Z")));
    }
}
