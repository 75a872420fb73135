//! The largest installs, which must fit the platform's limits on a message.

use neutron_protocol::{Code, install::Origin};
use neutron_tests::{draft::Draft, instance::Instance};

use super::refusal;

#[test]
fn packages_in_one_install() {
    let drafts = Vec::from_iter((0..64).map(|number| Draft::empty(&format!("app_{number}"))));
    let installed = Instance::start().install_together(&Vec::from_iter(&drafts));
    assert_eq!(installed.unwrap().len(), 64);
}

#[test]
fn files_served_from_one_install() {
    let instance = Instance::start();
    let serving = |count| {
        // The manifest is served too.
        let add = |draft: Draft, number| draft.file(&format!("web/{number}"), "");
        let draft = (1..count).fold(Draft::empty("pages"), add);
        refusal(instance.review(&draft.archive(), Origin::File))
    };
    assert_eq!([4096, 4097].map(serving), [None, Some(Code::LimitReached)]);
}
