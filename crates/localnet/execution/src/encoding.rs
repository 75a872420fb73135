//! The encodings that the protocols share.

use std::io::{self, Read};

use candid::{CandidType, DecoderConfig};
use serde::{Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;
use sha2::{Digest, Sha256};

use crate::reject::{Reject, reject};

pub type Hash = [u8; 32];

pub fn sha256(bytes: &[u8]) -> Hash {
    Sha256::digest(bytes).into()
}

/// CBOR behind its self-describing tag.
pub fn to_cbor(value: &impl Serialize) -> Vec<u8> {
    let mut serializer = serde_cbor::Serializer::new(Vec::new());
    serializer
        .self_describe()
        .and_then(|()| value.serialize(&mut serializer))
        .expect("wire types have a CBOR form");
    serializer.into_inner()
}

pub fn to_candid(value: impl CandidType) -> ByteBuf {
    candid::encode_one(value).expect("wire types have a Candid form").into()
}

/// Decodes a caller's Candid, with a bound on the work that it can cause.
pub fn from_candid<T: CandidType + DeserializeOwned>(bytes: &[u8]) -> Result<T, Reject> {
    let mut config = DecoderConfig::new();
    config.set_decoding_quota(1_000_000 + 32 * bytes.len()).set_skipping_quota(10_000);
    candid::decode_one_with_config(bytes, &config)
        .map_err(|error| reject!(InvalidManagementPayload, "the argument is invalid: {error}"))
}

pub fn gunzip(bytes: &[u8], limit: usize) -> io::Result<Vec<u8>> {
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(bytes).take(limit as u64 + 1).read_to_end(&mut unpacked)?;
    if unpacked.len() > limit {
        return Err(io::Error::other(format!("it unpacks to more than {limit} bytes")));
    }
    Ok(unpacked)
}
