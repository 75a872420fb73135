//! From an app's request to the one that leaves, which can only lie below the declared prefix.

use std::collections::BTreeSet;

use neutron_manifest::is_free_header;
use neutron_protocol::{
    Code, Refusal,
    broker::{Method, Outcall},
    text::one_line,
};

use crate::{declared::Endpoint, dns};

const PATH_BYTES: usize = 1024;
const PATH_SEGMENTS: usize = 64;
const QUERY_PAIRS: usize = 32;
const URL_BYTES: usize = 4096;
const HEADER_BYTES: usize = 4096;
const HEADERS: usize = 48;
const DOCUMENT_BYTES: u64 = 64 * 1024;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub max_response_bytes: u64,
    /// Made by every node. A provider is asked by one, since its answers to copies would differ.
    pub is_replicated: bool,
}

impl Request {
    /// The kernel's own request for a small JSON document, from one node.
    pub fn get(url: impl Into<String>) -> Self {
        Self {
            method: Method::Get,
            url: url.into(),
            headers: vec![("accept".into(), "application/json".into())],
            body: Vec::new(),
            max_response_bytes: DOCUMENT_BYTES,
            is_replicated: false,
        }
    }

    pub fn post(url: impl Into<String>, media_type: &str, body: String) -> Self {
        let mut request = Self { method: Method::Post, body: body.into(), ..Self::get(url) };
        request.headers.push(("content-type".into(), media_type.into()));
        request
    }

    /// `base` is the URL that the endpoint's prefix stands for.
    pub fn to(endpoint: &Endpoint, base: &str, outcall: Outcall) -> Result<Self, Refusal> {
        let Outcall { method, path, query_params, headers, body, idempotency_key, .. } = outcall;
        let is_replicated = endpoint.provider.is_none();
        if !endpoint.methods.contains(&method) {
            return Err(Code::NotDeclared.because(format!("the endpoint declares no {method}")));
        }
        if only_reads(method) && !body.is_empty() {
            return Err(Code::InvalidArguments.because(format!("a {method} request has no body")));
        }
        let (url, mut headers) = (url(base, &path, &query_params)?, declared(endpoint, headers)?);
        match idempotency_key {
            Some(key) => headers.push(("idempotency-key".into(), checked_key(key)?)),
            None if is_replicated && !only_reads(method) => {
                return Err(Code::InvalidArguments
                    .because("every node sends this request, so give it an idempotency key"));
            }
            None => {}
        }
        let head: usize = headers.iter().map(|(name, value)| name.len() + value.len()).sum();
        if url.len() + head + body.len() > endpoint.max_request_bytes {
            return Err(Code::TooLarge.because(format!(
                "the URL, headers and body exceed the endpoint's {} bytes",
                endpoint.max_request_bytes
            )));
        }
        let max_response_bytes =
            endpoint.max_response_bytes.min(outcall.max_response_bytes.unwrap_or(u64::MAX));
        Ok(Self { method, url, headers, body: body.into_vec(), max_response_bytes, is_replicated })
    }

    pub fn only_reads(&self) -> bool {
        only_reads(self.method)
    }

    pub fn asks_for_dns(&self) -> bool {
        self.headers.iter().any(|(name, value)| name == "accept" && value == dns::MEDIA_TYPE)
    }
}

fn only_reads(method: Method) -> bool {
    matches!(method, Method::Get | Method::Head)
}

/// `path` on a provider's origin, or below the URL that an owner gave. `/` is that URL itself.
pub fn below(root: &str, path: &str) -> String {
    let (root, query) = root.split_at(root.find('?').unwrap_or(root.len()));
    match path {
        "/" if root.matches('/').count() > 2 => format!("{root}{query}"),
        _ => format!("{}{path}{query}", root.trim_end_matches('/')),
    }
}

fn url(base: &str, path: &str, query: &[(String, String)]) -> Result<String, Refusal> {
    check_path(path)?;
    let mut url = if path.is_empty() { base.into() } else { below(base, &format!("/{path}")) };
    if !query.is_empty() {
        url.push(if url.contains('?') { '&' } else { '?' });
        url += &form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    }
    if query.len() > QUERY_PAIRS || url.len() > URL_BYTES {
        return Err(Code::TooLarge.because(format!(
            "a URL has at most {QUERY_PAIRS} query pairs and {URL_BYTES} bytes"
        )));
    }
    Ok(url)
}

/// Allows nothing that a server might decode or resolve to a place above the prefix.
fn check_path(path: &str) -> Result<(), Refusal> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~@+=,".contains(&byte);
    let is_segment = |it: &str| !matches!(it, "" | "." | "..") && it.bytes().all(is_plain);
    let segments = || path.split_terminator('/');
    if path.len() > PATH_BYTES || segments().count() > PATH_SEGMENTS || !segments().all(is_segment)
    {
        return Err(Code::BadPath.because(format!(
            "a path is relative, with up to {PATH_SEGMENTS} segments and {PATH_BYTES} bytes of \
             letters, digits and `-._~@+=,`, and no `.` or `..` segment"
        )));
    }
    Ok(())
}

