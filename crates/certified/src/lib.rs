//! A canister has 32 bytes of certified data, so all that it certifies shares one tree:
//!
//! ```text
//! audit      the audit log's head
//! http_expr  HTTP responses
//! ```

use ic_certification::{Certificate, HashTree, LookupResult, fork, labeled, leaf, pruned};
use ic_http_certification::{
    CERTIFICATE_EXPRESSION_HEADER_NAME, DefaultCelBuilder, DefaultResponseCertification,
    HttpCertification, HttpCertificationPath, HttpCertificationTree, HttpCertificationTreeEntry,
    HttpResponse, utils::add_v2_certificate_header,
};

const AUDIT: &str = "audit";

#[derive(Default)]
pub struct CertifiedTree {
    audit_head: Vec<u8>,
    http: HttpCertificationTree,
}

impl CertifiedTree {
    /// What the canister sets as its certified data after any change.
    pub fn root_hash(&self) -> [u8; 32] {
        self.audit_proof().digest()
    }

    pub fn set_audit_head(&mut self, head: Vec<u8>) {
        self.audit_head = head;
    }

    /// The CBOR witness that [`proves_audit_head`] checks.
    pub fn audit_witness(&self) -> Vec<u8> {
        serde_cbor::to_vec(&self.audit_proof()).expect("a hash tree always encodes")
    }

    /// Certifies `response`, headers and all, as an answer to any request, and returns it with the
    /// header that says so. A dishonest node can give it in place of any other answer, so this
    /// suits refusals and little else.
    pub fn certify_for_any_request(
        &mut self,
        mut response: HttpResponse<'static>,
    ) -> HttpResponse<'static> {
        let every_header = DefaultResponseCertification::response_header_exclusions(vec![]);
        let expression = DefaultCelBuilder::response_only_certification()
            .with_response_certification(every_header)
            .build();
        response.add_header((CERTIFICATE_EXPRESSION_HEADER_NAME.into(), expression.to_string()));
        let certification = HttpCertification::response_only(&expression, &response, None)
            .expect("the expression header was just added");
        self.http.insert(&HttpCertificationTreeEntry::new(any_path(), certification));
        response
    }

    /// Attaches the proof to a response from [`CertifiedTree::certify_for_any_request`].
    pub fn prove(&self, certificate: &[u8], response: &mut HttpResponse<'_>) {
        // The whole HTTP tree is a few hashes, and proves for every path that nothing fits better.
        let witness = fork(pruned(self.audit_tree().digest()), self.http.as_hash_tree());
        add_v2_certificate_header(certificate, response, &witness, &any_path().to_expr_path());
    }

    fn audit_tree(&self) -> HashTree {
        labeled(AUDIT, leaf(self.audit_head.clone()))
    }

    fn audit_proof(&self) -> HashTree {
        fork(self.audit_tree(), pruned(self.http.root_hash()))
    }
}

fn any_path() -> HttpCertificationPath<'static> {
    HttpCertificationPath::wildcard("")
}

/// Whether `witness` ties `head` to the certified data of `canister` in `certificate`. The
/// certificate's signature and age are the caller's to check.
pub fn proves_audit_head(certificate: &[u8], canister: &[u8], witness: &[u8], head: &[u8]) -> bool {
    let certificate = serde_cbor::from_slice::<Certificate>(certificate);
    let (Ok(certificate), Ok(witness)) = (certificate, serde_cbor::from_slice::<HashTree>(witness))
    else {
        return false;
    };
    let certified_data = certificate.tree.lookup_path([b"canister", canister, b"certified_data"]);
    certified_data == LookupResult::Found(&witness.digest())
        && witness.lookup_path([AUDIT]) == LookupResult::Found(head)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn certificate(canister: &[u8], data: [u8; 32]) -> Vec<u8> {
        let tree = labeled("canister", labeled(canister, labeled("certified_data", leaf(data))));
        serde_cbor::to_vec(&Certificate { tree, signature: vec![], delegation: None }).unwrap()
    }

    #[test]
    fn a_witness_proves_one_head_of_one_canister() {
        let mut tree = CertifiedTree::default();
        tree.set_audit_head(b"head".to_vec());
        let (signed, witness) = (certificate(b"kernel", tree.root_hash()), tree.audit_witness());
        assert!(proves_audit_head(&signed, b"kernel", &witness, b"head"));
        assert!(!proves_audit_head(&signed, b"kernel", &witness, b"other"));
        assert!(!proves_audit_head(&signed, b"other", &witness, b"head"));

        tree.set_audit_head(b"other".to_vec());
        assert!(!proves_audit_head(&signed, b"kernel", &tree.audit_witness(), b"other"));
    }
}
