//! Proofs under real signatures. What we serve is checked by the verifier that gateways run.

mod audit;
mod certificates;
mod network;
mod reader;
mod responses;
mod site;
