//! Idempotency keys. A result is stored in the same message as the write that made it, so a repeat
//! finds it even when the first reply was lost.

use std::{cell::RefCell, collections::BTreeSet};

use ic_stable_structures::{StableBTreeMap, StableBTreeSet, StableCell};
use neutron_protocol::{Digest, dispatch::Invocation, stored::Memory, time::DAY};
use serde::{Deserialize, Serialize};

use crate::{
    Code, Millis, Refusal,
    memory::{self, Reserved, Stored},
};

const KEPT_FOR: Millis = DAY;
/// A full store refuses new keys. Forgetting an old one early could make its write happen twice.
const STORE_BYTES: u64 = 64 * 1024 * 1024;
const RECORD_OVERHEAD: u64 = 256;
const PRUNED_PER_WRITE: usize = 16;

/// The hash of a caller and its key, so that callers cannot read each other's results.
type Key = [u8; 32];

#[derive(Deserialize, Serialize)]
struct Record {
    call: Digest,
    expires_at_ms: Millis,
    /// Absent while an awaiting tool runs, and for good if it trapped after an await.
    result: Option<String>,
    /// Of the audit log.
    #[serde(default)]
    row: Option<u64>,
    /// Its result has been erased. The key stays, so that a repeat still writes nothing.
    #[serde(default)]
    is_blank: bool,
}

impl Record {
    fn weight(&self) -> u64 {
        RECORD_OVERHEAD + self.result.as_ref().map_or(0, |json| json.len() as u64)
    }
}

struct Store {
    records: StableBTreeMap<Key, Stored<Record>, Memory>,
    by_expiry: StableBTreeSet<(Millis, Key), Memory>,
    bytes: StableCell<u64, Memory>,
}

/// What has been erased in this message. It is gathered, so that the results are read only once.
#[derive(Default)]
struct Erased {
    /// In lower case, and as JSON spells them.
    texts: Vec<String>,
    rows: BTreeSet<u64>,
}

thread_local! {
    static ERASED: RefCell<Erased> = RefCell::default();
    static STORE: RefCell<Store> = RefCell::new(Store {
        records: StableBTreeMap::init(memory::numbered(Reserved::Records as u8)),
        by_expiry: StableBTreeSet::init(memory::numbered(Reserved::Expiries as u8)),
        bytes: StableCell::init(memory::numbered(Reserved::Bytes as u8), 0),
    });
}

impl Store {
    fn insert(&mut self, key: Key, record: Record) {
        self.bytes.set(self.bytes.get() + record.weight());
        self.by_expiry.insert((record.expires_at_ms, key));
        self.records.insert(key, Stored(record));
    }

    fn remove(&mut self, key: Key) {
        if let Some(Stored(record)) = self.records.remove(&key) {
            self.bytes.set(self.bytes.get() - record.weight());
            self.by_expiry.remove(&(record.expires_at_ms, key));
        }
    }

    fn prune(&mut self, now: Millis) {
        let expired = self.by_expiry.iter().take_while(|(expiry, _)| *expiry <= now);
        for (_, key) in expired.take(PRUNED_PER_WRITE).collect::<Vec<_>>() {
            self.remove(key);
        }
    }
}

pub fn erase_text(text: &str) {
    let quoted = serde_json::json!(text).to_string();
    let text = Some(quoted[1..quoted.len() - 1].to_lowercase()).filter(|it| !it.is_empty());
    ERASED.with_borrow_mut(|erased| erased.texts.extend(text));
}

pub fn erase_row(row: u64) {
    ERASED.with_borrow_mut(|erased| erased.rows.insert(row));
}

/// Blanks each result that holds an erased text, in any case, or is of a call in an erased row.
pub fn blank_erased() {
    let Erased { texts, rows } = ERASED.take();
    if texts.is_empty() && rows.is_empty() {
        return;
    }
    let is_hit = |record: &Record, json: &str| {
        let json = json.to_lowercase();
        record.row.is_some_and(|row| rows.contains(&row))
            || texts.iter().any(|it| json.contains(it))
    };
    STORE.with_borrow_mut(|store| {
        let hits = store.records.iter().filter_map(|entry| {
            let (key, Stored(mut record)) = entry.into_pair();
            let json = record.result.take()?;
            is_hit(&record, &json).then_some((key, Record { is_blank: true, ..record }))
        });
        for (key, record) in Vec::from_iter(hits) {
            store.remove(key);
            store.insert(key, record);
        }
    });
}

pub enum Lookup {
    Done(String),
    New(Claim),
}

/// A write about to run. Without an idempotency key, it stores nothing.
pub struct Claim(Option<Keyed>);

struct Keyed {
    key: Key,
    call: Digest,
    expires_at_ms: Millis,
    row: Option<u64>,
}

