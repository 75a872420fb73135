//! The kernel's policy, on a platform that the tests play.

mod interleaving;
mod layers;
mod network;
mod policy;
mod world;
