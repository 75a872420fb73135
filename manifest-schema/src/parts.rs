//! Pieces of a manifest, checked on their own for tools that hold no more than a piece.

use serde_json::{Value, json};

use crate::{
    Fault, Faults, MOST_FAULTS,
    catalogue::{CAPABILITIES, DECLARED, DERIVED, INTERFACES, Kind, SUPPORT, declaration_behind},
    json::Json,
    layout::{ASSET_PATH, MANIFEST},
    read,
    report::Report,
    rules,
    shape::Shape,
};

/// The normal form of one top-level member, or null. Other members are only its context.
pub fn member(manifest: &[u8], name: &str) -> Result<Value, Faults> {
    let text = read::text(manifest)?;
    let mut document = read::json(text)?;
    let mut report = Report::default();
    MANIFEST.check(&document, &mut report);
    rules::check_relations(&document, &mut report);
    if let Err(Faults(mut faults)) = report.finish(&document, text) {
        // A full report may have stopped short of the member.
        if document.is_object() && faults.len() < MOST_FAULTS {
            faults.retain(|fault| fault.pointer.split('/').nth(1) == Some(name));
        }
        if !faults.is_empty() {
            return Err(Faults(faults));
        }
    }
    MANIFEST.normalise(&mut document);
    Ok(document[name].take())
}

/// Checks a manifest's `capabilities` against each other, and against nothing else.
pub fn check_composition(capabilities: &[u8]) -> Result<(), Faults> {
    Shape::Ruled(&CAPABILITIES, rules::check_composition).read(read::text(capabilities)?).map(drop)
}

/// Checks a JSON string.
pub fn check_asset_path(path: &[u8]) -> Result<(), Faults> {
    ASSET_PATH.read(read::text(path)?).map(drop)
}

/// Checks a kernel's list of the providers and scopes that `connections` may name.
pub fn check_provider_support(catalogue: &[u8]) -> Result<(), Faults> {
    let written = SUPPORT.read(read::text(catalogue)?)?;
    let mut sorted = written.clone();
    SUPPORT.normalise(&mut sorted);
    if sorted != written {
        return Err(Fault::at("", 0, "providers or scopes are out of order", "sort them").into());
    }
    Ok(())
}

/// Every kind of plan entry in plan order, and every backend interface.
pub fn catalogue() -> Value {
    let api = |schema: &Value| schema["properties"]["api"]["const"].as_u64().unwrap_or(1);
    let describe = |kind: &Kind, provenance: &str| {
        json!({
            "id": kind.id,
            "api": api(&kind.shape.schema()),
            "provenance": provenance,
            "needs_background": kind.needs_background,
        })
    };
    let declared = DECLARED.iter().map(|kind| describe(kind, "declared"));
    let kinds: Value = declared.chain(DERIVED.iter().map(|it| describe(it, "derived"))).collect();
    let selections = INTERFACES.schema();
    let interfaces: Value = (selections["properties"].members())
        .map(|(id, it)| json!({ "id": id, "api": api(it), "declaration": declaration_behind(id) }))
        .collect();
    json!({ "kinds": kinds, "interfaces": interfaces })
}
