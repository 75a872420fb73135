//! `Trust::check_response`, on our own responses and on those of other canisters.

use ic_certification::{HashTree, labeled, leaf};
use ic_http_certification::{
    DefaultCelBuilder, DefaultResponseCertification, HttpCertification, HttpCertificationPath,
    HttpCertificationTree, HttpCertificationTreeEntry, HttpRequest, HttpResponse, response_hash,
    utils::add_v2_certificate_header,
};
use neutron_certified::Trust;
use neutron_protocol::{Code, Digest, http::Response};

use crate::{network::*, site::Server};

/// Ours and the gateway's verifier must agree.
fn fault(path: &str, response: &Response) -> Option<Code> {
    let fault = trust().check_response(path, response).err().map(|refusal| refusal.code);
    assert_eq!(verify(&request("GET", path, &[]), response).is_ok(), fault.is_none(), "{fault:?}");
    fault
}

fn ours(path: &str) -> Response {
    Server::with(&["/a", "/b"]).answer(&request("GET", path, &[]))
}

fn edited(mut response: Response, from: &str, to: &str) -> Response {
    response.headers.iter_mut().for_each(|(_, value)| *value = value.replace(from, to));
    response
}

fn release(expression: impl ToString) -> HttpResponse<'static> {
    let headers = [("content-type", "application/json"), ("etag", "1")];
    let mut response =
        HttpResponse::ok(b"{}", headers.map(|(k, v)| (k.into(), v.into())).into()).build();
    response.add_header(("IC-CertificateExpression".into(), expression.to_string()));
    response
}

fn proven(mut response: HttpResponse, tree: &HashTree, at: &HttpCertificationPath) -> Response {
    add_v2_certificate_header(&certificate(tree.digest()), &mut response, tree, &at.to_expr_path());
    Response { headers: response.headers().into(), ..Response::new(200, &[], response.body()) }
}

/// From a canister that certifies `/a` with the platform's library.
fn theirs(response: HttpResponse, how: HttpCertification) -> Response {
    let (mut tree, at) = (HttpCertificationTree::default(), HttpCertificationPath::exact("/a"));
    tree.insert(&HttpCertificationTreeEntry::new(&at, how));
    proven(response, &tree.as_hash_tree(), &at)
}

#[test]
fn our_own_answers_pass_even_through_a_gateway() {
    assert_eq!(fault("/a", &ours("/a")), None);
    assert_eq!(fault("/x/y", &ours("/x/y")), None);
    let relayed = verify(&request("GET", "/a", &[]), &ours("/a")).unwrap();
    assert_eq!(fault("/a", &relayed.with_header("x-request-id", "1")), None);
}

#[test]
fn an_expression_spaced_as_asset_canisters_write_it_passes() {
    let expression = "default_certification(ValidationArgs{certification: Certification{\
        no_request_certification: Empty{},response_certification: ResponseCertification{\
        certified_response_headers: ResponseHeaderList{headers: [\"content-type\", \"etag\"]}}}})";
    let covered =
        DefaultResponseCertification::certified_response_headers(vec!["content-type", "etag"]);
    let answer = labeled(response_hash(&release(expression), &covered, None), leaf([]));
    let answers = labeled(Digest::of(expression).0, labeled("", answer));
    let tree = labeled("http_expr", labeled("a", labeled("<$>", answers)));
    let response = proven(release(expression), &tree, &HttpCertificationPath::exact("/a"));
    assert_eq!(fault("/a", &response), None);
    assert_eq!(fault("/a", &edited(response, "json", "xml")), Some(Code::HashMismatch));
}

#[test]
fn a_certified_request_must_be_a_get() {
    let expression = DefaultCelBuilder::full_certification()
        .with_request_headers(vec!["range"])
        .with_response_certification(DefaultResponseCertification::response_header_exclusions(
            vec![],
        ))
        .build();
    let answer_to = |request: HttpRequest| {
        let response = release(&expression);
        let how = HttpCertification::full(&expression, &request, &response, None).unwrap();
        fault("/a", &theirs(response, how))
    };
    assert_eq!(answer_to(HttpRequest::get("/a").build()), None);
    assert_eq!(answer_to(HttpRequest::post("/a").build()), Some(Code::HashMismatch));
}

