//! Cycles and times, as people write and read them.

use jiff::{Span, Timestamp, civil::DateTime, tz::TimeZone};
use neutron_protocol::time::Millis;

const UNITS: [(char, f64); 3] = [('T', 1e12), ('B', 1e9), ('M', 1e6)];

pub fn parse_cycles(text: &str) -> Result<u64, &'static str> {
    let text = text.to_uppercase();
    let with_unit = UNITS.iter().find_map(|(unit, size)| Some((text.strip_suffix(*unit)?, *size)));
    let (number, size) = with_unit.unwrap_or((&text, 1.0));
    let cycles = number.trim().parse::<f64>().map(|number| number * size);
    match cycles {
        Ok(cycles) if (0.0..1e19).contains(&cycles) => Ok(cycles.round() as u64),
        _ => Err("write cycles like 500B or 1.5T"),
    }
}

pub fn cycles(amount: impl Into<u128>) -> String {
    let amount = amount.into() as f64;
    match UNITS.iter().find(|(_, size)| amount >= *size) {
        Some((unit, size)) => format!("{} {unit}", (amount / size * 100.0).round() / 100.0),
        None => amount.to_string(),
    }
}

/// The time that lies a span such as `30d` ahead.
pub fn parse_time_ahead(text: &str) -> Result<Millis, &'static str> {
    let ahead = |span: Span| Timestamp::now().to_zoned(TimeZone::UTC).checked_add(span).ok();
    let time = text.parse().ok().filter(|span: &Span| span.is_positive()).and_then(ahead);
    time.and_then(|time| time.timestamp().as_millisecond().try_into().ok())
        .ok_or("write a span like 90m, 12h or 30d")
}

/// A span such as `2h` back from now, or a date and time, which is in UTC unless it says otherwise.
pub fn parse_time_past(text: &str) -> Result<Millis, &'static str> {
    let back = |span: Span| Timestamp::now().to_zoned(TimeZone::UTC).checked_sub(span.abs()).ok();
    let civil = || text.parse::<DateTime>().ok()?.to_zoned(TimeZone::UTC).ok();
    let time = text
        .parse()
        .ok()
        .or_else(|| Some(text.parse().ok().and_then(back).or_else(civil)?.timestamp()));
    let time: Timestamp =
        time.ok_or("write a span like 90m, 12h or 30d, or a time in UTC like '2027-01-31 14:00'")?;
    match time <= Timestamp::now() {
        true => Ok(time.as_millisecond().try_into().unwrap_or_default()),
        false => Err("that time is yet to come: times are in UTC"),
    }
}

pub fn now() -> Millis {
    Timestamp::now().as_millisecond().try_into().unwrap_or_default()
}

/// A file's name with the time in it.
pub fn stamped(name: &str) -> String {
    format!("{name}-{}", Timestamp::now().strftime("%F-%H%M%S"))
}

pub fn time(millis: Millis) -> String {
    let time = i64::try_from(millis).ok().and_then(|ms| Timestamp::from_millisecond(ms).ok());
    time.unwrap_or(Timestamp::MAX).strftime("%F %T").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_past_time_is_read_as_it_prints_and_as_people_write_it() {
        let noon = 1_700_049_600_000;
        for text in [&time(noon), "2023-11-15 12:00", "2023-11-15T13:00+01:00"] {
            assert_eq!(parse_time_past(text), Ok(noon), "{text}");
        }
        for text in ["2h", "2 hours", "2h ago"] {
            assert_eq!(
                (now() - parse_time_past(text).unwrap() + 1_800_000) / 3_600_000,
                2,
                "{text}"
            );
        }
        assert!(parse_time_past("yesterday").is_err() && parse_time_past("2999-01-01").is_err());
    }

    #[test]
    fn cycles_read_back_as_they_print() {
        for amount in [0_u64, 999, 40_000_000, 500_000_000_000, 1_500_000_000_000] {
            assert_eq!(parse_cycles(&cycles(amount)), Ok(amount));
        }
        assert_eq!(parse_cycles("2t"), Ok(2_000_000_000_000));
        for bad in ["", "T", "-1", "1,5T", "nan", "1e30"] {
            assert!(parse_cycles(bad).is_err(), "{bad}");
        }
    }
}
