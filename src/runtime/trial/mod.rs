//! Runs an executable on private data and a private queue, to judge its result or to time it.

mod array;
mod digest;
pub mod known;
mod rig;
mod scalars;
#[cfg(test)]
mod tests;

pub use digest::Digest;
pub use rig::Rig;
