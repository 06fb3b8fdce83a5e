//! Every OpenCL call of the library. All of them are in OpenCL 1.2.
//!
//! Types, constants and error names come from opencl3. Its calls and object wrappers are not used: they have Rust's
//! calling convention, panic when a release fails, allocate for each query, and make an event for each launch.
//!
//! A `Handle` is borrowed, and valid because the caller or an owner says so. `Context`, `OwnQueue`, `Buffer`,
//! `Program`, `Kernel` and `Event` each own one reference and release it when dropped.

/// Calls an entry point; returns an error from the function if the loader or the entry point is missing.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {{
        let entry = $crate::runtime::cl::table::table()?.$name;
        let entry = entry.ok_or_else(|| $crate::runtime::cl::table::missing(stringify!($name)))?;
        // SAFETY: this module passes only live handles, and pointers to its own values with their sizes. No call
        // keeps a pointer, and transfers block, except those of a `PendingWord` or a `Pinned`, which keep their
        // memory alive.
        unsafe { entry($($argument),*) }
    }};
}

/// Calls an entry point that returns a status.
macro_rules! checked {
    ($name:ident($($argument:expr),*)) => {
        $crate::runtime::cl::table::check(call!($name($($argument),*)), stringify!($name))
    };
}

/// Calls an entry point that returns a new object and takes a pointer to its status last.
macro_rules! created {
    ($name:ident($($argument:expr),*)) => {{
        let mut status = 0;
        let object = call!($name($($argument,)* &mut status));
        $crate::runtime::cl::table::check(status, stringify!($name)).map(|()| Handle(object))
    }};
}

/// A `Query` for one of the `clGet…Info` entry points.
macro_rules! query {
    ($name:ident($($argument:expr),*)) => {
        $crate::runtime::cl::query::Query(move |size, value, size_out| {
            checked!($name($($argument,)* size, value, size_out))
        })
    };
}

mod commands;
mod crew;
mod facts;
mod host_array;
mod info;
mod mapped;
mod objects;
mod pending;
mod pinned;
mod platforms;
mod program;
mod query;
mod rects;
mod table;
mod uncached;

pub use commands::{flush, marker, nanoseconds_between, Queue, Wait};
pub use crew::Crew;
pub use facts::{device_facts, device_identity};
pub use host_array::HostArray;
pub use info::{buffer_region, is_unchanged};
pub use mapped::{Lent, Mapped};
pub use objects::{host_size, Buffer, Context, Event, Handle, Kernel, OwnQueue, Program};
pub use pending::PendingWord;
pub use pinned::Pinned;
pub use platforms::{devices, Listing};
pub use rects::copy_rect;
#[cfg(feature = "reference")]
pub use table::table as opencl_table;
