//! Mathematics that knows nothing of devices or buffers.
#![forbid(unsafe_code)]

pub mod butterfly;
pub mod circle;
pub mod integers;
pub mod spectrum;
pub mod threads;
pub mod wide;
