//! Arguments as real clients send them, brought to the types that their schema names.
//!
//! What a schema allows is never touched, so a tool gives null or `""` a meaning by allowing it. What
//! cannot be mended stays as it came, and validation names the fault.

use serde_json::{Map, Value};

/// Up to here a float holds every integer.
const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

pub fn tidy(schema: &Value, value: &mut Value) {
    let forms = forms(schema);
    let form = |kind| forms.iter().find(|form| has_type(form, kind));
    let takes = |value: &Value| kinds(value).iter().any(|kind| form(kind).is_some());
    if !takes(value)
        && let Some(meant) = readings(value).into_iter().flatten().find(takes)
    {
        *value = meant;
    }
    match value {
        Value::Object(members) => {
            form("object").into_iter().for_each(|it| tidy_members(it, members))
        }
        Value::Array(items) => {
            let each = form("array").map_or(&Value::Null, |it| &it["items"]);
            items.iter_mut().for_each(|item| tidy(each, item));
        }
        _ => {}
    }
}

pub fn tidy_members(schema: &Value, members: &mut Map<String, Value>) {
    // A client that sends "" where it can mean nothing sends it for all that it leaves out.
    let mut fills_in = false;
    members.retain(|name, value| {
        let Some(own) = schema["properties"].get(name) else {
            tidy(&schema["additionalProperties"], value);
            return true;
        };
        tidy(own, value);
        let is_kept = is_required(schema, name) || !is_void(own, value);
        fills_in |= !is_kept && value == "";
        is_kept
    });
    members.retain(|name, value| !(fills_in && value == "") || is_required(schema, name));
}

pub fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name))
}

pub fn allows(schema: &Value, kind: &str) -> bool {
    forms(schema).iter().any(|form| has_type(form, kind))
}

/// Null or `""`, where the schema has no use for it.
fn is_void(schema: &Value, value: &Value) -> bool {
    let is_free = |form: &&Value| {
        let is_listed = |list: &Vec<Value>| list.contains(value);
        (form.get("type").is_none() || has_type(form, kinds(value)[0]))
            && form["enum"].as_array().is_none_or(is_listed)
            && form.get("const").is_none_or(|only| only == value)
            && (value.is_null() || form["minLength"].as_u64().unwrap_or(0) == 0)
    };
    (value.is_null() || value == "") && !forms(schema).iter().any(is_free)
}

/// A schema's alternatives, or else the schema itself.
fn forms(schema: &Value) -> Vec<&Value> {
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(all) if schema.get("type").is_none() => all.iter().flat_map(forms).collect(),
        _ => vec![schema],
    }
}

fn has_type(form: &Value, kind: &str) -> bool {
    match &form["type"] {
        Value::Array(kinds) => kinds.iter().any(|allowed| allowed == kind),
        allowed => allowed == kind,
    }
}

fn kinds(value: &Value) -> &'static [&'static str] {
    match value {
        Value::Null => &["null"],
        Value::Bool(_) => &["boolean"],
        Value::Number(number) if number.is_f64() => &["number"],
        Value::Number(_) => &["integer", "number"],
        Value::String(_) => &["string"],
        Value::Array(_) => &["array"],
        Value::Object(_) => &["object"],
    }
}

/// What else the value may stand for.
fn readings(value: &Value) -> [Option<Value>; 5] {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let number = parsed.as_ref().unwrap_or(value).as_f64();
    let whole = number.filter(|it| it.fract() == 0.0 && it.abs() < EXACT).map(|it| it as i64);
    let flag = whole.filter(|it| (0..=1).contains(it)).map(|it| Value::Bool(it == 1));
    let text = whole.filter(|_| value.is_number()).map(|it| it.to_string().into());
    // Lua has one empty table for both.
    let list = value.as_object().filter(|it| it.is_empty()).map(|_| Value::Array(Vec::new()));
    [parsed.filter(|it| !it.is_null()), whole.map(Value::from), flag, text, list]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn tidied(schema: Value, given: Value) -> Option<Value> {
        let mut arguments = json!({"it": given});
        tidy(&json!({"type": "object", "properties": {"it": schema}}), &mut arguments);
        arguments.get("it").cloned()
    }

    #[test]
    fn a_value_comes_to_its_schemas_type_or_stays() {
        let of = |kind: &str| json!({"type": kind});
        let ids = json!({"type": "array", "items": of("integer")});
        let either = json!({"anyOf": [{"type": "object", "properties": {"ids": ids}}, of("null")]});
        for (schema, given, expected) in [
            (of("integer"), json!(1.0), json!(1)),
            (of("integer"), json!(" -1.0"), json!(-1)),
            (of("integer"), json!("18446744073709551615"), json!(u64::MAX)),
            (of("integer"), json!(1.5), json!(1.5)),
            (of("integer"), json!(1e17), json!(1e17)),
            (of("integer"), json!("one"), json!("one")),
            (of("array"), json!({}), json!([])),
            (of("number"), json!("1.5"), json!(1.5)),
            (of("boolean"), json!("false"), json!(false)),
            (of("boolean"), json!("1"), json!(true)),
            (of("boolean"), json!(2), json!(2)),
            (of("string"), json!("{}"), json!("{}")),
            (of("string"), json!(2027), json!("2027")),
            (json!({"type": ["boolean", "string"]}), json!("false"), json!("false")),
            (json!({}), json!("1"), json!("1")),
            (either, json!(r#"{"ids": "[\"1\", 2.0]"}"#), json!({"ids": [1, 2]})),
        ] {
            assert_eq!(tidied(schema.clone(), given), Some(expected), "{schema}");
        }
    }

    #[test]
    fn an_empty_text_means_nothing_beside_one_that_cannot() {
        let schema = json!({"type": "object", "properties": {"body": {"type": "string"}, "id": {"type": "integer"}}});
        for (id, expected) in [(json!(""), json!({})), (json!(1), json!({"body": "", "id": 1}))] {
            let mut arguments = json!({"body": "", "id": id});
            tidy(&schema, &mut arguments);
            assert_eq!(arguments, expected);
        }
    }

    #[test]
    fn null_and_empty_are_absent_unless_allowed_or_required() {
        for (schema, keeps) in [
            (json!({"type": "integer"}), [false, false]),
            (json!({"type": "string"}), [false, true]),
            (json!({"type": ["string", "null"], "minLength": 1}), [true, false]),
            (json!({"oneOf": [{"type": "string", "const": "a"}, {"enum": ["b"]}]}), [false, false]),
            (json!({}), [true, true]),
        ] {
            let kept = [Value::Null, json!("")].map(|it| tidied(schema.clone(), it).is_some());
            assert_eq!(kept, keeps, "{schema}");
        }
        let schema = json!({"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]});
        let mut arguments = json!({"id": null});
        tidy(&schema, &mut arguments);
        assert_eq!(arguments, json!({"id": null}));
    }
}
