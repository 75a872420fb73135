//! Resend as its API reference describes it, with faults that a test chooses.

use std::collections::{BTreeMap, VecDeque};

use neutron_tests::outcalls::{Answer, Outcall, header, reply, timed_out, unreachable};
use serde_json::{Value, json};

use crate::brokers::rig::KEY;

/// Of another account.
pub const OTHER_KEY: &str = "re_0ther_acc0unt_0123456789";
const EMAILS: &str = "https://api.resend.com/emails";

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Unreachable,
    TooManyRequests,
    ServerError,
    BadAddress,
    /// A refusal that quotes the request's `Authorization`.
    BadKey,
    /// The mail leaves, and no answer comes.
    SentThenSilent,
    /// The mail leaves, and a proxy answers with a page.
    SentThenHtml,
}

#[derive(Default)]
pub struct Resend {
    /// The requests that put a mail on the wire, in order.
    pub mails: Vec<Value>,
    pub requests: usize,
    /// One for each of the next requests. `None` lets one pass.
    pub faults: VecDeque<Option<Fault>>,
    /// By id, in the order of their coming.
    pub received: BTreeMap<String, Value>,
    /// The mail that each account's idempotency keys sent.
    keys: BTreeMap<String, usize>,
}

impl Resend {
    pub fn answer(&mut self, outcall: &Outcall) -> Answer {
        if outcall.url.starts_with("https://cloudflare-dns.com/") {
            assert_eq!(header(outcall, "authorization"), None);
            let mx = json!({"name": "leads.test", "type": 15, "TTL": 300, "data": "10 mx.test."});
            return reply(200, json!({"Status": 0, "TC": false, "Answer": [mx]}).to_string());
        }
        let key = header(outcall, "authorization").unwrap().strip_prefix("Bearer ");
        assert!([Some(KEY), Some(OTHER_KEY)].contains(&key));
        assert!(header(outcall, "user-agent").is_some());
        let path = outcall.url.strip_prefix(EMAILS).unwrap();
        match path.split_once('?').map(|(path, _query)| path) {
            None => self.post(outcall),
            Some("") => list((0..self.mails.len()).map(|number| self.listed(number))),
            Some("/receiving") => list(self.received.values().cloned()),
            Some(path) => {
                let found = self.received.get(path.strip_prefix("/receiving/").unwrap());
                let found = found.map(|mail| reply(200, mail.to_string()));
                found.unwrap_or_else(|| refusal(404, "not_found", "Email not found"))
            }
        }
    }

    fn listed(&self, number: usize) -> Value {
        let (id, to) = (id_of(number), &self.mails[number]["to"]);
        json!({"id": id, "message_id": message_id_of(number), "to": to, "last_event": "sent"})
    }

    pub fn recipients(&self) -> Vec<&str> {
        self.mails.iter().map(|mail| mail["to"][0].as_str().unwrap()).collect()
    }

    /// A webhook's body about the mail with this number. A request lists tags, and an event maps them.
    pub fn event(&self, kind: &str, number: usize, mut data: Value) -> Value {
        let (mail, tag) = (&self.mails[number], &self.mails[number]["tags"][0]);
        data["email_id"] = id_of(number).into();
        data["message_id"] = message_id_of(number).into();
        data["to"] = mail["to"].clone();
        data["tags"] = json!({tag["name"].as_str().unwrap(): tag["value"]});
        json!({"type": format!("email.{kind}"), "created_at": "2026-01-01T00:00:00Z", "data": data})
    }

    fn post(&mut self, outcall: &Outcall) -> Answer {
        self.requests += 1;
        match self.faults.pop_front().flatten() {
            None => self.accept(outcall),
            Some(Fault::Unreachable) => unreachable(),
            Some(Fault::TooManyRequests) => refusal(429, "rate_limit_exceeded", "Slow down."),
            Some(Fault::ServerError) => refusal(500, "application_error", "Unexpected."),
            Some(Fault::BadAddress) => refusal(422, "validation_error", "Invalid `to` field."),
            Some(Fault::BadKey) => refusal(401, "restricted_api_key", &format!("Not {KEY}.")),
            Some(Fault::SentThenSilent) => {
                self.accept(outcall);
                timed_out()
            }
            Some(Fault::SentThenHtml) => {
                self.accept(outcall);
                reply(502, "<html>Bad gateway</html>")
            }
        }
    }

    fn accept(&mut self, outcall: &Outcall) -> Answer {
        let mail: Value = serde_json::from_slice(&outcall.body).unwrap();
        let key = ["authorization", "idempotency-key"].map(|it| header(outcall, it).unwrap());
        let number = *self.keys.entry(key.concat()).or_insert_with(|| {
            self.mails.push(mail.clone());
            self.mails.len() - 1
        });
        assert_eq!(self.mails[number], mail, "a repeat must carry the same request");
        reply(200, json!({"id": id_of(number)}).to_string())
    }
}

pub fn id_of(number: usize) -> String {
    format!("49a3999c-0ce1-4ea6-ab68-{number:012}")
}

pub fn message_id_of(number: usize) -> String {
    format!("<{number}@email.amazonses.test>")
}

/// The first page, newest first.
fn list(mails: impl DoubleEndedIterator<Item = Value>) -> Answer {
    let data = Vec::from_iter(mails.rev().take(100));
    reply(200, json!({"object": "list", "has_more": false, "data": data}).to_string())
}

fn refusal(status: u16, name: &str, message: &str) -> Answer {
    reply(status, json!({"statusCode": status, "name": name, "message": message}).to_string())
}
