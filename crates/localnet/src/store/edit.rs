//! How the journal writes a change. A call alters a few bytes in each of several pages, and much of
//! any memory is zeros, so only what differs is written.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

const BLOCK_BYTES: usize = 64;

/// Journals depend on the order of the variants. Format 1 has only the first two.
#[derive(Serialize, Deserialize)]
pub enum Edit<'a> {
    Remove,
    Replace(#[serde(borrow)] &'a Bytes),
    /// The old value, cut or padded with zeros to `length`, with each run written at its offset.
    Patch {
        length: usize,
        runs: Vec<(usize, &'a Bytes)>,
    },
}

impl<'a> Edit<'a> {
    pub fn between(old: Option<&[u8]>, new: Option<&'a [u8]>) -> Self {
        let Some(new) = new else { return Self::Remove };
        let mut old = old.unwrap_or_default().chunks(BLOCK_BYTES);
        let mut runs: Vec<(usize, &Bytes)> = Vec::new();
        for (at, block) in (0..).step_by(BLOCK_BYTES).zip(new.chunks(BLOCK_BYTES)) {
            if old.next().unwrap_or(&[0; BLOCK_BYTES]).starts_with(block) {
                continue;
            }
            let adjoining = runs.pop_if(|(start, run)| *start + run.len() == at);
            let start = adjoining.map_or(at, |(start, _)| start);
            runs.push((start, Bytes::new(&new[start..at + block.len()])));
        }
        Self::Patch { length: new.len(), runs }
    }

    pub fn apply(self, old: Option<Arc<[u8]>>) -> Option<Arc<[u8]>> {
        match self {
            Self::Remove => None,
            Self::Replace(value) => Some(value[..].into()),
            Self::Patch { length, runs } => {
                let mut value = old.unwrap_or_default();
                if value.len() != length {
                    let (mut resized, kept) = (vec![0; length], value.len().min(length));
                    resized[..kept].copy_from_slice(&value[..kept]);
                    value = resized.into();
                }
                let bytes = Arc::make_mut(&mut value);
                for (at, run) in runs {
                    bytes[at..][..run.len()].copy_from_slice(run);
                }
                Some(value)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn an_edit_turns_the_old_value_into_the_new() {
        let mut dice = StdRng::seed_from_u64(1);
        let mut old: Option<Vec<u8>> = None;
        for _ in 0..5000 {
            let mut new = old.clone().unwrap_or_default();
            new.resize(dice.random_range(1..6 * BLOCK_BYTES), 0);
            for _ in 0..dice.random_range(0..4) {
                let at = dice.random_range(0..new.len());
                new[at] = dice.random_range(0..2);
            }
            let new = dice.random_ratio(9, 10).then_some(new);
            let edit = Edit::between(old.as_deref(), new.as_deref());
            assert_eq!(edit.apply(old.map(Arc::from)).as_deref(), new.as_deref());
            old = new;
        }
    }
}
