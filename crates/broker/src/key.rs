//! A provider's key: taking it from a paste, adding it to a request, and keeping it out of the reply.

use base64::{Engine, prelude::BASE64_STANDARD};
use neutron_protocol::{Code, Refusal, broker::OutcallReply, connection::Secret, text::is_hidden};

use crate::outcall::Request;

#[derive(Clone, Debug, PartialEq)]
pub enum Placement {
    Bearer,
    /// The key is `name:password`, or a name alone.
    Basic,
    Header(String),
    Query(String),
}

/// A secret as it was pasted, less what surrounds it. The rest must be fit for a header.
pub fn clean(pasted: &Secret) -> Result<Secret, Refusal> {
    let text = pasted.expose().trim_matches(|c: char| c.is_whitespace() || is_hidden(c));
    let is_variable = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    if text.contains(['"', '\'']) || text.split_once('=').is_some_and(|(name, _)| is_variable(name))
    {
        return Err(Code::InvalidArguments
            .because("this has quotes, or a variable's name and `=`: give the value alone"));
    }
    if !(8..=4096).contains(&text.len()) || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Code::InvalidArguments.because(
            "a key or secret is one word of 8 to 4,096 ASCII characters: copy it again, alone",
        ));
    }
    Ok(Secret::new(text))
}

impl Placement {
    /// The app's own header or parameter of that name is dropped, since a server might prefer it.
    pub fn attach(&self, key: &Secret, request: &mut Request) {
        let (name, value) = match self {
            Self::Bearer => ("authorization", format!("Bearer {}", key.expose())),
            Self::Basic => ("authorization", format!("Basic {}", basic(key.expose()))),
            Self::Header(name) => (name.as_str(), key.expose().to_owned()),
            Self::Query(name) => {
                let (path, query) = request.url.split_once('?').unwrap_or((&request.url, ""));
                let others = form_urlencoded::parse(query.as_bytes()).filter(|(it, _)| it != name);
                let mut query = form_urlencoded::Serializer::new(String::new());
                query.extend_pairs(others).append_pair(name, key.expose());
                request.url = format!("{path}?{}", query.finish());
                return;
            }
        };
        request.headers.retain(|(it, _)| it != name);
        request.headers.push((name.into(), value));
    }
}

fn basic(key: &str) -> String {
    BASE64_STANDARD.encode(if key.contains(':') { key.to_owned() } else { format!("{key}:") })
}

/// A server may quote what it was sent, as it came or escaped for a URL or for JSON.
pub fn strike(secret: &str, reply: &mut OutcallReply) {
    let password = secret.split_once(':').map(|(_, it)| it).filter(|it| it.len() >= 8);
    let forms = [
        secret.to_owned(),
        basic(secret),
        form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
        secret.replace('\\', r"\\").replace('/', r"\/"),
    ];
    let mut forms = Vec::from_iter(forms.into_iter().chain(password.map(str::to_owned)));
    forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
    forms.dedup();
    for form in forms {
        let text = String::from_utf8_lossy(&reply.body);
        if text.contains(&form) {
            reply.body = text.replace(&form, "[key]").into_bytes().into();
        }
        reply.headers.iter_mut().for_each(|(_, value)| *value = value.replace(&form, "[key]"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_goes_where_its_provider_takes_it_and_the_app_cannot_put_its_own_there() {
        let sent = |placement: Placement, key: &str| {
            let mut request = Request::get("https://example.com/a?key=mine&q=1");
            request.headers = vec![("x-key".into(), "mine".into())];
            placement.attach(&Secret::new(key), &mut request);
            let headers = request.headers.iter().map(|(name, value)| format!(" {name}: {value}"));
            request.url.replace("https://example.com", "") + &String::from_iter(headers)
        };
        let as_it_was = "/a?key=mine&q=1 x-key: mine authorization:";
        assert_eq!(sent(Placement::Bearer, "k"), format!("{as_it_was} Bearer k"));
        assert_eq!(sent(Placement::Basic, "k"), format!("{as_it_was} Basic azo="));
        assert_eq!(sent(Placement::Basic, "a:b"), format!("{as_it_was} Basic YTpi"));
        assert_eq!(sent(Placement::Header("x-key".into()), "k"), "/a?key=mine&q=1 x-key: k");
        assert_eq!(sent(Placement::Query("key".into()), "a&b"), "/a?q=1&key=a%26b x-key: mine");
    }

    #[test]
    fn a_quoted_key_is_struck_in_each_form_and_other_bytes_are_kept() {
        let key = "api:1234/678";
        for quoted in [key, "YXBpOjEyMzQvNjc4", "api%3A1234%2F678", r"api:1234\/678", "1234/678"] {
            let mut reply = OutcallReply::new(401, format!("bad key {quoted}!"));
            reply.headers.push(("www-authenticate".into(), quoted.into()));
            strike(key, &mut reply);
            assert_eq!((&reply.body[..], &*reply.headers[0].1), (&b"bad key [key]!"[..], "[key]"));
        }
        let mut binary = OutcallReply::new(200, [0xFF, 0]);
        strike(key, &mut binary);
        assert_eq!(binary.body, [0xFF, 0]);
    }

    #[test]
    fn a_pasted_key_loses_its_surroundings_and_cannot_start_a_header() {
        assert_eq!(
            clean(&Secret::new("\u{FEFF} re_12345678\r\n")).unwrap().expose(),
            "re_12345678"
        );
        for pasted in [
            "short",
            "re_1234\r\nx-evil: 1",
            "Bearer re_12345678",
            "re_1234é5678",
            "\"re_12345678\"",
            "API_KEY=re_12345678",
        ] {
            let refusal = clean(&Secret::new(pasted)).unwrap_err();
            assert!(!refusal.message.contains(pasted));
        }
    }
}
