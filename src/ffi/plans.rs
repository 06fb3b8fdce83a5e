//! A plan's life: creating, copying, baking, running and destroying it.

use std::ffi::{c_char, c_void};

use super::pointers::{In, Out};
use super::properties::read_per_axis;
use super::types::Notifier;
use crate::error::{ensure, failure, Result};
use crate::registry;
use crate::runtime::{Event, Handle, Plan, Request};
use crate::settings::{Role, Settings, Sides};

/// clFFT reports no more than this.
const REPORTED_LOCAL_BYTES: u64 = 32 << 10;

pub fn create(handle: Out<usize>, context: Handle, dim: i32, lengths: In<usize>) -> Result<()> {
    let target = handle.required("the pointer to the handle")?;
    let settings = Settings::new(read_per_axis(dim, &lengths, "the array of lengths")?)?;
    target.write(registry::insert(Plan::new(context, settings)?)?);
    Ok(())
}

pub fn copy(handle: Out<usize>, context: Handle, original: usize) -> Result<()> {
    let copy = registry::with(original, |plan| plan.copy(context))?;
    let target = handle.required("the pointer to the handle")?;
    target.write(registry::insert(copy)?);
    Ok(())
}

pub fn destroy(handle: Out<usize>) -> Result<()> {
    let name = "the pointer to the handle";
    registry::remove(handle.current().at(0, name)?)?;
    handle.write(0, name)
}

/// As in clFFT, a count of 0 with an array means its first queue.
fn queue_list(count: usize, queues: &In<Handle>) -> Result<&[Handle]> {
    let implied = queues.optional().and_then(Handle::non_null).is_some();
    ensure!(count == 0 || !queues.is_null(), INVALID_COMMAND_QUEUE, "the array of queues is NULL");
    queues.slice(count.max(implied.into()), "the array of queues")
}

pub fn bake(
    handle: usize,
    count: usize,
    queues: In<Handle>,
    notify: Notifier,
    user_data: *mut c_void,
) -> Result<()> {
    registry::with(handle, |plan| plan.bake(queue_list(count, &queues)?))?;
    if let Some(notify) = notify {
        // SAFETY: the caller's own function and data. No lock is held, so it may use the plan.
        unsafe { notify(handle, user_data) };
    }
    Ok(())
}

#[allow(clippy::too_many_arguments, reason = "they are the C function's")]
pub fn enqueue(
    handle: usize,
    direction: i32,
    queue_count: usize,
    queues: In<Handle>,
    wait_count: usize,
    wait_events: In<Handle>,
    events: Out<Handle>,
    inputs: In<Handle>,
    input_offset: u64,
    outputs: In<Handle>,
    output_offset: u64,
    temporary: Handle,
) -> Result<()> {
    let events = events.optional();
    let event = registry::with(handle, |plan| {
        let wait_list = wait_events.slice(wait_count, "").ok().filter(|list| !list.contains(&Handle::NULL));
        let request = Request {
            direction,
            buffer: &|role, plane| match role {
                Role::Input => inputs.at(plane, "the array of input buffers"),
                Role::Output => outputs.at(plane, "the array of output buffers"),
            },
            offsets: Sides([input_offset, output_offset]),
            temporary: temporary.non_null(),
            wait_list: wait_list.ok_or_else(|| {
                failure!(INVALID_EVENT_WAIT_LIST, "the wait list, or an event in it, is NULL")
            })?,
            wants_event: events.is_some(),
        };
        plan.enqueue(queue_list(queue_count, &queues)?, &request)
    })?;
    if let Some((events, event)) = events.zip(event) {
        // Every queue's slot gets its own reference to the one event.
        let copies = (1..queue_count).map(|_| Event::retain(event.handle())).collect::<Result<Vec<_>>>()?;
        events.write_all(copies.into_iter().chain([event]).map(Event::into_handle));
    }
    Ok(())
}

pub fn context(handle: usize, context: Out<Handle>) -> Result<()> {
    registry::with(handle, |plan| context.write(plan.context(), "the pointer to the context"))
}

pub fn temporary_bytes(handle: usize, bytes: Out<usize>) -> Result<()> {
    registry::with(handle, |plan| {
        let target = bytes.required("the pointer to the size")?;
        plan.scratch_bytes().map(|bytes| target.write(bytes.try_into().unwrap_or(usize::MAX)))
    })
}

pub fn local_memory_bytes(handle: usize, bytes: Out<u64>) -> Result<()> {
    registry::with(handle, |plan| {
        bytes.write(plan.local_memory_bytes()?.min(REPORTED_LOCAL_BYTES), "the pointer to the size")
    })
}

pub fn plan_file(handle: usize, _path: In<c_char>) -> Result<()> {
    registry::with(handle, |_| {
        Err(failure!(NOT_IMPLEMENTED, "plan files are not supported; CLFFT_CACHE_PATH keeps kernels on disk"))
    })
}

pub fn set_internal(handle: usize, _data: *mut c_void) -> Result<()> {
    registry::with(handle, |_| {
        Err(failure!(NOT_IMPLEMENTED, "clAmdFft's internal settings do not exist here"))
    })
}
