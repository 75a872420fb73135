//! Response verification, version 2: what stands in the tree for a path and for a response.

use ic_certification::{Hash, HashTree, leaf, leaf_hash};
use ic_http_certification::{
    CERTIFICATE_EXPRESSION_HEADER_NAME, CERTIFICATE_HEADER_NAME, DefaultCelBuilder,
    DefaultFullCelExpression, DefaultResponseCertification, DefaultResponseOnlyCelExpression,
    HttpCertificationPath, HttpResponse, StatusCode, response_hash,
    utils::{
        build_v2_certificate_header_value, cbor_encode_to_base64, more_specific_wildcards_for,
    },
};
use neutron_protocol::{Digest, http::Response};

use crate::{
    site::Exception,
    tree::{Label, Tree},
};

/// Where the answers for `path` alone are.
pub fn exact(path: &str) -> Vec<Label> {
    labels(HttpCertificationPath::exact(path))
}

/// Where the answers for every path without any of its own are.
pub fn fallback() -> Vec<Label> {
    labels(HttpCertificationPath::wildcard(""))
}

/// Every place that could answer for `path`, best first. Only the first that exists counts.
pub fn places(path: &str) -> Vec<Vec<Label>> {
    let (exact, fallback) = (exact(path), fallback());
    let wildcards = more_specific_wildcards_for(&exact, &fallback);
    let wildcards = wildcards.into_iter().map(|wildcard| [&exact[..1], &wildcard].concat());
    [exact.clone()].into_iter().chain(wildcards).chain([fallback]).collect()
}

fn labels(path: HttpCertificationPath<'_>) -> Vec<Label> {
    path.to_expr_path().into_iter().map(String::into_bytes).collect()
}

/// A response, named by the labels that certify it.
#[derive(Clone)]
pub struct Answer {
    expression: String,
    labels: Vec<Label>,
}

impl Answer {
    pub fn of(response: &Response) -> Self {
        Self::with_body(response, Digest::of(&response.body), None)
    }

    /// The status and headers of `head`, with a body that need not be at hand. It verifies for
    /// any request, unless `only` names one.
    pub fn with_body(head: &Response, body: Digest, only: Option<&Exception>) -> Self {
        // Headers are listed so that the proof outlives those that a gateway adds. A gateway reads
        // `content-range` before it drops unlisted headers, so even its absence is certified.
        let names = head.headers.iter().map(|(name, _)| name.as_str());
        let names = names.filter(|name| *name != "content-range").chain(["content-range"]);
        let covered =
            DefaultResponseCertification::certified_response_headers(Vec::from_iter(names));
        let (expression, request) = match only {
            None => {
                let response = covered.clone();
                (DefaultResponseOnlyCelExpression { response }.to_string(), Label::new())
            }
            Some(only) => {
                let (request, response) = (only.certification(), covered.clone());
                let expression = DefaultFullCelExpression { request, response };
                (expression.to_string(), only.request_hash().into())
            }
        };
        let mut response = HttpResponse::builder()
            .with_status_code(StatusCode::from_u16(head.status_code).expect("a valid status"))
            .with_headers(head.headers.clone())
            .build();
        response.add_header((CERTIFICATE_EXPRESSION_HEADER_NAME.into(), expression.clone()));
        let response = response_hash(&response, &covered, Some(body.0));
        let labels = vec![Digest::of(&expression).0.into(), request, response.into()];
        Self { labels, expression }
    }

    /// Says that the response is not certified.
    pub fn any() -> Self {
        let expression = DefaultCelBuilder::skip_certification().to_string();
        Self { labels: vec![Digest::of(&expression).0.into()], expression }
    }

    /// Adds the headers that let `response` verify. `witness` shows this answer at `place`.
    pub fn prove(
        &self,
        response: Response,
        certificate: &[u8],
        witness: &HashTree,
        place: &[Label],
    ) -> Response {
        let place = Vec::from_iter(place.iter().map(|label| String::from_utf8_lossy(label)));
        let proof =
            build_v2_certificate_header_value(certificate, witness, &cbor_encode_to_base64(&place));
        response
            .with_header(CERTIFICATE_EXPRESSION_HEADER_NAME, &self.expression)
            .with_header(CERTIFICATE_HEADER_NAME, &proof)
    }
}

/// The answers at one place. A node is free to give any of them.
pub struct Answers(Tree);

impl Answers {
    pub fn root_hash(&self) -> Hash {
        self.0.root_hash()
    }

    pub fn witness(&self, answer: &Answer) -> HashTree {
        self.0.witness(&answer.labels, leaf([]))
    }
}

impl FromIterator<Answer> for Answers {
    fn from_iter<I: IntoIterator<Item = Answer>>(answers: I) -> Self {
        let (mut tree, end) = (Tree::default(), leaf_hash(&[]));
        answers.into_iter().for_each(|answer| tree.insert(&answer.labels, end));
        Self(tree)
    }
}