fn declared(
    endpoint: &Endpoint,
    headers: Vec<(String, String)>,
) -> Result<Vec<(String, String)>, Refusal> {
    if headers.len() > HEADERS {
        return Err(Code::TooLarge.because(format!("a request has at most {HEADERS} headers")));
    }
    let is_declared = |name: &str| {
        let has_prefix = endpoint.request_header_prefix.iter().any(|it| name.starts_with(it));
        endpoint.request_headers.contains(name)
            || has_prefix && name != "authorization" && is_free_header(&name.replace('_', "-"))
    };
    let mut given = BTreeSet::new();
    let check = |(name, value): (String, String)| {
        let name = name.to_ascii_lowercase();
        if !is_declared(&name) || !given.insert(name.clone()) {
            let name = one_line(&name, 64);
            return Err(Code::NotDeclared
                .because(format!("the header {name} is undeclared, or given twice")));
        }
        if value.len() > HEADER_BYTES || !value.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return Err(Code::InvalidArguments.because(format!(
                "the header {name} takes one line of up to {HEADER_BYTES} ASCII characters"
            )));
        }
        Ok((name, value))
    };
    headers.into_iter().map(check).collect()
}

fn checked_key(key: String) -> Result<String, Refusal> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    if !(16..=256).contains(&key.len()) || !key.bytes().all(is_plain) {
        return Err(Code::InvalidArguments
            .because("an idempotency key has 16 to 256 letters, digits, `-` and `_`"));
    }
    Ok(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str = "https://example.com/v1/";

    fn endpoint() -> Endpoint {
        Endpoint {
            methods: [Method::Get, Method::Post].into(),
            request_headers: ["accept".into()].into(),
            request_header_prefix: Some("co".into()),
            max_request_bytes: 200,
            max_response_bytes: 1000,
            ..Endpoint::default()
        }
    }

    fn get(path: &str) -> Outcall {
        Outcall {
            endpoint: "api".into(),
            account: None,
            method: Method::Get,
            path: path.into(),
            query_params: Vec::new(),
            headers: Vec::new(),
            body: Default::default(),
            idempotency_key: None,
            max_response_bytes: Some(5000),
            first_sent_at_ms: None,
        }
    }

    fn refusal(outcall: Outcall) -> Code {
        Request::to(&endpoint(), BASE, outcall).unwrap_err().code
    }

    #[test]
    fn a_url_is_the_prefix_the_path_and_an_encoded_query() {
        let query_params = vec![("q".into(), "a&b=#c".into())];
        let outcall = Outcall { query_params, ..get("users/7/") };
        let request = Request::to(&endpoint(), BASE, outcall).unwrap();
        assert_eq!(request.url, "https://example.com/v1/users/7/?q=a%26b%3D%23c");
        assert_eq!(request.max_response_bytes, 1000);

        let at = |root, prefix, path| {
            Request::to(&endpoint(), &below(root, prefix), get(path)).unwrap().url
        };
        assert_eq!(at("https://example.com/mcp?k=1", "/", ""), "https://example.com/mcp?k=1");
        assert_eq!(at("https://example.com/a/?k=1", "/b", "c"), "https://example.com/a/b/c?k=1");
        let url = |prefix, path| at("https://api.resend.com", prefix, path);
        assert_eq!(url("/emails", ""), "https://api.resend.com/emails");
        assert_eq!(url("/emails", "x"), "https://api.resend.com/emails/x");
        assert_eq!(url("/", "@example.com"), "https://api.resend.com/@example.com");
    }

    #[test]
    fn no_path_leaves_the_prefix() {
        let long = ["a"; 65].join("/");
        for path in
            ["..", "a/../..", "/a", "/", "a//b", "%2e%2e", "..;", "a\\b", "a?b", "a#b", "é", &long]
        {
            assert_eq!(refusal(get(path)), Code::BadPath, "{path}");
        }
    }

    #[test]
    fn methods_headers_keys_and_sizes_are_as_declared() {
        let with = |name: &str, value: &str| Outcall {
            headers: vec![(name.into(), value.into())],
            ..get("")
        };
        assert_eq!(refusal(Outcall { method: Method::Put, ..get("") }), Code::NotDeclared);
        assert_eq!(refusal(Outcall { method: Method::Post, ..get("") }), Code::InvalidArguments);
        assert_eq!(refusal(with("authorization", "x")), Code::NotDeclared);
        assert_eq!(refusal(with("cookie", "x")), Code::NotDeclared);
        assert_eq!(refusal(with("co: x\r\nhost", "x")), Code::NotDeclared);
        Request::to(&endpoint(), BASE, with("Colour_Name", "x")).unwrap();
        assert_eq!(refusal(with("Accept", "x\r\nhost: y")), Code::InvalidArguments);
        assert_eq!(refusal(with("accept", &"x".repeat(200))), Code::TooLarge);
    }
}
