//! The test as every server: it reads the outcalls that are waiting, and answers them.

use neutron_protocol::{
    Code, Refusal,
    broker::{Method, Outcall, OutcallReply},
};
use pocket_ic::common::rest::{
    CanisterHttpHeader, CanisterHttpReply, CanisterHttpRequest, CanisterHttpResponse,
    MockCanisterHttpResponse,
};

use super::rig::{Pending, Rig};

/// With a refusal comes whether the request may have left.
pub type Fetched = Result<OutcallReply, (Refusal, bool)>;

pub const NODES: usize = 13;

pub fn get(endpoint: &str, path: &str) -> Outcall {
    Outcall {
        endpoint: endpoint.into(),
        account: None,
        method: Method::Get,
        path: path.into(),
        query_params: Vec::new(),
        headers: Vec::new(),
        body: Default::default(),
        idempotency_key: None,
        max_response_bytes: None,
        first_sent_at_ms: None,
    }
}

pub fn post(endpoint: &str, body: &str) -> Outcall {
    Outcall {
        method: Method::Post,
        body: body.as_bytes().to_vec().into(),
        idempotency_key: Some("one-letter-0000001".into()),
        ..get(endpoint, "")
    }
}

pub fn reply_with(status: u16, (name, value): (&str, &str), body: &str) -> CanisterHttpResponse {
    let headers = vec![CanisterHttpHeader { name: name.into(), value: value.into() }];
    CanisterHttpResponse::CanisterHttpReply(CanisterHttpReply {
        status,
        headers,
        body: body.into(),
    })
}

#[track_caller]
pub fn refused(fetched: Fetched) -> (Code, bool) {
    let (refusal, may_have_left) = fetched.unwrap_err();
    (refusal.code, may_have_left)
}

#[track_caller]
pub fn answered(fetched: Fetched) -> (u16, String) {
    let OutcallReply { status, body, .. } = fetched.unwrap();
    (status, String::from_utf8(body.into_vec()).unwrap())
}

impl Rig {
    pub fn fetch(&self, outcall: Outcall) -> Pending<'_, Fetched> {
        let of_provider = matches!(outcall.endpoint.as_str(), "mail" | "domains");
        self.begin("envoy", "fetch", (of_provider, outcall))
    }

    #[track_caller]
    pub fn waiting(&self, count: usize) -> Vec<CanisterHttpRequest> {
        self.tick_until(|| self.pic.get_canister_http().len() == count);
        self.pic.get_canister_http()
    }

    /// Takes a response for each of the [`NODES`].
    pub fn answer_by_node(
        &self,
        request: &CanisterHttpRequest,
        mut all: Vec<CanisterHttpResponse>,
    ) {
        self.pic.mock_canister_http_response(MockCanisterHttpResponse {
            subnet_id: request.subnet_id,
            request_id: request.request_id,
            response: all.remove(0),
            additional_responses: all,
        });
    }

    #[track_caller]
    pub fn exchange(&self, outcall: Outcall, response: CanisterHttpResponse) -> Fetched {
        let pending = self.fetch(outcall);
        self.answer(&self.next_outcall(), response);
        pending.finish()
    }

    /// The code of a refusal that comes before anything is sent.
    #[track_caller]
    pub fn held_back(&self, outcall: Outcall) -> Code {
        let (code, may_have_left) = refused(self.fetch(outcall).finish());
        assert!(!may_have_left, "{code}");
        code
    }

    /// Checks all that the kernel shows or logs, and all that `envoy` has kept.
    #[track_caller]
    pub fn assert_untold(&self, secret: &str) {
        let envoy = self.app("envoy").canister.unwrap();
        let query = |method: &str, arguments: Vec<u8>| {
            self.pic.query_call(self.kernel, self.owner, method, arguments).unwrap()
        };
        let lists = ["connection_list", "resource_list", "app_list"];
        let mut told = Vec::from(lists.map(|list| query(list, candid::encode_args(()).unwrap())));
        told.push(query("audit_entries", candid::encode_one(0_u64).unwrap()));
        told.push(format!("{:?}", self.rows()).into());
        told.push(self.pic.get_stable_memory(envoy));
        for (canister, controller) in [(self.kernel, self.owner), (envoy, self.kernel)] {
            let logs = self.pic.fetch_canister_logs(canister, controller).unwrap();
            told.extend(logs.into_iter().map(|record| record.content));
        }
        for (place, bytes) in told.iter().enumerate() {
            assert!(!String::from_utf8_lossy(bytes).contains(secret), "in place {place}");
        }
    }
}
