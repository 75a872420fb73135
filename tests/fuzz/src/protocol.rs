//! Names, paths, links, repositories' documents, tools' descriptors, and the hooks' command lines.

use neutron_protocol::{
    AppId, Version,
    descriptor::{Contract, Descriptor},
    path::{self, ApiPath},
    repository::{Index, Info, Link, Release, SetupManifest},
    text,
};
use serde_json::{Value, json};

use crate::{inputs, texts};

/// Each document that is read is written so that it reads, and writes, the same.
pub fn document(input: &[u8]) -> bool {
    macro_rules! round_trip {
        ($($document:ty),*) => {
            [$(<$document>::parse(input).is_ok_and(|read| {
                let written = read.write();
                assert_eq!(<$document>::parse(written.as_bytes()).unwrap().write(), written);
                true
            })),*]
        };
    }
    round_trip!(Index, Info, Release, SetupManifest).contains(&true)
}

pub fn name(input: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(input) else { return false };
    let _ = (text.parse::<AppId>(), text::safe(text, 100));
    assert!(!text::one_line(text, 100).contains(text::is_hidden));
    if let Ok(version) = text.parse::<Version>() {
        assert_eq!(version.to_string().parse().ok(), Some(version));
    }
    // The gate and the hooks judge a path by its segments, so none may hide another.
    if let Ok(canonical) = ApiPath::parse(text) {
        let _ = (path::prefix(canonical.path()), canonical.query_pairs().count());
        for segment in canonical.path().split('/').skip(1).map(path::decode_segment) {
            assert!(!segment.contains(['/', '\\']) && !["", ".", ".."].contains(&&*segment));
        }
    }
    let links =
        [Link::from_url(text, true), Link::from_fragment(text), Link::from_internal_fragment(text)];
    let written = Vec::from_iter(links.into_iter().flatten().map(|link| link.fragment()));
    for fragment in &written {
        assert_eq!(Link::from_fragment(fragment).unwrap().fragment(), *fragment);
    }
    !written.is_empty()
}

pub fn vector_texts() -> Vec<Vec<u8>> {
    let links = inputs(include_str!("../../../crates/protocol/tests/vectors/links.json"));
    let names = inputs(include_str!("../../../crates/protocol/tests/vectors/names.json"));
    let text = |input: Value| Some(input.as_str().or(input["url"].as_str())?.into());
    let paths = texts(&["/api/admin/crm/people/a%20b@c.example?limit=1&q=%C3%A9"]);
    links.chain(names).filter_map(text).chain(paths).collect()
}

/// The input is a descriptor, and arguments for it.
pub fn descriptor(input: &[u8]) -> bool {
    let Ok((raw, arguments)) = serde_json::from_slice::<(Value, Value)>(input) else {
        return false;
    };
    let Ok(contract) = Descriptor::check(raw).and_then(|tool| Contract::compile(&tool)) else {
        return false;
    };
    let _ = (contract.wire_mark_covers(&arguments), contract.check_result(&arguments.to_string()));
    contract.check_arguments(&arguments).is_ok()
}

pub fn descriptors() -> Vec<Vec<u8>> {
    let schema = json!({
        "type": "object",
        "properties": {
            "id": {"type": "integer", "minimum": 0, "multipleOf": 1},
            "tags": {"type": "array", "items": {"$ref": "#/definitions/tag"}, "uniqueItems": true},
            "live": {"anyOf": [{"const": true}, {"enum": [null, "no"]}]},
        },
        "required": ["id"],
        "definitions": {"tag": {"type": "string", "pattern": "^[a-z]{1,8}$", "maxLength": 8}},
    });
    let annotations = json!({
        "neutron:route": {"method": "POST", "path": "/api/admin/demo/{id}"},
        "neutron:wire": {"reason": "it sends", "when": {"required": ["live"]}},
    });
    let tool = json!({"name": "demo.send", "inputSchema": schema, "outputSchema": schema, "annotations": annotations});
    vec![json!([tool, {"id": 1, "tags": ["a"], "live": true}]).to_string().into()]
}

pub fn shell(input: &[u8]) -> bool {
    neutron_hooks::owners_command(&String::from_utf8_lossy(input)).is_some()
}

pub fn command_lines() -> Vec<Vec<u8>> {
    texts(&[
        r#"cd a && A=1 sudo -E dist/neutron --dir "my dir" token mint 'a b' | tee $(mktemp) # note"#,
        "bash -c \"cargo run -p neutron-cli -- call x\" <<EOF\n`neutron pair`\nEOF\n",
    ])
}
