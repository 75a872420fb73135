//! The bundled apps' tools that write or are left to people, as `build.rs` found them.

use serde_json::Value;

static TOOLS: &[Tool] = include!(concat!(env!("OUT_DIR"), "/tools.rs"));

/// What no descriptor describes, and an agent may still try.
static ELSEWHERE: [Tool; 2] = [
    Tool {
        name: "token_mint",
        route: Some(("POST", "/api/admin/tokens")),
        writes: true,
        mark: Some(Mark::Mint),
    },
    Tool {
        name: "crm.integrations.webhook_secret",
        route: Some(("POST", "/api/admin/crm/integrations/{provider}/webhook-secret")),
        writes: true,
        mark: Some(Mark::Secret),
    },
];

pub struct Tool {
    pub name: &'static str,
    /// A method, and a path in which a whole segment may be a `{parameter}`.
    route: Option<(&'static str, &'static str)>,
    pub writes: bool,
    pub mark: Option<Mark>,
}

pub enum Mark {
    /// With no fields in `when`, the mark covers every call.
    Wire {
        reason: &'static str,
        when: &'static [Field],
    },
    Owner,
    Mint,
    Secret,
}

pub struct Field {
    pub name: &'static str,
    only_if_true: bool,
}

impl Tool {
    /// A harness shows a model `_` in place of a dot.
    pub fn named(name: &str) -> Option<&'static Self> {
        let undotted = |byte| if byte == b'.' { b'_' } else { byte };
        let mut tools = TOOLS.iter().chain(&ELSEWHERE);
        tools.find(|tool| tool.name.bytes().map(undotted).eq(name.bytes().map(undotted)))
    }

    /// As in the gate, a fixed word beats a parameter.
    pub fn at(method: &str, path: &str) -> Option<&'static Self> {
        let is_parameter = |segment: &str| segment.starts_with('{');
        let candidates = TOOLS.iter().chain(&ELSEWHERE).filter_map(|tool| {
            let (_, pattern) = tool.route.filter(|(its, _)| its.eq_ignore_ascii_case(method))?;
            let (pattern, path) = (pattern.split('/'), path.split('/'));
            let fits = pattern.clone().count() == path.clone().count()
                && pattern
                    .clone()
                    .zip(path)
                    .all(|(ours, theirs)| is_parameter(ours) || ours == theirs);
            fits.then(|| (Vec::from_iter(pattern.map(is_parameter)), tool))
        });
        candidates.min_by(|(one, _), (other, _)| one.cmp(other)).map(|(_, tool)| tool)
    }
}

impl Field {
    /// Looks at any depth, since one nested object would carry a field past the top level.
    pub fn is_in(&self, value: &Value) -> bool {
        match value {
            Value::Object(members) => members
                .iter()
                .any(|(name, value)| name == self.name && self.counts(value) || self.is_in(value)),
            Value::Array(items) => items.iter().any(|item| self.is_in(item)),
            _ => false,
        }
    }

    /// The gate takes null and `""` for absent. Only a plain no is taken for one; in a query it is text.
    fn counts(&self, value: &Value) -> bool {
        let is_no = self.only_if_true && (value == false || value == "false");
        !(is_no || value.is_null() || value == "")
    }
}
