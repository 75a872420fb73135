//! The day on which an absent person is back.

use jiff::{
    ToSpan,
    civil::{Date, Weekday},
};

use super::{phrases::*, words::Words};
use crate::text::fold;

/// No leave is longer.
const MOST_DAYS: i32 = 731;
/// A date without a year that lies further ahead has just passed, in a notice that was left on.
const MOST_DAYS_WITHOUT_YEAR: i32 = 320;
/// How many words may stand between a date and the word that says what it is.
const REACH: usize = 7;

/// What a sentence says of a date.
enum Day {
    Back(Date),
    /// The day after the absence, which may be a weekend.
    Over(Date),
}

pub fn find<'a>(sentences: impl Iterator<Item = &'a str>, today: Date) -> Option<Date> {
    let (mut back, mut over) = (None, None);
    for sentence in sentences {
        let is_absent = Words::new(sentence).mention(&ABSENT);
        for day in days(&tokens(sentence), today) {
            match day {
                Day::Back(date) => back = back.max(Some(date)),
                Day::Over(date) => over = over.max(is_absent.then_some(date)),
            }
        }
    }
    back.or(over)
}

fn days(tokens: &[String], today: Date) -> Vec<Day> {
    let words = |from: usize, to: usize| Words::new(&tokens[from..to.min(tokens.len())].join(" "));
    let (mut days, mut since) = (Vec::new(), 0);
    for at in 0..tokens.len() {
        let Some((length, date)) = date(&tokens[at..], today).filter(|_| at >= since) else {
            continue;
        };
        let before = words(since.max(at.saturating_sub(REACH)), at);
        since = at + length;
        let after = words(since, since + 4);
        let is_time = before.end_with(&AT) || after.begin_with(&O_CLOCK);
        let Some(date) = date.filter(|_| !is_time) else { continue };
        let next = date.tomorrow().unwrap_or(date);
        let ends_range =
            tokens[at.saturating_sub(1)..since].contains(&"-".into()) && !before.mention(&BACK);
        // A month alone means its first day, and `may` is mostly no month.
        let is_month =
            !tokens[at..since].iter().any(|it| day(it).is_some() || it.contains(['.', '/', '-']))
                && tokens[at..since].iter().any(|it| month(it).is_some());
        if before.end_with(&UNTIL) && !after.begin_with(&INCLUSIVE) {
            days.push(Day::Over(date));
        } else if before.end_with(&UNTIL) || before.end_with(&THROUGH) || ends_range {
            days.push(Day::Over(if is_month { date } else { next }));
        } else if is_month && month(&tokens[at]).is_some() && !before.end_with(&IN) {
            continue;
        } else if before.mention(&BACK) || after.begin_with(&BACK_AFTER) {
            days.push(Day::Back(if before.end_with(&AFTER) && !is_month { next } else { date }));
        }
    }
    days
}

/// Words, numbers such as `15.01` or `2027-01-15`, and dashes.
fn tokens(text: &str) -> Vec<String> {
    let text = fold(text).replace(['–', '—'], "-").replace(['\'', '’'], "").replace("t/m", "tm");
    let mut tokens = Vec::new();
    for word in text.split([' ', ',', ';', '(', ')']) {
        let is_one_date = word.matches('-').count() == 2 && !word.contains(char::is_alphabetic);
        let word = if is_one_date { word.into() } else { word.replace('-', " - ") };
        let parts =
            word.split(' ').map(|it| it.trim_matches(|c: char| !c.is_alphanumeric() && c != '-'));
        tokens.extend(parts.filter(|part| !part.is_empty()).map(String::from));
    }
    tokens
}

