//! Encoding Candid, with each type's table made once.
//!
//! The library makes the table anew for each message, and forgets the types that its decoder had
//! worked out as it does so. That would be half of what a small call computes.

use std::{cell::RefCell, collections::BTreeMap};

use candid::{CandidType, ser::ValueSerializer, types::TypeId, utils::ArgumentEncoder};

/// A tuple of a method's arguments, or of its results.
pub trait Arguments: ArgumentEncoder + CandidType {}
impl<A: ArgumentEncoder + CandidType> Arguments for A {}

thread_local! {
    /// All of a message that comes before its values.
    static HEADS: RefCell<BTreeMap<TypeId, Vec<u8>>> = RefCell::default();
}

pub fn encode<A: Arguments>(arguments: A) -> Vec<u8> {
    // A tuple's value is those of its members in a row, as a message has them.
    let mut values = ValueSerializer::new();
    arguments.idl_serialize(&mut values).expect("a Candid value encodes");
    let values = values.get_result();
    HEADS.with_borrow_mut(|heads| {
        let head = heads.entry(TypeId::of::<A>()).or_insert_with(|| {
            let message = candid::encode_args(arguments).expect("a Candid value encodes");
            message[..message.len() - values.len()].to_vec()
        });
        [head, values].concat()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Code, Refusal, call::CallResult};

    #[test]
    fn a_message_is_the_librarys_whatever_was_encoded_before() {
        let results: [Result<_, Refusal>; 2] =
            [Ok(CallResult::of("{}".into())), Err(Code::Busy.because("retry"))];
        for (result, id) in results.iter().zip([None, Some(7_u64)]) {
            assert_eq!(encode((result,)), candid::encode_one(result).unwrap());
            assert_eq!(encode((id, result)), candid::encode_args((id, result)).unwrap());
            assert_eq!(encode(()), candid::encode_args(()).unwrap());
        }
    }
}
