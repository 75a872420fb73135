//! The comments that open a procedure: `-- key: value`, with a value free to run over lines.

use neutron_protocol::{descriptor::Descriptor, names::is_symbol};
use serde_json::{Map, Value, json};

const KEYS: [&str; 5] = ["name", "description", "mode", "wire", "arg"];

pub struct Header {
    pub descriptor: Descriptor,
    pub name_line: usize,
    pub last_line: usize,
}

/// A line, and what is wrong there.
type Fault = (usize, String);

struct Field {
    line: usize,
    key: String,
    value: String,
}

pub fn read(source: &str) -> Result<Header, Fault> {
    let (fields, last_line) = fields(source)?;
    let optional = |key: &str| {
        let mut given = fields.iter().filter(|field| field.key == key);
        match (given.next(), given.next()) {
            (_, Some(again)) => Err((again.line, format!("`{key}` is given twice"))),
            (first, None) => Ok(first),
        }
    };
    let required =
        |key| optional(key)?.ok_or_else(|| (1, format!("the header has no `-- {key}: …` line")));
    let (name, description, mode) =
        (required("name")?, required("description")?, required("mode")?);

    let only_reads = match mode.value.to_lowercase().as_str() {
        "read-only" => true,
        "mutating" => false,
        _ => return Err((mode.line, "the mode is `read-only` or `mutating`".into())),
    };
    let mut annotations = json!({"readOnlyHint": only_reads, "neutron:listed": true});
    if let Some(wire) = optional("wire")? {
        if only_reads {
            return Err((wire.line, "only a mutating procedure can use wire".into()));
        }
        annotations["neutron:wire"] = json!({"reason": wire.value});
    }
    let descriptor = Descriptor::check(json!({
        "name": name.value,
        "description": description.value,
        "inputSchema": schema(fields.iter().filter(|field| field.key == "arg"))?,
        "annotations": annotations,
    }));
    let descriptor =
        descriptor.map_err(|fault| (name.line, format!("this is no tool: {fault}")))?;
    Ok(Header { descriptor, name_line: name.line, last_line })
}

/// The fields before the first line of code, and the number of the line before that.
fn fields(source: &str) -> Result<(Vec<Field>, usize), Fault> {
    let lines = source.trim_start_matches('\u{FEFF}').lines().map(str::trim);
    let lines =
        lines.take_while(|it| it.is_empty() || it.starts_with("--") || it.starts_with("#!"));
    let (mut fields, mut is_open, mut last_line) = (Vec::<Field>::new(), false, 0);
    for (line, text) in (1..).zip(lines) {
        last_line = line;
        let text = text.trim_start_matches('-');
        let is_indented = text.starts_with("  ");
        let keyed = text.split_once(':').map(|(key, value)| (key.trim().to_lowercase(), value));
        match keyed.filter(|(key, _)| is_symbol(key)) {
            Some((key, value)) if KEYS.contains(&key.as_str()) && !(is_open && is_indented) => {
                fields.push(Field { line, key, value: squeezed(value) });
                is_open = true;
            }
            // A misspelt `arg` must not pass for more of the description.
            Some((key, _)) if is_open && !is_indented => {
                let keys = KEYS.join(", ");
                return Err((line, format!("`{key}` is not one of {keys}: mend it, or indent it")));
            }
            _ if text.is_empty() => is_open = false,
            _ => {
                if let Some(field) = fields.last_mut().filter(|_| is_open) {
                    field.value = squeezed(&format!("{} {text}", field.value));
                }
            }
        }
    }
    Ok((fields, last_line))
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each argument is `NAME TYPE DESCRIPTION`, with `?` after the name of an optional one.
fn schema<'a>(arguments: impl Iterator<Item = &'a Field>) -> Result<Value, Fault> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for Field { line, value, .. } in arguments {
        let mut words = value.splitn(3, ' ');
        let written = words.next().unwrap_or_default();
        let name = written.strip_suffix('?').unwrap_or(written);
        let Some(kind) = words.next().filter(|_| is_symbol(name)) else {
            return Err((
                *line,
                "write an argument like `limit? integer How many at most.`".into(),
            ));
        };
        let mut schema = type_schema(kind).ok_or_else(|| {
            let types =
                "string, integer, number, boolean, object, a list such as string[], or a|b|c";
            (*line, format!("`{kind}` is not a type: use {types}"))
        })?;
        if let Some(description) = words.next() {
            schema["description"] = description.into();
        }
        if properties.insert(name.to_owned(), schema).is_some() {
            return Err((*line, format!("the argument `{name}` is given twice")));
        }
        required.extend((name == written).then_some(name));
    }
    let mut schema =
        json!({"type": "object", "properties": properties, "additionalProperties": false});
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    Ok(schema)
}

fn type_schema(kind: &str) -> Option<Value> {
    let item = kind.strip_suffix("[]").unwrap_or(kind);
    let words: Vec<&str> = item.split('|').collect();
    let schema = match words[..] {
        ["string" | "integer" | "number" | "boolean" | "object"] => json!({"type": item}),
        [_, _, ..] if !words.contains(&"") => json!({"type": "string", "enum": words}),
        _ => return None,
    };
    Some(if item == kind { schema } else { json!({"type": "array", "items": schema}) })
}
