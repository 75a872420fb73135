//! Every conformance vector, through the public API.

mod common;

use neutron_manifest::{Context, Manifest, Plan};
use serde_json::{Value, json};

fn plan(input: &Value, context: Context) -> Result<Plan, String> {
    let text = input.as_str().map_or_else(|| input.to_string(), str::to_owned);
    Ok(Manifest::parse(text.as_bytes(), context).map_err(|it| it.to_string())?.plan())
}

fn run(function: &str, input: &Value) -> Result<Value, String> {
    let source = |input| plan(input, Context::Source);
    Ok(match function {
        "source" | "source_text" => json!(source(input)?.fingerprint()),
        "package" => json!(plan(input, Context::Package)?.fingerprint()),
        "plan" => json!(source(input)?.canonical_json()),
        "registrations" => json!(source(input)?.registrations().map_err(|it| it.message)?),
        "wire" => {
            json!(Plan::from_wire(&input.to_string()).map_err(|it| it.message)?.fingerprint())
        }
        "diff" => {
            let comparison = source(&input[0])?.compare(&source(&input[1])?);
            let entries = comparison.map_err(|it| it.message)?.entries;
            entries.iter().map(|it| json!({ "id": it.id, "change": it.change })).collect()
        }
        unknown => panic!("the vectors have an unknown fn: {unknown}"),
    })
}

#[test]
fn every_vector_passes() {
    let cases = common::vectors();
    assert_eq!(cases.len(), 326);
    let mut failures = Vec::new();
    for case in &cases {
        let outcome = run(case["fn"].as_str().unwrap(), &case["input"]);
        let passes = match &outcome {
            Ok(value) => case["expect"].get("ok") == Some(value),
            Err(_) => case["expect"]["error"] == "rejected",
        };
        if !passes {
            failures.push(format!("{} ({}): {outcome:?}", case["name"], case["why"]));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_fault_points_at_a_value_and_has_a_fix() {
    let refused = common::vectors().into_iter().filter(|it| it["expect"].get("error").is_some());
    let refused: Vec<_> = refused.filter(|case| case["fn"] == "source").collect();
    assert_eq!(refused.len(), 222);
    for case in refused {
        let text = format!("{:#}", case["input"]);
        for fault in Manifest::parse(text.as_bytes(), Context::Source).unwrap_err() {
            let line = text.lines().nth(fault.line - 1).unwrap();
            let first = line.chars().nth(fault.column - 1).unwrap();
            let value = case["input"].pointer(&fault.pointer).unwrap().to_string();
            assert!(first == '"' || value.starts_with(first), "{}: {fault}", case["name"]);
            assert!(!fault.fix.is_empty());
            let is_about_the_root = fault.message.ends_with("is missing");
            assert!(!fault.pointer.is_empty() || is_about_the_root, "{}: {fault}", case["name"]);
        }
    }
}
