//! The Rust interface on a real device, through its public names.

mod buffers;
mod fixture;
mod slices;
mod verification;
