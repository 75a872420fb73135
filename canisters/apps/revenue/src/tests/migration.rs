//! Data of format 2.

use neutron_sdk::{
    memory::{self, StableBTreeMap, Stored},
    store::Record,
};

use super::*;
use crate::domain::{campaign::Campaign, money::Cost, person::Person};

fn stored<T: Record>(record: Value) {
    let record: T = serde_json::from_value(record).unwrap();
    StableBTreeMap::init(memory::open(T::MEMORY)).insert(record.key(), Stored(record));
}

#[test]
fn its_people_become_searchable_and_its_costs_belong_to_their_campaign() {
    for (id, number) in [("c", 1), ("d", 2)] {
        stored::<Campaign>(json!({"id": id, "number": number, "name": id, "status": "draft",
            "setup": {"review_policy": "every_letter", "identity_pool": []}}));
    }
    stored::<Cost>(
        json!({"id": 1, "vendor": "v", "campaign": "d", "cents": 5, "currency": "EUR", "at_ms": 0}),
    );
    // More than a page looks at, and than many steps take.
    for n in 1..=2500 {
        stored::<Person>(
            json!({"id": 10_000_000 + n, "campaign": "c", "email": format!("p{n}@a.example"),
            "company": "Acme", "state": "FOUND", "verdict": "UNKNOWN", "batch": 1, "touches": 0,
            "enrolled": false, "steps_sent": 0}),
        );
    }
    testing::set_format_before(2);
    crate::start_for_test();

    let page = ok("people.list", json!({"campaign": "c", "q": "acm P2500"}));
    assert_eq!(json!([page["people"][0]["id"], page["next"]]), json!([10_002_500, null]));
    refused(&agent(), "campaigns.delete", json!({"id": "d"}), Code::Conflict, "still has costs");
}
