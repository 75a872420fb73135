use std::{cell::Cell, future::ready};

use candid::Nat;
use futures::executor::block_on;
use ic_certification::{HashTree, labeled, leaf};
use neutron_certified::{
    Trust,
    reader::{ReadLimits, Resource, read},
};
use neutron_protocol::{
    Code, Digest, Refusal,
    repository::{Asset, Reply},
};

use crate::network::*;

const SMALL: ReadLimits = ReadLimits { chunks: 3, chunk_bytes: 4, total_bytes: 8 };

fn tree(path: &str, digest: &[u8]) -> HashTree {
    labeled("http_assets", labeled(path, leaf(digest)))
}

fn reply(tree: HashTree, asset: Option<Asset>) -> Reply {
    Reply { certificate: certificate(tree.digest()).into(), witness: cbor(&tree).into(), asset }
}

fn asset(content: &str, chunks: impl Into<Nat>) -> Option<Asset> {
    Some(Asset { content: content.as_bytes().to_vec().into(), chunks: chunks.into() })
}

/// What an honest repository replies for `/a`, cut in this way.
fn replies(chunks: &[&str]) -> Vec<Reply> {
    let tree = tree("/a", &Digest::of(chunks.concat()).0);
    chunks.iter().map(|chunk| reply(tree.clone(), asset(chunk, chunks.len()))).collect()
}

fn absence() -> Reply {
    reply(tree("/b", &[0; 32]), None)
}

fn outcome(replies: &[Reply]) -> Result<Option<Resource>, Code> {
    let fetch = async |index| Ok::<_, Refusal>(replies[index as usize].clone());
    block_on(read(trust, "/a", SMALL, fetch)).map_err(|refusal| refusal.code)
}

/// The fault in a read of two chunks, after `change`.
fn fault(change: impl Fn(&mut [Reply])) -> Code {
    let mut replies = replies(&["ab", "cd"]);
    change(&mut replies);
    outcome(&replies).unwrap_err()
}

#[test]
fn any_cut_within_the_limits_is_joined() {
    for chunks in [&[""][..], &["abcd", "efgh"], &["a", "", "bcd"]] {
        assert_eq!(outcome(&replies(chunks)).unwrap().unwrap().content, chunks.concat().as_bytes());
    }
}

#[test]
fn a_proven_absence_is_no_error() {
    assert_eq!(outcome(&[absence()]), Ok(None));
}

#[test]
fn every_reply_is_checked() {
    for at in 0..2 {
        assert_eq!(fault(|it| it[at].witness.resize(2 << 20, 0)), Code::SizeLimit);
        assert_eq!(
            fault(|it| *it[at].certificate.last_mut().unwrap() ^= 1),
            Code::InvalidCertificate
        );
        assert_eq!(fault(|it| it[at].witness.truncate(9)), Code::InvalidWitness);
        assert_eq!(fault(|it| it[at].witness = absence().witness), Code::CertifiedDataMismatch);
        let hidden = || reply(ic_certification::pruned([0; 32]), None);
        assert_eq!(fault(|it| it[at] = hidden()), Code::UncertifiedPath);
        assert_eq!(fault(|it| it[at].asset = None), Code::PresenceMismatch);
        let invented = || Reply { asset: asset("ab", 2u8), ..absence() };
        assert_eq!(fault(|it| it[at] = invented()), Code::PresenceMismatch);
        let short_leaf = |asset| reply(tree("/a", &[0; 31]), asset);
        assert_eq!(fault(|it| it[at] = short_leaf(None)), Code::PresenceMismatch);
        assert_eq!(fault(|it| it[at] = short_leaf(asset("ab", 2u8))), Code::InvalidWitness);
    }
}

#[test]
fn counts_and_sizes_are_limited() {
    for count in [0, 4, u128::MAX] {
        assert_eq!(fault(|it| it[0].asset = asset("ab", count)), Code::SizeLimit);
    }
    for chunks in [&["abcde"][..], &["a", "bcdef"], &["abcd", "efgh", "i"]] {
        assert_eq!(outcome(&replies(chunks)), Err(Code::SizeLimit));
    }
}

#[test]
fn later_replies_must_agree_with_the_first() {
    assert_eq!(fault(|it| it[1] = absence()), Code::PresenceMismatch);
    assert_eq!(fault(|it| it[1] = replies(&["xx", "cd"]).remove(1)), Code::HashMismatch);
    assert_eq!(fault(|it| it[1].asset = asset("cd", 3u8)), Code::InvalidResponse);
}

#[test]
fn the_chunks_must_make_the_certified_resource() {
    assert_eq!(fault(|it| it.swap(0, 1)), Code::HashMismatch);
    assert_eq!(fault(|it| it[1].asset = asset("cx", 2u8)), Code::HashMismatch);
    assert_eq!(fault(|it| it[0].asset = asset("ab", 1u8)), Code::HashMismatch);
}

#[test]
fn a_slow_read_is_judged_by_the_time_of_each_reply_and_keeps_the_last_proof() {
    let (now, tree) = (Cell::new(NOW_MS), tree("/a", &Digest::of("aa").0));
    let fetch = |_| {
        now.set(now.get() + 2 * FIVE_MINUTES_MS);
        let certificate = ROOT.sign(state(CANISTER, tree.digest(), now.get()), None).into();
        ready(Ok::<_, Refusal>(Reply { certificate, ..reply(tree.clone(), asset("a", 2u8)) }))
    };
    let trust = || Trust { now_ms: now.get(), ..trust() };
    let found = block_on(read(trust, "/a", SMALL, fetch)).unwrap().unwrap();
    let proven = trust().resource_digest("/a", &found.certificate, &found.witness);
    assert_eq!(proven, Ok(Some(Digest::of("aa"))));
}

#[test]
fn bad_settings_are_refused_before_a_fetch_whose_errors_pass_unchanged() {
    let error = |key, limits| {
        let fetch = async |_| Err::<Reply, Box<dyn std::error::Error>>("offline".into());
        block_on(read(trust, key, limits, fetch)).unwrap_err()
    };
    assert_eq!(error("/a", SMALL).to_string(), "offline");
    for error in [error("a", SMALL), error("/a", ReadLimits { chunks: 0, ..SMALL })] {
        assert_eq!(error.downcast::<Refusal>().unwrap().code, Code::InvalidConfiguration);
    }
}
