//! Tool descriptors: what an app says about each of its tools, and the rules they must meet.

mod annotations;
mod bounds;
mod schema;
#[cfg(target_arch = "wasm32")]
mod seed;
pub mod tidy;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

pub use self::{
    annotations::{Annotations, Audit, Control, Undo, Visibility, Wire},
    schema::Schema,
};
use crate::{
    Code, Refusal, limits,
    names::is_tool_name,
    path::{ADMIN, Method},
    text,
};

/// The argument through which MCP clients give a write its idempotency key. No tool may use it.
pub const IDEMPOTENCY_KEY: &str = "idempotency_key";

/// Providers take 63 characters, and a harness puts `mcp__neutron__` in front.
const LONGEST_LISTED_NAME: usize = 48;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub input_schema: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
    #[serde(default)]
    pub annotations: Annotations,
}

impl Descriptor {
    /// Reads a descriptor that nobody has vouched for. A fault completes "the tool is refused: …".
    pub fn check(raw: Value) -> Result<Self, String> {
        bounds::check_descriptor(&raw)?;
        let mut tool: Self = serde_json::from_value(raw).map_err(|fault| fault.to_string())?;
        if !is_tool_name(&tool.name) {
            return Err("its name must be 1 to 128 letters, digits, `_`, `.` or `-`".into());
        }
        normalise("title", &mut tool.title, 120)?;
        normalise("description", &mut tool.description, 1000)?;
        for (part, schema) in tool.schemas() {
            bounds::check_schema(schema).map_err(|fault| format!("its {part} {fault}"))?;
        }
        if tool.property(IDEMPOTENCY_KEY).is_some() {
            return Err(format!("the argument `{IDEMPOTENCY_KEY}` is reserved"));
        }
        tool.annotations.check()?;
        tool.check_route()?;
        tool.check_listing()?;
        Ok(tool)
    }

    /// Holds a schema to the bounds of a descriptor's. A fault completes "the schema …".
    pub fn check_schema(schema: &Value) -> Result<(), String> {
        bounds::check_schema(schema)
    }

    /// The schema of one argument.
    pub fn property(&self, name: &str) -> Option<&Value> {
        self.input_schema.get("properties")?.get(name)
    }

    /// The arguments as the gate, the wire mark, an approver and the app will all see them.
    pub fn tidy(&self, arguments: &mut Map<String, Value>) {
        tidy::tidy_members(&self.input_schema, arguments);
        // A condition would take a null for an argument that is set.
        if self.wire_condition().is_some() {
            arguments
                .retain(|name, it| !it.is_null() || tidy::is_required(&self.input_schema, name));
        }
    }

    /// What some model provider would refuse in `tools/list`, and with it every other tool.
    pub fn check_portable(&self) -> Result<(), String> {
        fn has_tuple(schema: &Value) -> bool {
            match schema {
                Value::Object(members) => {
                    members.get("items").is_some_and(Value::is_array)
                        || members.values().any(has_tuple)
                }
                Value::Array(items) => items.iter().any(has_tuple),
                _ => false,
            }
        }
        let is_plain = self.name.len() <= LONGEST_LISTED_NAME
            && self.name.starts_with(|first: char| first.is_ascii_alphabetic())
            && !self.name.contains('.');
        match self.annotations.listed {
            true if !is_plain => Err(format!(
                "a listed name begins with a letter, and has no dot and {LONGEST_LISTED_NAME} \
                 characters at most"
            )),
            true if has_tuple(&self.input_schema) => {
                Err("a listed tool takes no tuple: use an object or a list".into())
            }
            _ => Ok(()),
        }
    }

    fn schemas(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        let output = self.output_schema.as_ref().map(|schema| ("outputSchema", schema));
        let when = self.wire_condition().map(|schema| ("wire condition", schema));
        [Some(("inputSchema", &self.input_schema)), output, when].into_iter().flatten()
    }

    fn wire_condition(&self) -> Option<&Value> {
        self.annotations.wire.as_ref()?.when.as_ref()
    }

