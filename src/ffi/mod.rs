//! The C interface, as a client of the Rust one. It adds only clFFT's rules: settings that may be invalid until
//! they are baked, handles, and integer statuses.
//!
//! `exports` lists every symbol; each is a panic guard around one safe function.

mod exports;
mod extensions;
mod guard;
#[cfg(test)]
mod header_tests;
mod large;
mod library;
mod plan;
mod plans;
mod pointers;
mod properties;
mod registry;
#[cfg(test)]
mod sequence_tests;
mod settings;
mod signals;
mod tuning;
mod types;
