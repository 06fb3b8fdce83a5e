//! A plan's life: creating, copying, baking, running and destroying it.

use std::ffi::{c_char, c_void};

use super::plan::CPlan;
use super::pointers::{In, Out};
use super::properties::read_per_axis;
use super::registry;
use super::settings::{code, Settings};
use super::types::Notifier;
use crate::api::{Data, Job};
use crate::error::{ensure, failure, Result};
use crate::problem::{Role, Sides, MAX_SEGMENTS};
use crate::runtime::cl::{Event, Handle};
use crate::runtime::Wanted;

/// clFFT reports no more than this.
const REPORTED_LOCAL_BYTES: u64 = 32 << 10;

pub fn create(handle: Out<usize>, context: Handle, dim: i32, lengths: In<usize>) -> Result<()> {
    let target = handle.required("the pointer to the handle")?;
    let settings = Settings::new(read_per_axis(dim, &lengths, "the array of lengths")?)?;
    target.write(registry::insert(CPlan::new(context, settings)?)?);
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

/// The arguments of an enqueue that make up its job.
struct JobArguments {
    direction: i32,
    wait_count: usize,
    wait_events: In<Handle>,
    buffers: Sides<In<Handle>>,
    /// `None` where the buffers are a side's planes.
    segments: Option<Sides<usize>>,
    offsets: Sides<usize>,
    temporary: Handle,
}

impl JobArguments {
    #[inline(always)]
    fn job(&self, settings: &Settings) -> Result<Job<'_>> {
        let wait_list =
            self.wait_events.slice(self.wait_count, "").ok().filter(|list| !list.contains(&Handle::NULL));
        let wait_list = wait_list
            .ok_or_else(|| failure!(INVALID_EVENT_WAIT_LIST, "the wait list, or an event in it, is NULL"))?;
        let data = |role| -> Result<Data> {
            // In place, the array of outputs may be anything.
            let array = if settings.location == code::INPLACE { Role::Input } else { role };
            let name = array.pick("the array of input buffers", "the array of output buffers");
            let data = match self.segments {
                None => Data::of_handles(self.buffers[array].slice(settings.planes(array), name)?),
                Some(counts) => {
                    Data::of_segments(self.buffers[array].slice(counts[array].min(MAX_SEGMENTS + 1), name)?)
                }
            };
            Ok(data.offset(self.offsets[role]))
        };
        let mut job = Job::new(settings.direction(self.direction)?, data(Role::Input)?, data(Role::Output)?);
        (job.wait_list, job.temporary) = (wait_list.into(), self.temporary.non_null());
        Ok(job)
    }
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
    input_offset: usize,
    outputs: In<Handle>,
    output_offset: usize,
    temporary: Handle,
) -> Result<()> {
    let (buffers, offsets) = (Sides([inputs, outputs]), Sides([input_offset, output_offset]));
    let arguments =
        JobArguments { direction, wait_count, wait_events, buffers, segments: None, offsets, temporary };
    let events = events.optional();
    let wanted = if events.is_some() { Wanted::Last } else { Wanted::Nothing };
    let event = registry::with(handle, |plan| {
        plan.enqueue(queue_list(queue_count, &queues)?, wanted, |settings| arguments.job(settings))
    })?
    .last;
    if let Some((events, event)) = events.zip(event) {
        // Every queue's slot gets its own reference to the one event.
        let copies = (1..queue_count).map(|_| Event::retain(event.handle())).collect::<Result<Vec<_>>>()?;
        events.write_all(copies.into_iter().chain([event]).map(Event::into_handle));
    }
    Ok(())
}

#[allow(clippy::too_many_arguments, reason = "they are the C function's")]
pub fn enqueue_timed(
    handle: usize,
    direction: i32,
    queue: Handle,
    wait_count: usize,
    wait_events: In<Handle>,
    first: Out<Handle>,
    last: Out<Handle>,
    inputs: In<Handle>,
    input_offset: usize,
    outputs: In<Handle>,
    output_offset: usize,
    temporary: Handle,
) -> Result<()> {
    let (buffers, offsets) = (Sides([inputs, outputs]), Sides([input_offset, output_offset]));
    let arguments =
        JobArguments { direction, wait_count, wait_events, buffers, segments: None, offsets, temporary };
    registry::with(handle, |plan| {
        let targets = [
            first.required("the pointer to the first event")?,
            last.required("the pointer to the last event")?,
        ];
        let events = plan.enqueue(&[queue], Wanted::FirstAndLast, |settings| arguments.job(settings))?;
        for (target, event) in targets.iter().zip([events.first, events.last]) {
            target.write(event.map_or(Handle::NULL, Event::into_handle));
        }
        Ok(())
    })
}

#[allow(clippy::too_many_arguments, reason = "they are the C function's")]
pub fn enqueue_segmented(
    handle: usize,
    direction: i32,
    queue: Handle,
    wait_count: usize,
    wait_events: In<Handle>,
    event: Out<Handle>,
    input_count: usize,
    inputs: In<Handle>,
    input_offset: usize,
    output_count: usize,
    outputs: In<Handle>,
    output_offset: usize,
) -> Result<()> {
    let (buffers, offsets) = (Sides([inputs, outputs]), Sides([input_offset, output_offset]));
    let (segments, temporary) = (Some(Sides([input_count, output_count])), Handle::NULL);
    let arguments =
        JobArguments { direction, wait_count, wait_events, buffers, segments, offsets, temporary };
    let wanted = event.optional().map_or(Wanted::Nothing, |_| Wanted::Last);
    let events =
        registry::with(handle, |plan| plan.enqueue(&[queue], wanted, |settings| arguments.job(settings)))?;
    event.optional().zip(events.last).into_iter().for_each(|(target, last)| target.write(last.into_handle()));
    Ok(())
}

pub fn context(handle: usize, context: Out<Handle>) -> Result<()> {
    registry::with(handle, |plan| context.write(plan.context(), "the pointer to the context"))
}

pub fn temporary_bytes(handle: usize, bytes: Out<usize>) -> Result<()> {
    registry::with(handle, |plan| {
        let target = bytes.required("the pointer to the size")?;
        plan.baked()?.temporary_bytes().map(|bytes| target.write(bytes))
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
