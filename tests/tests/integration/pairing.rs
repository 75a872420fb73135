//! One-time links that make a browser a person's device.

use candid::Principal;
use neutron_protocol::{Refusal, people::Pairing};
use neutron_tests::instance::Instance;

use crate::{HOUR, person};

#[test]
fn a_link_pairs_one_browser_within_an_hour_while_its_maker_is_an_owner() {
    let instance = Instance::start();
    let code_from = |owner| {
        let Pairing { link, .. } = instance.update(owner, "pair_begin", ()).unwrap();
        link.split_once("/#pair=").unwrap().1.to_owned()
    };
    let submit = |browser, code: &str| {
        let code = candid::encode_one(code).unwrap();
        instance.pic.submit_call(instance.kernel, browser, "pair_claim", code)
    };
    let pairs = |message| {
        let reply = instance.pic.await_call(message).unwrap();
        candid::decode_one::<Result<(), Refusal>>(&reply).unwrap().is_ok()
    };
    let is_turned_away = |code: &str| {
        submit(person(9), code).is_err_and(|no| no.reject_message.contains("neutron pair"))
    };

    let code = code_from(instance.owner);
    assert!(is_turned_away("guess"));
    assert!(!pairs(submit(Principal::anonymous(), &code).unwrap()));
    let race = [1, 2].map(|number| submit(person(number), &code).unwrap());
    assert_eq!(race.map(pairs), [true, false]);
    assert!(is_turned_away(&code));
    assert!(!format!("{:?}", instance.rows()).contains(&code));

    let (orphaned, late) = (code_from(person(1)), code_from(instance.owner));
    instance.admin::<()>("owner_remove", (person(1),)).unwrap();
    assert!(is_turned_away(&orphaned));
    instance.pass(HOUR);
    assert!(is_turned_away(&late));
    let owners: Vec<Principal> = instance.query(instance.owner, "owner_list", ()).unwrap();
    assert_eq!(owners, [instance.owner]);
}
