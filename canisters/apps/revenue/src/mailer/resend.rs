//! Resend's requests, answers and events.

use std::collections::BTreeMap;

use jiff::Timestamp;
use neutron_sdk::{
    Code, HOUR, Millis, Refusal,
    brokers::{Endpoint, Method, OutcallReply, Request, may_have_left},
    now,
};
use revenue_formats::message;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::provider::{
    Event, Failure, Folder, Incoming, Listing, News, Outcome, Outgoing, Provider, Report,
};
use crate::domain::{text::clipped, transit::Fate};

const SEND: Endpoint = Endpoint::of_provider("send");
const REPLIES: Endpoint = Endpoint::of_provider("replies");
const SENT: Endpoint = Endpoint::of_provider("sent");
/// Resend refuses a request that has none.
const USER_AGENT: &str = "neutron-revenue";
const TAG: &str = "neutron_letter";
const LONGEST_ID: usize = 100;
const LONGEST_CAUSE: usize = 300;

pub struct Resend;

#[derive(Deserialize)]
struct Created {
    id: String,
}

#[derive(Deserialize)]
struct Fault {
    name: String,
    message: String,
}

#[derive(Deserialize)]
struct Envelope {
    r#type: String,
    data: Value,
}

#[derive(Deserialize)]
struct Received {
    /// Only demanded, so that no other JSON passes for a mail without text.
    #[serde(rename = "id")]
    _id: String,
    text: Option<String>,
    html: Option<String>,
    headers: Option<Map<String, Value>>,
    message_id: Option<String>,
}

#[derive(Deserialize)]
struct List {
    has_more: bool,
    data: Vec<Value>,
}

impl Provider for Resend {
    const ID: &str = "resend";
    /// It keeps a key for 24 hours.
    const REPEATS_FOR: Millis = 23 * HOUR;

    fn encode(mail: &Outgoing) -> String {
        let name = mail.from_name.replace(['"', '\\', '<', '>'], "");
        let mut headers = BTreeMap::from_iter(message::thread_headers(mail.thread));
        headers.extend(message::opt_out_headers(
            mail.unsubscribe_url,
            mail.reply_to.unwrap_or(mail.from),
        ));
        let mut request = json!({
            "from": format!("\"{name}\" <{}>", mail.from),
            "to": [mail.to],
            "subject": mail.subject.replace(char::is_control, " "),
            "text": mail.text,
            "headers": headers,
            "tags": [{"name": TAG, "value": mail.tag}],
        });
        if let Some(address) = mail.reply_to {
            request["reply_to"] = json!([address]);
        }
        request.to_string()
    }

    async fn send(key: &str, body: &str, first_sent_at: Option<Millis>) -> Outcome {
        let request = (SEND.request(Method::Post, ""))
            .header("content-type", "application/json")
            .header("user-agent", USER_AGENT)
            .idempotency_key(key)
            .body(body);
        let request = first_sent_at.into_iter().fold(request, Request::first_sent_at);
        request.send().await.map_or_else(unanswered, answered)
    }

