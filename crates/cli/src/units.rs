//! Cycles and times, as people write and read them.

use jiff::{Span, Timestamp, tz::TimeZone};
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

pub fn now() -> Millis {
    Timestamp::now().as_millisecond().try_into().unwrap_or_default()
}

pub fn time(millis: Millis) -> String {
    let time = i64::try_from(millis).ok().and_then(|ms| Timestamp::from_millisecond(ms).ok());
    time.unwrap_or(Timestamp::MAX).strftime("%F %T").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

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
