//! The brokers' rules. The kernel adds storage, waiting and the calls themselves.

pub mod capacity;
pub mod catalogue;
pub mod declared;
pub mod dns;
pub mod notify;
pub mod outcall;
pub mod pkce;
pub mod provided;
pub mod reservation;
pub mod signature;
pub mod slot;
