//! A way between a caller's array and a device: a queue, and two pieces of pinned memory. A crew copies one piece while
//! the other travels.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use super::cl::{Buffer, Context, Crew, Handle, HostArray, OwnQueue, Pinned};
use super::lock::lock;
use crate::error::Result;
use crate::split::Rect;

/// Long against the start of a transfer, for which all threads take turns in the driver.
pub const PIECE_BYTES: [u64; 2] = [1 << 20, 8 << 20];
/// What one thread copies at a time.
const BLOCK_BYTES: usize = 256 << 10;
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
    pub piece_bytes: u64,
    pub segments: &'a [Buffer],
    pub segment_bytes: u64,
    pub crew: &'a Crew,
}

impl Transfer<'_> {
    /// Where each starts among the rect's bytes, and its place on the device.
    fn pieces(&self) -> impl Iterator<Item = (u64, Handle, Rect)> + '_ {
        let mut next = self.bytes.start;
        std::iter::from_fn(move || {
            let (start, offset) = (next, next % self.segment_bytes);
            let bytes = self.piece_bytes.min(self.bytes.end - start).min(self.segment_bytes - offset);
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
            || Pinned::new(queue.handle(), PIECE_BYTES[1]).map_err(|error| error.about("pinned memory"));
        Ok(Self { pinned: [pinned()?, pinned()?], queue })
    }

    /// Holds a `turn` until the last piece is under way, and returns when it is done.
    pub fn upload(&mut self, transfer: &Transfer, turn: Option<MutexGuard<()>>) -> Result<()> {
        let Transfer { array, rect, crew, .. } = transfer;
        for (start, buffer, place) in transfer.pieces() {
            let blocks = self.pinned[0].bytes()?[..place.run as usize].chunks_mut(BLOCK_BYTES);
            crew.for_each((start..).step_by(BLOCK_BYTES).zip(blocks), |(at, block)| {
                array.gather(rect, at, block)
            });
            self.pinned[0].upload(self.queue.handle(), 0, buffer, &place, &[])?;
            self.pinned.swap(0, 1);
        }
        drop(turn);
        self.pinned.iter_mut().try_for_each(|pinned| pinned.bytes().map(drop))
    }

    /// Returns when it is done.
    pub fn download(&mut self, transfer: &Transfer) -> Result<()> {
        let (Transfer { array, rect, crew, .. }, mut under_way) = (transfer, None);
        for next in transfer.pieces().map(Some).chain([None]) {
            if let Some((_, buffer, place)) = &next {
                self.pinned[0].download(self.queue.handle(), *buffer, place, 0, &[])?;
            }
            self.pinned.swap(0, 1);
            if let Some((start, _, place)) = std::mem::replace(&mut under_way, next) {
                let blocks = self.pinned[0].bytes()?[..place.run as usize].chunks(BLOCK_BYTES);
                crew.for_each((start..).step_by(BLOCK_BYTES).zip(blocks), |(at, block)| {
                    array.scatter(rect, at, block)
                });
            }
        }
        Ok(())
    }
}
