//! Runs a file of conformance vectors: `{"name", "fn", "input", "expect"}` for each case.

use std::error::Error;

use neutron_protocol::Refusal;
use serde_json::{Value, json};

pub type Outcome = Result<Value, Box<dyn Error>>;

pub fn check(file: &str, run: fn(&str, &Value) -> Outcome) {
    let cases: Vec<Value> = serde_json::from_str(file).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let outcome = run(text(&case["fn"]), &case["input"]);
        let actual = match &outcome {
            Ok(value) => json!({"ok": value}),
            Err(_) if case["expect"]["error"] == "rejected" => continue,
            Err(error) => json!({"error": error.downcast_ref::<Refusal>().map(|no| no.code)}),
        };
        assert_eq!(actual, case["expect"], "{}: {outcome:?}", case["name"]);
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
