//! Buffers for results on a device, since a driver may take longer to make one than to transform it.
//!
//! A buffer serves one in-order queue, whose order keeps its uses apart. It is free when only the pool refers to it,
//! in Python and in OpenCL. One that is seen on another queue leaves the pool.

use std::sync::{Mutex, MutexGuard, PoisonError};

use clfftx::opencl3::memory::CL_MEM_READ_WRITE;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::fork::{enter_driver, has_lost_driver};
use crate::opencl::{Handle, EVENT, MEMORY, QUEUE};

const MOST_BUFFERS: usize = 32;
/// The pool holds at most this fraction of a device's memory.
const MEMORY_SHARE: u64 = 8;

struct Pooled {
    object: Py<PyAny>,
    buffer: Handle,
    bytes: u64,
    queue: Handle,
    /// So that `queue` cannot come back as another one.
    _queue_object: Py<PyAny>,
    /// Those of the last array in it.
    events: Py<PyList>,
}

/// The longest unused first. No Python code may run under its lock, and so nothing is dropped there.
fn pool() -> MutexGuard<'static, Vec<Pooled>> {
    static POOL: Mutex<Vec<Pooled>> = Mutex::new(Vec::new());
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pooled {
    fn is_free(&self, _attached: Python) -> bool {
        // SAFETY: the object is alive, and the thread is attached to the interpreter.
        let in_python = unsafe { pyo3::ffi::Py_REFCNT(self.object.as_ptr()) };
        in_python == 1 && self.buffer.references_to_buffer().is_ok_and(|count| count == 1)
    }

    fn stayed_on_its_queue(&self, py: Python) -> bool {
        let queue_of = |event| EVENT.handle(&event)?.queue_of_event();
        self.events.bind(py).iter().all(|event| queue_of(event).is_ok_and(|queue| queue == self.queue))
    }
}

fn take_out(is_wanted: impl Fn(&Pooled) -> bool) -> Option<Pooled> {
    let mut pool = pool();
    pool.iter().position(is_wanted).map(|at| pool.remove(at))
}

/// A buffer for use on this queue, and the list that its array must keep its events in. `buffer_type` gives a class of
/// buffers whose `release` first calls `withdraw`.
#[pyfunction]
pub fn take_buffer<'py>(
    queue: &Bound<'py, PyAny>,
    bytes: u64,
    buffer_type: &Bound<'py, PyAny>,
) -> PyResult<(Py<PyAny>, Bound<'py, PyList>)> {
    enter_driver()?;
    let (py, handle) = (queue.py(), QUEUE.handle(queue)?);
    let events = PyList::empty(py);
    let free = take_out(|own| own.queue == handle && own.bytes == bytes && own.is_free(py));
    if let Some(mut own) = free.filter(|own| own.stayed_on_its_queue(py)) {
        own.events = events.clone().unbind();
        let object = own.object.clone_ref(py);
        pool().push(own);
        return Ok((object, events));
    }
    let object =
        buffer_type.call0()?.call1((queue.getattr(intern!(py, "context"))?, CL_MEM_READ_WRITE, bytes))?;
    let room = handle.device_of_queue()?.memory_of_device()? / MEMORY_SHARE;
    if bytes <= room && handle.is_in_order()? {
        let (buffer, events) = (MEMORY.handle(&object)?, events.clone().unbind());
        let (object, _queue_object) = (object.clone().unbind(), queue.clone().unbind());
        drop(add(Pooled { object, buffer, bytes, queue: handle, _queue_object, events }, room));
    }
    Ok((object.unbind(), events))
}

/// Returns those that make room for it.
fn add(new: Pooled, room: u64) -> Vec<Pooled> {
    let mut pool = pool();
    pool.push(new);
    let fits =
        |kept: &[Pooled]| kept.len() <= MOST_BUFFERS && kept.iter().map(|own| own.bytes).sum::<u64>() <= room;
    let excess = (0..pool.len()).take_while(|&first| !fits(&pool[first..])).count();
    pool.drain(..excess).collect()
}

#[pyfunction]
pub fn withdraw(buffer: &Bound<PyAny>) {
    if !has_lost_driver() {
        take_out(|own| own.object.is(buffer));
    }
}

pub fn withdraw_if_foreign(buffer: Handle, queue: Handle) {
    take_out(|own| own.buffer == buffer && own.queue != queue);
}

/// For a buffer that a kernel of the package's Python code is about to use.
#[pyfunction]
pub fn note_use(buffer: &Bound<PyAny>, queue: &Bound<PyAny>) -> PyResult<()> {
    enter_driver()?;
    withdraw_if_foreign(MEMORY.handle(buffer)?, QUEUE.handle(queue)?);
    Ok(())
}

#[pyfunction]
pub fn clear_pool() {
    if !has_lost_driver() {
        let buffers = std::mem::take(&mut *pool());
        drop(buffers);
    }
}
