//! Copies of rects, none of which blocks.

use std::ffi::c_void;
use std::ptr::null_mut;

use opencl3::types::CL_NON_BLOCKING;

use super::commands::{flush, marker, wait_list};
use super::objects::{host_size, Event, Handle};
use crate::error::Result;
use crate::split::Rect;

/// One end of a copy, where a command starts.
#[derive(Clone, Copy)]
pub(super) enum End {
    Buffer(Handle),
    /// The memory must last until the copy is over.
    Host(*mut u8),
}

/// Between two buffers of the queue's context. The queue is flushed.
pub fn copy_rect(
    queue: Handle,
    from: (Handle, &Rect),
    to: (Handle, &Rect),
    after: &[Handle],
) -> Result<Event> {
    let mut events = vec![];
    copy(queue, [(End::Buffer(from.0), from.1), (End::Buffer(to.0), to.1)], after, &mut events)?;
    last_of(queue, &events)
}

pub(super) fn last_of(queue: Handle, events: &[Event]) -> Result<Event> {
    match events {
        [only] => flush(queue).and_then(|()| Event::retain(only.handle())),
        _ => marker(queue, &events.iter().map(Event::handle).collect::<Vec<_>>()),
    }
}

/// Adds the event of each command that it has queued, also if a later one fails.
pub(super) fn copy(
    queue: Handle,
    ends: [(End, &Rect); 2],
    after: &[Handle],
    events: &mut Vec<Event>,
) -> Result<()> {
    let rects = ends[0].1.aligned(ends[1].1);
    // OpenCL takes rows, and slices that lie a whole number of rows apart.
    let has_slices =
        |rect: &Rect| rect.repeats.len() > 1 && rect.repeats[1].1.is_multiple_of(rect.repeats[0].1);
    let inner = if rects.iter().all(has_slices) { 2 } else { rects[0].repeats.len().min(1) };
    let outer = rects.each_ref().map(|rect| Rect { repeats: rect.repeats[inner..].to_vec(), ..*rect });
    let repeat = |end: usize, level: usize| rects[end].repeats[..inner].get(level).copied().unwrap_or((1, 0));
    let region = [host_size(rects[0].run)?, host_size(repeat(0, 0).0)?, host_size(repeat(0, 1).0)?];
    let pitches = |end| Ok::<_, crate::Error>([host_size(repeat(end, 0).1)?, host_size(repeat(end, 1).1)?]);
    let pitches = [pitches(0)?, pitches(1)?];
    for number in 0..outer[0].runs() {
        let start = |end: usize| host_size(outer[end].start_of_run(number));
        let command =
            Command { queue, ends: ends.map(|end| end.0), starts: [start(0)?, start(1)?], region, pitches };
        events.push(if inner == 0 { command.flat(after) } else { command.pitched(after) }?);
    }
    Ok(())
}

struct Command {
    queue: Handle,
    ends: [End; 2],
    starts: [usize; 2],
    region: [usize; 3],
    /// Of rows and of slices, at each end.
    pitches: [[usize; 2]; 2],
}

impl Command {
    fn flat(&self, after: &[Handle]) -> Result<Event> {
        let (queue, [from, to], bytes) = (self.queue.0, self.starts, self.region[0]);
        let ((count, after), mut event) = (wait_list(after), null_mut());
        let done = &raw mut event;
        match self.ends {
            [End::Buffer(source), End::Buffer(target)] => {
                checked!(clEnqueueCopyBuffer(queue, source.0, target.0, from, to, bytes, count, after, done))
            }
            [End::Buffer(source), End::Host(host)] => {
                let host = host.wrapping_add(to).cast();
                checked!(clEnqueueReadBuffer(
                    queue,
                    source.0,
                    CL_NON_BLOCKING,
                    from,
                    bytes,
                    host,
                    count,
                    after,
                    done
                ))
            }
            [End::Host(host), End::Buffer(target)] => {
                let host = host.wrapping_add(from).cast();
                checked!(clEnqueueWriteBuffer(
                    queue,
                    target.0,
                    CL_NON_BLOCKING,
                    to,
                    bytes,
                    host,
                    count,
                    after,
                    done
                ))
            }
            [End::Host(_), End::Host(_)] => unreachable!("one end is a buffer"),
        }?;
        Ok(Event(Handle(event)))
    }

    #[rustfmt::skip]
    fn pitched(&self, after: &[Handle]) -> Result<Event> {
        // Drivers differ on an origin beyond its row's pitch, so it is given in rows.
        let origin = |end: usize| [self.starts[end] % self.pitches[end][0], self.starts[end] / self.pitches[end][0], 0];
        let (origins, zero) = ([origin(0), origin(1)], [0usize; 3]);
        let (queue, from, to, zero, region) =
            (self.queue.0, origins[0].as_ptr(), origins[1].as_ptr(), zero.as_ptr(), self.region.as_ptr());
        let [[from_row, from_slice], [to_row, to_slice]] = self.pitches;
        let ((count, after), mut event) = (wait_list(after), null_mut());
        let done = &raw mut event;
        let at = |host: *mut u8, end: usize| host.wrapping_add(self.starts[end]).cast::<c_void>();
        match self.ends {
            [End::Buffer(source), End::Buffer(target)] => checked!(clEnqueueCopyBufferRect(
                queue, source.0, target.0, from, to, region, from_row, from_slice, to_row, to_slice, count, after, done
            )),
            [End::Buffer(source), End::Host(host)] => checked!(clEnqueueReadBufferRect(
                queue, source.0, CL_NON_BLOCKING, from, zero, region, from_row, from_slice, to_row, to_slice,
                at(host, 1), count, after, done
            )),
            [End::Host(host), End::Buffer(target)] => checked!(clEnqueueWriteBufferRect(
                queue, target.0, CL_NON_BLOCKING, to, zero, region, to_row, to_slice, from_row, from_slice,
                at(host, 0), count, after, done
            )),
            [End::Host(_), End::Host(_)] => unreachable!("one end is a buffer"),
        }?;
        Ok(Event(Handle(event)))
    }
}
