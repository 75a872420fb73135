//! Size and shape bounds on descriptors. Apps supply them, and the kernel pays to process them.

use serde_json::Value;

use crate::text;

const DESCRIPTOR_BYTES: usize = 64 * 1024;
const SCHEMA_BYTES: usize = 32 * 1024;
const SCHEMA_VALUES: usize = 2000;
/// A few `$ref`s can double a schema at each level, so its size counts with them written out.
const EXPANDED_VALUES: usize = 10_000;
const EXPANDED_DEPTH: usize = 64;
const PATTERNS: usize = 32;

struct Shape {
    depth: usize,
    key_length: usize,
    string_length: usize,
}

const SCHEMA: Shape = Shape { depth: 20, key_length: 256, string_length: 4096 };
const ANNOTATIONS: Shape = Shape { depth: 8, key_length: 128, string_length: 256 };

pub fn check_descriptor(raw: &Value) -> Result<(), String> {
    if !raw.is_object() {
        return Err("its descriptor is not an object".into());
    }
    if raw.to_string().len() > DESCRIPTOR_BYTES {
        return Err(format!("its descriptor is larger than {DESCRIPTOR_BYTES} bytes"));
    }
    ANNOTATIONS.check(&raw["annotations"], 0).map_err(|fault| format!("its annotation {fault}"))?;
    Ok(())
}

pub fn check_schema(schema: &Value) -> Result<(), String> {
    if !schema.is_object() {
        return Err("is not an object".into());
    }
    if schema.to_string().len() > SCHEMA_BYTES {
        return Err(format!("is larger than {SCHEMA_BYTES} bytes"));
    }
    if SCHEMA.check(schema, 0)? > SCHEMA_VALUES {
        return Err(format!("has more than {SCHEMA_VALUES} values"));
    }
    if schema.get("$schema").and_then(Value::as_str).is_some_and(|url| !url.contains("/draft-07/"))
    {
        return Err("is not draft-07".into());
    }
    Expansion { root: schema, values: 0, patterns: 0 }.visit(schema, 0)
}

impl Shape {
    /// Returns how many values `value` holds, itself included.
    fn check(&self, value: &Value, depth: usize) -> Result<usize, String> {
        if depth > self.depth {
            return Err(format!("nests deeper than {} levels", self.depth));
        }
        let mut count = 1;
        match value {
            Value::String(string) => {
                text::safe(string, self.string_length).map_err(|f| format!("has text that {f}"))?;
            }
            Value::Array(items) => {
                for item in items {
                    count += self.check(item, depth + 1)?;
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    if key.is_empty() {
                        return Err("has an empty key".into());
                    }
                    text::safe(key, self.key_length).map_err(|f| format!("has a key that {f}"))?;
                    count += self.check(member, depth + 1)?;
                }
            }
            _ => {}
        }
        Ok(count)
    }
}

/// A walk over a schema that follows each `$ref`, as a validator would.
struct Expansion<'a> {
    root: &'a Value,
    values: usize,
    patterns: usize,
}

impl Expansion<'_> {
    fn visit(&mut self, value: &Value, depth: usize) -> Result<(), String> {
        self.values += 1;
        if self.values > EXPANDED_VALUES || depth > EXPANDED_DEPTH {
            return Err("is recursive, or too large once each `$ref` is written out".into());
        }
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.visit(item, depth + 1)),
            Value::Object(members) => {
                members.iter().try_for_each(|(key, member)| self.member(key, member, depth + 1))
            }
            _ => Ok(()),
        }
    }

    fn member(&mut self, key: &str, value: &Value, depth: usize) -> Result<(), String> {
        match (key, value) {
            ("$ref", _) => {
                // Escapes and `$id` could make a validator resolve it elsewhere than this walk does.
                let reference =
                    value.as_str().filter(|to| to.starts_with("#/") && !to.contains('%'));
                let target = reference.and_then(|to| self.root.pointer(&to[1..]));
                self.visit(target.ok_or("has a `$ref` that is not a `#/` path into itself")?, depth)
            }
            ("$id" | "$schema", Value::String(_)) if depth > 1 => {
                Err(format!("has `{key}` below its root"))
            }
            // An object here is the schema of an argument that has this name.
            ("pattern", _) if !value.is_object() => {
                self.pattern(value.as_str().ok_or("has a `pattern` that is not text")?)
            }
            ("patternProperties", Value::Object(members)) => {
                members.keys().try_for_each(|pattern| self.pattern(pattern))?;
                self.visit(value, depth)
            }
            _ => self.visit(value, depth),
        }
    }

    fn pattern(&mut self, pattern: &str) -> Result<(), String> {
        let refers_back = pattern.as_bytes().windows(2).any(|w| matches!(w, [b'\\', b'1'..=b'9']));
        if pattern.chars().count() > 256 || pattern.contains('(') || refers_back {
            return Err(
                "has a pattern over 256 characters, or with a group or back-reference".into()
            );
        }
        self.patterns += 1;
        if self.patterns > PATTERNS {
            return Err(format!("has more than {PATTERNS} patterns"));
        }
        Ok(())
    }
}
