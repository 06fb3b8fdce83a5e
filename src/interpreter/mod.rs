//! Runs generated programs on the host, in f64, for tests. It fails on a stray access, a read of something
//! unwritten, a race within a group or between groups, and a wait that could never end.
#![forbid(unsafe_code)]

mod machine;
mod problems;
mod reference;
mod store;
mod tests;
