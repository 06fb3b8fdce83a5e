//! OpenCL objects that PyOpenCL or the library owns, and a few facts about them.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::{from_mut, null_mut};

use clfftx::opencl3::command_queue::{
    CommandQueue, CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
    CL_QUEUE_PROPERTIES,
};
use clfftx::opencl3::device::CL_DEVICE_GLOBAL_MEM_SIZE;
use clfftx::opencl3::event::{Event, CL_EVENT_COMMAND_QUEUE};
use clfftx::opencl3::memory::{Buffer, CL_MEM_REFERENCE_COUNT};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

use crate::errors::{Error, OrRaise};

/// One of PyOpenCL's classes. The package is imported only once a caller has given one of its objects.
pub struct Class(&'static str, PyOnceLock<Py<PyType>>);

pub static TRANSFER: Class = Class("NannyEvent", PyOnceLock::new());
pub static EVENT: Class = Class("Event", PyOnceLock::new());
pub static MEMORY: Class = Class("MemoryObjectHolder", PyOnceLock::new());
pub static QUEUE: Class = Class("CommandQueue", PyOnceLock::new());

impl Class {
    pub fn get<'py>(&'static self, py: Python<'py>) -> PyResult<&'py Bound<'py, PyType>> {
        self.1.import(py, "pyopencl", self.0)
    }

    /// It is valid for as long as `object` is kept.
    pub fn handle(&'static self, object: &Bound<PyAny>) -> PyResult<Handle> {
        if !object.is_instance(self.get(object.py())?)? {
            let given = object.get_type().name()?;
            return Err(PyTypeError::new_err(format!("a pyopencl.{} is needed, not {given}", self.0)));
        }
        Ok(Handle(object.getattr(intern!(object.py(), "int_ptr"))?.extract::<isize>()? as usize))
    }

    /// An empty array has `None` for its buffer.
    pub fn handle_or_null(&'static self, object: &Bound<PyAny>) -> PyResult<Handle> {
        if object.is_none() {
            Ok(Handle(0))
        } else {
            self.handle(object)
        }
    }
}

/// An object that someone else keeps alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handle(usize);

pub fn borrowed<T>(objects: &[ManuallyDrop<T>]) -> Vec<&T> {
    objects.iter().map(|object| &**object).collect()
}

type Query = Option<unsafe extern "system" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32>;

impl Handle {
    pub fn of_device(device: &clfftx::Device) -> Self {
        Self(device.id() as usize)
    }

    pub fn as_buffer<T>(self) -> ManuallyDrop<Buffer<T>> {
        ManuallyDrop::new(Buffer::new(self.raw()))
    }

    pub fn as_event(self) -> ManuallyDrop<Event> {
        ManuallyDrop::new(Event::new(self.raw()))
    }

    pub fn as_queue(self) -> ManuallyDrop<CommandQueue> {
        ManuallyDrop::new(CommandQueue::new(self.raw(), 3))
    }

    pub fn context_of_queue(self) -> PyResult<Self> {
        self.ask(clfftx::opencl_table().or_raise()?.clGetCommandQueueInfo, CL_QUEUE_CONTEXT).map(Self)
    }

    pub fn device_of_queue(self) -> PyResult<Self> {
        self.ask(clfftx::opencl_table().or_raise()?.clGetCommandQueueInfo, CL_QUEUE_DEVICE).map(Self)
    }

    pub fn is_in_order(self) -> PyResult<bool> {
        let flags: u64 =
            self.ask(clfftx::opencl_table().or_raise()?.clGetCommandQueueInfo, CL_QUEUE_PROPERTIES)?;
        Ok(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0)
    }

    pub fn memory_of_device(self) -> PyResult<u64> {
        self.ask(clfftx::opencl_table().or_raise()?.clGetDeviceInfo, CL_DEVICE_GLOBAL_MEM_SIZE)
    }

    pub fn queue_of_event(self) -> PyResult<Self> {
        self.ask(clfftx::opencl_table().or_raise()?.clGetEventInfo, CL_EVENT_COMMAND_QUEUE).map(Self)
    }

    pub fn references_to_buffer(self) -> PyResult<u32> {
        self.ask(clfftx::opencl_table().or_raise()?.clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT)
    }

    fn raw(self) -> *mut c_void {
        self.0 as *mut c_void
    }

    /// opencl3's own calls have the wrong convention for 32-bit Windows.
    fn ask<T: Default>(self, query: Query, name: u32) -> PyResult<T> {
        let mut value = T::default();
        let (size, target) = (size_of::<T>(), from_mut(&mut value).cast());
        // SAFETY: the object is alive, and `T` is an integer of `size` bytes.
        match query.map(|query| unsafe { query(self.raw(), name, size, target, null_mut()) }) {
            Some(0) => Ok(value),
            status => Err(Error::new_err(format!("OpenCL's query {name:#x} failed: {status:?}"))),
        }
    }
}
