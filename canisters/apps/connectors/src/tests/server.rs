//! A server of the legacy era behind a kernel, both played by the test.

use std::{cell::RefCell, rc::Rc};

use neutron_sdk::{
    Code, Millis, Refusal,
    brokers::{Connection, Outcall, OutcallReply},
    testing,
};
use serde_json::{Value, json};

pub type Answer = Result<OutcallReply, Refusal>;

#[derive(Default)]
pub struct Server {
    pub tools: Vec<Value>,
    pub session: u32,
    pub since_ms: Millis,
    /// Each takes the place of one answer to a call.
    pub faults: Vec<Answer>,
    /// In place of every answer.
    pub outage: Option<Answer>,
    pub result: Value,
    /// The calls that reached it.
    pub calls: Vec<Value>,
}

#[derive(Clone, Default)]
pub struct Played(pub Rc<RefCell<Server>>);

pub fn stream(body: String) -> OutcallReply {
    let headers = vec![("content-type".into(), "Text/Event-Stream; charset=utf-8".into())];
    OutcallReply { headers, ..OutcallReply::new(200, body) }
}

impl testing::Kernel for Played {
    fn accounts(&mut self, _: &str) -> Vec<Connection> {
        let account = json!({
            "app": "connectors", "installation": 1, "account": "shop", "uses": [], "webhook_urls": [],
            "origin": "https://shop.example", "since_ms": self.0.borrow().since_ms,
            "provider": {"id": "server", "name": "", "description": "", "key_url": ""},
        });
        vec![serde_json::from_value(account).unwrap()]
    }

    fn outcall(&mut self, request: Outcall) -> Answer {
        let server = &mut *self.0.borrow_mut();
        if request.first_sent_at_ms <= Some(server.since_ms) {
            return Err(Code::Conflict.because("the key has been replaced"));
        }
        if let Some(outage) = &server.outage {
            return outage.clone();
        }
        let Ok::<Value, _>(message) = serde_json::from_slice(&request.body) else { unreachable!() };
        let session = ("mcp-session-id".to_owned(), server.session.to_string());
        let result = match message["method"].as_str().unwrap() {
            "initialize" => json!({"protocolVersion": "2025-06-18"}),
            _ if !request.headers.contains(&session) => return Ok(OutcallReply::new(404, "")),
            "notifications/initialized" => return Ok(OutcallReply::new(202, "")),
            "tools/list" => {
                let from = message["params"]["cursor"].as_str().map_or(0, |it| it.parse().unwrap());
                let to = server.tools.len().min(from + 20);
                json!({"tools": server.tools[from..to], "nextCursor": (to < server.tools.len()).then(|| to.to_string())})
            }
            _ => {
                server.calls.push(message["params"].clone());
                if let Some(fault) = server.faults.pop() {
                    return fault;
                }
                json!(server.result.as_object().cloned().unwrap_or_default())
            }
        };
        // With all that a stream may hold before its answer.
        let (id, progress) = (&message["id"], json!({"method": "notifications/progress"}));
        let ping = json!({"id": id, "method": "ping"});
        let mut reply = stream(format!(
            ": hello\r\nid: 1\r\ndata:\r\n\r\ndata: {progress}\n\ndata: {ping}\n\nevent: message\ndata: {{\"id\": {id},\ndata:\"result\": {result}}}\n\n"
        ));
        reply.headers.push(session);
        Ok(reply)
    }
}
