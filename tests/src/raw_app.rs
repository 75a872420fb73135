//! An app written without the SDK, which checks nothing and gives every dispatch the same answer.

use neutron_package::sections;
use neutron_protocol::dispatch::{Answer, Output};
use serde_json::{Map, Value, json};

use crate::draft::Draft;

/// Where texts added with [`RawApp::data`] begin. The answer lies below.
const DATA_AT: usize = 512 * 1024;

pub struct RawApp {
    id: String,
    /// What its package shows an owner.
    declared: Value,
    reply: Vec<u8>,
    functions: Map<String, Value>,
    data: Vec<u8>,
    fields: String,
}

impl RawApp {
    pub fn new(id: &str, tools: Value) -> Self {
        let app = Self {
            id: id.to_owned(),
            declared: tools,
            reply: Vec::new(),
            functions: Map::new(),
            data: Vec::new(),
            fields: String::new(),
        };
        app.answering("{}")
    }

    /// Answers each call with `result`.
    pub fn answering(self, result: &str) -> Self {
        let tools = self.declared.clone();
        self.running(&tools, result)
    }

    /// Once it runs, offers other tools than it declared.
    pub fn running(self, tools: &Value, result: &str) -> Self {
        let results = vec![Ok(Output { json: result.to_owned(), replayed: false })];
        let answer = Answer { results, descriptors: Some(tools.to_string()), ..Answer::default() };
        self.replying(&candid::encode_one(answer).unwrap())
    }

    pub fn replying(self, reply: &[u8]) -> Self {
        Self { reply: reply.to_vec(), ..self }
    }

    /// Puts `bytes` in its memory, and gives the instructions that push their place and size.
    pub fn data(&mut self, bytes: &[u8]) -> String {
        let at = DATA_AT + self.data.len();
        self.data.extend(bytes);
        format!("(i32.const {at}) (i32.const {})", bytes.len())
    }

    /// Adds WebAssembly text to the module.
    pub fn field(mut self, text: &str) -> Self {
        self.fields += text;
        self
    }

    /// Declares and exports an update.
    pub fn function(mut self, name: &str, body: &str) -> Self {
        self.functions.insert(name.to_owned(), json!({}));
        let export = format!("canister_update app_{}__{name}", self.id);
        self.field(&format!(r#"(func (export "{export}") {body})"#))
    }

    pub fn module(&self) -> Vec<u8> {
        let Self { id, fields, .. } = self;
        let escaped =
            |bytes: &[u8]| String::from_iter(bytes.iter().map(|it| format!("\\{it:02x}")));
        let (reply, length, data) = (escaped(&self.reply), self.reply.len(), escaped(&self.data));
        let mut module = wat::parse_str(format!(
            r#"(module
                (import "ic0" "msg_reply_data_append" (func $append (param i32 i32)))
                (import "ic0" "msg_reply" (func $reply))
                (import "ic0" "msg_arg_data_size" (func $arg_size (result i32)))
                (import "ic0" "msg_arg_data_copy" (func $arg_copy (param i32 i32 i32)))
                (import "ic0" "call_new" (func $call_new (param i32 i32 i32 i32 i32 i32 i32 i32)))
                (import "ic0" "call_data_append" (func $call_append (param i32 i32)))
                (import "ic0" "call_perform" (func $call_perform (result i32)))
                (import "ic0" "global_timer_set" (func $set_timer (param i64) (result i64)))
                (import "ic0" "stable64_write" (func $stable_write (param i64 i64 i64)))
                (memory 16)
                (data (i32.const 0) "{reply}")
                (data (i32.const {DATA_AT}) "{data}")
                (table funcref (elem $pass_on $call_new))
                ;; A callback that replies with what it was told.
                (func $pass_on (param i32)
                    (call $arg_copy (i32.const 900000) (i32.const 0) (call $arg_size))
                    (call $append (i32.const 900000) (call $arg_size))
                    (call $reply))
                (func (export "canister_query app_{id}__tools_query")
                      (export "canister_update app_{id}__tools_update")
                    (call $append (i32.const 0) (i32.const {length}))
                    (call $reply))
                {fields})"#
        ))
        .unwrap();
        sections::append(&mut module, sections::TOOLS, self.declared.to_string().as_bytes());
        module
    }

    pub fn draft(&self) -> Draft {
        Draft::empty(&self.id).module(self.module()).with("func", self.functions.clone().into())
    }
}
