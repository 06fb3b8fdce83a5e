//! The estimate's weights, a file for each GPU that was timed. `bench/weights/README.md` says how they are made.

pub mod h100;
