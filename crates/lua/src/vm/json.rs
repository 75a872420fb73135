//! Between Lua values and JSON.

use std::fmt::Write;

use lua_types::{GcRef, LuaError, LuaTable, LuaValue};
use lua_vm::{api, state::LuaState};
use serde_json::{Map, Number, Value};

use super::stack::Stack;
use crate::meter;

/// Leaves room for what the kernel and the proxy wrap around a value.
const DEPTH: usize = 100;

/// The names of the metatables that settle what a table is.
pub const ARRAY: &str = "json.array";
pub const OBJECT: &str = "json.object";

/// `json.null`, for the null that a table must hold. No script can make another light userdata.
pub const NULL: LuaValue = LuaValue::LightUserData(std::ptr::null_mut());

/// Marks the table on top as an [`ARRAY`] or an [`OBJECT`].
pub fn mark(state: &mut LuaState, kind: &str) -> Result<(), LuaError> {
    state.metatable(kind, &[])?;
    state.set_metatable(-2)
}

pub fn parse(state: &LuaState, json: &[u8]) -> Result<Value, LuaError> {
    serde_json::from_slice(json).map_err(|fault| state.fault(format!("bad JSON: {fault}")))
}

pub fn push_parsed(state: &mut LuaState, json: &[u8]) -> Result<(), LuaError> {
    let value = parse(state, json)?;
    push(state, &value)
}

pub fn push(state: &mut LuaState, value: &Value) -> Result<(), LuaError> {
    lua_stdlib::auxlib::check_stack(state, 4, None)?;
    match value {
        Value::Null => state.push(LuaValue::Nil),
        Value::Bool(truth) => state.push(LuaValue::Bool(*truth)),
        Value::Number(number) => {
            let float = || number.as_f64().map(LuaValue::Float);
            state.push(number.as_i64().map(LuaValue::Int).or_else(float).unwrap_or_default());
        }
        Value::String(text) => state.push_string(text.as_bytes())?,
        Value::Array(items) => {
            state.create_table(items.len() as i32, 0)?;
            for (index, item) in (1..).zip(items) {
                push(state, item)?;
                state.raw_seti(-2, index)?;
            }
            mark(state, ARRAY)?;
        }
        Value::Object(fields) => {
            state.create_table(0, fields.len() as i32)?;
            for (key, field) in fields {
                state.push_string(key.as_bytes())?;
                push(state, field)?;
                api::raw_set(state, -3)?;
            }
        }
    }
    Ok(())
}

/// `value` as JSON, or a sentence that says which part of `name` has no such form.
pub fn from_lua(value: LuaValue, name: &str) -> Result<Value, String> {
    let mut encoder = Encoder::default();
    let mut json = encoder
        .value(value)
        .map_err(|fault| format!("{name}{} {fault}, so it cannot be JSON", encoder.path()))?;
    json.sort_all_objects();
    Ok(json)
}

/// After a fault, it is still at the value that caused it.
#[derive(Default)]
struct Encoder {
    tables: Vec<usize>,
    keys: Vec<LuaValue>,
}

impl Encoder {
    fn value(&mut self, value: LuaValue) -> Result<Value, String> {
        Ok(match value {
            LuaValue::Nil | LuaValue::LightUserData(_) => Value::Null,
            LuaValue::Bool(truth) => truth.into(),
            LuaValue::Int(integer) => integer.into(),
            LuaValue::Float(float) => {
                let fault = if float.is_nan() { "is NaN" } else { "is infinite" };
                Number::from_f64(float).ok_or(fault)?.into()
            }
            LuaValue::Str(text) => {
                str::from_utf8(text.as_bytes()).map_err(|_| "is not valid UTF-8")?.into()
            }
            LuaValue::Table(table) => {
                if self.tables.contains(&table.identity()) {
                    return Err("is a table that contains itself (a cycle)".into());
                }
                if self.tables.len() == DEPTH {
                    return Err(format!("is nested more than {DEPTH} deep"));
                }
                self.tables.push(table.identity());
                let json = self.table(table)?;
                self.tables.pop();
                json
            }
            other => return Err(format!("is a {}", other.type_name())),
        })
    }

    fn table(&mut self, table: GcRef<LuaTable>) -> Result<Value, String> {
        meter::check();
        let mut entries = Vec::new();
        table.for_each_entry(|key, value| entries.push((*key, *value)));
        let last_index = entries.iter().try_fold(0, |last, (key, _)| {
            key.as_int().filter(|index| *index > 0).map(|index| index.max(last))
        });
        let length = match last_index {
            _ if is_marked(table, OBJECT) => None,
            _ if is_marked(table, ARRAY) => {
                Some(last_index.ok_or("is marked as an array and has a key that is no index")?)
            }
            last => last.filter(|&last| last > 0 && last == entries.len() as i64),
        };
        if let Some(length) = length {
            let item = |index| self.field(LuaValue::Int(index), table.get_int(index));
            return (1..=length).map(item).collect();
        }

        let mut fields = Map::new();
        for (key, value) in entries {
            let name = match key {
                LuaValue::Int(integer) => integer.to_string(),
                LuaValue::Str(text) => String::from_utf8(text.as_bytes().to_vec())
                    .map_err(|_| "has a key that is not valid UTF-8")?,
                other => return Err(format!("has a {} as a key", other.type_name())),
            };
            if fields.insert(name, self.field(key, value)?).is_some() {
                return Err("has the same key as a number and as text".into());
            }
        }
        Ok(fields.into())
    }

    fn field(&mut self, key: LuaValue, value: LuaValue) -> Result<Value, String> {
        self.keys.push(key);
        let json = self.value(value)?;
        self.keys.pop();
        Ok(json)
    }

    fn path(&self) -> String {
        const SHOWN: usize = 8;
        let mut path = String::new();
        for key in self.keys.iter().take(SHOWN) {
            let _ = match key {
                LuaValue::Str(name) => {
                    write!(path, ".{}", String::from_utf8_lossy(name.as_bytes()))
                }
                index => write!(path, "[{}]", index.as_int().unwrap_or_default()),
            };
        }
        path + if self.keys.len() > SHOWN { "…" } else { "" }
    }
}

pub fn is_marked(table: GcRef<LuaTable>, kind: &str) -> bool {
    let name = table.metatable().map(|metatable| metatable.get_str_bytes(b"__name"));
    matches!(name, Some(LuaValue::Str(name)) if name.as_bytes() == kind.as_bytes())
}