    fn event(body: &[u8]) -> serde_json::Result<Event> {
        let Envelope { r#type, data } = serde_json::from_slice(body)?;
        let event = r#type.strip_prefix("email.").and_then(|it| read_event(it, "email_id", &data));
        Ok(event.unwrap_or(Event::Other))
    }

    async fn fetch(id: &str) -> Result<Incoming, Failure> {
        // Inline images would otherwise come within the HTML.
        let reply = get(REPLIES.request(Method::Get, id).query("html_format", "cid")).await?;
        let mail = serde_json::from_slice(&reply.body).ok().filter(|_| reply.status == 200);
        let Received { text, html, headers, message_id, .. } =
            mail.ok_or_else(|| Failure::Passing(cause(&reply)))?;
        // A header that is there twice comes as a list.
        let as_text = |(name, value): (String, Value)| {
            (name.to_lowercase(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let own_id = message_id.map(|id| ("message-id".to_owned(), id));
        let headers = headers.into_iter().flatten().map(as_text).chain(own_id).collect();
        Ok(Incoming { text, html, headers })
    }

    async fn list(folder: Folder, after: Option<&str>) -> Result<Listing, Failure> {
        let endpoint = match folder {
            Folder::Sent => SENT,
            Folder::Received => REPLIES,
        };
        let request = endpoint.request(Method::Get, "").query("limit", "100");
        let reply = get(after.into_iter().fold(request, |it, id| it.query("after", id))).await?;
        let List { has_more, data } = match (reply.status, serde_json::from_slice(&reply.body)) {
            (200, Ok(list)) => list,
            (429 | 500.., _) => return Err(Failure::Passing(cause(&reply))),
            _ => return Err(Failure::Barred(cause(&reply))),
        };
        let latest = |mail: &Value| {
            let kind = match folder {
                Folder::Sent => mail["last_event"].as_str().unwrap_or_default(),
                Folder::Received => "received",
            };
            let at = mail["created_at"].as_str().and_then(|it| it.parse::<Timestamp>().ok());
            let event = read_event(kind, "id", mail).unwrap_or(Event::Other);
            (at.map_or_else(now, |at| now().min(at.as_millisecond() as Millis)), event)
        };
        let last = data.last().and_then(|mail| mail["id"].as_str()).filter(|_| has_more);
        let next = last.map(|id| clipped(id, LONGEST_ID));
        Ok(Listing { events: data.iter().map(latest).collect(), next })
    }

    /// It receives through Amazon SES, in the domain's region.
    fn receives_at(host: &str) -> bool {
        host.starts_with("inbound-smtp.") && host.ends_with(".amazonaws.com")
            || [".resend.com", ".resend.app"].iter().any(|own| host.ends_with(own))
    }
}

async fn get(request: Request) -> Result<OutcallReply, Failure> {
    match request.header("user-agent", USER_AGENT).send().await {
        Ok(reply) if matches!(reply.status, 401 | 403) => Err(Failure::Barred(cause(&reply))),
        Ok(reply) => Ok(reply),
        Err(no) if no.code == Code::Busy || may_have_left(&no) => Err(Failure::Passing(no.message)),
        Err(no) => Err(Failure::Barred(no.message)),
    }
}

fn unanswered(refusal: Refusal) -> Outcome {
    match refusal.code {
        _ if may_have_left(&refusal) => Outcome::InDoubt(refusal.message),
        Code::TooLarge | Code::Conflict => Outcome::Refused(refusal.message),
        _ => Outcome::Postponed(refusal.message),
    }
}

/// Only Resend's own JSON is believed: any other page may come from a proxy that passed the request on.
fn answered(reply: OutcallReply) -> Outcome {
    if let (200..300, Ok(Created { id })) = (reply.status, serde_json::from_slice(&reply.body)) {
        return Outcome::Accepted(clipped(&id, LONGEST_ID));
    }
    let fault = serde_json::from_slice::<Fault>(&reply.body).ok();
    let outcome = match (reply.status, fault) {
        (429, _) | (401 | 404 | 405, Some(_)) => Outcome::Postponed,
        (400 | 403, Some(it)) if it.message.contains("API key") => Outcome::Postponed,
        (403, Some(_)) => Outcome::SenderRefused,
        (400 | 422, Some(it))
            if it.name == "invalid_from_address" || it.message.contains("`from`") =>
        {
            Outcome::SenderRefused
        }
        (400 | 413 | 422 | 451, Some(_)) => Outcome::Refused,
        _ => Outcome::InDoubt,
    };
    outcome(cause(&reply))
}

fn cause(OutcallReply { status, body, .. }: &OutcallReply) -> String {
    match serde_json::from_slice(body) {
        Ok(Fault { name, message }) => {
            clipped(&format!("Resend answered {status} {name}: {message}"), LONGEST_CAUSE)
        }
        Err(_) => format!("an answer came with status {status}, and was not Resend's JSON"),
    }
}

fn read_event(kind: &str, id_field: &str, data: &Value) -> Option<Event> {
    let text = |pointer: &str| data.pointer(pointer).and_then(Value::as_str);
    let address = |pointer| text(pointer)?.parse().ok();
    let id = clipped(data[id_field].as_str()?, LONGEST_ID);
    let ended = |fate, why| News::Ended(fate, text(why).map(|why| clipped(why, LONGEST_CAUSE)));
    let news = match kind {
        "received" => {
            let subject = text("/subject").unwrap_or_default().into();
            return Some(Event::Received { id, from: address("/from"), subject });
        }
        "sent" | "delivery_delayed" | "opened" | "clicked" => News::Underway,
        "delivered" => News::Ended(Fate::Delivered, None),
        "bounced" => match text("/bounce/type") {
            None | Some("Permanent") => ended(Fate::HardBounce, "/bounce/message"),
            Some(_) => ended(Fate::SoftBounce, "/bounce/message"),
        },
        "failed" => ended(Fate::Dropped, "/failed/reason"),
        "suppressed" => ended(Fate::Barred, "/suppressed/message"),
        "complained" => News::Complaint,
        _ => return None,
    };
    let message_id = text("/message_id").and_then(|it| message::ids(it).next()).map(str::to_owned);
    let tag = data["tags"][TAG].as_str().map(str::to_owned);
    Some(Event::Sent(Report { id, tag, to: address("/to/0"), message_id, news }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(status: u16, body: impl ToString) -> String {
        let outcome = answered(OutcallReply::new(status, body.to_string()));
        format!("{outcome:?}").split('(').next().unwrap().to_owned()
    }

    #[test]
    fn only_resends_own_refusal_proves_that_nothing_left() {
        for (status, name, message, expected) in [
            (400, "validation_error", "API key is invalid", "Postponed"),
            (401, "missing_api_key", "Missing API Key", "Postponed"),
            (429, "daily_quota_exceeded", "You have reached your quota.", "Postponed"),
            (403, "validation_error", "The a.test domain is not verified.", "SenderRefused"),
            (422, "validation_error", "Invalid `from` field.", "SenderRefused"),
            (422, "validation_error", "Invalid `to` field.", "Refused"),
            (409, "concurrent_idempotent_requests", "In progress.", "InDoubt"),
            (409, "invalid_idempotent_request", "Another payload.", "InDoubt"),
            (500, "application_error", "Unexpected.", "InDoubt"),
        ] {
            let fault = json!({"statusCode": status, "name": name, "message": message});
            assert_eq!(outcome(status, &fault), expected, "{fault}");
        }
        for status in [200, 403, 422, 502] {
            assert_eq!(outcome(status, "<html>Just a moment</html>"), "InDoubt");
        }
        assert_eq!(outcome(429, "<html>Slow down</html>"), "Postponed");
        assert_eq!(outcome(200, json!({"id": "49a3"})), "Accepted");
        assert_eq!(outcome(500, json!({"id": "49a3"})), "InDoubt");
    }
}
