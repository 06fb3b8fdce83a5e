//! A caller's array, which several threads copy to and from.

use std::marker::PhantomData;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::atomic::{AtomicU8, Ordering};

use super::objects::{Buffer, Handle, OwnQueue};
use super::uncached;
use crate::error::Result;
use crate::split::Rect;

/// Each slot takes one chunk of a sweep at a time, and each thread a block of one. No chunk writes what another reads or
/// writes, as the tests of `split` hold, so the threads never meet. Every access is checked against the length.
#[derive(Clone, Copy)]
pub struct HostArray<'a> {
    start: Handle,
    length: usize,
    is_writable: bool,
    borrowed: PhantomData<&'a [u8]>,
}

impl<'a> HostArray<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        let start = Handle(bytes.as_ptr().cast_mut().cast());
        Self { start, length: bytes.len(), is_writable: false, borrowed: PhantomData }
    }

    pub fn of_mut(bytes: &'a mut [u8]) -> Self {
        let start = Handle(bytes.as_mut_ptr().cast());
        Self { start, length: bytes.len(), is_writable: true, borrowed: PhantomData }
    }

    pub fn bytes(&self) -> u64 {
        self.length as u64
    }

    /// Fills `packed` with the rect's bytes, from the `skip`th on.
    pub fn gather(&self, rect: &Rect, skip: u64, packed: &mut [u8]) {
        for (start, part) in rect.runs_of(skip, packed.len()) {
            let run = self.readable(start, part.len());
            packed[part].copy_from_slice(run);
        }
    }

    /// The reverse of `gather`.
    pub fn scatter(&self, rect: &Rect, skip: u64, packed: &[u8]) {
        let runs = rect.runs_of(skip, packed.len());
        uncached::spread(packed, runs.map(|(start, part)| self.writable(start, part.len())));
    }

    /// Makes the system provide the page of the rect's `skip`th byte, which keeps its value.
    pub fn touch(&self, rect: &Rect, skip: u64) {
        for (start, _) in rect.runs_of(skip, 1) {
            // SAFETY: the byte is borrowed mutably for this access.
            let byte = unsafe { AtomicU8::from_ptr(self.writable(start, 1).as_mut_ptr()) };
            // A load would get a shared page of zeros, and the compiler makes a load of adding a plain 0.
            byte.fetch_add(std::hint::black_box(0), Ordering::Relaxed);
        }
    }

    /// To the start of the buffer, through the driver's own staging.
    pub fn upload(&self, start: u64, count: usize, queue: &OwnQueue, buffer: &Buffer) -> Result<()> {
        queue.write_at(buffer, 0, self.readable(start, count))
    }

    /// The reverse of `upload`.
    pub fn download(&self, start: u64, count: usize, queue: &OwnQueue, buffer: &Buffer) -> Result<()> {
        queue.read_at(buffer, 0, self.writable(start, count))
    }

    fn readable(&self, start: u64, count: usize) -> &'a [u8] {
        // SAFETY: the bytes lie within the borrowed array, and no thread writes them during the copy.
        unsafe { from_raw_parts(self.at(start, count), count) }
    }

    fn writable(&self, start: u64, count: usize) -> &'a mut [u8] {
        assert!(self.is_writable, "the input is never written");
        // SAFETY: the bytes lie within an array that is borrowed mutably. No other thread touches them during the
        // copy, and the runs of an output do not overlap.
        unsafe { from_raw_parts_mut(self.at(start, count), count) }
    }

    fn at(&self, start: u64, count: usize) -> *mut u8 {
        assert!(
            count <= self.length && start <= (self.length - count) as u64,
            "a chunk lies within its array"
        );
        self.start.0.cast::<u8>().wrapping_add(start as usize)
    }
}
