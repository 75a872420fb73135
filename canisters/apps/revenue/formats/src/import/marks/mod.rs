//! The columns that say who must not be written to.
//!
//! Suppressing is for good, so only a plain mark does it. A cell that is unclear skips its row.

mod terms;

use neutron_protocol::text::one_line;

use self::terms::*;
use super::{records::Record, table::Table, words::Words};
use crate::reply::opt_out;

/// Of a cell. Only so much of a long note is read.
const LONGEST: usize = 2000;
const LONGEST_IN_REASON: usize = 30;

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Unreadable,
    NotSubscribed,
    Doubtful,
    Bounced,
    OptedOut,
}

impl Mark {
    pub fn suppresses(self) -> bool {
        self >= Self::Bounced
    }

    /// Why a row is skipped that has this mark under `header`.
    pub fn reason(self, header: &str) -> String {
        let cause = match self {
            Self::Unreadable => "not a yes or no",
            Self::NotSubscribed => "not subscribed",
            Self::Doubtful => "may take no mail",
            Self::Bounced => "bounced",
            Self::OptedOut => "opted out",
        };
        format!("{cause} ({})", one_line(header, LONGEST_IN_REASON))
    }
}

/// How a column's cells are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A yes or a date gives the mark.
    Flag(Mark),
    /// Any text gives the mark.
    Reason(Mark),
    /// Anything but a yes skips the row.
    Subscribed,
    /// A column of that kind, of which only the opt-outs and bounces count.
    Unsubscribed,
    /// Most of its words say nothing about mail.
    Status,
    /// Prose, in which no word is taken for certain.
    Note,
    /// Under an unfamiliar header.
    Other,
}

impl Kind {
    /// `None` for a column that is about something else, such as `Do not call`.
    pub fn of(header: &str) -> Option<Self> {
        let words = Words::new(header);
        if words.have(DETAILS) || (words.have(OTHER_CHANNELS) && !words.have(EMAIL)) {
            return None;
        }
        // `No. emails sent` counts, where `No email` forbids.
        let counts = words.have(COUNTS) && !words.mention(OPT_OUT) && !words.mention(BOUNCE);
        let flag = if words.have(REASONS) { Self::Reason } else { Self::Flag };
        Some(match said(&words).filter(|_| !counts) {
            _ if words.are(OPT_OUT_ALONE) => Self::Flag(Mark::OptedOut),
            Some(Said::Marked(mark) | Said::Hedged(mark)) => flag(mark),
            Some(_) if words.have(REASONS) => Self::Status,
            Some(Said::Unmarked | Said::Subscribed) => Self::Subscribed,
            None if words.are(SUBSCRIBED_ALONE) => Self::Subscribed,
            None if words.have(STATUSES) => Self::Status,
            None if words.have(NOTES) => Self::Note,
            None => Self::Other,
        })
    }

    /// Whether the header alone shows that the column is about this.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Flag(_) | Self::Reason(_) | Self::Subscribed)
    }

    fn read(self, cell: &str) -> Option<Mark> {
        let might_be_a_mark = (6..=30).contains(&cell.len()) && !cell.contains(['.', '@']);
        if cell.is_empty() || (self == Self::Other && !might_be_a_mark) {
            return None;
        }
        let cell = &cell[..cell.floor_char_boundary(LONGEST)];
        let words = Words::new(cell);
        if words.are(BLANK) || cell.chars().all(|c| "-–—".contains(c)) {
            return None;
        }
        let in_prose = || opt_out::is_noted_in(cell).then_some(Mark::Doubtful);
        match self {
            Self::Flag(mark) | Self::Reason(mark) => match answer(cell, &words) {
                Some(is_yes) => is_yes.then_some(mark),
                None if words.are(WILLING) => None,
                None if words.are(REFUSED) => Some(mark),
                None => match said(&words) {
                    Some(Said::Unmarked) => None,
                    _ if self == Self::Reason(mark) => status(cell).or(Some(mark)),
                    _ => status(cell).or(Some(Mark::Unreadable)),
                },
            },
            Self::Subscribed => match answer(cell, &words) {
                Some(is_yes) => (!is_yes).then_some(Mark::NotSubscribed),
                None if words.are(WILLING) => None,
                None if words.are(REFUSED) => Some(Mark::OptedOut),
                None if words.are(UNWILLING) => Some(Mark::NotSubscribed),
                None => status(cell).or(Some(Mark::Unreadable)),
            },
            Self::Unsubscribed => Self::Subscribed.read(cell).filter(|mark| mark.suppresses()),
            Self::Status => status(cell).or_else(in_prose),
            Self::Note => status(cell).map(|_| Mark::Doubtful).or_else(in_prose),
            Self::Other => words.before(OPT_OUT)?.is_empty().then_some(Mark::Doubtful),
        }
    }
}

