//! A schema in the few words of a type, for answers that describe many tools.

use serde_json::Value;

/// Such as `{id: integer, tags?: string[] (What it is filed under.)}`. What has no such form stays JSON.
pub fn of(schema: &Value) -> String {
    let is_required = |name: &str| {
        schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name))
    };
    let member = |(name, schema): (&String, &Value)| {
        let mark = if is_required(name) { "" } else { "?" };
        let default = schema.get("default").map(|it| format!(" = {it}")).unwrap_or_default();
        let about = schema["description"].as_str().map(|it| format!(" ({it})")).unwrap_or_default();
        format!("{name}{mark}: {}{default}{about}", of(schema))
    };
    let is_combined =
        ["$ref", "$defs", "allOf", "anyOf", "oneOf"].iter().any(|it| schema.get(it).is_some());
    match (&schema["enum"], &schema["properties"], &schema["items"], schema["type"].as_str()) {
        _ if is_combined => schema.to_string(),
        (Value::Array(words), ..) => {
            format!("({})", Vec::from_iter(words.iter().map(Value::to_string)).join("|"))
        }
        (_, Value::Object(members), ..) => {
            format!("{{{}}}", Vec::from_iter(members.iter().map(member)).join(", "))
        }
        (_, _, items @ Value::Object(_), _) => match schema.get("maxItems") {
            Some(most) => format!("{}[≤{most}]", of(items)),
            None => format!("{}[]", of(items)),
        },
        (.., Some("object")) if schema["additionalProperties"] == false => "{}".into(),
        (.., Some(kind)) => kind.into(),
        _ => schema.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn members_lists_and_choices_are_spelt_and_the_rest_stays_json() {
        let schema = json!({"type": "object", "required": ["id"], "properties": {
            "days": {"type": "array", "maxItems": 7, "items": {"enum": ["mon", "tue"]}},
            "id": {"type": "integer", "description": "Its own."},
            "size": {"type": "integer", "default": 3},
            "to": {"anyOf": [{"type": "string"}, {"type": "integer"}]},
        }});
        assert_eq!(
            super::of(&schema),
            r#"{days?: ("mon"|"tue")[≤7], id: integer (Its own.), size?: integer = 3, to?: {"anyOf":[{"type":"string"},{"type":"integer"}]}}"#
        );
    }
}
