//! The mail provider, what is known of it, and the tokens that its letters carry.

pub mod links;
pub mod provider;
mod resend;
pub mod state;

/// The provider that the manifest names.
pub type Mailer = resend::Resend;
