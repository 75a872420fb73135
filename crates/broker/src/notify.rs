//! A message to a person, as each service takes it. Its text stays text in all of them.

use neutron_protocol::{
    Code, Refusal,
    broker::Method,
    connection::Secret,
    names::is_public_host,
    notify::{NewTarget, Service},
    text::{is_hidden, one_line},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::{Position, Url};

use crate::outcall::Request;

const URL_BYTES: usize = 2048;
/// Escaped, it still fits Discord's 2,000 characters, and Slack's 3,000.
const TEXT_CHARACTERS: usize = 500;
/// With its headers. Discord and ntfy repeat the message.
const REPLY_BYTES: u64 = 16 * 1024;
const DISCORD_SUPPRESS_EMBEDS: u32 = 1 << 2;

pub struct Message {
    /// What a hook tells it by.
    pub event: &'static str,
    /// The kernel's own words, in ASCII, since ntfy takes them as a header.
    pub title: String,
    /// May hold anyone's words.
    pub text: String,
    /// Into the shell.
    pub link: String,
}

/// A public HTTPS URL that takes messages. Whoever knows it can post there.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Address {
    pub service: Service,
    url: Secret,
}

impl Address {
    /// No refusal repeats any of the URL.
    pub fn new(NewTarget { url, service }: NewTarget) -> Result<Self, Refusal> {
        let url = public_url(url.expose()).map_err(|fault| Code::InvalidUrl.because(fault))?;
        let service = service.unwrap_or_else(|| service_at(&url));
        check_path(service, &url).map_err(|fault| Code::InvalidUrl.because(fault))?;
        Ok(Self { service, url: Secret::new(&url[..Position::AfterQuery]) })
    }

    fn url(&self) -> Url {
        self.url.expose().parse().expect("it was parsed when it was added")
    }

    /// The host, and the last characters of a long secret.
    pub fn masked(&self) -> String {
        let url = self.url();
        let (host, rest) = (url.host_str().unwrap_or_default(), &url[Position::BeforePath..]);
        match rest.len() {
            // Only the host can be the secret.
            1 => format!("…{}", host.trim_start_matches(|c| c != '.')),
            length @ 24.. => format!("{host}/…{}", &rest[length - 3..]),
            _ => format!("{host}/…"),
        }
    }

    pub fn request(&self, Message { event, title, text, link }: &Message) -> Request {
        let (mut url, text) = (self.url(), one_line(text, TEXT_CHARACTERS));
        let version = env!("CARGO_PKG_VERSION");
        let as_json = |agent: String, body: Value| {
            let headers = vec![("content-type", "application/json".into()), ("user-agent", agent)];
            (headers, body.to_string())
        };
        let agent = format!("Neutron/{version}");
        let (headers, body) = match self.service {
            Service::Ntfy => {
                let headers = vec![
                    ("content-type", "text/plain; charset=utf-8".into()),
                    ("user-agent", agent),
                    ("x-title", title.clone()),
                    ("x-click", link.clone()),
                    ("x-markdown", "no".into()),
                ];
                (headers, text)
            }
            Service::Slack => as_json(agent, for_slack(title, &text, link)),
            Service::Discord => {
                // Otherwise it answers before it knows whether the message was saved.
                url.query_pairs_mut().append_pair("wait", "true");
                as_json(format!("DiscordBot ({link}, {version})"), for_discord(title, &text, link))
            }
            Service::Hook => as_json(
                agent,
                json!({"event": event, "title": title, "message": text, "link": link}),
            ),
        };
        Request {
            method: Method::Post,
            url: url.into(),
            headers: headers.into_iter().map(|(name, value)| (name.into(), value)).collect(),
            body: body.into(),
            max_response_bytes: REPLY_BYTES,
            is_replicated: false,
        }
    }
}

fn public_url(pasted: &str) -> Result<Url, String> {
    let is_blank = |c: char| c.is_whitespace() || is_hidden(c);
    let text = pasted.trim_matches(is_blank);
    if text.contains(is_blank) || text.contains(['"', '<', '>']) || text.starts_with('\'') {
        return Err("this has several words, quotes or brackets: give the URL alone".into());
    }
    // ntfy shows a topic's address without its scheme.
    let scheme = if text.contains("://") { "" } else { "https://" };
    let url =
        Url::parse(&format!("{scheme}{text}")).map_err(|_| "this is no URL: copy it again")?;
    let fault = if url.as_str().len() > URL_BYTES {
        &format!("a URL has at most {URL_BYTES} bytes: copy it again, alone")
    } else if url.scheme() != "https" {
        "messages leave only over HTTPS: give a URL that starts with https://"
    } else if !url.username().is_empty() || url.password().is_some() {
        "a name and password cannot go before the host: put the secret in the path or the query"
    } else if url.port().is_some() || !url.domain().is_some_and(is_public_host) {
        "messages go only to the public internet: give a public host's name, with no port"
    } else {
        return Ok(url);
    };
    Err(fault.into())
}

fn service_at(url: &Url) -> Service {
    let host = url.host_str().unwrap_or_default();
    let is_under = |domain: &str| format!(".{host}").ends_with(&format!(".{domain}"));
    match host {
        "ntfy.sh" => Service::Ntfy,
        _ if is_under("slack.com") || is_under("slack-gov.com") => Service::Slack,
        _ if is_under("discord.com") || is_under("discordapp.com") => Service::Discord,
        _ => Service::Hook,
    }
}

/// Catches the link to a channel or a home page, which may well answer 200 and show nobody anything.
fn check_path(service: Service, url: &Url) -> Result<(), &'static str> {
    let path = Vec::from_iter(url.path().split('/').filter(|segment| !segment.is_empty()));
    // Another host may speak a service's format at a path of its own.
    let is_own_host = service == service_at(url);
    match (service, &path[..]) {
        (Service::Ntfy, []) => Err("this names no topic: give one as in https://ntfy.sh/TOPIC"),
        (Service::Ntfy, [_])
        | (Service::Slack, ["services", _, ..])
        | (Service::Discord, ["api", .., "webhooks", _, _])
        | (Service::Hook, _) => Ok(()),
        _ if !is_own_host => Ok(()),
        (Service::Ntfy, _) => Err("this has more than a topic: end it as in https://ntfy.sh/TOPIC"),
        (Service::Slack, _) => Err("this is not one of Slack's incoming webhooks, whose URLs \
                                    start with https://hooks.slack.com/services/"),
        (Service::Discord, _) => Err("this is not one of Discord's webhooks: copy the webhook's \
                                      URL from the channel's Integrations"),
    }
}

/// A phone's banner shows `text`, and the channel shows the blocks.
fn for_slack(title: &str, text: &str, link: &str) -> Value {
    let words = html_escape::encode_text(&format!("{title}\n{text}")).into_owned();
    let section = |text: Value| json!({"type": "section", "text": text});
    json!({
        "text": words,
        "mrkdwn": false,
        "unfurl_links": false,
        "blocks": [
            section(json!({"type": "plain_text", "text": words, "emoji": false})),
            section(json!({"type": "mrkdwn", "text": format!("<{link}|Open Neutron>")})),
        ],
    })
}

fn for_discord(title: &str, text: &str, link: &str) -> Value {
    let is_markup = |c: char| r"\*_~`|<>[]()#-@:".contains(c);
    let escaped = text.chars().flat_map(|c| is_markup(c).then_some('\\').into_iter().chain([c]));
    json!({
        "content": format!("**{title}**\n{}\n<{link}>", String::from_iter(escaped)),
        "allowed_mentions": {"parse": []},
        "flags": DISCORD_SUPPRESS_EMBEDS,
    })
}
