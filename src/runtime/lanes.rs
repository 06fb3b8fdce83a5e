//! One thread's way between a caller's array and a device: a queue, and two pieces of pinned memory. The thread copies
//! one piece while the other travels.

use std::ops::Range;
use std::sync::Mutex;

use super::cl::{Buffer, Context, Handle, HostArray, OwnQueue, Pinned};
use super::lock::lock;
use crate::error::Result;
use crate::split::Rect;

/// Long against the start of a transfer, for which all threads take turns in the driver.
const PIECE_BYTES: u64 = 4 << 20;
const MOST_KEPT: usize = 16;

pub struct Lane {
    pinned: [Pinned; 2],
    queue: OwnQueue,
}

/// Pinning takes longer than a transfer, so the plans of a context share its lanes, each with its device.
#[derive(Default)]
pub struct Lanes(Mutex<Vec<(Handle, Lane)>>);

impl Lanes {
    pub fn with(
        &self,
        context: &Context,
        device: Handle,
        action: impl FnOnce(&mut Lane) -> Result<()>,
    ) -> Result<()> {
        let mut kept = lock(&self.0);
        let found = kept.iter().rposition(|entry| entry.0 == device).map(|at| kept.swap_remove(at).1);
        drop(kept);
        let mut lane = found.map_or_else(|| Lane::new(context, device), Ok)?;
        action(&mut lane)?;
        let mut kept = lock(&self.0);
        if kept.iter().filter(|entry| entry.0 == device).count() < MOST_KEPT {
            kept.push((device, lane));
        }
        Ok(())
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}

/// Some bytes of a rect of the host's array, which lie packed in the segments on the device.
pub struct Transfer<'a> {
    pub array: HostArray<'a>,
    pub rect: &'a Rect,
    pub bytes: Range<u64>,
    pub segments: &'a [Buffer],
    pub segment_bytes: u64,
}

impl Transfer<'_> {
    /// Where each starts among the rect's bytes, and its place on the device.
    fn pieces(&self) -> impl Iterator<Item = (u64, Handle, Rect)> + '_ {
        let mut next = self.bytes.start;
        std::iter::from_fn(move || {
            let (start, offset) = (next, next % self.segment_bytes);
            let bytes = PIECE_BYTES.min(self.bytes.end - start).min(self.segment_bytes - offset);
            next += bytes;
            let buffer = || self.segments[(start / self.segment_bytes) as usize].handle();
            (bytes > 0).then(|| (start, buffer(), Rect::flat(offset, bytes)))
        })
    }
}

impl Lane {
    fn new(context: &Context, device: Handle) -> Result<Self> {
        let queue = OwnQueue::in_order(context, device)?;
        let pinned =
            || Pinned::new(queue.handle(), PIECE_BYTES).map_err(|error| error.about("pinned memory"));
        Ok(Self { pinned: [pinned()?, pinned()?], queue })
    }

    /// Returns when it is done.
    pub fn upload(&mut self, transfer: &Transfer) -> Result<()> {
        for (start, buffer, place) in transfer.pieces() {
            transfer.array.gather(transfer.rect, start, &mut self.pinned[0].bytes()?[..place.run as usize]);
            self.pinned[0].upload(self.queue.handle(), 0, buffer, &place, &[])?;
            self.pinned.swap(0, 1);
        }
        self.pinned.iter_mut().try_for_each(|pinned| pinned.bytes().map(drop))
    }

    /// Returns when it is done.
    pub fn download(&mut self, transfer: &Transfer) -> Result<()> {
        let mut under_way = None;
        for next in transfer.pieces().map(Some).chain([None]) {
            if let Some((_, buffer, place)) = &next {
                self.pinned[0].download(self.queue.handle(), *buffer, place, 0, &[])?;
            }
            self.pinned.swap(0, 1);
            if let Some((start, _, place)) = std::mem::replace(&mut under_way, next) {
                transfer.array.scatter(transfer.rect, start, &self.pinned[0].bytes()?[..place.run as usize]);
            }
        }
        Ok(())
    }
}
