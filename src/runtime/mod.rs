//! Runs schedules on OpenCL: builds and caches their kernels and tables, and enqueues their commands.
//!
//! It knows nothing of C's enums, and reads no environment variable.
#![deny(unsafe_code)]

mod alarm;
mod attachment;
mod build;
mod cache;
#[allow(unsafe_code, missing_docs)]
pub mod cl;
mod context;
mod disk;
mod enqueue;
mod executable;
mod host_memory;
mod leader;
mod lock;
mod options;
mod plan;
pub mod polling;
mod pool;
mod programs;
mod refusals;
mod repeat;
mod request;
mod segments;
mod site;
mod spares;
mod staging;
mod stored;
mod supply;
mod target;
mod trial;
pub mod tuner;
mod verdict;
mod verify;

pub use attachment::Attachment;
pub use context::Share;
pub use leader::{Copiers, Leader};
pub use lock::lock;
pub use options::Options;
pub use plan::{expected_usages, Plan, Topic};
pub use request::{Events, Request, Wanted};
pub use site::Site;
pub use staging::{copying_threads, Staging};
pub use stored::record::read as read_record;
pub use verdict::Verdict;
