//! One rank's share of a transform, for `clfftx.mpi`.
//!
//! Every call is collective. So in place of its arguments it takes the exception that this rank has met on its way, and
//! raises the same on all.

use std::sync::Mutex;

use clfftx::transport::{refusal, Arrays, Handle, Part, Place, RankPlan, Settings};
use clfftx::{Direction, Options};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{
    PyBaseException, PyMemoryError, PyNotImplementedError, PyRuntimeError, PyTypeError, PyValueError,
};
use pyo3::prelude::*;

use crate::boxes::{array_box, Ranges, Whole};
use crate::collectives::Communicator;
use crate::device::Device;
use crate::errors::{NoDeviceError, OrRaise};
use crate::fork::{enter_driver, has_lost_driver};
use crate::opencl::{MEMORY, QUEUE};

/// Carries a `TypeError` between ranks. The library has no such status.
const WRONG_TYPE: i32 = 8192;

#[pyclass(module = "clfftx", frozen)]
pub struct Share(Mutex<Option<RankPlan>>);

#[pymethods]
impl Share {
    /// `request` holds the `Whole`, both boxes, the device or queue or `None`, the chunks and the bytes of a message.
    #[new]
    fn new(comm: &Bound<PyAny>, request: &Bound<PyAny>) -> PyResult<Self> {
        let (collectives, part) = (Box::new(Communicator::new(comm)?), shared(request, part));
        let plan = raised(comm.py().detach(|| RankPlan::new(collectives, || part)))?;
        Ok(Self(Mutex::new(Some(plan))))
    }

    /// `request` holds a queue and two of its buffers, or `None` and two packed arrays that do not overlap.
    fn run(&self, backward: bool, request: &Bound<PyAny>) -> PyResult<()> {
        let direction = if backward { Direction::Backward } else { Direction::Forward };
        let mut exports = vec![];
        let arrays = shared(request, |request| arrays(request, &mut exports));
        raised(self.with_plan(request.py(), |plan| plan.run(direction, arrays))?)
    }

    fn exchanges(&self, py: Python) -> PyResult<usize> {
        self.with_plan(py, |plan| plan.exchanges())
    }

    fn describe(&self, py: Python) -> PyResult<String> {
        self.with_plan(py, |plan| plan.describe())
    }
}

impl Share {
    fn with_plan<T: Send>(&self, py: Python, action: impl FnOnce(&mut RankPlan) -> T + Send) -> PyResult<T> {
        enter_driver()?;
        let outcome = py.detach(|| self.0.lock().ok()?.as_mut().map(action));
        outcome
            .ok_or_else(|| PyRuntimeError::new_err("a bug in clfftx has broken the plan, please report it"))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if has_lost_driver() {
            std::mem::forget(self.0.get_mut().map(Option::take));
        }
    }
}

fn part(request: &Bound<PyAny>) -> PyResult<Part> {
    enter_driver()?;
    let (whole, input, output, place, chunks, message_bytes): (
        Whole,
        Ranges,
        Ranges,
        Option<Bound<PyAny>>,
        usize,
        usize,
    ) = request.extract()?;
    let place = match place {
        None => Place::Anywhere,
        Some(given) => match given.cast::<Device>() {
            Ok(device) => Place::Device(device.get().0.clone()),
            Err(_) => Place::Queue(queue(&given)?),
        },
    };
    let [input, output] = [input, output].map(array_box);
    let settings = Settings::new(Options::from_env()).chunks(chunks).message_bytes(message_bytes);
    Ok(Part { transform: whole.transform(Direction::Forward)?, input, output, place, settings })
}

fn queue(given: &Bound<PyAny>) -> PyResult<Handle> {
    Ok(Handle::from(&*QUEUE.handle(given)?.as_queue()))
}

/// `exports` keeps NumPy's memory where it is.
fn arrays<'a>(request: &Bound<PyAny>, exports: &'a mut Vec<PyUntypedBuffer>) -> PyResult<Arrays<'a>> {
    let (on, input, output): (Option<Bound<PyAny>>, Bound<PyAny>, Bound<PyAny>) = request.extract()?;
    if let Some(on) = on {
        let buffer = |given| MEMORY.handle_or_null(given).map(|own| Handle::from(&*own.as_buffer::<u8>()));
        return Ok(Arrays::Device { queue: queue(&on)?, input: buffer(&input)?, output: buffer(&output)? });
    }
    exports.extend([PyUntypedBuffer::get(&input)?, PyUntypedBuffer::get(&output)?]);
    let [from, to] = [0, 1].map(|side| {
        std::ptr::slice_from_raw_parts_mut(exports[side].buf_ptr().cast::<u8>(), exports[side].len_bytes())
    });
    let overlaps = from.addr().max(to.addr()) < (from.addr() + from.len()).min(to.addr() + to.len());
    if overlaps || exports[1].readonly() || !exports.iter().all(PyUntypedBuffer::is_c_contiguous) {
        return Err(PyValueError::new_err("the arrays must be packed and apart, and the output writable"));
    }
    // SAFETY: the exports keep the memory, whose two parts are apart. As with NumPy's own calls, the caller's other
    // threads must leave it alone.
    Ok(unsafe {
        Arrays::Host(
            if from.is_empty() { &[] } else { &*from },
            if to.is_empty() { &mut [] } else { &mut *to },
        )
    })
}

/// What `read` makes of the request, or else an error that becomes the same kind of exception on every rank.
fn shared<T>(request: &Bound<PyAny>, read: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> clfftx::Result<T> {
    let is_failure = request.is_instance_of::<PyBaseException>();
    let outcome = if is_failure { Err(PyErr::from_value(request.clone())) } else { read(request) };
    outcome.map_err(|error| {
        let error = error.value(request.py());
        // The statuses of clFFT.h that `or_raise` turns back.
        let statuses = [
            (error.is_instance_of::<PyTypeError>(), WRONG_TYPE),
            (error.is_instance_of::<PyMemoryError>(), -6),
            (error.is_instance_of::<PyNotImplementedError>(), 4097),
            (error.is_instance_of::<NoDeviceError>(), -1),
        ];
        refusal(statuses.iter().find(|entry| entry.0).map_or(-50, |entry| entry.1), error.to_string())
    })
}

fn raised<T>(outcome: clfftx::Result<T>) -> PyResult<T> {
    match outcome {
        Err(error) if error.status() == WRONG_TYPE => Err(PyTypeError::new_err(error.to_string())),
        other => other.or_raise(),
    }
}
