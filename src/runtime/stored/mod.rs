//! The user's files: what tuning has found, and the plans that programs have made. docs/tuning.md gives the formats.

mod entry;
mod lines;
pub mod record;
#[cfg(test)]
mod tests;
mod tunings;

pub use entry::{Entry, Owner, Planned};
pub use tunings::{store, Tunings};