    fn check_route(&self) -> Result<(), String> {
        let Some(route) = &self.annotations.route else { return Ok(()) };
        route.check()?;
        if route.method == Method::Get && !self.annotations.read_only {
            return Err("a GET route must belong to a tool that only reads".into());
        }
        if self.annotations.wire.is_some() && !route.path.starts_with(ADMIN) {
            return Err(format!("a route that needs wire must lie under {ADMIN}"));
        }
        match route.parameters().find(|name| self.property(name).is_none()) {
            Some(name) => Err(format!("its route's {{{name}}} is not one of its arguments")),
            None => Ok(()),
        }
    }

    /// Some MCP clients drop a whole server when one listed schema is unusual.
    fn check_listing(&self) -> Result<(), String> {
        if !self.annotations.listed {
            return Ok(());
        }
        for schema in [&self.input_schema].into_iter().chain(&self.output_schema) {
            if !is_plain_object(schema) {
                return Err("a listed tool's schemas must each be a plain `type: \"object\"`, \
                            with an object for each property"
                    .into());
            }
        }
        Ok(())
    }
}

fn normalise(part: &str, text: &mut Option<String>, longest: usize) -> Result<(), String> {
    match text {
        Some(text) if text.is_empty() => return Err(format!("its {part} is empty")),
        Some(text) => *text = text::safe(text, longest).map_err(|f| format!("its {part} {f}"))?,
        None => {}
    }
    Ok(())
}

fn is_plain_object(schema: &Value) -> bool {
    const UNUSUAL: [&str; 8] = ["$ref", "allOf", "anyOf", "oneOf", "not", "if", "enum", "const"];
    let properties = schema.get("properties").and_then(Value::as_object);
    schema["type"] == "object"
        && UNUSUAL.iter().all(|keyword| schema.get(keyword).is_none())
        && properties.is_none_or(|properties| properties.values().all(Value::is_object))
}

/// Reads arguments as a Rust type. A refusal names the one at fault.
pub fn decode<T: DeserializeOwned>(arguments: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(arguments).map_err(|fault| {
        let place = fault.path().iter().next().map(|_| format!("`{}`: ", fault.path()));
        let fault = text::one_line(&format!("{}{}", place.unwrap_or_default(), fault.inner()), 400);
        Code::InvalidArguments.because(format!("correct the arguments and retry: {fault}"))
    })
}

/// A descriptor's schemas, compiled. The SDK and the kernel each hold calls to it.
pub struct Contract {
    input: Schema,
    output: Option<Schema>,
    wire_condition: Option<Schema>,
}

impl Contract {
    pub fn compile(tool: &Descriptor) -> Result<Self, String> {
        Ok(Self {
            input: Schema::compile(&tool.input_schema)?,
            output: tool.output_schema.as_ref().map(Schema::compile).transpose()?,
            wire_condition: tool.wire_condition().map(Schema::compile).transpose()?,
        })
    }

    pub fn check_arguments(&self, arguments: &Value) -> Result<(), Refusal> {
        self.input.validate(arguments).map_err(|faults| {
            Code::InvalidArguments.because(format!("correct the arguments and retry: {faults}"))
        })
    }

    /// Checks a result's JSON text, and returns its value. A fault completes "the result …".
    pub fn check_result(&self, json: &str) -> Result<Value, String> {
        if json.len() > limits::RESULT_BYTES {
            return Err(format!("is larger than {} bytes", limits::RESULT_BYTES));
        }
        let result = serde_json::from_str(json).map_err(|_| "is not JSON")?;
        if let Some(schema) = &self.output {
            schema.validate(&result).map_err(|faults| format!("breaks its schema: {faults}"))?;
        }
        Ok(result)
    }

    /// Whether a tool's wire mark, if it has one, covers these arguments.
    pub fn wire_mark_covers(&self, arguments: &Value) -> bool {
        self.wire_condition.as_ref().is_none_or(|when| when.validate(arguments).is_ok())
    }
}
