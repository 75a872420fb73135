//! A subnet's keys, and a gateway's verdict.

use candid::Principal;
use ic_certification::{Certificate, Delegation, HashTree, fork, labeled, leaf};
use ic_http_certification::{HttpRequest, HttpResponse};
use ic_response_verification::{ResponseVerificationError, verify_request_response_pair};
use ic_verify_bls_signature::PrivateKey;
use neutron_certified::Trust;
use neutron_protocol::http::{Request, Response};

pub const NOW_MS: u64 = 1_800_000_000_000;
pub const FIVE_MINUTES_MS: u64 = 300_000;
pub const CANISTER: Principal = canister(5);
pub const ROOT: Key = Key(1);

pub const fn canister(number: u8) -> Principal {
    Principal::from_slice(&[0, 0, 0, 0, 0, 0, 0, number, 1, 1])
}

pub struct Key(pub u8);

impl Key {
    fn private(&self) -> PrivateKey {
        PrivateKey::deserialize(&[self.0; 32]).unwrap()
    }

    pub fn der(&self) -> Vec<u8> {
        let prefix = b"\x30\x81\x82\x30\x1d\
            \x06\x0d\x2b\x06\x01\x04\x01\x82\xdc\x7c\x05\x03\x01\x02\x01\
            \x06\x0c\x2b\x06\x01\x04\x01\x82\xdc\x7c\x05\x03\x02\x01\x03\x61\x00";
        [&prefix[..], &self.private().public_key().serialize()].concat()
    }

    pub fn sign(&self, tree: HashTree, delegation: Option<Delegation>) -> Vec<u8> {
        let message = [b"\x0dic-state-root", &tree.digest()[..]].concat();
        let signature = self.private().sign(&message).serialize().to_vec();
        cbor(&Certificate { tree, signature, delegation })
    }
}

/// With the self-describe tag, as the network writes it.
pub fn cbor(value: &impl serde::Serialize) -> Vec<u8> {
    [vec![0xd9, 0xd9, 0xf7], serde_cbor::to_vec(value).unwrap()].concat()
}

pub fn state(canister: Principal, certified_data: [u8; 32], time_ms: u64) -> HashTree {
    let mut time = Vec::new();
    leb128::write::unsigned(&mut time, time_ms * 1_000_000).unwrap();
    let data = labeled(canister.as_slice(), labeled("certified_data", leaf(certified_data)));
    fork(labeled("canister", data), labeled("time", leaf(time)))
}

pub fn certificate(certified_data: [u8; 32]) -> Vec<u8> {
    ROOT.sign(state(CANISTER, certified_data, NOW_MS), None)
}

pub fn trust() -> Trust {
    Trust { canister: CANISTER, root_key: ROOT.der(), now_ms: NOW_MS }
}

pub fn request(method: &str, url: &str, headers: &[(&str, &str)]) -> Request {
    let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Request { method: method.into(), url: url.into(), headers, body: Default::default() }
}

pub fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    let header = response.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    header.map(|(_, value)| value.as_str())
}

/// The response that a gateway would pass on.
pub fn verify(
    request: &Request,
    response: &Response,
) -> Result<Response, ResponseVerificationError> {
    Ok(verify_unless_waived(request, response)?.expect("certification is not skipped"))
}

pub fn verify_unless_waived(
    request: &Request,
    response: &Response,
) -> Result<Option<Response>, ResponseVerificationError> {
    let asked = HttpRequest::builder()
        .with_method(request.method.parse().unwrap())
        .with_url(&request.url)
        .with_headers(request.headers.clone())
        .with_body(request.body.to_vec());
    let answered = HttpResponse::builder()
        .with_status_code(response.status_code.try_into().unwrap())
        .with_headers(response.headers.clone())
        .with_body(response.body.to_vec());
    let ns = |ms| u128::from(ms) * 1_000_000;
    let verified = verify_request_response_pair(
        asked.build(),
        answered.build(),
        CANISTER.as_slice(),
        ns(NOW_MS),
        ns(FIVE_MINUTES_MS),
        &ROOT.der(),
        2,
    )?;
    Ok(verified.response.map(|verified| {
        let head = Response::new(verified.status_code.unwrap(), &[], verified.body);
        Response { headers: verified.headers, ..head }
    }))
}
