//! Response verification, version 2, of a plain `GET`.

use std::fmt::Display;

use base64::{Engine, prelude::BASE64_STANDARD};
use ic_certification::{HashTree, LookupResult, SubtreeLookupResult};
use ic_http_certification::{
    CERTIFICATE_EXPRESSION_HEADER_NAME, CERTIFICATE_HEADER_NAME, DefaultResponseCertification,
    HttpRequest, HttpResponse, StatusCode, cel::DefaultRequestCertification, request_hash,
    response_hash,
};
use neutron_protocol::{Code, Digest, Refusal, http::Response};

use super::{Trust, brief, within};
use crate::{answers, site::check_path, tree::Label};

const MOST_HEADERS: usize = 128;
const EXPRESSION_BYTES: usize = 4 << 10;
/// Room for the largest certificate and witness, in base64.
const HEADER_BYTES: usize = 2 << 20;
/// As much as a query can return.
const BODY_BYTES: usize = 3 << 20;

impl Trust {
    /// Checks that the canister certifies the status and body of `response` as an answer to a
    /// `GET` of `path`, which is written without escapes. Not every header need be certified.
    pub fn check_response(&self, path: &str, response: &Response) -> Result<(), Refusal> {
        self.check_settings(path)?;
        check_path(path)?;
        check_size(response)?;
        let proof = header(response, CERTIFICATE_HEADER_NAME)?;
        if field(proof, "version") != Some("2") {
            return Err(uncertified("it does not use version 2 of response verification"));
        }
        let expression = header(response, CERTIFICATE_EXPRESSION_HEADER_NAME)?;
        within("the certificate expression", expression.len(), EXPRESSION_BYTES)?;
        let labels = labels(response, expression)?;
        let tree = self.certified_tree(&bytes(proof, "certificate")?, &bytes(proof, "tree")?)?;
        if answers_at(&tree, path)?.lookup_path(labels) != LookupResult::Found(&[]) {
            return Err(Code::HashMismatch
                .because(format!("{} certifies no such response for {path}", self.canister)));
        }
        Ok(())
    }
}

fn check_size(response: &Response) -> Result<(), Refusal> {
    if response.headers.len() > MOST_HEADERS {
        let why = format!("the response has more than {MOST_HEADERS} headers");
        return Err(Code::SizeLimit.because(why));
    }
    let headers = response.headers.iter().map(|(name, value)| name.len() + value.len());
    within("the response's head", headers.sum(), HEADER_BYTES)?;
    within("the response's body", response.body.len(), BODY_BYTES)
}

/// The subtree of the best place for `path`. Every better one must be shown to be absent.
fn answers_at(tree: &HashTree, path: &str) -> Result<HashTree, Refusal> {
    let mut lookups = answers::places(path).into_iter().map(|place| tree.lookup_subtree(&place));
    match lookups.find(|lookup| !matches!(lookup, SubtreeLookupResult::Absent)) {
        Some(SubtreeLookupResult::Found(answers)) => Ok(answers),
        _ => Err(uncertified(&format!("its witness does not show the answers for {path}"))),
    }
}

/// The labels under which the canister must have certified `response`.
///
/// The last one hashes the status and the body however `expression` is read, so reading it loosely
/// can only refuse too much.
fn labels(response: &Response, expression: &str) -> Result<[Label; 3], Refusal> {
    let list = |key: &str| -> Option<Vec<&str>> {
        let (_, rest) = expression.split_once(key)?;
        serde_json::from_str(rest.get(rest.find('[')?..=rest.find(']')?)?).ok()
    };
    let covered = match (list("certified_response_headers"), list("response_header_exclusions")) {
        (Some(names), None) => DefaultResponseCertification::certified_response_headers(names),
        (None, Some(names)) => DefaultResponseCertification::response_header_exclusions(names),
        _ => return Err(uncertified("its certificate expression does not cover the response")),
    };
    let request = match expression.contains("no_request_certification") {
        true => Label::new(),
        false => plain_get(),
    };
    let status = StatusCode::from_u16(response.status_code);
    let head = HttpResponse::builder()
        .with_status_code(status.map_err(|why| malformed("status", why))?)
        .with_headers(response.headers.clone())
        .build();
    let response = response_hash(&head, &covered, Some(Digest::of(&response.body).0));
    Ok([Digest::of(expression).0.into(), request, response.into()])
}

/// A request's hash leaves out the path, and this one has no header or query to cover.
fn plain_get() -> Label {
    let nothing = DefaultRequestCertification::new(vec![], vec![]);
    request_hash(&HttpRequest::get("/").build(), &nothing).expect("/ is a URL").into()
}

fn header<'a>(response: &'a Response, name: &str) -> Result<&'a str, Refusal> {
    let header = response.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    let (_, value) = header.ok_or_else(|| uncertified(&format!("it has no {name} header")))?;
    Ok(value)
}

fn field<'a>(proof: &'a str, name: &str) -> Option<&'a str> {
    proof.split(',').find_map(|field| field.trim().strip_prefix(name)?.strip_prefix('='))
}

fn bytes(proof: &str, name: &str) -> Result<Vec<u8>, Refusal> {
    let value =
        field(proof, name).ok_or_else(|| uncertified(&format!("its proof has no {name}")))?;
    BASE64_STANDARD.decode(value.trim_matches(':')).map_err(|why| malformed(name, why))
}

fn uncertified(why: &str) -> Refusal {
    Code::UncertifiedPath.because(format!("the response is not certified: {why}"))
}

fn malformed(part: &str, why: impl Display) -> Refusal {
    Code::InvalidResponse.because(format!("the response's {part} is malformed: {}", brief(why)))
}
