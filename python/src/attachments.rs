//! The further arrays that a plan reads: tapers, taps, spectra and the buffers of functions.

use clfftx::{Element, Plan, Role};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::opencl::Handle;
use crate::recipe::named;
use crate::resident::Borrowed;

#[derive(Clone, Copy)]
enum Slot {
    Taper(Role),
    Taps,
    Spectra,
    ElementBuffer(Role),
    FunctionBuffer,
}

const SLOTS: [(&str, Slot); 7] = [
    ("input taper", Slot::Taper(Role::Input)),
    ("output taper", Slot::Taper(Role::Output)),
    ("taps", Slot::Taps),
    ("spectra", Slot::Spectra),
    ("input buffer", Slot::ElementBuffer(Role::Input)),
    ("output buffer", Slot::ElementBuffer(Role::Output)),
    ("spectrum buffer", Slot::FunctionBuffer),
];

/// A slot's name, a number within it, and a packed array. One on the device starts its buffer.
#[derive(FromPyObject)]
pub struct Given(String, usize, Py<PyAny>);

enum Source {
    Host(PyUntypedBuffer),
    Resident(Handle),
}

pub struct Attachment {
    slot: Slot,
    number: usize,
    source: Source,
}

impl Given {
    /// `job` is that of a transform on a caller's queue.
    pub fn borrow<'py>(&self, py: Python<'py>, job: Option<&mut Borrowed<'py>>) -> PyResult<Attachment> {
        let array = self.2.bind(py);
        let source = match job {
            Some(job) if array.hasattr(intern!(py, "base_data"))? => Source::Resident(job.buffer(array)?),
            _ => Source::Host(PyUntypedBuffer::get(array)?),
        };
        Ok(Attachment { slot: named("slot", &self.0, &SLOTS)?, number: self.1, source })
    }
}

impl Attachment {
    pub fn attach(&self, plan: &mut Plan, is_double: bool) -> PyResult<()> {
        if is_double {
            self.attach_as::<f64>(plan)
        } else {
            self.attach_as::<f32>(plan)
        }
    }

    fn attach_as<T: Element>(&self, plan: &mut Plan) -> PyResult<()> {
        let number = self.number;
        match &self.source {
            Source::Host(array) => match self.slot {
                Slot::Taper(role) => plan.upload_taper(role, number, slice(array)?),
                Slot::Taps => plan.upload_taps::<T>(slice(array)?),
                Slot::Spectra => plan.upload_spectra::<T>(slice(array)?),
                Slot::ElementBuffer(role) => plan.upload_element_buffer::<u8>(role, number, slice(array)?),
                Slot::FunctionBuffer => plan.upload_function_buffer::<u8>(number, slice(array)?),
            },
            Source::Resident(handle) => {
                let buffer = &handle.as_buffer::<T>();
                match self.slot {
                    Slot::Taper(role) => plan.set_taper(role, number, buffer),
                    Slot::Taps => plan.set_taps(buffer),
                    Slot::Spectra => plan.set_spectra(buffer),
                    Slot::ElementBuffer(role) => plan.set_element_buffer(role, number, buffer),
                    Slot::FunctionBuffer => plan.set_function_buffer(number, buffer),
                }
            }
        }
        .or_raise()
    }
}

fn slice<T: Element>(array: &PyUntypedBuffer) -> PyResult<&[T]> {
    let start = array.buf_ptr().cast::<T>();
    if !array.is_c_contiguous() || !start.is_aligned() || array.len_bytes() == 0 {
        return Err(PyValueError::new_err("a plan's further arrays must be packed, aligned and not empty"));
    }
    // SAFETY: the export keeps these bytes, and any bits are a value.
    Ok(unsafe { std::slice::from_raw_parts(start, array.len_bytes() / size_of::<T>()) })
}
