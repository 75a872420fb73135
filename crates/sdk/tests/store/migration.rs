//! One app in three formats: the second turned crowns into cents, and the third renamed a field.

use neutron_sdk::store::{self, Source};

use crate::*;

mod first {
    use neutron_sdk::{Result, app, record, store, tool};

    #[record(memory = 0, most = 1000)]
    pub struct Price {
        pub id: u64,
        #[words]
        pub name: String,
        #[index]
        pub crowns: u64,
    }

    /// Sets a price.
    #[tool(write)]
    fn set(id: u64, name: String, crowns: u64) -> Result<Price> {
        store::add(Price { id, name, crowns })
    }

    app!("prices", tools = [set], tables = [Price]);

    pub fn start() {
        start_for_test();
    }
}

mod third {
    use neutron_sdk::{app, record, store::Migration};

    #[record(memory = 0, most = 1000)]
    pub struct Price {
        pub id: u64,
        #[words]
        pub title: String,
        #[index]
        pub cents: u64,
    }

    #[derive(serde::Deserialize)]
    struct Second {
        id: u64,
        name: String,
        cents: u64,
    }

    app!(
        "prices",
        tools = [],
        tables = [Price],
        format = 3,
        migrations = [
            Migration::convert(2, |old: super::first::Price| Price {
                id: old.id,
                title: old.name,
                cents: old.crowns * 100
            }),
            Migration::convert(3, |Second { id, name, cents }| Price { id, title: name, cents }),
        ],
    );

    pub fn start() {
        start_for_test();
    }
}

#[test]
fn records_indexes_and_history_are_converted_in_steps() {
    first::start();
    (1..=250).for_each(|id| {
        _ = call("set", json!({"id": id, "name": format!("tea{id}"), "crowns": id % 5}))
    });
    call("set", json!({"id": 250, "name": "milk", "crowns": 9}));
    testing::set_format_before(1);
    third::start();
    let migrated = testing::contents();

    let fields = json!(testing::activity(row(251))[0].changes[0].fields);
    let expected = [("cents", "0", "900"), ("title", "tea250", "milk")];
    assert_eq!(
        fields,
        json!(
            expected.map(
                |(name, before, after)| json!({"name": name, "before": before, "after": after})
            )
        )
    );
    assert!(testing::undo(row(251), false)[0].is_undone);
    let found =
        Source::words("tea250").page(None, None, |it: third::Price| Some((it.id, it.cents)));
    assert_eq!(found.items, [(250, 0)]);

    let afresh = || {
        third::start();
        (1..250).for_each(|id| {
            store::put(&third::Price { id, title: format!("tea{id}"), cents: id % 5 * 100 })
        });
        store::put(&third::Price { id: 250, title: "milk".into(), cents: 900 });
        testing::contents()
    };
    assert_eq!(migrated, std::thread::spawn(afresh).join().unwrap());
}
