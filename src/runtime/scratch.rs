//! A plan's own scratch buffers, for enqueues that bring none.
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

pub struct Scratch {
    pub buffer: Buffer,
    bytes: u64,
    queue: Queue,
    /// On an out-of-order queue, the last command that uses the buffer, until it is known to be harmless.
    pub last_use: Option<Event>,
    out_of_order: bool,
}

pub struct Need<'a> {
    pub bytes: u64,
    pub queue: Queue,
    pub out_of_order: bool,
    pub waits_for: &'a [Handle],
}

/// Least recently used first.
#[derive(Default)]
pub struct Pool(Vec<Scratch>);

impl Pool {
    /// The transform must wait for the `last_use` of what it gets.
    pub fn take(&mut self, context: &Context, memory_bytes: u64, need: Need) -> Result<Scratch> {
        let Need { bytes, queue, out_of_order, waits_for } = need;
        self.0.retain(|scratch| scratch.bytes >= bytes);
        let is_full =
            self.0.len() as u64 >= (memory_bytes / MEMORY_SHARE / bytes).clamp(MIN_BUFFERS, MAX_BUFFERS);
        let mut oldest_busy = None;
        for (position, scratch) in self.0.iter().enumerate() {
            if scratch.queue != queue || scratch.out_of_order != out_of_order {
                continue;
            }
            match &scratch.last_use {
                Some(event) if !waits_for.contains(&event.handle()) && !event.is_complete()? => {
                    // A failed command would fail whatever waited for it.
                    if oldest_busy.is_none() && !event.has_failed()? {
                        oldest_busy = Some(position);
                    }
                }
                _ => return Ok(Scratch { last_use: None, ..self.0.remove(position) }),
            }
        }
        if is_full {
            match oldest_busy {
                Some(position) => return Ok(self.0.remove(position)),
                None => drop(self.0.remove(0)),
            }
        }
        let buffer = Buffer::scratch(context, bytes).map_err(|error| error.about("the scratch buffer"))?;
        Ok(Scratch { buffer, bytes, queue, last_use: None, out_of_order })
    }

    pub fn put_back(&mut self, scratch: Scratch) {
        self.0.push(scratch);
    }
}
