//! Random links, one for each seed.

use std::panic;

use candid::Principal;
use neutron_protocol::{Digest, repository::Link};
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

fn for_each_seed(property: fn(&mut StdRng)) {
    for seed in 0..2000 {
        let outcome = panic::catch_unwind(|| property(&mut StdRng::seed_from_u64(seed)));
        assert!(outcome.is_ok(), "the property fails for seed {seed}");
    }
}

fn any_link(rng: &mut StdRng) -> Link {
    let rest = (0..rng.random_range(0..64)).map(|_| *b"az09_-".choose(rng).unwrap() as char);
    let manifest = format!("m{}", rest.collect::<String>()).parse().unwrap();
    let repo = Principal::from_slice(&rng.random::<[u8; 29]>()[rng.random_range(0..28)..]);
    Link { repo, manifest, digest: Digest(rng.random()) }
}

#[test]
fn a_written_link_reads_back_however_it_was_pasted() {
    for_each_seed(|rng| {
        let link = any_link(rng);
        let pages = ["https://example.com", "https://example.com:8443/é?a=b#", "http://[::1]/"];
        let url = link.append_to(pages.choose(rng).unwrap()).unwrap();
        let before = ["", " ", "\u{FEFF}", "\u{A0}"].choose(rng).unwrap();
        let after = ["", "\n", "\r\n", "\t"].choose(rng).unwrap();
        assert_eq!(Link::from_url(&format!("{before}{url}{after}"), true), Ok(link));
    });
}

#[test]
fn order_escapes_and_empty_pairs_change_nothing() {
    for_each_seed(|rng| {
        let link = any_link(rng);
        let fragment = link.fragment();
        let mut pairs: Vec<_> = fragment[1..].split('&').chain(["", ""]).collect();
        pairs.shuffle(rng);
        let escape = |c: char| match !"&=".contains(c) && rng.random_bool(0.3) {
            true => format!("%{:02x}", c as u8),
            false => c.to_string(),
        };
        let respelled: String = pairs.join("&").chars().map(escape).collect();
        assert_eq!(Link::from_internal_fragment(&format!("#?{respelled}")), Ok(link));
    });
}

#[test]
fn a_damaged_link_is_refused_or_read_as_exactly_what_it_says() {
    for_each_seed(|rng| {
        let mut damaged: Vec<char> = any_link(rng).fragment().chars().collect();
        for _ in 0..rng.random_range(1..4) {
            let at = rng.random_range(1..damaged.len());
            let stray = ['a', 'F', '7', '-', '=', '+', '#', '/', '\0', ' ', 'é', '🚀'].choose(rng);
            let (removed, added) = *[(0, 1), (1, 1), (1, 0)].choose(rng).unwrap();
            damaged.splice(at..at + removed, stray.copied().into_iter().take(added));
        }
        let damaged = String::from_iter(damaged);
        if let Ok(link) = Link::from_fragment(&damaged) {
            assert_eq!(link.fragment(), damaged);
        }
    });
}
