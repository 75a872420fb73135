//! Schemas in the part of JSON Schema that every model provider takes.

use serde_json::{Value, json};

/// For results. Writes each list of types as alternatives. Clients hold results to it, so it allows all it did.
pub fn spell_out(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(spell_out),
        Value::Object(members) => {
            members.values_mut().for_each(spell_out);
            // Every session pays for a listing. `api_describe` has the whole schema.
            members.retain(|keyword, value| match keyword.as_str() {
                "description" => !value.is_string(),
                "minimum" => *value != 0,
                "minLength" => *value != 1,
                _ => true,
            });
            if let Some(Value::Array(kinds)) = members.get("type") {
                let forms = kinds.iter().map(|kind| json!({"type": kind})).collect();
                members.remove("type");
                members.entry("anyOf").or_insert(forms);
            }
        }
        _ => {}
    }
}

/// For arguments. It may be narrower than the tool's own, which is what the gate holds a call to.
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
    members.retain(|keyword, value| keyword != "default" || !value.is_null());
    // Some clients send an empty object for one that names no members.
    if members.get("type").is_some_and(|kind| kind == "object")
        && !members.contains_key("properties")
    {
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
