//! Sweeps of memory: the rounds of each, and where the data lies between them.

pub mod memory;
pub mod occupancy;
pub mod pass;
pub mod round;
