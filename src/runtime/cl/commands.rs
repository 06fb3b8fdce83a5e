//! Queues, their commands and events.

use std::ffi::c_void;
use std::ptr::{from_ref, null, null_mut};

use opencl3::command_queue::{
    CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROPERTIES,
};
use opencl3::event::{CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS};

use super::{host_size, Context, Event, Handle, Kernel};
use crate::error::{ensure, Result};

/// A caller's queue, for the length of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue(Handle);

/// How a command is tied to others.
#[derive(Clone, Copy)]
pub struct Wait<'a> {
    pub after: &'a [Handle],
    pub wants_event: bool,
}

impl Wait<'_> {
    fn submit(
        self,
        command: impl FnOnce(u32, *const *mut c_void, *mut *mut c_void) -> Result<()>,
    ) -> Result<Option<Event>> {
        let mut event = null_mut();
        let list = if self.after.is_empty() { null() } else { self.after.as_ptr().cast() };
        command(self.after.len() as u32, list, if self.wants_event { &mut event } else { null_mut() })?;
        Ok(Handle(event).non_null().map(Event))
    }
}

impl Queue {
    pub fn of(context: &Context, queue: Handle) -> Result<Self> {
        ensure!(queue != Handle::NULL, INVALID_COMMAND_QUEUE, "a queue is NULL");
        let owner: Handle = query!(clGetCommandQueueInfo(queue.0, CL_QUEUE_CONTEXT)).value()?;
        ensure!(owner == context.0, INVALID_CONTEXT, "a queue belongs to another context than the plan");
        Ok(Self(queue))
    }

    pub fn device(self) -> Result<Handle> {
        query!(clGetCommandQueueInfo(self.0 .0, CL_QUEUE_DEVICE)).value()
    }

    pub fn is_out_of_order(self) -> Result<bool> {
        let properties: u64 = query!(clGetCommandQueueInfo(self.0 .0, CL_QUEUE_PROPERTIES)).value()?;
        Ok(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0)
    }

    pub fn launch(self, kernel: &Kernel, groups: u64, group_size: u64, wait: Wait) -> Result<Option<Event>> {
        let (global, local) = (host_size(groups.saturating_mul(group_size))?, host_size(group_size)?);
        wait.submit(|count, list, event| {
            checked!(clEnqueueNDRangeKernel(
                self.0 .0,
                kernel.0 .0,
                1,
                null(),
                &global,
                &local,
                count,
                list,
                event
            ))
        })
    }

    pub fn clear(self, buffer: Handle, offset: u64, bytes: u64, wait: Wait) -> Result<Option<Event>> {
        let (zero, offset, bytes) = (from_ref(&0u32).cast(), host_size(offset)?, host_size(bytes)?);
        wait.submit(|count, list, event| {
            checked!(clEnqueueFillBuffer(self.0 .0, buffer.0, zero, 4, offset, bytes, count, list, event))
        })
    }
}

impl Event {
    pub fn is_complete(&self) -> Result<bool> {
        Ok(self.status()? == CL_COMPLETE)
    }

    pub fn has_failed(&self) -> Result<bool> {
        Ok(self.status()? < CL_COMPLETE)
    }

    fn status(&self) -> Result<i32> {
        query!(clGetEventInfo(self.0 .0, CL_EVENT_COMMAND_EXECUTION_STATUS)).value()
    }
}
