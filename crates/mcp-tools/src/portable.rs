//! Schemas in the part of JSON Schema that every model provider takes.

use serde_json::{Value, json};

/// The gate holds a call to the tool's own schema, so this one may be narrower, and may leave out what
/// a model would do anyway. Every session pays for each byte of it.
pub fn simplify(schema: &mut Value) {
    let Some(members) = schema.as_object_mut() else { return };
    // An optional argument is left out, and needs no null.
    for keyword in ["anyOf", "oneOf"] {
        if let Some(Value::Array(forms)) = members.get_mut(keyword) {
            forms.retain(|form| form["type"] != "null");
            forms.iter_mut().for_each(simplify);
            if let [Value::Object(only)] = &forms.clone()[..] {
                members.remove(keyword);
                members.extend(only.clone());
            }
        }
    }
    if let Some(Value::Array(kinds)) = members.get("type") {
        let first = kinds.iter().find(|kind| *kind != "null").or(kinds.first());
        members.insert("type".into(), first.cloned().unwrap_or_default());
    }
    if let Some(Value::Array(values)) = members.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    let has_members = members.contains_key("properties");
    members.retain(|keyword, value| match keyword.as_str() {
        "default" => ![json!(null), json!(false), json!(""), json!([]), json!({})].contains(value),
        "minimum" => *value != 0,
        "minLength" => *value != 1,
        "additionalProperties" => *value != false || !has_members,
        _ => true,
    });
    // Some clients send an empty object for one that names no members.
    if members.get("type").is_some_and(|kind| kind == "object") && !has_members {
        members.entry("additionalProperties").or_insert(true.into());
    }
    for (keyword, value) in members {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(all)) => all.values_mut().for_each(simplify),
            ("items" | "additionalProperties", value) => simplify(value),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nulls_and_lists_of_types_go_and_a_bare_object_is_opened() {
        let mut schema = json!({"type": "object", "properties": {
            "type": {"type": ["null", "string"], "enum": ["a", null], "default": null},
            "list": {"description": "Some.", "anyOf": [{"type": "array", "items": {"type": "object"}}, {"type": "null"}]},
        }});
        simplify(&mut schema);
        let expected = json!({
            "type": {"type": "string", "enum": ["a"]},
            "list": {"description": "Some.", "type": "array", "items": {"type": "object", "additionalProperties": true}},
        });
        assert_eq!(schema["properties"], expected);
    }
}
