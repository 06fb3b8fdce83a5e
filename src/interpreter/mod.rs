//! Runs generated programs on the host, in f64, for tests. It fails on a stray access, a read of something
//! unwritten, a race within a group or between groups, and a wait that could never end.
//!
//! Within a group, any barrier orders accesses to local memory, but only a global one, a wait or a signal
//! orders those to buffers. Between groups, only a signal and a wait for it do; `counters::Order` says how far.
#![forbid(unsafe_code)]

mod case;
mod choices;
mod counters;
mod filters;
mod machine;
mod mutations;
mod printed;
mod problems;
mod reference;
mod store;
mod tests;

pub use case::Case;
