//! PyOpenCL's arrays, which stay on their device.

use clfftx::opencl3::event::Event;
use clfftx::{Data, Direction, Job, Plan, Role};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::layout::Stop;
use crate::opencl::{Handle, EVENT, MEMORY};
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
    pub fn record(&self, output: &Bound<'py, PyAny>, done: Event) -> PyResult<()> {
        let (py, events) = (output.py(), events_of(output)?);
        let raw = std::mem::ManuallyDrop::new(done).get() as isize;
        let done = EVENT.get(py)?.call_method1(intern!(py, "from_int_ptr"), (raw, false))?;
        let is_awaited = |event: &Bound<PyAny>| self.owners.iter().any(|owner| owner.is(event));
        events.del_slice(0, events.iter().take_while(is_awaited).count())?;
        events.append(done)
    }
}

fn events_of<'py>(array: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
    Ok(array.getattr(intern!(array.py(), "events"))?.cast_into()?)
}

impl ResidentArray {
    pub fn transform_into(
        &self,
        output: &Self,
        plan: &Plan,
        direction: Direction,
        queue: Handle,
        wait_list: &[Handle],
    ) -> clfftx::Result<Event> {
        let (from, to) = (self.buffer.as_buffer::<u8>(), output.buffer.as_buffer::<u8>());
        let events: Vec<_> = wait_list.iter().map(|event| event.as_event()).collect();
        let data = |buffer, offset| Data::new(buffer).untyped().offset(offset);
        let job = Job::new(direction, data(&from, self.offset), data(&to, output.offset));
        plan.enqueue_with_event(&queue.as_queue(), &events.iter().fold(job, |job, event| job.after(event)))
    }
}
