//! The Rust interface on a real device, through its public names.

mod buffers;
mod fixture;
mod signals;
mod slices;
mod verification;
