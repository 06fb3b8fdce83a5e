//! Runs schedules on OpenCL: builds and caches their kernels and tables, and enqueues their commands.
#![deny(unsafe_code)]

mod baked;
mod cache;
#[allow(unsafe_code)]
mod cl;
mod context;
mod disk;
mod enqueue;
mod executable;
mod plan;
mod programs;
mod repeat;
mod scratch;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(test)]
pub use cl::device_facts;
pub use cl::{Event, Handle};
pub use enqueue::Request;
pub use plan::{Attachment, Plan, Topic};
pub use programs::set_dumping;

/// For data that is consistent between any two statements, so that a panic elsewhere cannot spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
