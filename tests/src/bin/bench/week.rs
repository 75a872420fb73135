//! A week of outreach, replayed from `week.jsonl`: the calls of a model that saw only MCP and the skills.

use std::{
    fmt,
    time::{Duration, SystemTime},
};

use neutron_protocol::{
    approval::{ApprovalDetail, Decision, State},
    identity::Scope,
};
use neutron_tests::{TRILLION, draft::Draft, instance::Instance, outcalls::unreachable};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// When the calls were made. Some of them name days to come.
const MOMENT: Duration = Duration::from_secs(1_798_889_000);

#[derive(Deserialize)]
#[serde(untagged)]
enum Step {
    Call { name: String, arguments: Value, is_refused: bool },
    Approve { approve: u64 },
}

#[derive(Default, Serialize)]
pub struct Week {
    pub calls: usize,
    /// Of the results' text, which is what a model reads.
    pub bytes: usize,
    look_up_bytes: usize,
}

pub fn measure() -> Week {
    let instance = Instance::start_at(None, None, SystemTime::UNIX_EPOCH + MOMENT);
    instance.pic.add_cycles(instance.kernel, 3 * TRILLION);
    [Draft::revenue(), Draft::work()].iter().for_each(|app| _ = instance.install(app));
    let (bearer, mut week) = (instance.token("dev", &[Scope::Read, Scope::Write]), Week::default());
    for line in include_str!("week.jsonl").lines() {
        match serde_json::from_str(line).unwrap() {
            Step::Call { name, arguments, is_refused } => {
                let result = instance.mcp_call(&bearer, &name, arguments);
                assert_eq!(result["isError"] == true, is_refused, "{line} gave {result}");
                let bytes = result["content"][0]["text"].as_str().unwrap().len();
                week.calls += 1;
                week.bytes += bytes;
                week.look_up_bytes += if name == "api_describe" { bytes } else { 0 };
            }
            Step::Approve { approve: id } => {
                let yes = Decision {
                    credential: None,
                    id,
                    approve: true,
                    reason: None,
                    left_out: Some(Vec::new()),
                };
                let done: ApprovalDetail = instance.admin("approval_decide", (yes,)).unwrap();
                assert_eq!(done.approval.state, State::Done);
            }
        }
        instance.tick_serving(|_| unreachable());
    }
    week
}

impl fmt::Display for Week {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { calls, bytes, look_up_bytes } = self;
        write!(f, "{calls} calls and {bytes} bytes, of which {look_up_bytes} are look-ups")
    }
}
