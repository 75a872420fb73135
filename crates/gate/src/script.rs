//! `run`, the kernel's own tool.

use neutron_protocol::{
    descriptor::{Annotations, Audit, Descriptor},
    run::RUN,
};
use serde_json::json;

use crate::{Kind, Tool};

const DESCRIPTION: &str = "Runs a Lua 5.4 script and returns what it returns. A script may call \
    this instance's API as this token, many calls in one go, and nothing else: no shell, no files, \
    no other hosts, and no approval_request. c:request(method, path, body) and c:tool(name, args) \
    return two values: the body and the status. c:batch{{\"GET\", path}, {tool = name, args = {}}} \
    makes up to 64 calls in one hop and returns a list of {body = …, status = …}. lib.must(…) gives \
    the body or raises the refusal, and lib.all(path, key) joins every page's list. json, print and \
    time are there too. It has 60 seconds, and an error undoes no write. Example: \
    local lib = require(\"_lib\"); local c = lib.client; \
    return #lib.must(c:request(\"GET\", \"/api/notes?query=milk\")).matches";

pub fn tool() -> Tool {
    let descriptor = Descriptor {
        name: RUN.into(),
        title: None,
        description: Some(DESCRIPTION.into()),
        input_schema: json!({
            "type": "object",
            "properties": {"script": {"type": "string", "description": "End it with: return <value>"}},
            "required": ["script"],
            "additionalProperties": false,
        }),
        output_schema: None,
        annotations: Annotations {
            listed: true,
            audit: Some(Audit::MetadataOnly),
            ..Annotations::default()
        },
    };
    Tool::new(neutron_protocol::AppId::kernel(), Kind::Script, descriptor)
}
