//! Both ends of certification: [`site`], [`audit`] and [`FixedAnswers`] make proofs, and [`Trust`]
//! and [`reader`] check them. Nothing here touches the Internet Computer's runtime.
//!
//! A canister has 32 bytes of certified data, so all that it certifies shares one tree:
//!
//! ```text
//! audit or http_assets  the sibling: a kernel's audit head, or a repository's resources
//! http_expr             HTTP responses
//! ```

mod answers;
pub mod audit;
mod fixed;
pub mod reader;
pub mod site;
mod tree;
mod trust;

use ic_certification::{Hash, fork_hash};

pub use self::{audit::proves_audit_head, fixed::FixedAnswers, trust::Trust};

/// What a canister sets as its certified data after either half changes. The sibling's label must
/// sort before `http_expr`.
pub fn certified_data(sibling: Hash, http_root: Hash) -> Hash {
    fork_hash(&sibling, &http_root)
}
