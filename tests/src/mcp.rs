//! HTTP to the proxy: through a verifying gateway, or as the update that a gateway would send.

use candid::Principal;
use neutron_protocol::{
    http::{Request, Response},
    identity::Bearer,
};
use pocket_ic::{RejectResponse, common::rest::RawMessageId};
use reqwest::{
    Method,
    blocking::{Client, RequestBuilder},
    header::HeaderMap,
};
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use crate::instance::Instance;

pub fn rpc(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

pub fn tool_call(name: &str, arguments: Value) -> Value {
    rpc("tools/call", json!({"name": name, "arguments": arguments}))
}

pub struct Gateway {
    client: Client,
    origin: String,
    proxy: String,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    /// `Null` for an empty body.
    pub json: Value,
}

impl Gateway {
    pub fn new(origin: &str, proxy: impl ToString) -> Self {
        let origin = origin.trim_end_matches('/').to_owned();
        Self {
            client: Client::builder().no_proxy().timeout(None).build().unwrap(),
            origin,
            proxy: proxy.to_string(),
        }
    }

    /// Puts the instance on the wall clock, behind a gateway.
    pub fn in_front_of(instance: &mut Instance) -> Self {
        Self::new(instance.pic.make_live(None).as_str(), instance.proxy)
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn url(&self, path: &str) -> String {
        let joint = if path.contains('?') { '&' } else { '?' };
        format!("{}{path}{joint}canisterId={}", self.origin, self.proxy)
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        self.client.request(Method::from_bytes(method.as_bytes()).unwrap(), self.url(path))
    }

    pub fn post_mcp(&self, bearer: &Bearer) -> RequestBuilder {
        self.request("POST", "/mcp").bearer_auth(bearer.expose())
    }

    /// The `result` of a tool call.
    #[track_caller]
    pub fn call(&self, bearer: &Bearer, name: &str, arguments: Value) -> Value {
        let mut answer = send(self.post_mcp(bearer).json(&tool_call(name, arguments)));
        assert!(answer.status == 200 && answer.json["result"].is_object(), "{}", answer.json);
        answer.json["result"].take()
    }
}

#[track_caller]
pub fn send(request: RequestBuilder) -> Answer {
    let response = request.send().unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let text = response.text().unwrap();
    let json = match text.as_str() {
        "" => Value::Null,
        _ => serde_json::from_str(&text).unwrap_or_else(|_| panic!("{status} is not JSON: {text}")),
    };
    Answer { status, headers, json }
}

impl Instance {
    /// A canister's own answer to a GET, which no gateway has verified.
    pub fn get(&self, canister: Principal, url: &str) -> Response {
        let request = Request {
            method: "GET".into(),
            url: url.into(),
            headers: vec![],
            body: ByteBuf::new(),
        };
        let request = candid::encode_one(request).unwrap();
        let reply = self.pic.query_call(canister, Principal::anonymous(), "http_request", request);
        candid::decode_one(&reply.unwrap()).unwrap()
    }

    /// Sends `POST /mcp` as an anonymous update, without running it yet.
    pub fn submit_mcp(
        &self,
        bearer: &Bearer,
        body: &Value,
    ) -> Result<RawMessageId, RejectResponse> {
        let request = Request {
            method: "POST".into(),
            url: "/mcp".into(),
            headers: vec![("authorization".into(), format!("Bearer {}", bearer.expose()))],
            body: body.to_string().into_bytes().into(),
        };
        let request = candid::encode_one(request).unwrap();
        self.pic.submit_call(self.proxy, Principal::anonymous(), "http_request_update", request)
    }

    /// The status and the JSON body.
    pub fn finish_mcp(&self, message: RawMessageId) -> (u16, Value) {
        self.tick_until(|| self.pic.ingress_status(message.clone()).is_some());
        let response: Response =
            candid::decode_one(&self.pic.await_call(message).unwrap()).unwrap();
        (response.status_code, serde_json::from_slice(&response.body).unwrap())
    }

    /// The `result` of a tool call.
    pub fn mcp_call(&self, bearer: &Bearer, name: &str, arguments: Value) -> Value {
        self.finish_mcp(self.submit_mcp(bearer, &tool_call(name, arguments)).unwrap()).1["result"]
            .take()
    }
}
