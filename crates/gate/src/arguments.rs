//! One arguments object from a call's body, path and query.

use neutron_protocol::{
    Code, Refusal,
    descriptor::{Descriptor, tidy},
    limits,
    text::one_line,
};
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

/// Adds path and query parameters to `body`, and types all as the tool's schema says. A name may repeat
/// only for a list, or with the same value: otherwise which one counts would be a guess.
pub fn merge(
    tool: &Descriptor,
    body: &mut Arguments,
    parameters: impl IntoIterator<Item = (String, String)>,
) -> Result<(), Refusal> {
    let mut lists = Arguments::new();
    for (name, text) in parameters {
        let schema = tool.property(&name).unwrap_or(&Value::Null);
        if tidy::allows(schema, "array") {
            if let Value::Array(items) = lists.entry(name).or_insert(Value::Array(Vec::new())) {
                items.push(text.into());
            }
        } else {
            add(tool, body, name, text.into())?;
        }
    }
    lists.into_iter().try_for_each(|(name, list)| add(tool, body, name, list))?;
    tool.tidy(body);
    Ok(())
}

fn add(tool: &Descriptor, body: &mut Arguments, name: String, value: Value) -> Result<(), Refusal> {
    let meant = |value: &Value| {
        let mut alone = Arguments::from_iter([(name.clone(), value.clone())]);
        tool.tidy(&mut alone);
        alone.remove(&name)
    };
    match body.get(&name).and_then(meant) {
        None => _ = body.insert(name, value),
        Some(given) if meant(&value).is_none_or(|again| again == given) => {}
        Some(_) => {
            return Err(Code::InvalidArguments.because(format!(
                "`{}` is given twice with different values: give it once",
                one_line(&name, 80)
            )));
        }
    }
    Ok(())
}
