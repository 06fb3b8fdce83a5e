//! OpenCL objects, borrowed and owned.

use std::ffi::c_void;
use std::ptr::null_mut;

use opencl3::memory::{ClMem, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE};

use super::query::Plain;
use super::table::table;
use crate::error::{failure, Result};

/// An OpenCL object that someone else keeps alive, or null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Handle(pub(super) *mut c_void);

// SAFETY: OpenCL objects may be used from any thread. The exception, setting a kernel's arguments, takes
// `&mut Kernel`.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Plain for Handle {}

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

// opencl3's objects each hold a reference. Users of these handles keep the object borrowed, or retain it.

impl<T> From<&opencl3::memory::Buffer<T>> for Handle {
    fn from(buffer: &opencl3::memory::Buffer<T>) -> Self {
        Self(buffer.get())
    }
}

impl From<&opencl3::command_queue::CommandQueue> for Handle {
    fn from(queue: &opencl3::command_queue::CommandQueue) -> Self {
        Self(queue.get())
    }
}

impl From<&opencl3::event::Event> for Handle {
    fn from(event: &opencl3::event::Event) -> Self {
        Self(event.get())
    }
}

macro_rules! owner {
    ($name:ident, $release:ident $(, $retain:ident)?) => {
        #[derive(Debug)]
        pub struct $name(pub(super) Handle);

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
                // SAFETY: this is the one release of the reference that `self` owns.
                let _ = table().map(|table| table.$release.map(|release| unsafe { release(self.handle().0) }));
            }
        }
    };
}

owner!(Context, clReleaseContext, clRetainContext);
owner!(Buffer, clReleaseMemObject, clRetainMemObject);
owner!(Event, clReleaseEvent, clRetainEvent);
owner!(OwnQueue, clReleaseCommandQueue, clRetainCommandQueue);
owner!(Program, clReleaseProgram);
owner!(Kernel, clReleaseKernel);

impl Context {
    pub fn on(device: Handle) -> Result<Self> {
        created!(clCreateContext(std::ptr::null(), 1, &device.0, None, null_mut())).map(Self)
    }
}

impl OwnQueue {
    pub fn in_order(context: &Context, device: Handle) -> Result<Self> {
        created!(clCreateCommandQueue(context.0 .0, device.0, 0)).map(Self)
    }
}

impl Buffer {
    pub fn uninitialised(context: &Context, bytes: u64) -> Result<Self> {
        created!(clCreateBuffer(context.0 .0, CL_MEM_READ_WRITE, host_size(bytes)?, null_mut())).map(Self)
    }

    pub fn constant(context: &Context, contents: &[u8]) -> Result<Self> {
        Self::filled(context, CL_MEM_READ_ONLY, contents)
    }

    pub fn zeroed(context: &Context, bytes: u64) -> Result<Self> {
        let zeros = bytemuck::allocation::try_zeroed_vec(host_size(bytes)?);
        let zeros =
            zeros.map_err(|()| failure!(OUT_OF_HOST_MEMORY, "the host lacks {bytes} bytes of memory"))?;
        Self::filled(context, CL_MEM_READ_WRITE, &zeros)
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

impl From<Event> for opencl3::event::Event {
    fn from(event: Event) -> Self {
        Self::new(event.into_handle().0)
    }
}

pub fn host_size(size: u64) -> Result<usize> {
    size.try_into().map_err(|_| failure!(OUT_OF_RESOURCES, "a size of {size} is too large for this host"))
}
