//! Reads a plan that comes from elsewhere.
//!
//! A plan is valid if some valid manifest has it. So the manifest that it implies goes through the
//! manifest's own rules, and must give the same plan back. No rule is written twice.

use neutron_protocol::{Code, Refusal, limits::MIB};
use serde_json::Value;

use super::{Entry, Plan, kinds, shape_in_plan};
use crate::{
    catalogue::INTERFACES,
    json::Json,
    layout::COUNTER,
    manifest::checked,
    patterns::{APP_ID, SYMBOL},
    report::{Report, quoted},
    rules,
    shape::{
        Shape::{self, Object, Ruled, Unchecked, Version, Words},
        integer, list, required,
    },
};

/// Above the plan of any manifest.
const MOST_PLAN_BYTES: usize = MIB;

const PLAN: Shape = Object(&[
    required("format", &integer(1..=1), ""),
    required("app", &Object(&[required("id", &APP_ID, ""), required("version", &Version, "")]), ""),
    required("entries", &list(0..=64, &["id"], &Ruled(&ENTRY, check_config)), ""),
]);
const ENTRY: Shape = Object(&[
    required("id", &SYMBOL, ""),
    required("api", &COUNTER, ""),
    required("provenance", &Words(&["declared", "derived"]), ""),
    required("config", &Unchecked, ""),
]);

impl Plan {
    /// Validates and normalises a plan's wire form.
    pub fn from_wire(text: &str) -> Result<Self, Refusal> {
        if text.len() > MOST_PLAN_BYTES {
            return Err(invalid(format!("it has more than {MOST_PLAN_BYTES} bytes")));
        }
        let wire = PLAN.read(text).map_err(|faults| invalid(faults.0[0].to_string()))?;
        let mut entries = Vec::new();
        for kind in kinds() {
            let Some(written) = wire["entries"].items().iter().find(|it| it["id"] == kind.id)
            else {
                continue;
            };
            let entry = Entry::new(kind, written["config"].clone());
            if written["api"] != entry.api() || written["provenance"] != entry.provenance() {
                return Err(invalid(format!("`{}` has the wrong `api` or `provenance`", kind.id)));
            }
            entries.push(entry);
        }
        let (app, version) = (checked(&wire["app"]["id"]), checked(&wire["app"]["version"]));
        let plan = Self { app, version, entries };
        plan.check_consistent()?;
        Ok(plan)
    }

    fn check_consistent(&self) -> Result<(), Refusal> {
        let manifest = self.implied_manifest();
        let mut report = Report::default();
        if let Some(backend) = manifest.get("backend") {
            INTERFACES.check(&backend["capabilities"], &mut report);
        }
        rules::check_relations(&manifest, &mut report);
        if let Some(message) = report.into_first_message() {
            return Err(invalid(message));
        }
        let derived = Self::of(&manifest);
        match kinds().find(|kind| self.entry(kind.id) != derived.entry(kind.id)) {
            Some(kind) => {
                Err(invalid(format!("`{}` is not what the other entries imply", kind.id)))
            }
            None => Ok(()),
        }
    }
}

fn check_config<'a>(entry: &'a Value, report: &mut Report<'a>) {
    let (Some(id), Some(config)) = (entry["id"].as_str(), entry.get("config")) else { return };
    match kinds().find(|kind| kind.id == id) {
        Some(kind) => shape_in_plan(kind).check(config, report),
        None => {
            report.fault(&entry["id"], format!("{} is unknown", quoted(id)), "remove the entry")
        }
    }
}

fn invalid(why: String) -> Refusal {
    Code::InvalidManifest.because(format!("the capability plan is not valid: {why}"))
}
