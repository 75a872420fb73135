use neutron_sdk::{Caller, Code, Refusal, Tool, tool, tools};
use serde_json::{Value, json};

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Sent {
    /// The letter's number,
    /// counted from one.
    id: u32,
    extra: Value,
}

/// Sends a letter.
///
/// It leaves at once.
#[tool(write, listed, name = "letters.send", route = "POST /api/admin/letters/{to}")]
#[tool(wire = "it sends a letter", wire_when = json!({"required": ["live"]}))]
fn send(
    caller: &Caller,
    /// Who gets it.
    #[schemars(length(max = 80))]
    to: String,
    live: Option<bool>,
) -> Result<Sent, Refusal> {
    Err(Code::Refused.because(format!("{} {to} {live:?}", caller.name)))
}

/// Lists numbers.
#[tool(read)]
fn numbers() -> Vec<u8> {
    vec![1]
}

#[test]
fn a_function_and_its_doc_comments_become_the_descriptor() {
    let expected = json!({
        "name": "letters.send",
        "description": "Sends a letter. It leaves at once.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "to": {"type": "string", "maxLength": 80, "description": "Who gets it."},
                "live": {"type": ["boolean", "null"]},
            },
            "required": ["to"],
            "additionalProperties": false,
        },
        "outputSchema": {
            "type": "object",
            "properties": {
                "id": {"type": "integer", "minimum": 0, "description": "The letter's number, counted from one."},
                "extra": {},
            },
            "required": ["id", "extra"],
        },
        "annotations": {
            "readOnlyHint": false,
            "neutron:listed": true,
            "neutron:route": {"method": "POST", "path": "/api/admin/letters/{to}"},
            "neutron:wire": {"reason": "it sends a letter", "when": {"required": ["live"]}},
        },
    });
    assert_eq!(json!(send::tool().descriptor()), expected);
    assert_eq!(tools::add(send::tool()), Ok(()));
}

#[test]
fn a_listed_tool_must_return_an_object() {
    let refusal = tools::add(numbers::tool().listed()).unwrap_err();
    assert!(refusal.message.contains("plain `type: \"object\"`"), "{refusal}");
    assert_eq!(tools::add(numbers::tool()), Ok(()));
}

#[test]
fn a_name_is_offered_once() {
    let tool = || Tool::read("echo", "Echoes.", |_, arguments: Value| Ok(arguments));
    assert_eq!(tools::add(tool()), Ok(()));
    assert!(tools::add(tool()).unwrap_err().message.contains("taken"));
    assert!(tools::remove("echo"));
    assert_eq!(tools::add(tool()), Ok(()));
}
