//! Runs procedures and scripts for the kernel, and reaches nothing but the kernel.
//!
//! It holds no credential and nothing that must last, so it is reinstalled and never upgraded.

mod allocator;
mod directory;
mod endpoints;
mod kernel;
mod lifecycle;
mod runs;
