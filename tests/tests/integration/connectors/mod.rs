//! Outside MCP servers, behind the gate.

mod conformance;
mod real_servers;
mod scripted;