pub struct Marks(pub Vec<(usize, Kind)>);

impl Marks {
    /// Among `columns`, by their headers.
    pub fn find(table: &Table, columns: impl Iterator<Item = usize>) -> Self {
        Self(columns.filter_map(|at| Some((at, Kind::of(&table.names[at])?))).collect())
    }

    /// The strongest mark in a row, and its column.
    pub fn of(&self, record: &Record) -> Option<(Mark, usize)> {
        let present = self.0.iter().take_while(|(column, _)| *column < record.width());
        let marks = present.filter_map(|&(at, kind)| Some((kind.read(record.cell(at))?, at)));
        marks.min_by_key(|(mark, _)| std::cmp::Reverse(*mark))
    }

    /// Reads `column` as `kind`, whatever its header says.
    pub fn set(&mut self, column: usize, kind: Kind) {
        self.0.retain(|(at, _)| *at != column);
        self.0.insert(self.0.partition_point(|(at, _)| *at < column), (column, kind));
    }
}

pub fn is_willing(cell: &str) -> bool {
    Words::new(cell).are(WILLING)
}

/// What a header or a cell speaks of.
enum Said {
    Marked(Mark),
    /// `Not yet unsubscribed`
    Hedged(Mark),
    /// `Not unsubscribed`
    Unmarked,
    Subscribed,
}

fn said(words: &Words) -> Option<Said> {
    let is_negation = |word: &&str| NEGATIONS.contains(word);
    let marks = [(OPT_OUT, Mark::OptedOut), (BOUNCE, Mark::Bounced), (DOUBT, Mark::Doubtful)];
    let found = marks.into_iter().find_map(|(stems, mark)| Some((words.before(stems)?, mark)));
    Some(match found {
        Some((before, _)) if before.last().is_some_and(is_negation) => Said::Unmarked,
        Some((before, mark)) if before.iter().any(is_negation) => Said::Hedged(mark),
        Some((_, mark)) => Said::Marked(mark),
        None if words.are(DOUBT_ALONE) => Said::Marked(Mark::Doubtful),
        None if words.before(SUBSCRIBED)?.iter().any(is_negation) => {
            Said::Marked(Mark::NotSubscribed)
        }
        None => Said::Subscribed,
    })
}

/// The strongest mark in a status, or in a list of tags.
fn status(cell: &str) -> Option<Mark> {
    let mark = |item: &str| {
        let words = Words::new(item);
        let is_plain = words.each().count() <= 6 && !words.have(DETAILS) && !item.contains('?');
        match said(&words)? {
            _ if words.have(OTHER_CHANNELS) && !words.have(EMAIL) => None,
            Said::Marked(mark) if is_plain => Some(mark),
            Said::Marked(_) | Said::Hedged(_) => Some(Mark::Doubtful),
            Said::Unmarked | Said::Subscribed => None,
        }
    };
    cell.split([',', ';', '|', '\n']).filter_map(mark).max()
}

/// A yes or a no. A date is a yes: it says when.
fn answer(cell: &str, words: &Words) -> Option<bool> {
    let digits = cell.matches(|c: char| c.is_ascii_digit()).count();
    let names = words.each().filter(|word| word.len() > 4 && word.starts_with(char::is_alphabetic));
    // Its one long word is a month.
    let is_date = digits >= 4 && names.count() <= 1 && !cell.contains('@');
    match cell.trim_end_matches(".0").trim_end_matches('\u{fe0f}') {
        "✓" | "✔" | "☑" | "✅" | "1" => Some(true),
        "☐" | "0" => Some(false),
        _ if words.are(YES) => Some(true),
        _ if words.are(NO) => Some(false),
        // How databases write a date that was never set.
        _ if ["00000000", "00010101", "19700101"]
            .iter()
            .any(|never| words.key().starts_with(never)) =>
        {
            Some(false)
        }
        _ => (is_date && said(words).is_none()).then_some(true),
    }
}
