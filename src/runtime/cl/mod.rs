//! Every OpenCL call of the library. All of them are in OpenCL 1.2.
//!
//! Types, constants and error names come from opencl3, and the entry points from the table that it loads at
//! run time (cl3's), so a machine without OpenCL gets a status instead of a loader error. Its object wrappers
//! are not used: they panic when a release fails, allocate for each query, and make an event for each launch.
//! The table's `fn` types take only pointers and integers, which Rust passes as C does on 64-bit targets.
//!
//! A `Handle` is borrowed, and valid because the C caller or an owner says so. `Context`, `Buffer`,
//! `Program`, `Kernel` and `Event` each own one reference and release it when dropped.

/// Calls an entry point; returns an error from the function if the loader or the entry point is missing.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        $crate::runtime::cl::table()?.$name($($argument),*).ok_or_else(|| $crate::runtime::cl::missing(stringify!($name)))?
    };
}

/// Calls an entry point that returns a status.
macro_rules! checked {
    ($name:ident($($argument:expr),*)) => {
        $crate::runtime::cl::check(call!($name($($argument),*)), stringify!($name))
    };
}

/// Calls an entry point that returns a new object and takes a pointer to its status last.
macro_rules! created {
    ($name:ident($($argument:expr),*)) => {{
        let mut status = 0;
        let object = call!($name($($argument,)* &mut status));
        $crate::runtime::cl::check(status, stringify!($name)).map(|()| Handle(object))
    }};
}

/// A `Query` for one of the `clGet…Info` entry points.
macro_rules! query {
    ($name:ident($($argument:expr),*)) => {
        $crate::runtime::cl::Query(move |size, value, size_out| {
            checked!($name($($argument,)* size, value, size_out))
        })
    };
}

mod commands;
mod facts;
mod info;
mod program;

use std::ffi::c_void;
use std::ptr::{from_mut, null_mut};
use std::sync::OnceLock;

use opencl3::error_codes::error_text;
use opencl3::memory::{CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE};

use crate::error::{failure, Error, Result, Status};

pub use commands::{Queue, Wait};
pub use facts::{device_facts, device_identity};
pub use info::{buffer_region, is_unchanged};

/// An OpenCL object that someone else keeps alive, or null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Handle(*mut c_void);

// SAFETY: OpenCL objects may be used from any thread. The exception, setting a kernel's arguments, takes
// `&mut Kernel`.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    pub const NULL: Self = Self(null_mut());

    /// # Safety
    /// `object` is null or a live OpenCL object for as long as the handle is used.
    pub unsafe fn new(object: *mut c_void) -> Self {
        Self(object)
    }

    pub fn raw(self) -> *mut c_void {
        self.0
    }

    pub fn non_null(self) -> Option<Self> {
        (self != Self::NULL).then_some(self)
    }
}

impl Default for Handle {
    fn default() -> Self {
        Self::NULL
    }
}

// A warm enqueue makes some twenty calls, so their successes are inlined and their failures kept apart.

#[inline(always)]
fn table() -> Result<&'static cl3::OpenClRuntime> {
    static TABLE: OnceLock<&cl3::OpenClRuntime> = OnceLock::new();
    #[cold]
    fn load() -> Result<&'static cl3::OpenClRuntime> {
        let loaded = cl3::load_library().as_ref();
        let table = loaded.map_err(|cause| failure!(DEVICE_NOT_FOUND, "OpenCL is not installed: {cause}"))?;
        Ok(TABLE.get_or_init(|| table))
    }
    TABLE.get().map_or_else(load, |table| Ok(table))
}

#[inline(always)]
fn check(status: i32, call: &str) -> Result<()> {
    #[cold]
    fn failed(status: i32, call: &str) -> Error {
        Error::new(Status(status), format!("{call} failed with {} ({status})", error_text(status)))
    }
    if status == 0 {
        Ok(())
    } else {
        Err(failed(status, call))
    }
}

#[cold]
fn missing(name: &str) -> Error {
    failure!(INVALID_OPERATION, "the OpenCL loader lacks {name}")
}

struct Query<F: Fn(usize, *mut c_void, *mut usize) -> Result<()>>(F);

/// A type for which any bytes that a driver writes are a value.
trait Plain: Copy + Default {}
impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}
impl Plain for Handle {}

impl<F: Fn(usize, *mut c_void, *mut usize) -> Result<()>> Query<F> {
    #[inline(always)]
    fn value<T: Plain>(self) -> Result<T> {
        let mut value = T::default();
        self.0(size_of::<T>(), from_mut(&mut value).cast(), null_mut())?;
        Ok(value)
    }

    fn list<T: Plain>(self) -> Result<Vec<T>> {
        let mut bytes = 0;
        self.0(0, null_mut(), &mut bytes)?;
        let mut values = vec![T::default(); bytes / size_of::<T>()];
        if !values.is_empty() {
            self.0(size_of_val(&values[..]), values.as_mut_ptr().cast(), null_mut())?;
        }
        Ok(values)
    }

    fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.list()?).trim_end_matches('\0').trim().to_owned())
    }
}

macro_rules! owner {
    ($name:ident, $release:ident $(, $retain:ident)?) => {
        #[derive(Debug)]
        pub struct $name(Handle);

        impl $name {
            pub fn handle(&self) -> Handle {
                self.0
            }

            $(pub fn retain(handle: Handle) -> Result<Self> {
                checked!($retain(handle.0)).map(|()| Self(handle))
            })?
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // Nothing can be done about a release that fails.
                let _ = table().map(|table| table.$release(self.handle().0));
            }
        }
    };
}

owner!(Context, clReleaseContext, clRetainContext);
owner!(Buffer, clReleaseMemObject, clRetainMemObject);
owner!(Event, clReleaseEvent, clRetainEvent);
owner!(Program, clReleaseProgram);
owner!(Kernel, clReleaseKernel);

impl Buffer {
    pub fn scratch(context: &Context, bytes: u64) -> Result<Self> {
        created!(clCreateBuffer(context.0 .0, CL_MEM_READ_WRITE, host_size(bytes)?, null_mut())).map(Self)
    }

    pub fn constant(context: &Context, contents: &[u8]) -> Result<Self> {
        Self::filled(context, CL_MEM_READ_ONLY, contents)
    }

    pub fn zeroed(context: &Context, bytes: u64) -> Result<Self> {
        Self::filled(context, CL_MEM_READ_WRITE, &vec![0; host_size(bytes)?])
    }

    /// Copies at creation, which needs no queue: a bake must not wait behind the caller's commands.
    fn filled(context: &Context, access: u64, contents: &[u8]) -> Result<Self> {
        let (flags, source) = (access | CL_MEM_COPY_HOST_PTR, contents.as_ptr().cast_mut().cast());
        created!(clCreateBuffer(context.0 .0, flags, contents.len(), source)).map(Self)
    }
}

impl Event {
    /// Hands the reference to the caller.
    pub fn into_handle(self) -> Handle {
        std::mem::ManuallyDrop::new(self).0
    }
}

fn host_size(size: u64) -> Result<usize> {
    size.try_into().map_err(|_| failure!(OUT_OF_RESOURCES, "a size of {size} is too large for this host"))
}
