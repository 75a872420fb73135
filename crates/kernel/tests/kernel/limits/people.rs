//! Who may reach an instance, and from where.

use neutron_protocol::{
    Code,
    admin::{Configuration, MintRequest},
    people::Role,
};

use crate::{
    actor::named,
    person, refusal,
    world::{World, owner},
};

pub fn pairing_link(world: &mut World) -> String {
    world.run(async |it| it.access.begin_pairing(&owner(it), None).await).unwrap().link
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
fn a_persons_name_devices_and_tokens() {
    let mut world = World::new();
    let mut invite = |length| refusal(world.invite(&"a".repeat(length), Role::Member, &[]));
    assert_eq!([64, 65].map(&mut invite), [None, Some(Code::InvalidArguments)]);

    let mia = world.colleague("Mia", Role::Member, &["tally"]);
    let (herself, id) = (world.identity(&mia), world.id_of(&mia));
    let add = |number| refusal(world.kernel.access.put_device(&herself, id, person(number), "Key"));
    (2..=64).for_each(|number| assert_eq!(add(number), None));
    assert_eq!(add(65), Some(Code::LimitReached));

    let mut mint = |number: u32| world.mint_as(&mia, named(&format!("t{number}"))).err();
    (1..=24).for_each(|number| assert_eq!(mint(number), None));
    assert_eq!(mint(25), Some(Code::LimitReached));
}

#[test]
fn a_tokens_patterns() {
    let mut world = World::new();
    let mut mint = |count, length| {
        let tools = Some(vec!["*".repeat(length); count]);
        refusal(world.try_mint(MintRequest { tools, ..named(&format!("t{count}-{length}")) }))
    };
    let too_much = Some(Code::InvalidArguments);
    assert_eq!(
        [mint(32, 128), mint(33, 1), mint(1, 129), mint(0, 1)],
        [None, too_much, too_much, too_much]
    );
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
