use neutron_sdk::store::{self, Cursor, Limit, Source};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::shop::{Order, start};

fn put(id: u64, text: String) {
    store::put(&Order { id, customer: 1, text, is_paid: false });
}

fn found(query: &str, backwards: bool, limit: u16) -> Vec<u64> {
    let (mut ids, mut cursor) = (Vec::new(), None);
    loop {
        let source = Source::words(query);
        let source = if backwards { source.newest_first() } else { source };
        let page = source.page(cursor, Some(Limit(limit)), |it: Order| Some(it.id));
        ids.extend(page.items);
        let Some(next) = page.next else { return ids };
        cursor = Some(Cursor(next));
    }
}

#[test]
fn words_are_found_by_their_start_in_any_case_composition_and_script() {
    start();
    let texts = [
        "CAFÉ au lait",
        "cafe\u{301}s",
        "cafe",
        "東京都のtower",
        "京東",
        "ΟΔΟΣΤΡΩΜΑ",
        "ada@example.com",
        "C++",
    ];
    (1..).zip(texts).for_each(|(id, text)| put(id, text.into()));
    for (query, ids) in [
        ("café", &[1, 2][..]),
        ("CAFE\u{301} LAI", &[1]),
        ("cafe", &[3]),
        ("afé", &[]),
        ("京", &[4, 5]),
        ("東京", &[4]),
        ("tow", &[4]),
        ("ΟΔΟΣ", &[6]),
        ("ada@ex", &[7]),
        ("example@ada", &[]),
        ("++", &[8]),
        (" ", &[1, 2, 3, 4, 5, 6, 7, 8]),
    ] {
        assert_eq!(found(query, false, 1), ids, "{query}");
    }
}

#[test]
fn the_index_finds_what_a_scan_finds() {
    start();
    let mut rng = StdRng::seed_from_u64(0);
    let common = ["tea", "Teapot", "milk", "internationalisation", "internationalisers"];
    for _ in 0..1500 {
        let id = rng.random_range(1..=1000);
        let words = Vec::from_iter(common.sample(&mut rng, 3).copied()).join(" ");
        match rng.random_bool(0.9) {
            true => put(id, format!("{words}, n{}", rng.random_range(0..200))),
            false => _ = store::remove::<Order>(&id),
        }
    }
    let orders = store::all::<Order>();
    let scan = |query: &str| {
        let has =
            |it: &Order, term| it.text.to_lowercase().split(' ').any(|word| word.starts_with(term));
        let matches = orders.iter().filter(|it| query.split(' ').all(|term| has(it, term)));
        Vec::from_iter(matches.map(|it| it.id))
    };
    // These are too common to be read whole, and the last begins too many words to follow each.
    assert!(["teap", "tea", "internationalisa", "n"].iter().all(|term| scan(term).len() > 300));
    for query in
        ["teap", "tea", "internationalisa", "n", "n1", "n17 milk", "n milk teap", "tea rye"]
    {
        let mut expected = scan(query);
        assert_eq!(found(query, false, 97), expected, "{query}");
        expected.reverse();
        assert_eq!(found(query, true, 97), expected, "{query}, backwards");
    }
}
