//! A server's schemas, brought within what the gate can check. The server still checks the rest.

use neutron_sdk::{IDEMPOTENCY_KEY, text::one_line};
use serde_json::{Map, Value, json};

const TEXT_CHARACTERS: usize = 1000;
/// Keywords whose members are named by the schema's author.
const NAMING: [&str; 4] = ["properties", "$defs", "definitions", "dependentSchemas"];

/// Each is looser than the one before.
pub fn forms(schema: &Value) -> [Value; 2] {
    let mut whole = if schema.is_object() { schema.clone() } else { json!({}) };
    loosen(&mut whole);
    whole["type"] = "object".into();
    // The gate keeps this name for itself.
    let properties = whole.get_mut("properties").and_then(Value::as_object_mut);
    if properties.and_then(|it| it.remove(IDEMPOTENCY_KEY)).is_some() {
        whole.as_object_mut().map(|it| it.remove("additionalProperties"));
    }
    let outline = outline(&whole);
    [whole, outline]
}

fn loosen(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(loosen),
        Value::Object(members) => {
            // In draft-07 it would hold for the first items too.
            if members.contains_key("prefixItems") {
                members.remove("items");
            }
            members.retain(|keyword, value| match keyword.as_str() {
                "$schema" | "$id" | "$comment" | "format" => false,
                "pattern" => value.as_str().is_some_and(|it| !it.contains('(')),
                _ => true,
            });
            for (keyword, value) in members {
                match (keyword.as_str(), value) {
                    ("description" | "title", Value::String(text)) => {
                        *text = one_line(text, TEXT_CHARACTERS)
                    }
                    (naming, Value::Object(named)) if NAMING.contains(&naming) => {
                        named.values_mut().for_each(loosen);
                    }
                    ("const" | "enum" | "default" | "examples", _) => {}
                    (_, value) => loosen(value),
                }
            }
        }
        _ => {}
    }
}

/// Only the arguments' names, types and descriptions.
fn outline(schema: &Value) -> Value {
    let brief = |(name, own): (&String, &Value)| {
        let kept =
            ["type", "description"].into_iter().filter_map(|it| Some((it, own.get(it)?.clone())));
        (name.clone(), Value::from_iter(kept))
    };
    let properties =
        Map::from_iter(schema["properties"].as_object().into_iter().flatten().map(brief));
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    json!({"type": "object", "properties": properties, "required": required})
}
