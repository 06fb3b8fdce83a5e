//! OpenCL's entry points, found at run time so that a machine without OpenCL gets a status instead of a loader
//! error. They are `extern "system"`, which on 32-bit Windows is stdcall.

use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use opencl3::error_codes::error_text;

use crate::error::{failure, Error, Result, Status};
use crate::platform::Library;

type Object = *mut c_void;
/// Three sizes: along a row, of rows and of slices.
type Triple = *const usize;
/// The library passes none.
type Notifier = Option<unsafe extern "system" fn()>;

macro_rules! table {
    (
        objects { $($counted:ident,)* }
        queries { $($query:ident($($subject:ty),*),)* }
        others { $($name:ident($($parameter:ty),*) -> $result:ty,)* }
    ) => {
        table! {
            $($counted(Object) -> i32,)*
            $($query($($subject,)* u32, usize, *mut c_void, *mut usize) -> i32,)*
            $($name($($parameter),*) -> $result,)*
        }
    };
    ($($name:ident($($parameter:ty),*) -> $result:ty,)*) => {
        #[allow(non_snake_case, missing_docs)]
        pub struct Table {
            $(pub $name: Option<unsafe extern "system" fn($($parameter),*) -> $result>,)*
        }

        impl Table {
            fn of(library: &Library) -> Self {
                Self {
                    // SAFETY: each type is that of OpenCL's headers, and the library is never closed.
                    $($name: unsafe { library.get(stringify!($name).as_bytes()) }.ok().map(|entry| *entry),)*
                }
            }
        }
    };
}

table! {
    objects {
        clRetainContext, clReleaseContext, clRetainCommandQueue, clReleaseCommandQueue,
        clRetainMemObject, clReleaseMemObject,
        clRetainEvent, clReleaseEvent, clReleaseProgram, clReleaseKernel,
    }
    queries {
        clGetPlatformInfo(Object), clGetDeviceInfo(Object), clGetContextInfo(Object),
        clGetCommandQueueInfo(Object), clGetMemObjectInfo(Object), clGetEventInfo(Object),
        clGetEventProfilingInfo(Object),
        clGetProgramInfo(Object), clGetProgramBuildInfo(Object, Object), clGetKernelWorkGroupInfo(Object, Object),
    }
    others {
        clGetPlatformIDs(u32, *mut Object, *mut u32) -> i32,
        clGetDeviceIDs(Object, u64, u32, *mut Object, *mut u32) -> i32,
        clCreateContext(*const isize, u32, *const Object, Notifier, *mut c_void, *mut i32) -> Object,
        clCreateCommandQueue(Object, Object, u64, *mut i32) -> Object,
        clCreateBuffer(Object, u64, usize, *mut c_void, *mut i32) -> Object,
        clCreateProgramWithSource(Object, u32, *const *const c_char, *const usize, *mut i32) -> Object,
        clCreateProgramWithBinary(
            Object, u32, *const Object, *const usize, *const *const u8, *mut i32, *mut i32
        ) -> Object,
        clBuildProgram(Object, u32, *const Object, *const c_char, Notifier, *mut c_void) -> i32,
        clCreateKernel(Object, *const c_char, *mut i32) -> Object,
        clSetKernelArg(Object, u32, usize, *const c_void) -> i32,
        clEnqueueNDRangeKernel(
            Object, Object, u32, *const usize, *const usize, *const usize, u32, *const Object, *mut Object
        ) -> i32,
        clEnqueueCopyBuffer(Object, Object, Object, usize, usize, usize, u32, *const Object, *mut Object) -> i32,
        clEnqueueCopyBufferRect(
            Object, Object, Object, Triple, Triple, Triple, usize, usize, usize, usize, u32, *const Object, *mut Object
        ) -> i32,
        clEnqueueReadBufferRect(
            Object, Object, u32, Triple, Triple, Triple, usize, usize, usize, usize, *mut c_void, u32, *const Object,
            *mut Object
        ) -> i32,
        clEnqueueWriteBufferRect(
            Object, Object, u32, Triple, Triple, Triple, usize, usize, usize, usize, *const c_void, u32, *const Object,
            *mut Object
        ) -> i32,
        clEnqueueMapBuffer(
            Object, Object, u32, u64, usize, usize, u32, *const Object, *mut Object, *mut i32
        ) -> *mut c_void,
        clEnqueueUnmapMemObject(Object, Object, *mut c_void, u32, *const Object, *mut Object) -> i32,
        clEnqueueMarkerWithWaitList(Object, u32, *const Object, *mut Object) -> i32,
        clFlush(Object) -> i32,
        clFinish(Object) -> i32,
        clWaitForEvents(u32, *const Object) -> i32,
        clEnqueueReadBuffer(Object, Object, u32, usize, usize, *mut c_void, u32, *const Object, *mut Object) -> i32,
        clEnqueueWriteBuffer(
            Object, Object, u32, usize, usize, *const c_void, u32, *const Object, *mut Object
        ) -> i32,
    }
}

// A warm enqueue makes some twenty calls, so their successes are inlined and their failures kept apart.

/// The entry points, which the first call loads.
#[inline(always)]
pub fn table() -> Result<&'static Table> {
    static TABLE: OnceLock<Table> = OnceLock::new();
    #[cold]
    fn first_use() -> Result<&'static Table> {
        load().map(|table| TABLE.get_or_init(|| table))
    }
    TABLE.get().map_or_else(first_use, Ok)
}

/// cl3 opens the loader, so a caller's opencl3 objects always belong to the same OpenCL as these entry points.
fn load() -> Result<Table> {
    let loaded = cl3::load_library().as_ref();
    let loader = loaded.map_err(|cause| failure!(DEVICE_NOT_FOUND, "OpenCL is not installed: {cause}"))?;
    // SAFETY: the handle is that of an open library, which cl3 keeps in a static and which is not closed here.
    Ok(Table::of(&ManuallyDrop::new(unsafe { Library::from_raw(loader.into_raw() as _) })))
}

#[cold]
pub fn missing(name: &str) -> Error {
    failure!(INVALID_OPERATION, "the OpenCL loader lacks {name}")
}

#[inline(always)]
pub fn check(status: i32, call: &str) -> Result<()> {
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
