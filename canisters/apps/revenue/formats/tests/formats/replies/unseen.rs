//! Replies that were written and model-labelled without sight of the rules.

use serde::Deserialize;

use super::*;

const SENT: [&str; 2] = [
    "Stock counts",
    "Hello,\n\nA stock count with our scanner takes one evening instead of a weekend, and nobody has \
     to close the shop.\nWould you be interested in a short call next week?\n\nSam Ortega\n\
     Tally Scanners\n\n1 Example St, Springfield\n\nTo hear no more from us, reply \"unsubscribe\".",
];

#[derive(Debug, Deserialize)]
struct Example {
    label: Value,
    subject: String,
    body: String,
    headers: BTreeMap<String, String>,
    returns_on: Option<String>,
}

#[test]
fn no_opt_out_is_missed_nobody_is_wrongly_suppressed_and_nothing_is_hidden() {
    let (mut faults, mut tally) = (Vec::new(), BTreeMap::<_, u32>::new());
    for line in include_str!("unseen.jsonl").lines() {
        let example: Example = serde_json::from_str(line).unwrap();
        let Example { subject, body, headers, .. } = &example;
        let (sent, received_on) = (&SENT.map(String::from), date(2027, 1, 5));
        let read = Reply { subject, body, headers, sent, received_on }.read();
        let right: Option<Reading> = serde_json::from_value(example.label.clone()).ok();
        let outcome = match (read.reading, right) {
            (None, Some(Unsubscribe)) => "an opt-out in triage",
            (None, _) => "another in triage",
            _ if read.reading == right => "read rightly",
            (Some(Unsubscribe | OutOfOffice | Interested), _) | (_, Some(Unsubscribe)) => "harmful",
            _ => "read wrongly",
        };
        let returns_on = read.returns_on.map(|day| day.to_string());
        let is_early = read.reading == Some(OutOfOffice) && returns_on < example.returns_on;
        if outcome == "harmful" || is_early {
            faults.push(format!("{:?} {returns_on:?}: {example:?}", read.reading));
        }
        *tally.entry(outcome).or_default() += 1;
    }
    println!("{tally:?}");
    assert_none(faults);
    assert!(tally["read rightly"] >= 30, "{tally:?}");
}