impl Claim {
    pub fn look_up(invocation: &Invocation, now: Millis) -> Result<Lookup, Refusal> {
        let Some(given) = &invocation.idempotency_key else { return Ok(Lookup::New(Self(None))) };
        let key = Digest::of(format!("{} {given}", invocation.caller.key())).0;
        let call = Digest::of(format!("{} {}", invocation.tool, invocation.arguments));
        STORE.with_borrow_mut(|store| {
            store.prune(now);
            match store.records.get(&key).map(|Stored(record)| record) {
                Some(record) if record.call != call => Err(Code::KeyReused
                    .because("this idempotency key was used for another call: choose a new one")),
                Some(Record { result: Some(json), .. }) => Ok(Lookup::Done(json)),
                Some(Record { is_blank: true, .. }) => Err(Code::Refused.because(
                    "this call was made already, and its result has been erased since: do not repeat it",
                )),
                Some(_) => Err(Code::OutcomeUnknown.because(
                    "the first call with this idempotency key has not finished, or gave no result, and \
                     is not run again: read to find out what it did",
                )),
                None if *store.bytes.get() >= STORE_BYTES => Err(Code::LimitReached
                    .because("this app holds a day's worth of idempotency keys: retry later")),
                None => {
                    let (expires_at_ms, row) = (now + KEPT_FOR, invocation.row);
                    Ok(Lookup::New(Self(Some(Keyed { key, call, expires_at_ms, row }))))
                }
            }
        })
    }

    pub fn mark_running(&self) {
        self.store(None);
    }

    /// Keeps a result. After a refusal the key is free again, so that a retry can succeed.
    pub fn settle(self, result: Option<&str>) {
        if let Some(keyed) = &self.0 {
            STORE.with_borrow_mut(|store| store.remove(keyed.key));
        }
        if result.is_some() {
            self.store(result);
        }
    }

    fn store(&self, result: Option<&str>) {
        if let Some(Keyed { key, call, expires_at_ms, row }) = self.0 {
            let result = result.map(str::to_owned);
            let record = Record { call, expires_at_ms, result, row, is_blank: false };
            STORE.with_borrow_mut(|store| store.insert(key, record));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Caller, CallerKind};

    fn call(caller: &str, key: &str, arguments: &str) -> Invocation {
        let (id, name) = (caller.into(), caller.into());
        Invocation {
            caller: Caller { kind: CallerKind::Token, id, name, scopes: [].into(), person: None },
            tool: "add".into(),
            arguments: arguments.into(),
            idempotency_key: Some(key.into()),
            preview: None,
            parts: None,
            row: None,
        }
    }

    /// Runs a write that gives `result`. `Some` is a replayed result.
    fn write(call: &Invocation, now: Millis, result: Option<&str>) -> Result<Option<String>, Code> {
        match Claim::look_up(call, now).map_err(|refusal| refusal.code)? {
            Lookup::Done(json) => Ok(Some(json)),
            Lookup::New(claim) => {
                claim.settle(result);
                Ok(None)
            }
        }
    }

    #[test]
    fn a_key_belongs_to_one_caller_and_one_call_for_a_day() {
        let first = call("1", "k", "{}");
        assert_eq!(write(&first, 0, Some("1")), Ok(None));
        assert_eq!(write(&first, DAY - 1, Some("2")), Ok(Some("1".into())));
        assert_eq!(write(&call("1", "k", "{\"a\":1}"), 1, Some("3")), Err(Code::KeyReused));
        assert_eq!(write(&call("2", "k", "{}"), 1, Some("4")), Ok(None));
        assert_eq!(write(&first, DAY, Some("5")), Ok(None));
    }

    #[test]
    fn a_refusal_frees_the_key_and_a_running_call_holds_it() {
        let call = call("1", "k", "{}");
        let Ok(Lookup::New(claim)) = Claim::look_up(&call, 0) else { panic!("the key is new") };
        claim.mark_running();
        assert_eq!(write(&call, 0, Some("1")), Err(Code::OutcomeUnknown));
        claim.settle(None);
        assert_eq!(write(&call, 0, Some("1")), Ok(None));
    }

    #[test]
    fn an_erasure_blanks_results_by_their_text_or_row_and_frees_no_key() {
        let calls =
            [1, 2, 3].map(|row| Invocation { row: Some(row), ..call("1", &row.to_string(), "{}") });
        for (call, result) in
            calls.iter().zip([r#"["Ann \"O\" Lee"]"#, r#""Her words""#, r#""Bo""#])
        {
            assert_eq!(write(call, 0, Some(result)), Ok(None));
        }
        [r#"ann "o" lee"#, ""].into_iter().for_each(erase_text);
        erase_row(2);
        blank_erased();
        let repeats = calls.map(|call| write(&call, 1, Some("0")));
        assert_eq!(repeats, [Err(Code::Refused), Err(Code::Refused), Ok(Some(r#""Bo""#.into()))]);
    }

    #[test]
    fn a_full_store_refuses_new_keys_and_forgets_none() {
        let result = "x".repeat((1 << 20) - RECORD_OVERHEAD as usize);
        for key in 0..63 {
            assert_eq!(write(&call("1", &key.to_string(), "{}"), 0, Some(&result)), Ok(None));
        }
        // One byte short of 64 MiB, and then past it.
        assert_eq!(write(&call("1", "63", "{}"), 0, Some(&result[1..])), Ok(None));
        assert_eq!(write(&call("1", "last", "{}"), 0, Some("1")), Ok(None));
        assert_eq!(write(&call("1", "more", "{}"), 0, Some("1")), Err(Code::LimitReached));
        assert_eq!(write(&call("1", "0", "{}"), 0, None), Ok(Some(result)));
        assert_eq!(write(&call("1", "more", "{}"), DAY, Some("1")), Ok(None));
    }
}
