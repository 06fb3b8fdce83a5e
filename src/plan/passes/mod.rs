//! Sweeps of memory: the rounds of each pass, and where the data lies between passes.

pub mod memory;
mod occupancy;
pub mod pass;
pub mod round;
pub mod route;
