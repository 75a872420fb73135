//! What `Trust` makes of one certificate and one witness.

use ic_certification::{Delegation, HashTree, fork, labeled, leaf, pruned};
use neutron_certified::Trust;
use neutron_protocol::{Code, Digest};

use crate::network::*;

const SUBNET: Key = Key(2);

fn assets() -> HashTree {
    labeled("http_assets", fork(labeled("/a", leaf([1; 32])), labeled("/c", leaf([3; 31]))))
}

fn look_up(path: &str, certificate: &[u8], witness: &[u8]) -> Result<Option<Digest>, Code> {
    trust().resource_digest(path, certificate, witness).map_err(|refusal| refusal.code)
}

fn fault(certificate: &[u8]) -> Option<Code> {
    look_up("/a", certificate, &cbor(&assets())).err()
}

fn delegated(grant: Vec<u8>) -> Vec<u8> {
    let delegation = Delegation { subnet_id: b"subnet".to_vec(), certificate: grant };
    SUBNET.sign(state(CANISTER, assets().digest(), NOW_MS), Some(delegation))
}

fn ranges(low: u8, high: u8) -> HashTree {
    leaf(cbor(&[(canister(low), canister(high))]))
}

fn grant_with_shards(shards: HashTree) -> HashTree {
    let key = labeled("subnet", labeled("subnet", labeled("public_key", leaf(SUBNET.der()))));
    fork(labeled("canister_ranges", labeled("subnet", shards)), key)
}

fn grant_with_leaf(ranges: HashTree) -> HashTree {
    let facts = fork(labeled("canister_ranges", ranges), labeled("public_key", leaf(SUBNET.der())));
    labeled("subnet", labeled("subnet", facts))
}

#[test]
fn a_witness_proves_a_digest_or_an_absence() {
    let (signed, witness) = (certificate(assets().digest()), cbor(&assets()));
    assert_eq!(look_up("/a", &signed, &witness), Ok(Some(Digest([1; 32]))));
    assert_eq!(look_up("/b", &signed, &witness), Ok(None));
    assert_eq!(look_up("/b", &signed, &serde_cbor::to_vec(&assets()).unwrap()), Ok(None));
    assert_eq!(look_up("/c", &signed, &witness), Err(Code::InvalidWitness));
}

#[test]
fn each_check_has_its_code_and_comes_in_order() {
    let signed = certificate(assets().digest());
    let fault =
        |certificate: &[u8], witness: &[u8]| look_up("/a", certificate, witness).unwrap_err();
    assert_eq!(fault(&vec![0; (64 << 10) + 1], b""), Code::SizeLimit);
    assert_eq!(fault(b"", &vec![0; (1 << 20) + 1]), Code::SizeLimit);
    assert_eq!(fault(&vec![0; 64 << 10], b""), Code::InvalidCertificate);
    assert_eq!(fault(&signed, &vec![0; 1 << 20]), Code::InvalidWitness);
    assert_eq!(fault(&signed, &cbor(&pruned([0; 32]))), Code::CertifiedDataMismatch);
    assert_eq!(fault(&signed, &cbor(&pruned(assets().digest()))), Code::UncertifiedPath);
}

#[test]
fn a_certificate_is_good_for_five_minutes_either_way() {
    let dated = |time| fault(&ROOT.sign(state(CANISTER, assets().digest(), time), None));
    assert_eq!(dated(NOW_MS - FIVE_MINUTES_MS), None);
    assert_eq!(dated(NOW_MS + FIVE_MINUTES_MS), None);
    assert_eq!(dated(NOW_MS - FIVE_MINUTES_MS - 1), Some(Code::InvalidCertificate));
    assert_eq!(dated(NOW_MS + FIVE_MINUTES_MS + 1), Some(Code::InvalidCertificate));
}

#[test]
fn another_key_or_canister_does_not_count() {
    let of = |canister| state(canister, assets().digest(), NOW_MS);
    assert_eq!(fault(&SUBNET.sign(of(CANISTER), None)), Some(Code::InvalidCertificate));
    assert_eq!(fault(&ROOT.sign(of(canister(6)), None)), Some(Code::CertifiedDataMismatch));
}

#[test]
fn a_delegation_must_come_from_the_root_and_cover_the_canister() {
    let shard = |ranges| labeled("first", ranges);
    let granted = |grant| fault(&delegated(ROOT.sign(grant, None)));
    assert_eq!(granted(grant_with_leaf(ranges(0, 5))), None);
    assert_eq!(granted(grant_with_shards(shard(ranges(5, 9)))), None);
    for grant in [
        grant_with_leaf(ranges(0, 4)),
        grant_with_shards(shard(ranges(6, 9))),
        grant_with_shards(pruned(shard(ranges(6, 9)).digest())),
    ] {
        assert_eq!(granted(grant), Some(Code::InvalidCertificate));
    }
    let self_made = delegated(SUBNET.sign(grant_with_leaf(ranges(0, 9)), None));
    assert_eq!(fault(&self_made), Some(Code::InvalidCertificate));
}

#[test]
fn cbor_made_to_exhaust_a_parser_is_refused() {
    let nested = b"\x83\x02\x40".repeat(20_000);
    let tags = vec![0xc0; 60_000];
    let nulls = [vec![0x99, 0xea, 0x60], vec![0xf6; 60_000]].concat();
    let vast_map = [vec![0xbb], vec![0xff; 8]].concat();
    for bytes in [nested, tags, nulls, vast_map] {
        let as_witness = look_up("/a", &certificate([0; 32]), &bytes);
        assert_eq!(as_witness, Err(Code::InvalidWitness));
        assert_eq!(fault(&bytes), Some(Code::InvalidCertificate));
        assert_eq!(fault(&delegated(bytes)), Some(Code::InvalidCertificate));
    }
}

#[test]
fn bad_settings_are_named() {
    for path in ["", "a", "/a?b", "/a#b", "/a\0"] {
        assert_eq!(look_up(path, b"", b""), Err(Code::InvalidConfiguration));
    }
    let keyless = Trust { root_key: Vec::new(), ..trust() }.resource_digest("/a", b"", b"");
    assert_eq!(keyless.unwrap_err().code, Code::InvalidConfiguration);
}
