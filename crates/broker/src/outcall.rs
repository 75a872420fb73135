//! From an app's request to the one that leaves, which can only lie below the declared prefix.

use neutron_protocol::{
    Code, Refusal,
    broker::{Method, Outcall},
    connection::Secret,
    text::one_line,
};

use crate::{catalogue, declared::Endpoint, dns};

const PATH_BYTES: usize = 1024;
const PATH_SEGMENTS: usize = 64;
const QUERY_PAIRS: usize = 32;
const URL_BYTES: usize = 4096;
const HEADER_BYTES: usize = 4096;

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
    pub fn to(endpoint: &Endpoint, outcall: Outcall) -> Result<Self, Refusal> {
        let Outcall { method, path, query_params, headers, body, idempotency_key, .. } = outcall;
        let is_replicated = endpoint.provider.is_none();
        if !endpoint.methods.contains(&method) {
            return Err(Code::NotDeclared.because(format!("the endpoint declares no {method}")));
        }
        if only_reads(method) && !body.is_empty() {
            return Err(Code::InvalidArguments.because(format!("a {method} request has no body")));
        }
        let (url, mut headers) =
            (url(endpoint, &path, &query_params)?, declared(endpoint, headers)?);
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

fn url(endpoint: &Endpoint, path: &str, query: &[(String, String)]) -> Result<String, Refusal> {
    check_path(path)?;
    let origin = endpoint.provider.as_deref().map(catalogue::provider).transpose()?;
    let mut url = format!("{}{}", origin.map_or("", |provider| provider.origin), endpoint.prefix);
    if !path.is_empty() && !url.ends_with('/') {
        url.push('/');
    }
    url += path;
    if !query.is_empty() {
        url.push('?');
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
    let mut unused = endpoint.request_headers.clone();
    let check = |(name, value): (String, String)| {
        let name = unused.take(&name.to_ascii_lowercase()).ok_or_else(|| {
            let name = one_line(&name, 64);
            Code::NotDeclared.because(format!("the header {name} is undeclared, or given twice"))
        })?;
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

/// A provider's error may quote the key that it was sent.
pub fn without(key: &Secret, body: Vec<u8>) -> Vec<u8> {
    let text = String::from_utf8_lossy(&body);
    if text.contains(key.expose()) { text.replace(key.expose(), "[key]").into() } else { body }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(provider: Option<&str>, prefix: &str) -> Endpoint {
        Endpoint {
            provider: provider.map(Into::into),
            prefix: prefix.into(),
            methods: [Method::Get, Method::Post].into(),
            request_headers: ["accept".into()].into(),
            max_request_bytes: 200,
            max_response_bytes: 1000,
            max_calls_per_day: None,
        }
    }

    fn get(path: &str) -> Outcall {
        Outcall {
            endpoint: "api".into(),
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
        Request::to(&endpoint(None, "https://example.com/v1/"), outcall).unwrap_err().code
    }

    #[test]
    fn a_url_is_the_prefix_the_path_and_an_encoded_query() {
        let query_params = vec![("q".into(), "a&b=#c".into())];
        let outcall = Outcall { query_params, ..get("users/7/") };
        let request = Request::to(&endpoint(None, "https://example.com/v1/"), outcall).unwrap();
        assert_eq!(request.url, "https://example.com/v1/users/7/?q=a%26b%3D%23c");
        assert_eq!(request.max_response_bytes, 1000);

        let url =
            |prefix, path| Request::to(&endpoint(Some("resend"), prefix), get(path)).unwrap().url;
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
        assert_eq!(refusal(with("Accept", "x\r\nhost: y")), Code::InvalidArguments);
        assert_eq!(refusal(with("accept", &"x".repeat(200))), Code::TooLarge);
    }

    #[test]
    fn a_quoted_key_is_struck_and_other_bytes_are_kept() {
        let key = Secret::new("re_12345678");
        assert_eq!(without(&key, b"bad key re_12345678!".into()), b"bad key [key]!");
        assert_eq!(without(&key, vec![0xFF, 0]), [0xFF, 0]);
    }
}