/// How many tokens a date at the start takes, and the day if it is plausible.
fn date(tokens: &[String], today: Date) -> Option<(usize, Option<Date>)> {
    let token = |at: usize| tokens.get(at).map_or("", String::as_str);
    let skip = |at: usize| at + usize::from(matches!(token(at), "of" | "de" | "the" | "den" | "-"));
    // The thirteenth month is the next year's first.
    let with_year = |end: usize, month: i8, day: i8| {
        let year = token(skip(end)).parse().ok().filter(|year| (1000..=9999).contains(year));
        let (year, month) = if month > 12 { (year.map(|it| it + 1), 1) } else { (year, month) };
        Some((if year.is_some() { skip(end) + 1 } else { end }, resolve(year, month, day, today)))
    };
    if let Some(date) = numeric(token(0), today) {
        return Some((1, date));
    }
    if let Some(day) = day(token(0)) {
        if let Some(month) = month(token(skip(1))) {
            return with_year(skip(1) + 1, month, day);
        }
        let mut ahead = today.series(1.day()).take(62);
        let is_ordinal = token(0).ends_with(['t', 'd', 'h']) && token(0).len() > 2;
        return is_ordinal.then(|| (1, ahead.find(|date| date.day() == day)));
    }
    if let Some(month) = month(token(0)) {
        let Some(day) = day(token(skip(1))) else { return with_year(1, month, 1) };
        // `January 4-15` ends on the second day.
        let is_range =
            matches!(token(2), "-" | "to" | "through") && self::month(token(4)).is_none();
        return match self::day(token(3)).filter(|_| is_range) {
            Some(last) => with_year(4, month, last),
            None => with_year(skip(1) + 1, month, day),
        };
    }
    let word = Words::new(token(0));
    if let Some(month) = month(token(skip(1))) {
        if word.are(&END) {
            return with_year(skip(1) + 1, month + 1, 1);
        } else if word.are(&MIDDLE) {
            return with_year(skip(1) + 1, month, 15);
        }
    }
    if word.are(&TOMORROW) {
        return Some((1, today.tomorrow().ok()));
    }
    let weekday = Weekday::from_monday_zero_offset(position(&WEEKDAYS, token(0))?).ok()?;
    // A weekday before a date adds nothing to it.
    let is_dated = token(skip(1)).starts_with(char::is_numeric) || month(token(1)).is_some();
    (!is_dated).then(|| (1, today.nth_weekday(1, weekday).ok()))
}

/// `2027-01-15`, `15.01`, `15/1/27` or `1/15`. With points, the day comes first.
fn numeric(token: &str, today: Date) -> Option<Option<Date>> {
    let numbers: Option<Vec<i16>> =
        token.split(['.', '/', '-']).map(|it| it.parse().ok()).collect();
    let (year, first, second, is_certain) = match numbers?[..] {
        [year @ 1000..=9999, month, day] => (Some(year), day, month, true),
        [first, second, year @ 0..100] => (Some(2000 + year), first, second, token.contains('.')),
        [first, second, year] => (Some(year), first, second, token.contains('.')),
        [first, second] => (None, first, second, token.contains('.')),
        _ => return None,
    };
    let (first, second) = (first.try_into().ok()?, second.try_into().ok()?);
    let swapped = resolve(year, first, second, today).filter(|_| !is_certain);
    Some(resolve(year, second, first, today).max(swapped))
}

fn resolve(year: Option<i16>, month: i8, day: i8, today: Date) -> Option<Date> {
    let (years, most) = match year {
        Some(year) => (year..=year, MOST_DAYS),
        None => (today.year()..=today.year() + 1, MOST_DAYS_WITHOUT_YEAR),
    };
    let mut dates = years.filter_map(|year| Date::new(year, month, day).ok());
    dates.find(|date| (0..=most).contains(&(*date - today).get_days()))
}

fn day(token: &str) -> Option<i8> {
    let digits = token.trim_end_matches(char::is_alphabetic);
    let is_ordinal =
        matches!(&token[digits.len()..], "" | "st" | "nd" | "rd" | "th" | "er" | "e" | "º");
    digits.parse().ok().filter(|day| is_ordinal && (1..=31).contains(day))
}

fn month(token: &str) -> Option<i8> {
    Some(position(&MONTHS, token)? + 1)
}

fn position(names: &[&str], token: &str) -> Option<i8> {
    let has = |names: &&str| names.contains(token) && names.split(' ').any(|name| name == token);
    names.iter().position(has)?.try_into().ok()
}
