//! The schema file and the crate agree.

mod common;

use std::collections::BTreeSet;

use boon::{Compiler, Schemas};
use common::{pointers, valid_manifests, with};
use neutron_manifest::{Context, Manifest, SCHEMA, generate_schema};
use serde_json::{Value, json};

fn schema() -> impl Fn(&Value) -> bool {
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.add_resource("urn:manifest", serde_json::from_str(SCHEMA).unwrap()).unwrap();
    let root = compiler.compile("urn:manifest", &mut schemas).unwrap();
    move |manifest| schemas.validate(manifest, root).is_ok()
}

fn is_valid(manifest: &Value, context: Context) -> bool {
    Manifest::parse(manifest.to_string().as_bytes(), context).is_ok()
}

/// Each place in a manifest, with the smallest valid manifest that has it.
fn places() -> Vec<(Value, Context, String)> {
    let mut manifests = valid_manifests();
    manifests.sort_by_key(|(manifest, _)| manifest.to_string().len());
    let (mut seen, mut places) = (BTreeSet::new(), Vec::new());
    for (manifest, context) in manifests {
        for pointer in pointers(&manifest) {
            if seen.insert(pointer.replace(|c: char| c.is_ascii_digit(), "")) {
                places.push((manifest.clone(), context, pointer));
            }
        }
    }
    assert!(places.len() > 250, "{}", places.len());
    places
}

#[test]
fn the_file_is_generated_from_the_shapes() {
    assert!(
        SCHEMA == generate_schema(),
        "run: cargo run -p neutron-manifest --example schema > manifest-schema/neutron.schema.json"
    );
}

#[test]
fn every_valid_manifest_passes() {
    let passes = schema();
    for (manifest, _) in valid_manifests() {
        assert!(passes(&manifest), "{manifest}");
    }
}

#[test]
fn a_structural_fault_anywhere_fails_both() {
    let passes = schema();
    for (manifest, context, pointer) in places() {
        let other_type = match manifest.pointer(&pointer).unwrap().clone() {
            Value::Object(mut members) => {
                members.insert("un known".into(), json!({}));
                vec![members.into(), json!([])]
            }
            Value::Array(_) => vec![json!({})],
            Value::String(_) => vec![json!(1)],
            scalar => vec![json!(scalar.to_string()), json!(1.5), json!(-1), json!(1_u64 << 53)],
        };
        for fault in other_type.into_iter().chain([Value::Null]) {
            let broken = with(manifest.clone(), &pointer, fault);
            assert!(!passes(&broken) && !is_valid(&broken, context), "{pointer} in {broken}");
        }
    }
}

#[test]
fn the_schema_refuses_nothing_that_the_crate_accepts() {
    let passes = schema();
    let (mut accepted, mut refused) = (0, 0);
    for (manifest, context, pointer) in places() {
        let Some((parent, last)) = pointer.rsplit_once('/') else { continue };
        let mut edits = vec![manifest.clone()];
        match edits[0].pointer_mut(parent).unwrap() {
            Value::Array(items) => drop(items.remove(last.parse().unwrap())),
            object => drop(object.as_object_mut().unwrap().remove(last)),
        }
        if let Some(text) = manifest.pointer(&pointer).unwrap().as_str() {
            let around = |c| [format!("{c}{text}"), format!("{text}{c}"), format!("{c}")];
            let texts = "aZ09_-./~: é\n".chars().flat_map(around);
            edits.extend(texts.map(|text| with(manifest.clone(), &pointer, text.into())));
        }
        for edit in edits {
            match (is_valid(&edit, context), passes(&edit)) {
                (true, false) => panic!("{pointer} in {edit}"),
                (true, true) => accepted += 1,
                (false, _) => refused += 1,
            }
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} and {refused}");
}
