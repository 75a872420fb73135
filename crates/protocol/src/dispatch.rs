//! Between the kernel and an app. Both of an app's exports take a [`Dispatch`] and give an [`Answer`].

use candid::CandidType;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    AppId, Code, Digest, Refusal,
    identity::{Caller, CallerKind},
    text::one_line,
    time::Millis,
};

/// What the kernel asks of the SDK, in place of a tool. No tool can have such a name.
pub mod request {
    pub const PREFIX: &str = "neutron/";
    pub const ACTIVITY: &str = "neutron/activity";
    pub const UNDO: &str = "neutron/undo";
    pub const EXPORT: &str = "neutron/export";
    /// A query that tries a tool without `wire`. Its result is why the app wants that, or null.
    pub const WANTS_WIRE: &str = "neutron/wants_wire";
    /// Only for the answer's `jobs`.
    pub const JOBS: &str = "neutron/jobs";
    pub const JOB: &str = "neutron/job";
    /// One step. Its result says whether that was the last.
    pub const MIGRATE: &str = "neutron/migrate";
}

pub const JOBS_PER_APP: usize = 8;
/// No job is woken sooner than this after its app has asked.
pub const SOONEST_JOB: Millis = 10_000;

/// Reads go to the query export in batches; a write goes to the update export alone. A dispatch
/// with no calls is discovery.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Dispatch {
    /// The digest of the descriptors against which the kernel gated these calls.
    pub digest: Digest,
    pub calls: Vec<Invocation>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Invocation {
    pub caller: Caller,
    pub tool: String,
    /// A JSON object.
    pub arguments: String,
    pub idempotency_key: Option<String>,
    /// Only for a tool that is marked as having a preview.
    pub preview: Option<Previewing>,
    /// Of an approved batch: the digest that each of its items was shown with.
    pub parts: Option<Vec<Digest>>,
    /// Of the audit log. The app keeps what the call changes under it.
    pub row: Option<u64>,
}

impl Invocation {
    pub fn new(caller: Caller, tool: &str, arguments: String) -> Self {
        Self {
            caller,
            tool: tool.into(),
            arguments,
            idempotency_key: None,
            preview: None,
            parts: None,
            row: None,
        }
    }

    /// A [`request`] on the kernel's own behalf.
    pub fn request(name: &str, arguments: String) -> Self {
        let id = AppId::kernel().to_string();
        let kernel = Caller {
            kind: CallerKind::App,
            name: id.clone(),
            id,
            scopes: Default::default(),
            person: None,
        };
        Self::new(kernel, name, arguments)
    }
}

#[derive(CandidType, Clone, Copy, Debug, Deserialize)]
pub enum Previewing {
    /// To the query export: give the preview as the result, and do nothing.
    #[serde(rename = "show")]
    Show,
    /// Act only if the preview still has this digest, which a person approved.
    #[serde(rename = "expect")]
    Expect(Digest),
}

#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct Answer {
    /// One for each call, or none at all if the digest was stale and so nothing ran.
    pub results: Vec<Result<Output, Refusal>>,
    /// A JSON array, present when it no longer has the dispatch's digest.
    pub descriptors: Option<String>,
    /// The app's Candid service, for a dispatch whose digest is all zeros. Packing asks for it.
    pub interface: Option<String>,
    /// What the calls took. A caller with a budget pays for them, and the app's cap does not.
    pub instructions: Option<u64>,
    /// When to wake the app for each of its jobs. Discovery names only an unfinished migration.
    pub jobs: Option<Vec<Due>>,
    /// Texts that name someone whom this call has erased. The kernel forgets the requests that hold one.
    pub erased: Option<Vec<String>>,
    /// Of an approved call: a [`Report`](crate::preview::Report) as JSON.
    pub report: Option<String>,
}

impl Answer {
    /// Of a [`request`]. An app that was built without the store knows none.
    pub fn result<T: DeserializeOwned>(self) -> Result<T, Refusal> {
        match self.results.into_iter().next() {
            Some(Ok(output)) => serde_json::from_str(&output.json)
                .map_err(|_| Code::BadResult.because("its answer is unreadable: tell its author")),
            None | Some(Err(Refusal { code: Code::UnknownTool, .. })) => {
                Err(Code::NotFound.because("it was built with an SDK that cannot do this"))
            }
            Some(Err(refusal)) => Err(Code::Refused.because(one_line(&refusal.message, 1000))),
        }
    }
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Due {
    pub job: String,
    pub at_ms: Millis,
}

#[derive(Deserialize, Serialize)]
pub struct JobRun {
    pub job: String,
    /// An owner has asked for it, so it runs even if it is not due.
    pub is_forced: bool,
}

/// The result of a job's run, unless that is null.
#[derive(Deserialize, Serialize)]
pub struct JobEnd {
    /// The app's people are told to look at it. It has no words, so no data leaves with it.
    pub needs_attention: bool,
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Output {
    pub json: String,
    /// The write had been made before under this idempotency key, and was not made again.
    pub replayed: bool,
}
