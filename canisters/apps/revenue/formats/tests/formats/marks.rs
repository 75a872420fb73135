//! The columns that say who must not be written to.

use revenue_formats::import::{self, Field, Mapping};

use self::Fate::*;
use crate::{outline, sheet};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Taken,
    Skipped,
    Suppressed,
}

fn fates(csv: &str, mapping: Mapping) -> Vec<Fate> {
    let rows = import::read(csv, &mapping, None).unwrap().rows.into_iter();
    let fate = |row: import::Row| match (row.lead, row.marked) {
        (Ok(_), None) => Taken,
        (Err(_), Some((_, false))) => Skipped,
        (Err(_), Some((_, true))) => Suppressed,
        other => panic!("{csv}: {other:?}"),
    };
    rows.map(fate).collect()
}

/// Both lists are separated by `|`. Every header is tried with every cell.
#[track_caller]
fn check(headers: &str, cells: &str, fate: Fate) {
    let mut wrong = Vec::new();
    for header in headers.split('|') {
        for cell in cells.split('|') {
            let found = fates(&format!("Email,{header}\na@a.example,\"{cell}\""), Mapping::new());
            wrong.extend((found != [fate]).then(|| format!("{header} = {cell}: {found:?}")));
        }
    }
    assert!(wrong.is_empty(), "not {fate:?}: {wrong:#?}");
}

#[test]
fn a_marked_row_is_skipped_and_its_column_named() {
    let csv = include_str!("cases/optout-column.csv");
    assert_eq!(outline(csv), ["2 opted out (Unsubscribed from all email)", "3 hal@elm.example"]);
    assert_eq!(sheet(csv).marks, ["Unsubscribed from all email"]);
    assert_eq!(fates("Email,Country,Opt out\na@a.example,Narnia,x", Mapping::new()), [Suppressed]);
}

#[test]
fn a_yes_or_a_date_under_an_opt_out_suppresses() {
    let headers = "Email Opt Out|HasOptedOutOfEmail|HASOPTEDOUTOFEMAIL|hs_email_optout|Do Not Email|\
        Don't contact|Unsubscribed at|UNSUB_TIME|is_unsubscribed|Email Bounced|Hard bounce|\
        EMAIL_BLACKLISTED|Opted out of email: Marketing|Do not allow Bulk Emails|Abgemeldet|\
        E-Mail-Abmeldung|Werbesperre|Désabonné|Ne pas contacter|Baja|Fecha de baja|No contactar|\
        Uitgeschreven|Afmeldt|Frameldt";
    let yes = "true|TRUE|1|1.0|Yes|x|✓|ja|WAHR|oui|Sí|2026-03-01T09:00:00Z|1.3.2026|\
        March 1, 2026|1772355600000|Unsubscribed";
    check(headers, yes, Suppressed);
    check(headers, "|false|0|No|nein|FAUX|nej|-|#N/A|0000-00-00 00:00:00|Not unsubscribed", Taken);
    check(headers, "maybe|?|unknown|#REF!|❌|ask Bo|2", Skipped);
    check("Do not allow Emails", "Do Not Allow", Suppressed);
    check("Do not allow Emails", "Allow", Taken);
    check("Email hard bounce reason|Unsubscribed Mode", "UNKNOWN_USER|Manual", Suppressed);
}

#[test]
fn a_no_to_a_subscription_may_only_mean_that_nobody_asked() {
    let headers = "Subscribed|Email opt in|Marketing status|Accepts Email Marketing|Newsletter|\
        Einwilligung|Consentement|Toestemming|Samtykke|OK to email|Can we email?|E-Mail-Werbung erlaubt";
    check(headers, "false|no|0|nein|No consent|Pending double opt-in|Archived|perhaps", Skipped);
    check(headers, "|true|Subscribed|2026-03-01|ja", Taken);
    check(headers, "Unsubscribed|Bounced|withdrawn|Abgemeldet", Suppressed);
}

#[test]
fn a_status_marks_only_by_its_words() {
    let headers = "Status|Lead Status|Email Status|lastState|Tags|Statut|Estado";
    let plain = "unsubscribed|Do Not Contact|BOUNCED|emailsUnsubscribed|VIP, opted out|Désinscrit|\
        Dado de baja|Customer - do not email";
    check(headers, plain, Suppressed);
    let unclear = "Not Interested|cleaned|Soft bounce|invalid|DNC|Baja|not yet unsubscribed|\
        unsubscribed?|Not subscribed|nonsubscribed";
    check(headers, unclear, Skipped);
    check(headers, "New|Verified|no|Pending|Do not call|SMS opt out|Never bounced", Taken);
    check("Notes|Custom 3", "Unsubscribed in May", Skipped);
    check("DNC|Do not mail|No email", "yes", Skipped);
}

#[test]
fn other_channels_and_details_mark_nobody() {
    let headers = "Do not call|Fax Opt Out|HasOptedOutOfFax|SMS_BLACKLISTED|Direct mail opt-out|\
        Unsubscribe link|Bounce rate|Soft bounces|OPTIN_IP|No. emails sent|Opt-in method|Double opt-in|\
        Marketing contact status";
    check(headers, "true|false|1|form", Taken);
    check("Keywords|Industry", "spam filters, unsubscribe tools|Fire suppression", Taken);
}

#[test]
fn a_mapping_adds_a_column_or_leaves_a_kind_out() {
    let csv = "Email,Red,Opt out,Subscribed\na@a.example,x,,\nb@a.example,,x,\n\
        c@a.example,,,no\nd@a.example,,,unsubscribed";
    for (field, header, expected) in [
        (Field::Title, "", [Taken, Suppressed, Skipped, Suppressed]),
        (Field::OptOut, "Red", [Suppressed, Suppressed, Skipped, Suppressed]),
        (Field::OptOut, "", [Taken, Suppressed, Skipped, Suppressed]),
        (Field::Subscribed, "", [Taken, Suppressed, Skipped, Suppressed]),
        (Field::OptOut, "(none)", [Taken, Taken, Skipped, Suppressed]),
        (Field::Subscribed, "(none)", [Taken, Suppressed, Taken, Suppressed]),
    ] {
        assert_eq!(fates(csv, [(field, header.into())].into()), expected, "{field}={header}");
    }
}
