//! Why a call failed.

pub use pocket_ic::ErrorCode;
use serde::{Deserialize, Serialize};

/// The reply to a call, or the reason there is none.
pub type Response = Result<serde_bytes::ByteBuf, Reject>;

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{error}: {message}")]
pub struct Reject {
    pub error: ErrorCode,
    pub message: String,
}

impl Reject {
    pub fn new(error: ErrorCode, message: impl Into<String>) -> Self {
        Self { error, message: message.into() }
    }

    pub fn not_implemented(what: impl std::fmt::Display) -> Self {
        Self::new(ErrorCode::CanisterRejectedMessage, format!("{what} is not implemented"))
    }

    /// For a reject that only a canister will see, since it is told the code and never the error.
    pub fn with_code(code: u64, message: impl Into<String>) -> Option<Self> {
        let error = match code {
            1 => ErrorCode::SubnetOversubscribed,
            2 => ErrorCode::CanisterQueueFull,
            3 => ErrorCode::CanisterNotFound,
            4 => ErrorCode::CanisterRejectedMessage,
            5 => ErrorCode::CanisterTrapped,
            6 => ErrorCode::ResponseDropped,
            _ => return None,
        };
        Some(Self::new(error, message))
    }

    /// The reject code of the interface specification, 1 to 6.
    pub fn code(&self) -> u8 {
        (self.error as u16 / 100) as u8
    }
}

/// Returns a [`Reject`] with the named [`ErrorCode`] unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $error:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::reject::reject!($error, $($message)+));
        }
    };
}

/// A [`Reject`] with the named [`ErrorCode`] and a formatted message.
#[macro_export]
macro_rules! reject {
    ($error:ident, $($message:tt)+) => {
        $crate::reject::Reject::new($crate::reject::ErrorCode::$error, format!($($message)+))
    };
}

pub use {reject, require};
