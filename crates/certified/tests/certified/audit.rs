use neutron_certified::{audit, certified_data, proves_audit_head};

use crate::network::*;

#[test]
fn a_witness_proves_one_head_of_one_canister() {
    let signed = certificate(certified_data(audit::root_hash(b"head"), [7; 32]));
    let proves = |canister: candid::Principal, witnessed: &[u8], head: &[u8]| {
        proves_audit_head(&signed, canister.as_slice(), &audit::witness(witnessed, [7; 32]), head)
    };
    assert!(proves(CANISTER, b"head", b"head"));
    assert!(!proves(CANISTER, b"head", b"other"));
    assert!(!proves(CANISTER, b"other", b"other"));
    assert!(!proves(canister(6), b"head", b"head"));
}
