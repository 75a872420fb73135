//! The page of limits: the words of `limits.template`, with each figure read from the source.
//!
//! `{UNIT FILE LANDMARK / LANDMARK}` stands for the figure that follows those landmarks in that
//! file. A landmark is the name of a constant, or any text.

use std::fs;

use neutron_tests::project_path;

use super::reference::assert_recorded;

/// Where a constant that a file imports, such as `MIB`, is found.
const IMPORTED: [&str; 3] = [
    "crates/protocol/src/limits.rs",
    "crates/protocol/src/time.rs",
    "crates/kernel/src/base/cycles.rs",
];

fn read(file: &str) -> String {
    fs::read_to_string(project_path(file)).unwrap_or_else(|fault| panic!("{file}: {fault}"))
}

fn after<'a>(source: &'a str, landmark: &str) -> Option<&'a str> {
    if !landmark.chars().all(|it| it.is_ascii_uppercase() || it == '_') {
        return Some(source.split_once(landmark)?.1);
    }
    let declared = |end| source.find(&format!("const {landmark}{end}"));
    Some(source[declared(":").or(declared(" ="))?..].split_once('=')?.1)
}

/// The value of the arithmetic that `text` begins with, in Rust, TypeScript, Lua or JSON.
fn value(text: &str, source: &str) -> Option<u64> {
    let is_arithmetic = |it: char| it.is_ascii_alphanumeric() || " _+*<".contains(it);
    let sum = text.trim_start().split(|it| !is_arithmetic(it)).next()?;
    let sum = sum.split(" as ").next()?.trim_end_matches([' ', '<']);
    let sides = |operator| {
        let (left, right) = sum.split_once(operator)?;
        value(left, source).zip(value(right, source))
    };
    let constant = |source: &str| value(after(source, sum)?, source);
    (sides(" << ").map(|(left, right)| left << right))
        .or_else(|| sides(" + ").map(|(left, right)| left + right))
        .or_else(|| sides(" * ").map(|(left, right)| left * right))
        .or_else(|| sides(" ** ").map(|(left, right)| left.pow(right as u32)))
        .or_else(|| sum.replace('_', "").parse().ok())
        .or_else(|| {
            let is_name = sum.starts_with(|it: char| it.is_ascii_uppercase()) && !sum.contains(' ');
            let imported = || IMPORTED.iter().find_map(|file| constant(&read(file)));
            is_name.then(|| constant(source).or_else(imported))?
        })
}

fn with_commas(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

/// In the largest unit that leaves no fraction.
fn in_words(figure: u64, unit: &str) -> String {
    let units: &[(u64, &str)] = match unit {
        "count" => return with_commas(figure),
        "seconds" => return in_words(figure * 1000, "ms"),
        "ms" => &[(86_400_000, "days"), (3_600_000, "hours"), (60_000, "minutes"), (1000, "s")],
        "bytes" => &[(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")],
        "cycles" => &[(1_000_000_000, "billion cycles")],
        _ => panic!("there is no unit {unit}"),
    };
    let whole = units.iter().find(|(size, _)| figure.is_multiple_of(*size));
    match whole.map_or((figure, unit), |(size, name)| (figure / size, name)) {
        (1, name @ ("days" | "hours" | "minutes")) => format!("1 {}", name.trim_end_matches('s')),
        (count, name) => format!("{} {name}", with_commas(count)),
    }
}

fn figure(place: &str) -> Option<String> {
    let (unit, place) = place.split_once(' ')?;
    let (file, landmarks) = place.split_once(' ')?;
    let source = read(file);
    let text = landmarks.split(" / ").try_fold(source.as_str(), after)?;
    Some(in_words(value(text, &source)?, unit))
}

#[test]
fn every_figure_is_the_one_in_the_source() {
    let mut parts = include_str!("limits.template").split(['{', '}']);
    let mut page = parts.next().unwrap().to_owned();
    while let Some((place, words)) = parts.next().zip(parts.next()) {
        page += &figure(place).unwrap_or_else(|| panic!("limits.template: no figure at {place}"));
        page += words;
    }
    assert_recorded("limits.md", &page);
}
