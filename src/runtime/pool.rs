//! A plan's own buffers: scratch for enqueues that bring none, and the counters of passes that share a launch.
//!
//! Each buffer serves one queue. On an in-order queue the order alone keeps transforms apart, with no event.
//! On an out-of-order queue a buffer is reused once its last transform has finished or is waited for anyway;
//! only when the pool is full does a transform wait for another. No queue ever waits for a different one.
//!
//! Queues are not retained: a handle comes back as another queue only after the first one's commands have
//! finished. Likewise a buffer may be released at any time, since OpenCL keeps it for the commands that use it.

use super::cl::{Buffer, Context, Event, Handle, Queue};
use crate::error::Result;

/// The pool takes at most this fraction of the device's memory, within the counts below.
const MEMORY_SHARE: u64 = 16;
const MIN_BUFFERS: u64 = 2;
const MAX_BUFFERS: u64 = 16;

pub struct Pooled {
    pub buffer: Buffer,
    /// The segments after the first.
    pub further: Vec<Buffer>,
    bytes: u64,
    /// `None` until the first use.
    queue: Option<Queue>,
    /// On an out-of-order queue, the last command that uses the buffer, until it is known to be harmless.
    pub last_use: Option<Event>,
    out_of_order: bool,
}

#[derive(Clone, Copy)]
pub struct Need<'a> {
    pub queue: Queue,
    pub out_of_order: bool,
    pub waits_for: &'a [Handle],
    pub context: &'a Context,
    pub memory_bytes: u64,
    pub segment_bytes: u64,
}

pub struct Pool {
    /// Least recently used first.
    buffers: Vec<Pooled>,
    create: fn(&Context, u64) -> Result<Buffer>,
    may_segment: bool,
}

impl Pool {
    pub fn of_scratch() -> Self {
        let create = |context: &_, bytes| {
            Buffer::uninitialised(context, bytes).map_err(|error| error.about("the scratch buffer"))
        };
        Self { buffers: vec![], create, may_segment: true }
    }

    pub fn of_counters() -> Self {
        let create =
            |context: &_, bytes| Buffer::zeroed(context, bytes).map_err(|error| error.about("the counters"));
        Self { buffers: vec![], create, may_segment: false }
    }

    /// Spares the first enqueue an allocation.
    pub fn reserve(&mut self, context: &Context, bytes: u64) -> Result<()> {
        if bytes > 0 && self.buffers.iter().all(|pooled| pooled.bytes < bytes) {
            let buffer = (self.create)(context, bytes)?;
            self.buffers = vec![Pooled {
                buffer,
                further: vec![],
                bytes,
                queue: None,
                last_use: None,
                out_of_order: false,
            }];
        }
        Ok(())
    }

    /// The transform must wait for the `last_use` of what it gets.
    pub fn take(&mut self, bytes: u64, need: Need) -> Result<Pooled> {
        let Need { queue, out_of_order, waits_for, context, memory_bytes, segment_bytes } = need;
        self.buffers.retain(|pooled| pooled.bytes >= bytes);
        let is_full = self.buffers.len() as u64
            >= (memory_bytes / MEMORY_SHARE / bytes).clamp(MIN_BUFFERS, MAX_BUFFERS);
        let mut oldest_busy = None;
        for (position, pooled) in self.buffers.iter().enumerate() {
            if pooled.queue.is_some_and(|own| own != queue || pooled.out_of_order != out_of_order) {
                continue;
            }
            match &pooled.last_use {
                Some(event) if !waits_for.contains(&event.handle()) && !event.is_complete()? => {
                    // A failed command would fail whatever waited for it.
                    if oldest_busy.is_none() && !event.has_failed()? {
                        oldest_busy = Some(position);
                    }
                }
                _ => {
                    return Ok(Pooled {
                        last_use: None,
                        queue: Some(queue),
                        out_of_order,
                        ..self.buffers.remove(position)
                    })
                }
            }
        }
        if is_full {
            match oldest_busy {
                Some(position) => return Ok(self.buffers.remove(position)),
                None => drop(self.buffers.remove(0)),
            }
        }
        let each = if self.may_segment { segment_bytes } else { bytes };
        let segment = |number: u64| (self.create)(context, each.min(bytes - number * each));
        Ok(Pooled {
            buffer: segment(0)?,
            further: (1..bytes.div_ceil(each)).map(segment).collect::<Result<_>>()?,
            bytes,
            queue: Some(queue),
            last_use: None,
            out_of_order,
        })
    }

    pub fn put_back(&mut self, pooled: Pooled) {
        self.buffers.push(pooled);
    }
}
