//! The safe Rust interface. With `ffi`, which is its client, it is the only layer that reads the environment.
#![cfg_attr(not(test), forbid(unsafe_code))]

mod attachments;
mod device;
mod element;
mod environment;
mod host;
mod job;
mod lengths;
mod plan;
#[allow(missing_docs)]
pub mod ranks;
mod split_plan;
#[allow(missing_docs)]
mod steps;
mod stream;
mod taps;
#[cfg(test)]
mod tests;
mod timing;
mod tuner;
mod way;

pub use device::Device;
pub use element::Element;
pub use job::{Data, Job};
pub use lengths::fast_length;
pub use plan::{check_device, Plan};
pub use split_plan::SplitPlan;
pub use timing::Timing;
pub use tuner::Tuner;
