//! Queues, their commands and events.

use std::ptr::{from_mut, null, null_mut};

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

impl Queue {
    #[inline(always)]
    pub fn of(context: &Context, queue: Handle) -> Result<Self> {
        ensure!(queue != Handle::NULL, INVALID_COMMAND_QUEUE, "a queue is NULL");
        let owner: Handle = query!(clGetCommandQueueInfo(queue.0, CL_QUEUE_CONTEXT)).value()?;
        ensure!(owner == context.0, INVALID_CONTEXT, "a queue belongs to another context than the plan");
        Ok(Self(queue))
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
