//! Reading a certified resource chunk by chunk, over any transport.

use neutron_protocol::{
    Code, Digest, Refusal,
    repository::{Asset, Reply},
};

use crate::trust::{Trust, digest_in, within};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadLimits {
    pub chunks: u64,
    pub chunk_bytes: usize,
    pub total_bytes: usize,
}

impl ReadLimits {
    pub const DEFAULT: Self = Self { chunks: 64, chunk_bytes: 1 << 20, total_bytes: 32 << 20 };
    /// A repository's documents.
    pub const JSON: Self = Self { chunks: 1, total_bytes: 256 << 10, ..Self::DEFAULT };
    /// A repository's archives.
    pub const PACKAGE: Self = Self { chunks: 32, ..Self::DEFAULT };
}

/// A whole resource, with the proof from its last reply, which is the one that lasts longest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    pub content: Vec<u8>,
    pub certificate: Vec<u8>,
    pub witness: Vec<u8>,
}

/// Reads the resource at `key`, where `fetch` gets a chunk by its number. `None` is a proven
/// absence. `trust` is asked after every reply, since a read can outlast a certificate.
pub async fn read<E: From<Refusal>, F: Future<Output = Result<Reply, E>>>(
    trust: impl Fn() -> Trust,
    key: &str,
    limits: ReadLimits,
    mut fetch: impl FnMut(u64) -> F,
) -> Result<Option<Resource>, E> {
    trust().check_settings(key)?;
    if limits.chunks == 0 || limits.chunk_bytes == 0 || limits.total_bytes == 0 {
        return Err(Code::InvalidConfiguration.because("a read's limits must be above 0").into());
    }
    let mut reply = fetch(0).await?;
    let Some((digest, first)) = certified_chunk(&trust(), key, &reply)? else { return Ok(None) };
    let chunks = u64::try_from(&first.chunks.0).ok();
    let chunks = chunks.filter(|count| (1..=limits.chunks).contains(count)).ok_or_else(|| {
        Code::SizeLimit.because(format!("{key} must come in 1 to {} chunks", limits.chunks))
    })?;

    let mut content = Vec::new();
    // Each chunk must agree with what the first reply said.
    let mut add = |certified: Digest, chunk: &Asset| {
        if certified != digest {
            return Err(
                Code::HashMismatch.because(format!("{key} changed while it was being read"))
            );
        }
        if chunk.chunks != chunks {
            return Err(Code::InvalidResponse
                .because(format!("the replies disagree on how many chunks {key} has")));
        }
        within(&format!("a chunk of {key}"), chunk.content.len(), limits.chunk_bytes)?;
        within(key, content.len() + chunk.content.len(), limits.total_bytes)?;
        content.extend_from_slice(&chunk.content);
        Ok(())
    };
    add(digest, first)?;
    for index in 1..chunks {
        reply = fetch(index).await?;
        let (digest, chunk) = certified_chunk(&trust(), key, &reply)?.ok_or_else(|| {
            Code::PresenceMismatch.because(format!("{key} was removed while it was being read"))
        })?;
        add(digest, chunk)?;
    }
    if Digest::of(&content) != digest {
        let why = format!("{key} does not have the digest that is certified");
        return Err(Code::HashMismatch.because(why).into());
    }
    let (certificate, witness) = (reply.certificate.into_vec(), reply.witness.into_vec());
    Ok(Some(Resource { content, certificate, witness }))
}

/// The reply's chunk, and the digest that is certified for the whole resource.
fn certified_chunk<'a>(
    trust: &Trust,
    key: &str,
    reply: &'a Reply,
) -> Result<Option<(Digest, &'a Asset)>, Refusal> {
    match (trust.resource_leaf(key, &reply.certificate, &reply.witness)?, &reply.asset) {
        (Some(leaf), Some(chunk)) => Ok(Some((digest_in(&leaf)?, chunk))),
        (None, None) => Ok(None),
        _ => Err(Code::PresenceMismatch
            .because(format!("the reply and its witness disagree on whether {key} exists"))),
    }
}
