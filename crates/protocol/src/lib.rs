//! What Neutron's parts say to each other: names, descriptors, paths, refusals and the Candid
//! types of each canister. Nothing here touches the Internet Computer's runtime.

pub mod admin;
pub mod approval;
pub mod audit;
pub mod broker;
pub mod call;
pub mod connection;
pub mod descriptor;
pub mod digest;
pub mod dispatch;
pub mod facts;
pub mod gzip;
pub mod heap;
pub mod history;
pub mod http;
pub mod identity;
pub mod install;
pub mod late;
pub mod layout;
pub mod limits;
pub mod maintenance;
pub mod names;
pub mod notify;
pub mod origin;
pub mod path;
pub mod people;
pub mod preview;
pub mod refusal;
pub mod repository;
pub mod rule;
pub mod run;
pub mod runtime_config;
pub mod screen;
pub mod search;
pub mod stored;
pub mod text;
pub mod time;
pub mod upgrade;
pub mod upload;
pub mod version;
pub mod vetkeys;
mod word;

pub use digest::Digest;
pub use names::AppId;
pub use refusal::{Code, Refusal};
pub use version::Version;
