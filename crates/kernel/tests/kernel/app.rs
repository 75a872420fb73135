//! Apps that the tests play: a package, and what its backend answers.

use std::collections::BTreeMap;

use neutron_package::{NO_ENTRY, module_path, sections, write_archive};
use neutron_protocol::{
    Code, Digest,
    dispatch::{Answer, Dispatch, Due, Invocation, Output, Previewing},
    identity::Scope,
    time::Millis,
};
use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct Backend {
    pub tools: Vec<Value>,
    /// Of every call and preview.
    pub result: String,
    /// By tool, in place of `result`.
    pub previews: BTreeMap<&'static str, Result<Value, Code>>,
    pub report: Option<String>,
    /// What it says of its jobs, whenever it answers a call.
    pub jobs: Option<Vec<(&'static str, Millis)>>,
}

impl Backend {
    /// A call takes as many instructions as its `work` says.
    pub fn answer(&self, Dispatch { digest, calls }: &Dispatch) -> Answer {
        let tools = json!(self.tools).to_string();
        if *digest != Digest::of(&tools) {
            return Answer { descriptors: Some(tools), ..Answer::default() };
        }
        let work = |call: &Invocation| call.arguments.parse::<Value>().unwrap()["work"].as_u64();
        let result = |Invocation { tool, caller, preview, .. }: &Invocation| match tool.as_str() {
            tool if let (Some(Previewing::Show), Some(shown)) =
                (preview, self.previews.get(tool)) =>
            {
                let json = shown.as_ref().map_err(|code| code.because("it cannot be shown"))?;
                Ok(Output { json: json.to_string(), replayed: false })
            }
            "send_if_armed" if !caller.scopes.contains(&Scope::Wire) => {
                Err(Code::NeedsWire.because("the probe is armed"))
            }
            "send_if_armed" if !caller.is_for_an_owner() => {
                Err(Code::OwnerOnly.because("only an owner may arm the probe"))
            }
            "whoami" => Ok(Output { json: json!(caller).to_string(), replayed: false }),
            _ => Ok(Output { json: self.result.clone(), replayed: false }),
        };
        let instructions = Some(calls.iter().filter_map(work).sum());
        let due = |&(job, at_ms): &(&str, Millis)| Due { job: job.into(), at_ms };
        let jobs = self.jobs.as_ref().map(|jobs| jobs.iter().map(due).collect());
        Answer {
            results: calls.iter().map(result).collect(),
            instructions,
            jobs,
            report: self.report.clone(),
            ..Answer::default()
        }
    }
}

pub fn tool(name: &str, marks: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}, "annotations": marks})
}

pub fn wire() -> Value {
    json!({"neutron:wire": {"reason": "it sends"}})
}

#[derive(Clone)]
pub struct Draft {
    pub manifest: Value,
    pub files: BTreeMap<String, Vec<u8>>,
    pub backend: Option<Backend>,
}

impl Draft {
    /// An app with no backend and no files.
    pub fn empty(id: &str) -> Self {
        let manifest =
            json!({"format": 3, "id": id, "name": "Test", "version": 100, "entry": NO_ENTRY});
        Self { manifest, files: BTreeMap::new(), backend: None }
    }

    pub fn offering(id: &str, tools: impl IntoIterator<Item = Value>) -> Self {
        let backend = Backend {
            tools: tools.into_iter().collect(),
            result: "{}".into(),
            ..Backend::default()
        };
        Self { backend: Some(backend), ..Self::empty(id) }
    }

    pub fn tally() -> Self {
        let count = tool("count", json!({"readOnlyHint": true}));
        Self::offering("tally", [count, tool("bump", json!({})), tool("send", wire())])
    }

    /// A tool for each kind of mark.
    pub fn probe() -> Self {
        let live = json!({"reason": "it goes live", "when": {"required": ["live"]}});
        let more = [
            tool("whoami", json!({"readOnlyHint": true})),
            tool("schedule", json!({"neutron:wire": live})),
            tool("send_if_armed", json!({})),
            tool("reset", json!({"neutron:owner": true})),
        ];
        let tools = Self::tally().backend.unwrap().tools.into_iter().chain(more);
        Self::offering("probe", tools).with("func", json!({"bump": {}}))
    }

    pub fn notes() -> Self {
        let mut create = tool("notes_create", json!({}));
        create["inputSchema"]["properties"] = json!({"title": {"type": "string"}});
        let route = json!({"method": "GET", "path": "/api/notes"});
        let search = json!({"readOnlyHint": true, "neutron:route": route});
        let tools = [create, tool("notes_delete", json!({})), tool("notes_search", search)];
        Self::offering("notes", tools)
    }

    /// Sets a member of the manifest.
    pub fn with(mut self, member: &str, value: Value) -> Self {
        self.manifest[member] = value;
        self
    }

    pub fn version(self, packed: u64) -> Self {
        self.with("version", packed.into())
    }

    pub fn id(&self) -> &str {
        self.manifest["id"].as_str().unwrap()
    }

    pub fn archive(&self) -> Vec<u8> {
        let Self { mut manifest, mut files, backend } = self.clone();
        if let Some(Backend { tools, .. }) = backend {
            let export =
                |name| format!(r#"(func (export "canister_update app_{}__{name}"))"#, self.id());
            let functions = manifest["func"].as_object().into_iter().flat_map(|it| it.keys());
            let exports = String::from_iter(functions.map(export));
            let mut module = wat::parse_str(format!("(module (memory 1) {exports})")).unwrap();
            sections::append(&mut module, sections::TOOLS, json!(tools).to_string().as_bytes());
            manifest["entry"] = json!(Digest::of(&module));
            files.insert(module_path(&Digest::of(&module)), module);
        }
        files.insert("neutron.json".into(), manifest.to_string().into());
        write_archive(&files).unwrap()
    }
}
