//! Host memory that a device reaches at full speed.

use std::ptr::{null, null_mut};

use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::types::CL_BLOCKING;

use super::commands::Queue;
use super::objects::{host_size, Buffer, Event, Handle, OwnQueue};
use super::rects::{copy, last_of, End};
use crate::error::{ensure, Result};
use crate::split::Rect;

/// A buffer that the driver keeps on the host, and that stays mapped. Its transfers do not block; they are flushed,
/// and whatever hands out or frees the memory first waits for them.
pub struct Pinned {
    start: Handle,
    length: usize,
    pending: Vec<Event>,
    buffer: Buffer,
    queue: OwnQueue,
}

impl Pinned {
    /// For transfers on any queue of this one's context.
    pub fn new(queue: Handle, bytes: u64) -> Result<Self> {
        let (length, context, queue) =
            (host_size(bytes)?, Queue::context_of(queue)?, OwnQueue::beside(queue)?);
        let (flags, size) = (CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, length.max(1));
        let buffer = Buffer(created!(clCreateBuffer(context.0, flags, size, null_mut()))?);
        let (on, mapped, access) = (queue.0 .0, buffer.0 .0, CL_MAP_READ | CL_MAP_WRITE);
        let start =
            created!(clEnqueueMapBuffer(on, mapped, CL_BLOCKING, access, 0, size, 0, null(), null_mut()))?;
        Ok(Self { start, length, pending: vec![], buffer, queue })
    }

    pub fn capacity(&self) -> u64 {
        self.length as u64
    }

    /// Packs a rect of the buffer, from byte `at` on.
    pub fn download(
        &mut self,
        queue: Handle,
        buffer: Handle,
        rect: &Rect,
        at: usize,
        after: &[Handle],
    ) -> Result<Event> {
        let own = self.room(at, rect)?;
        self.transfer(queue, [(End::Buffer(buffer), rect), (End::Host(self.start.0.cast()), &own)], after)
    }

    /// Spreads the bytes from `at` on over a rect of the buffer.
    pub fn upload(
        &mut self,
        queue: Handle,
        at: usize,
        buffer: Handle,
        rect: &Rect,
        after: &[Handle],
    ) -> Result<Event> {
        let own = self.room(at, rect)?;
        self.transfer(queue, [(End::Host(self.start.0.cast()), &own), (End::Buffer(buffer), rect)], after)
    }

    /// Waits for the transfers, and fails if one has.
    pub fn bytes(&mut self) -> Result<&mut [u8]> {
        self.wait()?;
        // SAFETY: the mapping has this length and lasts as long as `self`, no transfer uses it now, and a new one
        // needs `self` again.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.start.0.cast(), self.length) })
    }

    fn wait(&mut self) -> Result<()> {
        let outcomes: Vec<_> = self.pending.drain(..).map(|event| event.wait()).collect();
        outcomes.into_iter().collect()
    }

    fn room(&self, at: usize, rect: &Rect) -> Result<Rect> {
        let fits = rect.bytes() <= self.capacity() && at as u64 <= self.capacity() - rect.bytes();
        ensure!(fits, BUGCHECK, "a transfer reaches beyond its {} bytes of pinned memory", self.length);
        Ok(Rect::flat(at as u64, rect.bytes()))
    }

    fn transfer(&mut self, queue: Handle, ends: [(End, &Rect); 2], after: &[Handle]) -> Result<Event> {
        let before = self.pending.len();
        copy(queue, ends, after, &mut self.pending)?;
        last_of(queue, &self.pending[before..])
    }

    fn unmap(&mut self) -> Result<()> {
        checked!(clEnqueueUnmapMemObject(
            self.queue.0 .0,
            self.buffer.0 .0,
            self.start.0,
            0,
            null(),
            null_mut()
        ))?;
        self.queue.finish()
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // Nothing can be done about either failure.
        let _ = (self.wait(), self.unmap());
    }
}
