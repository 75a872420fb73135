//! What an instance installs and grants.

use std::ops::Range;

use neutron_protocol::{
    Code, Digest,
    admin::Grant,
    install::{Chunk, Offer, Origin},
    limits::MIB,
};
use serde_json::json;

use crate::{
    app::{Draft, tool},
    refusal,
    world::World,
};

fn upload(world: &mut World, numbers: Range<u32>, dress: fn(Draft) -> Draft) -> Vec<Digest> {
    numbers.map(|number| world.upload(&dress(Draft::empty(&format!("app_{number}"))))).collect()
}

pub fn offer(world: &World, sha256: Digest, size: usize) {
    world.kernel.uploads.begin(Offer { sha256, size: size as u64, origin: Origin::File }).unwrap();
}

pub fn holds(world: &World, sha256: Digest) -> bool {
    let chunk = Chunk { sha256, index: 0, content: Vec::new().into() };
    refusal(world.kernel.uploads.accept(&chunk)) != Some(Code::NotFound)
}

#[test]
fn bytes_of_uploads() {
    let world = World::new();
    let [large, fitting, excess] = ["large", "fitting", "excess"].map(Digest::of);
    offer(&world, large, 128 * MIB - 1);
    offer(&world, fitting, 1);
    assert!(holds(&world, large));
    offer(&world, excess, 1);
    assert_eq!([large, fitting, excess].map(|it| holds(&world, it)), [false, true, true]);
}

#[test]
fn packages_in_one_install_and_apps_in_all() {
    let mut world = World::new();
    let packages = upload(&mut world, 0..65, |draft| draft);
    assert_eq!(refusal(world.review(&packages)), Some(Code::InvalidArguments));
    assert_eq!(refusal(world.review(&packages[..1])), Some(Code::NotFound));
    world.install_uploaded(&packages[1..]).unwrap();

    for numbers in [65..129, 129..193, 193..256] {
        let packages = upload(&mut world, numbers, |draft| draft);
        world.install_uploaded(&packages).unwrap();
    }
    assert_eq!(world.kernel.apps.list().len(), 256);
    assert_eq!(refusal(world.install(&Draft::empty("more"))), Some(Code::LimitReached));
}

#[test]
fn backgrounds() {
    let mut world = World::new();
    let packages = upload(&mut world, 0..33, |mut draft| {
        draft.files.insert("web/index.html".into(), Vec::new());
        draft.with("background", json!({"path": "index.html"}))
    });
    let of = |count| refusal(world.review(&packages[..count]));
    assert_eq!([32, 33].map(of), [None, Some(Code::LimitReached)]);
}

#[test]
fn grants_to_frames() {
    let world = World::new();
    let app = world.app("tally").id;
    let grant = |number| {
        let grant = Grant { app: app.clone(), tool: format!("tool_{number}") };
        refusal(world.kernel.apps.set_frame_grant(&app, grant, true))
    };
    (1..=256).for_each(|number| assert_eq!(grant(number), None));
    assert_eq!(grant(257), Some(Code::LimitReached));
}

#[test]
fn grants_to_a_backend() {
    let names = Vec::from_iter((0..256).map(|number| format!("tool_{number}")));
    let many = Draft::offering("many", names.iter().map(|name| tool(name, json!({}))));
    let world = World::with(&[Draft::notes(), many, Draft::offering("taker", [])]);
    let grant = |name: &str| refusal(world.kernel.apps.grant(&"taker".parse().unwrap(), name));
    names.iter().for_each(|name| assert_eq!(grant(name), None));
    assert_eq!(grant("notes_search"), Some(Code::LimitReached));
}
