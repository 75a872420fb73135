//! From what an owner types to the schema that a call's arguments are held to.

use neutron_protocol::{
    descriptor::{Descriptor, tidy},
    rule::{Condition, Verdict},
    text,
};
use serde_json::{Value, json};

const LONGEST: usize = 2000;
/// The longer come first, so that `>=` is not read as `>`.
const COMPARISONS: [&str; 7] = [">=", "<=", "!=", "==", ">", "<", "="];
const TESTS: &str = "type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf \
    minLength maxLength pattern minItems maxItems uniqueItems minProperties maxProperties";
const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// The calls that `verdict` with this condition holds back. For `Allow`, those are the others.
pub fn read(verdict: Verdict, typed: &str, tool: &Descriptor) -> Result<Condition, String> {
    let typed = typed.trim().replace(char::is_whitespace, " ");
    let typed = text::safe(&typed, LONGEST).map_err(|fault| format!("the condition {fault}"))?;
    let is_allow = verdict == Verdict::Allow;
    let met = match typed.starts_with('{') {
        true => schema(&typed, tool)?,
        false => comparison(&typed, tool, !is_allow)?,
    };
    let (words, when) = match is_allow {
        true => (format!("unless {typed}"), json!({"not": met})),
        false => (format!("when {typed}"), met),
    };
    Ok(Condition { words: Some(words), when: Some(when) })
}

fn schema(typed: &str, tool: &Descriptor) -> Result<Value, String> {
    let schema: Value = serde_json::from_str(typed)
        .map_err(|fault| format!("the condition is not JSON: {fault}"))?;
    Descriptor::check_schema(&schema).map_err(|fault| format!("the condition {fault}"))?;
    check_names(&schema, &tool.input_schema)?;
    Ok(schema)
}

/// A validator passes over a keyword that it does not know, so a slip would let every call match.
fn check_names(schema: &Value, of: &Value) -> Result<(), String> {
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let mut each = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
        match keyword.as_str() {
            "required" => {
                each.filter_map(Value::as_str).try_for_each(|it| member(of, it).map(drop))?
            }
            "properties" => (value.as_object().into_iter().flatten())
                .try_for_each(|(name, own)| check_names(own, member(of, name)?))?,
            "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => {
                each.try_for_each(|it| check_names(it, of))?;
            }
            "items" | "contains" | "additionalProperties" | "propertyNames" => {
                each.try_for_each(|it| check_names(it, &Value::Null))?;
            }
            test if TESTS.split(' ').any(|it| it == test) => {}
            other => {
                let other = text::one_line(other, 64);
                return Err(format!(
                    "{other} is no test of a JSON schema: an argument's name goes under properties"
                ));
            }
        }
    }
    Ok(())
}

/// What `text` stands for, in each type that the argument may have.
fn readings(text: &str, own: &Value) -> Vec<Value> {
    let flag = match text.to_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    };
    let all = [
        (&["boolean"][..], flag.map(Value::from)),
        (&["integer", "number"], text.parse().ok().map(Value::Number)),
        (&["string"], Some(text.into())),
    ];
    let takes = |kinds: &[&str]| kinds.iter().any(|kind| tidy::allows(own, kind));
    let is_typed = takes(&["boolean", "integer", "number", "string", "array", "object"]);
    let is_listed = |it: &Value| own["enum"].as_array().is_none_or(|all| all.contains(it));
    let fitting = all.into_iter().filter(|(kinds, _)| !is_typed || takes(kinds));
    fitting.filter_map(|(_, value)| value).filter(is_listed).collect()
}

/// With `in_doubt`, a call that gives no number to compare counts as meeting the condition.
fn comparison(typed: &str, tool: &Descriptor, in_doubt: bool) -> Result<Value, String> {
    let advice = "write a condition as in `amount > 100` or `mode = live`, or as a JSON schema";
    let (name, rest) = typed.split_at(typed.find(['<', '>', '=', '!']).ok_or(advice)?);
    let sign = COMPARISONS.into_iter().find(|sign| rest.starts_with(sign)).ok_or(advice)?;
    let (path, value) = (Vec::from_iter(name.trim().split('.')), rest[sign.len()..].trim());
    let quoted = value.strip_prefix(QUOTES).and_then(|it| it.strip_suffix(QUOTES));
    if path.contains(&"")
        || value.is_empty()
        || quoted.is_none() && (value.contains([' ', '<', '>', '=']) || value.contains(QUOTES))
    {
        return Err(advice.into());
    }
    let own = path.iter().try_fold(&tool.input_schema, |schema, name| member(schema, name))?;
    let given = |test: Value| {
        let within = |inner, name: &&str| json!({"type": "object", "required": [name], "properties": {*name: inner}});
        path.iter().rev().fold(test, within)
    };
    let number = |limit: &str| {
        let number = value.parse::<serde_json::Number>();
        let number =
            number.map_err(|_| format!("{value} is no plain number, such as 1500 or 0.5"))?;
        Ok::<_, String>(given(json!({"type": "number", limit: number})))
    };
    let (holds, fails) = match sign {
        ">" => ("exclusiveMinimum", "maximum"),
        ">=" => ("minimum", "exclusiveMaximum"),
        "<" => ("exclusiveMaximum", "minimum"),
        "<=" => ("maximum", "exclusiveMinimum"),
        _ => {
            let forms = readings(quoted.unwrap_or(value), own);
            if forms.is_empty() {
                let takes = own.get("enum").or(own.get("type")).unwrap_or(own).to_string();
                return Err(format!(
                    "{} is never {value}: it takes {}",
                    name.trim(),
                    text::one_line(&takes, 200)
                ));
            }
            let is_so = given(json!({"enum": forms}));
            return Ok(match (sign, in_doubt) {
                ("!=", true) => json!({"not": is_so}),
                ("!=", false) => given(json!({"not": {"enum": forms}})),
                _ => is_so,
            });
        }
    };
    if in_doubt { Ok(json!({"not": number(fails)?})) } else { number(holds) }
}

/// A misspelt argument would make a rule that never holds.
fn member<'a>(schema: &'a Value, name: &str) -> Result<&'a Value, String> {
    let Some(known) = schema["properties"].as_object() else { return Ok(&Value::Null) };
    known.get(name).ok_or_else(|| {
        let known = Vec::from_iter(known.keys().map(String::as_str)).join(", ");
        let (name, known) = (text::one_line(name, 64), text::one_line(&known, 300));
        format!("there is no argument {name}, only: {known}")
    })
}
