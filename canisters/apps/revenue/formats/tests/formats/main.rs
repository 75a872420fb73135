//! One binary, because each would take long to link.

mod addresses;
mod columns;
mod countries;
mod dns;
mod exports;
mod files;
mod limits;
mod lists;
mod marks;
mod messages;
mod names;
mod parts;
mod replies;
mod workbooks;

use revenue_formats::{
    Lead,
    import::{self, Mapping, Row, Sheet},
};

#[track_caller]
fn sheet(csv: &str) -> Sheet {
    import::read(csv, &Mapping::new(), None).unwrap_or_else(|fault| panic!("{csv:?}: {fault}"))
}

#[track_caller]
fn leads(csv: &str) -> Vec<Lead> {
    let lead = |row: Row| row.lead.unwrap_or_else(|reason| panic!("{csv:?}: {reason}"));
    sheet(csv).rows.into_iter().map(lead).collect()
}

/// Each row as its line, then its address or the reason that it is skipped.
#[track_caller]
fn outline(csv: &str) -> Vec<String> {
    let outline = |Row { line, lead, .. }| {
        format!("{line} {}", lead.map_or_else(|reason| reason, |lead| lead.email.to_string()))
    };
    sheet(csv).rows.into_iter().map(outline).collect()
}

#[track_caller]
fn refusal(csv: &str) -> String {
    import::read(csv, &Mapping::new(), None).unwrap_err().to_string()
}
