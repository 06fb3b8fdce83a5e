//! Memory that the host and a CPU device share, without a copy.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::{null, null_mut};

use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR};
use opencl3::types::CL_BLOCKING;

use super::commands::wait_list;
use super::objects::{host_size, Buffer, Context, Handle, OwnQueue};
use crate::error::Result;

/// Some bytes of a buffer, as the host sees them. Dropping it queues the end of the mapping.
pub struct Mapped<'a, const WRITES: bool> {
    start: Handle,
    length: usize,
    buffer: Handle,
    queue: &'a OwnQueue,
}

impl<'a, const WRITES: bool> Mapped<'a, WRITES> {
    /// Waits for the events. The range must not be empty, and no command may write what the host then uses of it.
    pub fn new(queue: &'a OwnQueue, buffer: Handle, range: Range<u64>, after: &[Handle]) -> Result<Self> {
        let (offset, length) = (host_size(range.start)?, host_size(range.end - range.start)?);
        let (on, access) = (queue.0 .0, if WRITES { CL_MAP_READ | CL_MAP_WRITE } else { CL_MAP_READ });
        let (count, after) = wait_list(after);
        let start = created!(clEnqueueMapBuffer(
            on,
            buffer.0,
            CL_BLOCKING,
            access,
            offset,
            length,
            count,
            after,
            null_mut()
        ))?;
        Ok(Self { start, length, buffer, queue })
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping has this length, and lasts as long as `self`.
        unsafe { std::slice::from_raw_parts(self.start.0.cast(), self.length) }
    }

    fn unmap(&mut self) -> Result<()> {
        checked!(clEnqueueUnmapMemObject(self.queue.0 .0, self.buffer.0, self.start.0, 0, null(), null_mut()))
    }
}

impl Mapped<'_, true> {
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `bytes`, and the mapping is for writing.
        unsafe { std::slice::from_raw_parts_mut(self.start.0.cast(), self.length) }
    }
}

impl<const WRITES: bool> Drop for Mapped<'_, WRITES> {
    fn drop(&mut self) {
        // Nothing can be done about a failure.
        let _ = self.unmap();
    }
}

/// A buffer whose memory is a slice's. Every command that uses it must be over before it is dropped.
pub struct Lent<'a>(Buffer, PhantomData<&'a [u8]>);

impl<'a> Lent<'a> {
    pub fn for_reading(context: &Context, bytes: &'a [u8]) -> Result<Self> {
        Self::new(context, CL_MEM_READ_ONLY, bytes.as_ptr().cast_mut(), bytes.len())
    }

    /// The slice has what was written once the buffer has been mapped.
    pub fn for_writing(context: &Context, bytes: &'a mut [u8]) -> Result<Self> {
        Self::new(context, CL_MEM_READ_WRITE, bytes.as_mut_ptr(), bytes.len())
    }

    pub fn handle(&self) -> Handle {
        self.0.handle()
    }

    fn new(context: &Context, access: u64, start: *mut u8, length: usize) -> Result<Self> {
        let buffer =
            created!(clCreateBuffer(context.0 .0, access | CL_MEM_USE_HOST_PTR, length, start.cast()))?;
        Ok(Self(Buffer(buffer), PhantomData))
    }
}
