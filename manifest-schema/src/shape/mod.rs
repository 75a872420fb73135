//! A small language of constants that describes JSON. One description checks a value, normalises
//! it, and becomes the JSON Schema.

mod check;
mod normalise;
mod schema;

use std::{fmt, ops::RangeInclusive};

use serde_json::Value;

pub use self::schema::generate_schema;
use crate::report::Report;

/// A condition between the parts of a value. It may meet parts that are missing or malformed.
pub type Rule = for<'a> fn(&'a Value, &mut Report<'a>);

#[derive(Clone, Copy)]
pub enum Shape {
    /// Left to a later check.
    Unchecked,
    Boolean,
    BooleanOr(&'static str),
    Integer(Span),
    Version,
    Words(&'static [&'static str]),
    Spelled(&'static Pattern),
    /// Visible text of up to this many characters, kept in NFC.
    Text(usize),
    Array(&'static Shape, Span, Order),
    Map(&'static Pattern, &'static Shape, Span),
    /// Closed: it has no other members.
    Object(&'static [Member]),
    Ruled(&'static Shape, Rule),
}

/// The members that tell an array's items apart, and the order in which the items are kept.
/// With no members named, an item stands for itself.
#[derive(Clone, Copy)]
pub enum Order {
    Written(&'static [&'static str]),
    Sorted(&'static [&'static str]),
    /// Sorted by the members joined with `:`.
    Joined(&'static [&'static str]),
}

#[derive(Clone, Copy)]
pub struct Member {
    pub name: &'static str,
    pub shape: &'static Shape,
    pub presence: Presence,
    /// For editors, and for the fix when the member is missing.
    pub about: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Required,
    Optional,
    /// An array that is normalised to `[]` when absent.
    EmptyIfAbsent,
}

/// A kind of string.
#[derive(Clone, Copy)]
pub struct Pattern {
    /// Completes "write …".
    pub wants: &'static str,
    /// In characters.
    pub length: Span,
    pub accepts: fn(&str) -> bool,
    /// For the schema. It matches at least what `accepts` does.
    pub regex: &'static str,
}

#[derive(Clone, Copy)]
pub struct Span {
    pub least: u64,
    pub most: u64,
}

pub const UNBOUNDED: u64 = u64::MAX;

impl Span {
    pub fn contains(self, count: usize) -> bool {
        (self.least..=self.most).contains(&(count as u64))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { least, most } if least == most => write!(f, "{least}"),
            Self { least, most: UNBOUNDED } => write!(f, "{least} or more"),
            Self { least, most } => write!(f, "{least} to {most}"),
        }
    }
}

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        self.length.contains(text.chars().count()) && (self.accepts)(text)
    }
}

impl Order {
    fn members(self) -> &'static [&'static str] {
        let (Self::Written(members) | Self::Sorted(members) | Self::Joined(members)) = self;
        members
    }

    fn key(self, item: &Value) -> Vec<Key<'_>> {
        match self.members() {
            [] => vec![Key::of(item)],
            members => members.iter().map(|member| Key::of(&item[member])).collect(),
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Absent,
    Number(u64),
    Text(&'a str),
}

impl<'a> Key<'a> {
    fn of(value: &'a Value) -> Self {
        value.as_str().map(Self::Text).or(value.as_u64().map(Self::Number)).unwrap_or(Self::Absent)
    }
}

pub const fn span(range: RangeInclusive<u64>) -> Span {
    Span { least: *range.start(), most: *range.end() }
}

pub const fn integer(range: RangeInclusive<u64>) -> Shape {
    Shape::Integer(span(range))
}

/// Different values, kept sorted.
pub const fn set(count: RangeInclusive<u64>, item: &'static Shape) -> Shape {
    Shape::Array(item, span(count), Order::Sorted(&[]))
}

/// Objects that differ in the members `by`, kept sorted by them.
pub const fn list(
    count: RangeInclusive<u64>,
    by: &'static [&'static str],
    item: &'static Shape,
) -> Shape {
    Shape::Array(item, span(count), Order::Sorted(by))
}

/// Different values, kept as written.
pub const fn sequence(count: RangeInclusive<u64>, item: &'static Shape) -> Shape {
    Shape::Array(item, span(count), Order::Written(&[]))
}

pub const fn required(name: &'static str, shape: &'static Shape, about: &'static str) -> Member {
    Member { name, shape, presence: Presence::Required, about }
}

pub const fn optional(name: &'static str, shape: &'static Shape, about: &'static str) -> Member {
    Member { name, shape, presence: Presence::Optional, about }
}
