//! Who may reach an instance, and from where.

use neutron_protocol::{Code, admin::Configuration};

use crate::{
    actor::named,
    person, refusal,
    world::{World, owner},
};

pub fn pairing_link(world: &mut World) -> String {
    world.run(async |it| it.access.begin_pairing(&owner(it)).await).unwrap().link
}

pub fn is_open(world: &World, link: &str) -> bool {
    let code = candid::encode_one(link.split_once("#pair=").unwrap().1).unwrap();
    world.kernel.screen_ingress(person(1), "pair_claim", &code).is_ok()
}

#[test]
fn owners() {
    let world = World::new();
    let add = |number| refusal(world.kernel.access.add_owner(person(number)));
    (2..=64).for_each(|number| assert_eq!(add(number), None));
    assert_eq!(add(65), Some(Code::LimitReached));
}

#[test]
fn a_tokens_name() {
    let mut world = World::new();
    let mint = |length| refusal(world.try_mint(named(&"a".repeat(length))));
    assert_eq!([64, 65].map(mint), [None, Some(Code::InvalidArguments)]);
}

#[test]
fn origins_and_gateways() {
    let mut world = World::new();
    let list = |count| Some(Vec::from_iter((0..count).map(|n| format!("https://h{n}.example"))));
    let origins = |n| Configuration { allowed_origins: list(n), ..Configuration::default() };
    let gateways = |n| Configuration { gateways: list(n), ..Configuration::default() };
    let mut configure = |new| refusal(world.run(async |it| it.configure(new).await));
    for edge in [[32, 33].map(origins), [32, 33].map(gateways)] {
        assert_eq!(edge.map(&mut configure), [None, Some(Code::InvalidArguments)]);
    }
}

#[test]
fn pairing_links() {
    let mut world = World::new();
    let links = [(); 17].map(|()| pairing_link(&mut world));
    assert_eq!([is_open(&world, &links[0]), is_open(&world, &links[1])], [false, true]);
}
