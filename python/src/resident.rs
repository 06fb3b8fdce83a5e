//! PyOpenCL's arrays, which stay on their device.

use clfftx::opencl3::event::Event;
use clfftx::{Data, Direction, Job, Plan, Role};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::layout::Stop;
use crate::opencl::{borrowed, Handle, EVENT, MEMORY, TRANSFER};
use crate::pool;
use crate::recipe::Side;

/// What one job on a queue needs of Python's objects, which it keeps alive.
pub struct Borrowed<'py> {
    pub queue: Handle,
    pub wait_list: Vec<Handle>,
    owners: Vec<Bound<'py, PyAny>>,
}

pub struct ResidentArray {
    pub buffer: Handle,
    /// In elements.
    pub offset: usize,
    pub strides: Vec<isize>,
}

impl<'py> Borrowed<'py> {
    pub fn on(queue: Handle) -> Self {
        Self { queue, wait_list: Vec::new(), owners: Vec::with_capacity(8) }
    }

    /// The array's buffer. The job will wait for its events.
    pub fn buffer(&mut self, array: &Bound<'py, PyAny>) -> PyResult<Handle> {
        for event in events_of(array)?.iter() {
            self.wait_list.push(EVENT.handle(&event)?);
            self.owners.push(event);
        }
        let memory = array.getattr(intern!(array.py(), "base_data"))?;
        let buffer = MEMORY.handle(&memory)?;
        pool::withdraw_if_foreign(buffer, self.queue);
        self.owners.push(memory);
        Ok(buffer)
    }

    pub fn segments(&mut self, arrays: &[Bound<'py, PyAny>]) -> PyResult<Vec<Handle>> {
        arrays.iter().map(|array| self.buffer(array)).collect()
    }

    pub fn array(
        &mut self,
        side: &Side,
        role: Role,
        array: &Bound<'py, PyAny>,
    ) -> Result<ResidentArray, Stop> {
        let py = array.py();
        let shape: Vec<usize> = array.getattr(intern!(py, "shape"))?.extract()?;
        let bytes: Vec<isize> = array.getattr(intern!(py, "strides"))?.extract()?;
        let strides = side.strides_of(role, array, &shape, &bytes)?;
        let offset: usize = array.getattr(intern!(py, "offset"))?.extract()?;
        if !offset.is_multiple_of(side.element_bytes()) {
            return Err(Stop::repack(role));
        }
        Ok(ResidentArray { buffer: self.buffer(array)?, offset: offset / side.element_bytes(), strides })
    }

    /// Makes the job's event the output's, in place of those that the job waits for.
    pub fn record(&self, output: &Bound<'py, PyAny>, done: &Bound<'py, PyAny>) -> PyResult<()> {
        let events = events_of(output)?;
        let transfer = TRANSFER.get(output.py())?;
        // Dropping the event of a transfer from the host would wait for it, with the interpreter locked.
        let is_spent = |event: &Bound<PyAny>| {
            self.owners.iter().any(|owner| owner.is(event))
                && (!event.get_type().is(transfer) || is_complete(event))
        };
        events.del_slice(0, events.iter().take_while(is_spent).count())?;
        events.append(done)
    }
}

fn is_complete(event: &Bound<PyAny>) -> bool {
    event.getattr("command_execution_status").and_then(|status| status.le(0)).unwrap_or(false)
}

fn events_of<'py>(array: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
    Ok(array.getattr(intern!(array.py(), "events"))?.cast_into()?)
}

pub fn owned_by_python(py: Python, event: Event) -> PyResult<Bound<PyAny>> {
    let raw = std::mem::ManuallyDrop::new(event).get() as isize;
    EVENT.get(py)?.call_method1(intern!(py, "from_int_ptr"), (raw, false))
}

/// Each side has its segments and its offset.
pub fn transform(
    sides: [(&[Handle], usize); 2],
    plan: &Plan,
    direction: Direction,
    queue: Handle,
    wait_list: &[Handle],
) -> clfftx::Result<Event> {
    let buffers = sides.map(|(segments, _)| Vec::from_iter(segments.iter().map(|own| own.as_buffer::<u8>())));
    let events: Vec<_> = wait_list.iter().map(|event| event.as_event()).collect();
    let data = |side: usize| Data::segments(&borrowed(&buffers[side])).untyped().offset(sides[side].1);
    let job = events.iter().fold(Job::new(direction, data(0), data(1)), |job, event| job.after(event));
    plan.enqueue_with_event(&queue.as_queue(), &job)
}
