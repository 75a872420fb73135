//! Apps that depend on others' functions.

use neutron_protocol::Code;
use serde_json::json;

use crate::{app::Draft, refusal, world::World};

fn wanting(min_version: u64, function: &str) -> Draft {
    let counter = json!({"app": "tally", "min_version": min_version, "functions": [function]});
    Draft::empty("pages").with("dependencies", json!({"counter": counter}))
}

#[test]
fn dependencies_are_checked_at_install_upgrade_and_removal() {
    let mut world = World::with(&[]);
    let fault = |world: &mut World, draft: Draft| {
        let refusal = world.install(&draft).unwrap_err();
        assert_eq!(refusal.code, Code::Dependency, "{refusal}");
        refusal.message
    };
    assert!(fault(&mut world, wanting(100, "tally_add")).contains("tally"));
    let exposed = json!({"tally_add": {"type": "internal", "expose": "apps"}});
    world.install(&Draft::tally().with("func", exposed)).unwrap();
    assert!(fault(&mut world, wanting(200, "tally_add")).contains("0.2.0"));
    assert!(fault(&mut world, wanting(100, "tally_reset")).contains("tally_reset"));

    world.install(&wanting(100, "tally_add")).unwrap();
    assert!(fault(&mut world, Draft::tally().version(101)).contains("pages"));
    assert_eq!(
        ["tally", "pages", "tally", "tally"].map(|app| refusal(world.remove(app))),
        [Some(Code::Dependency), None, None, Some(Code::NotFound)]
    );
}
