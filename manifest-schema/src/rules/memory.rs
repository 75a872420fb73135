//! The roots of a Motoko app's stable memory, and their migrations.

use serde_json::Value;

use crate::{
    json::Json,
    report::{Report, quoted},
};

const MOST_MIGRATIONS: usize = 256;

pub fn check<'a>(memory: &'a Value, report: &mut Report<'a>) {
    let mut migrations = 0;
    for (_, root) in memory.members() {
        need_schema(root, &root["version"], report);
        for migration in root["migrations"].items() {
            check_migration(memory, root, migration, report);
            migrations += 1;
        }
    }
    if migrations > MOST_MIGRATIONS {
        let message = format_args!("the roots have {migrations} migrations together");
        report.fault(memory, message, format_args!("keep {MOST_MIGRATIONS} at most"));
    }
}

fn check_migration<'a>(
    memory: &Value,
    root: &Value,
    migration: &'a Value,
    report: &mut Report<'a>,
) {
    let (from, to) = (&migration["from"], &migration["to"]);
    need_schema(root, from, report);
    need_schema(root, to, report);
    if let (Some(first), Some(last), Some(current)) =
        (from.as_u64(), to.as_u64(), root["version"].as_u64())
        && (first >= last || last > current)
    {
        let fix = "keep `from` below `to`, and `to` at most the root's `version`";
        report.fault(to, format_args!("no migration leads from {first} to {last}"), fix);
    }
    for consumed in migration["consume"].items() {
        if root["retired"] == true {
            report.fault(consumed, "a retired root cannot consume another", "remove `consume`");
        } else if memory[consumed.text()]["retired"] != true {
            let message = format!("{} is not a retired root", quoted(consumed.text()));
            report.fault(consumed, message, "name a root that has `\"retired\": true`");
        }
    }
}

fn need_schema<'a>(root: &Value, version: &'a Value, report: &mut Report<'a>) {
    if let Some(number) = version.as_u64()
        && root["schemas"].is_object()
        && !root["schemas"].has(&number.to_string())
    {
        report.fault(version, format_args!("there is no schema {number}"), "add it to `schemas`");
    }
}
