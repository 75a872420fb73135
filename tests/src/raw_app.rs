//! An app written without the SDK, which checks nothing and gives every dispatch the same answer.

use neutron_protocol::{
    dispatch::{Answer, Output},
    names::{TOOLS_QUERY, TOOLS_UPDATE},
};
use serde_json::Value;

/// An app that offers `tools`, and answers each call with `result`.
pub fn answering(id: &str, tools: &Value, result: &str) -> Vec<u8> {
    let output = Output { json: result.to_owned(), replayed: false };
    let answer = Answer { results: vec![Ok(output)], descriptors: Some(tools.to_string()) };
    replying(id, &candid::encode_one(answer).unwrap())
}

pub fn replying(id: &str, reply: &[u8]) -> Vec<u8> {
    let data: String = reply.iter().map(|byte| format!("\\{byte:02x}")).collect();
    let length = reply.len();
    wat::parse_str(format!(
        r#"(module
            (import "ic0" "msg_reply_data_append" (func $append (param i32 i32)))
            (import "ic0" "msg_reply" (func $reply))
            (memory 16)
            (data (i32.const 0) "{data}")
            (func (export "canister_query app_{id}__{TOOLS_QUERY}")
                  (export "canister_update app_{id}__{TOOLS_UPDATE}")
                (call $append (i32.const 0) (i32.const {length}))
                (call $reply)))"#
    ))
    .unwrap()
}
