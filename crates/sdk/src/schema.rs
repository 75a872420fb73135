//! Draft-07 schemas from Rust types, in the plain form that every MCP client accepts.

use schemars::{
    JsonSchema, Schema,
    generate::SchemaSettings,
    transform::{RecursiveTransform, ReplaceBoolSchemas, RestrictFormats},
};
use serde_json::Value;

pub fn of_arguments<T: JsonSchema>() -> Value {
    derive::<T>(SchemaSettings::draft07().for_deserialize())
}

pub fn of_result<T: JsonSchema>() -> Value {
    derive::<T>(SchemaSettings::draft07().for_serialize())
}

fn derive<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    settings.inline_subschemas = true;
    let mut only_objects = ReplaceBoolSchemas::default();
    only_objects.skip_additional_properties = true;
    let mut schema = settings
        .with_transform(only_objects)
        .with_transform(RestrictFormats::default())
        .with_transform(RecursiveTransform(unwrap_description))
        .into_generator()
        .into_root_schema_for::<T>();
    // The title is a Rust name, and some clients refuse a schema that names an older dialect.
    schema.remove("title");
    schema.remove("$schema");
    schema.to_value()
}

fn unwrap_description(schema: &mut Schema) {
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = unwrap(description);
    }
}

/// A doc comment as one line, since descriptors hold no line breaks.
pub fn unwrap(doc: &str) -> String {
    doc.split_whitespace().collect::<Vec<_>>().join(" ")
}