#[test]
fn a_wildcard_answers_only_where_nothing_fits_better() {
    let expression = DefaultCelBuilder::response_only_certification().build();
    let how = HttpCertification::response_only(&expression, &release(&expression), None).unwrap();
    let mut tree = HttpCertificationTree::default();
    let at = HttpCertificationPath::wildcard("/a/");
    tree.insert(&HttpCertificationTreeEntry::new(&at, how));
    for better in [HttpCertificationPath::exact("/a/b"), HttpCertificationPath::wildcard("/a/c")] {
        tree.insert(&HttpCertificationTreeEntry::new(better, HttpCertification::skip()));
    }
    let response = proven(release(&expression), &tree.as_hash_tree(), &at);
    assert_eq!(fault("/a/x/y", &response), None);
    assert_eq!(fault("/a/b", &response), Some(Code::HashMismatch));
    assert_eq!(fault("/a/c/d", &response), Some(Code::HashMismatch));
    assert_eq!(fault("/b", &response), Some(Code::UncertifiedPath));
}

#[test]
fn an_altered_answer_is_refused() {
    let other_body = Response { body: b"/b".to_vec().into(), ..ours("/a") };
    assert_eq!(fault("/a", &other_body), Some(Code::HashMismatch));
    assert_eq!(fault("/a", &Response { status_code: 404, ..ours("/a") }), Some(Code::HashMismatch));
    assert_eq!(fault("/a", &ours("/b")), Some(Code::UncertifiedPath));
    assert_eq!(fault("/a", &ours("/missing")), Some(Code::UncertifiedPath));
    assert_eq!(fault("/a", &edited(ours("/a"), "tree=:", "tree=:!")), Some(Code::InvalidResponse));
}

#[test]
fn an_answer_that_is_not_certified_in_version_2_is_refused() {
    assert_eq!(fault("/a", &Response::new(200, &[], "{}")), Some(Code::UncertifiedPath));
    assert_eq!(
        fault("/a", &edited(ours("/a"), "version=2", "version=1")),
        Some(Code::UncertifiedPath)
    );
    let skipped = release(DefaultCelBuilder::skip_certification());
    let skipped = theirs(skipped, HttpCertification::skip());
    assert_eq!(trust().check_response("/a", &skipped).unwrap_err().code, Code::UncertifiedPath);
}

#[test]
fn an_answer_counts_for_one_network_canister_and_time() {
    let fault = |trust: Trust| trust.check_response("/a", &ours("/a")).unwrap_err().code;
    let late = NOW_MS + FIVE_MINUTES_MS + 1;
    assert_eq!(fault(Trust { now_ms: late, ..trust() }), Code::InvalidCertificate);
    assert_eq!(fault(Trust { root_key: Key(2).der(), ..trust() }), Code::InvalidCertificate);
    assert_eq!(fault(Trust { canister: canister(6), ..trust() }), Code::CertifiedDataMismatch);
}

#[test]
fn an_oversized_or_malformed_answer_is_refused() {
    let fault = |response| trust().check_response("/a", &response).unwrap_err().code;
    let crowded = (0..128).fold(ours("/a"), |response, _| response.with_header("x", ""));
    assert_eq!(fault(crowded), Code::SizeLimit);
    assert_eq!(fault(ours("/a").with_header("x", &"x".repeat(2 << 20))), Code::SizeLimit);
    assert_eq!(fault(Response { body: vec![0; 4 << 20].into(), ..ours("/a") }), Code::SizeLimit);
    assert_eq!(fault(edited(ours("/a"), "[", &"[".repeat(5000))), Code::SizeLimit);
    assert_eq!(fault(edited(ours("/a"), "[", &"[".repeat(3000))), Code::UncertifiedPath);
    assert_eq!(fault(edited(ours("/a"), "[", "]é[")), Code::UncertifiedPath);
    assert_eq!(fault(Response { status_code: 7, ..ours("/a") }), Code::InvalidResponse);
}
