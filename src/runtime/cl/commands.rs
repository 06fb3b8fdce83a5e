//! Queues, their commands and events.

use std::ptr::{from_mut, null, null_mut};

use opencl3::command_queue::{
    CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROPERTIES,
};
use opencl3::event::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START,
};
use opencl3::types::CL_BLOCKING;

use super::objects::{host_size, Buffer, Context, Event, Handle, Kernel, OwnQueue};
use crate::error::{ensure, Result};

/// A caller's queue, for the length of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue(pub(super) Handle);

/// How a command is tied to others.
#[derive(Clone, Copy)]
pub struct Wait<'a> {
    pub after: &'a [Handle],
    pub wants_event: bool,
}

impl Queue {
    #[inline(always)]
    pub fn of(context: &Context, queue: Handle) -> Result<Self> {
        let owner = Self::context_of(queue)?;
        ensure!(owner == context.0, INVALID_CONTEXT, "a queue belongs to another context than the plan");
        Ok(Self(queue))
    }

    #[inline(always)]
    pub fn context_of(queue: Handle) -> Result<Handle> {
        ensure!(queue != Handle::NULL, INVALID_COMMAND_QUEUE, "a queue is NULL");
        query!(clGetCommandQueueInfo(queue.0, CL_QUEUE_CONTEXT)).value()
    }

    #[inline(always)]
    pub fn device(self) -> Result<Handle> {
        query!(clGetCommandQueueInfo(self.0 .0, CL_QUEUE_DEVICE)).value()
    }

    pub fn is_out_of_order(self) -> Result<bool> {
        let properties: u64 = query!(clGetCommandQueueInfo(self.0 .0, CL_QUEUE_PROPERTIES)).value()?;
        Ok(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0)
    }

    #[inline(always)]
    pub fn launch(self, kernel: &Kernel, groups: u64, group_size: u64, wait: Wait) -> Result<Option<Event>> {
        let (global, local) = (host_size(groups.saturating_mul(group_size))?, host_size(group_size)?);
        let mut event = null_mut();
        let (count, after) = (
            wait.after.len() as u32,
            if wait.after.is_empty() { null() } else { wait.after.as_ptr().cast() },
        );
        let done = if wait.wants_event { from_mut(&mut event) } else { null_mut() };
        checked!(clEnqueueNDRangeKernel(
            self.0 .0,
            kernel.0 .0,
            1,
            null(),
            &global,
            &local,
            count,
            after,
            done
        ))?;
        Ok(Handle(event).non_null().map(Event))
    }
}

/// A wait list as OpenCL takes it.
pub(super) fn wait_list(events: &[Handle]) -> (u32, *const *mut std::ffi::c_void) {
    (events.len() as u32, if events.is_empty() { null() } else { events.as_ptr().cast() })
}

/// Another queue may wait for a command only once it is flushed.
pub fn flush(queue: Handle) -> Result<()> {
    checked!(clFlush(queue.0))
}

/// An event that follows these, or with none all that the queue holds. It is flushed.
pub fn marker(queue: Handle, after: &[Handle]) -> Result<Event> {
    let ((count, after), mut event) = (wait_list(after), null_mut());
    checked!(clEnqueueMarkerWithWaitList(queue.0, count, after, &mut event))?;
    let event = Event(Handle(event));
    flush(queue).map(|()| event)
}

impl OwnQueue {
    /// In order, in the context and on the device of another.
    pub fn beside(queue: Handle) -> Result<Self> {
        Self::in_order(&Context::retain(Queue::context_of(queue)?)?, Queue(queue).device()?)
    }

    pub fn borrowed(&self) -> Queue {
        Queue(self.0)
    }

    pub fn finish(&self) -> Result<()> {
        checked!(clFinish(self.0 .0))
    }

    /// Returns when it is done.
    pub fn write_at(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let (queue, buffer, count, source) = (self.0 .0, buffer.0 .0, bytes.len(), bytes.as_ptr().cast());
        let offset = host_size(offset)?;
        checked!(clEnqueueWriteBuffer(
            queue,
            buffer,
            CL_BLOCKING,
            offset,
            count,
            source,
            0,
            null(),
            null_mut()
        ))
    }

    /// Returns when it is done.
    pub fn read_at(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let (queue, buffer, count, target) = (self.0 .0, buffer.0 .0, bytes.len(), bytes.as_mut_ptr().cast());
        let offset = host_size(offset)?;
        checked!(clEnqueueReadBuffer(
            queue,
            buffer,
            CL_BLOCKING,
            offset,
            count,
            target,
            0,
            null(),
            null_mut()
        ))
    }

    /// Between two parts of one buffer.
    pub fn copy(&self, buffer: &Buffer, from: u64, to: u64, bytes: u64) -> Result<()> {
        let (queue, buffer) = (self.0 .0, buffer.0 .0);
        let (from, to, bytes) = (host_size(from)?, host_size(to)?, host_size(bytes)?);
        checked!(clEnqueueCopyBuffer(queue, buffer, buffer, from, to, bytes, 0, null(), null_mut()))
    }
}

impl Event {
    pub fn wait(&self) -> Result<()> {
        checked!(clWaitForEvents(1, &self.0 .0))
    }

    pub fn is_complete(&self) -> Result<bool> {
        Ok(self.status()? == CL_COMPLETE)
    }

    /// Whether `wait` would return at once.
    pub fn is_over(&self) -> bool {
        !self.status().is_ok_and(|status| status > CL_COMPLETE)
    }

    pub fn has_failed(&self) -> Result<bool> {
        Ok(self.status()? < CL_COMPLETE)
    }

    fn status(&self) -> Result<i32> {
        query!(clGetEventInfo(self.0 .0, CL_EVENT_COMMAND_EXECUTION_STATUS)).value()
    }
}

/// From the start of one command to the end of another, which it waits for.
pub fn nanoseconds_between(first: Handle, last: Handle) -> Result<u64> {
    checked!(clWaitForEvents(1, &last.0))?;
    let start: u64 = query!(clGetEventProfilingInfo(first.0, CL_PROFILING_COMMAND_START)).value()?;
    let end: u64 = query!(clGetEventProfilingInfo(last.0, CL_PROFILING_COMMAND_END)).value()?;
    Ok(end.saturating_sub(start))
}
