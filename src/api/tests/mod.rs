//! The Rust interface on a real device, through its public names.

mod buffers;
mod fixture;
mod segments;
mod signals;
mod slices;
mod split_plans;
mod streams;
mod verification;
