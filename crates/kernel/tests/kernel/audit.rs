//! What the audit log keeps of refusals.

use neutron_protocol::Code;
use serde_json::json;

use crate::{HOUR, actor::named, world::World};

#[test]
fn repeated_refusals_become_a_count_and_cannot_flood_the_log() {
    let mut world = World::new();
    let agent = world.holder(named("agent"));
    let before = world.rows().len();
    let names =
        std::iter::repeat_n("missing".to_owned(), 5).chain((0..40).map(|n| format!("missing{n}")));
    for name in names {
        assert_eq!(world.call_as(&agent, &name, json!({})), Err(Code::UnknownTool));
    }
    let counts =
        |world: &World| Vec::from_iter(world.rows().iter().rev().skip(before).map(|row| row.count));
    let expected = [vec![5], vec![1; 15], vec![25]].concat();
    assert_eq!(counts(&world), expected);

    // The hourly round writes the counts into the chain, and a new hour gets new rows.
    world.pass(HOUR);
    assert_eq!(world.call_as(&agent, "missing", json!({})), Err(Code::UnknownTool));
    assert_eq!(counts(&world), [expected, vec![1]].concat());
}
