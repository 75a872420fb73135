//! One arguments object from a call's body, path and query.

use neutron_protocol::{Code, Refusal, descriptor::Descriptor, limits, text::one_line};
use serde_json::{Map, Value};

type Arguments = Map<String, Value>;

pub fn parse(json: &str) -> Result<Arguments, Refusal> {
    if json.len() > limits::ARGUMENT_BYTES {
        return Err(Code::TooLarge.because(format!(
            "the arguments are larger than {} bytes: send less at a time",
            limits::ARGUMENT_BYTES
        )));
    }
    // Some Windows tools save JSON with a byte-order mark.
    serde_json::from_str(json.trim_start_matches('\u{FEFF}')).map_err(|fault| {
        let fault = one_line(&fault.to_string(), 200);
        Code::InvalidArguments.because(format!("send the arguments as one JSON object: {fault}"))
    })
}

/// Adds path and query parameters to `body`, typed as the tool's schema says. A name may repeat
/// only for a list, or with the same value: otherwise which one counts would be a guess.
pub fn merge(
    tool: &Descriptor,
    body: &mut Arguments,
    parameters: impl IntoIterator<Item = (String, String)>,
) -> Result<(), Refusal> {
    let mut lists = Arguments::new();
    for (name, text) in parameters {
        let schema = tool.property(&name).unwrap_or(&Value::Null);
        if allows(schema, "array") {
            if let Value::Array(items) = lists.entry(name).or_insert(Value::Array(Vec::new())) {
                items.push(typed(&schema["items"], text));
            }
        } else {
            add(body, name, typed(schema, text))?;
        }
    }
    lists.into_iter().try_for_each(|(name, list)| add(body, name, list))
}

fn add(body: &mut Arguments, name: String, value: Value) -> Result<(), Refusal> {
    if body.get(&name).is_some_and(|given| *given != value) {
        return Err(Code::InvalidArguments.because(format!(
            "`{}` is given twice with different values: give it once",
            one_line(&name, 80)
        )));
    }
    body.insert(name, value);
    Ok(())
}

fn allows(schema: &Value, kind: &str) -> bool {
    match &schema["type"] {
        Value::Array(kinds) => kinds.iter().any(|allowed| allowed == kind),
        allowed => allowed == kind,
    }
}

/// Text that fits no allowed type stays text, and validation then names the fault.
fn typed(schema: &Value, text: String) -> Value {
    if allows(schema, "string") {
        return text.into();
    }
    let number =
        text.parse().ok().filter(|_| allows(schema, "integer") || allows(schema, "number"));
    let flag = match text.as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    };
    let flag = flag.filter(|_| allows(schema, "boolean"));
    number.map(Value::Number).or(flag.map(Value::Bool)).unwrap_or(Value::String(text))
}
