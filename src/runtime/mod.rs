//! Runs schedules on OpenCL: builds and caches their kernels and tables, and enqueues their commands.
//!
//! It knows nothing of C's enums, and reads no environment variable.
#![deny(unsafe_code)]

mod alarm;
mod attachment;
mod build;
mod cache;
#[allow(unsafe_code)]
pub mod cl;
mod context;
mod disk;
mod enqueue;
mod executable;
mod host_memory;
mod lock;
mod options;
mod plan;
mod pool;
mod programs;
mod refusals;
mod repeat;
mod request;
mod site;
mod staging;
mod target;

pub use attachment::Attachment;
pub use context::Share;
pub use lock::lock;
pub use options::Options;
pub use plan::{Plan, Topic};
pub use request::{Events, Request, Wanted};
pub use site::Site;
pub use staging::Staging;
