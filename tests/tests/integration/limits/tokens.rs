//! The most tokens and the largest pages of the log, which must fit the platform's limits.

use neutron_protocol::{
    Code,
    admin::{MintRequest, Minted},
    audit::{RowPage, RowQuery},
};
use neutron_tests::{TRILLION, instance::Instance};
use serde_bytes::ByteBuf;

use super::refusal;

#[test]
fn tokens_and_a_page_of_their_audit() {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, 10 * TRILLION);
    let mint = |number: u16| {
        let principal = Some(candid::Principal::self_authenticating(number.to_le_bytes()));
        let request = MintRequest { name: format!("t{number}"), principal, ..Default::default() };
        refusal(instance.admin::<Minted>("token_mint", (request,)))
    };
    (1..=2000).for_each(|number| assert_eq!(mint(number), None));
    assert_eq!(mint(2001), Some(Code::LimitReached));

    let rows = |limit| {
        let query = RowQuery { limit: Some(limit), ..RowQuery::default() };
        instance.query::<RowPage>(instance.owner, "audit_rows", (query,)).unwrap().rows.len()
    };
    assert_eq!([1000, 1001].map(rows), [1000, 1000]);
    let entries = instance.query::<Vec<ByteBuf>>(instance.owner, "audit_entries", (0_u64,));
    assert_eq!(entries.unwrap().len(), 2000);
}
