//! The brokers' rules. The kernel adds storage, waiting and the calls themselves.

pub mod capacity;
pub mod declared;
pub mod dns;
pub mod key;
pub mod notify;
pub mod outcall;
pub mod provided;
pub mod provider;
pub mod reservation;
pub mod sign_in;
pub mod signature;
pub mod slot;
