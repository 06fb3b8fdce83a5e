//! Moves a caller's array to and from a device in pieces of pinned memory. A crew copies some while others travel.

use std::cell::RefCell;
use std::future::Future;

use super::cl::{Crew, Event, Handle, HostArray, Pinned};
use super::polling::{run, together, until, Gate};
use super::site::Site;
use crate::error::Result;
use crate::split::Rect;

/// Long against the start of a transfer in the driver.
pub const PIECE_BYTES: [u64; 2] = [1 << 20, 8 << 20];
/// Of one leader, both ways together. Fewer leave the bus idle, since a driver is late to tell that a transfer is over.
/// On an H100, more were slower.
const PIECES_AT_ONCE: u64 = 8;
/// What one thread copies at a time.
const BLOCK_BYTES: usize = 128 << 10;
/// One thread touches each such page of the output while its piece travels. If the copying threads met in a new one,
/// each would have it cleared.
const LARGE_PAGE_BYTES: u64 = 2 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Towards {
    Device,
    Host,
}

/// Some bytes of a rect of the host's array, and where they lie packed on the device.
pub struct Piece<'a> {
    pub array: HostArray<'a>,
    pub rect: &'a Rect,
    /// Among the rect's bytes.
    pub start: u64,
    pub buffer: Handle,
    pub place: Rect,
}

/// What a call copies with.
#[derive(Clone, Copy)]
pub struct Copiers<'a> {
    pub crew: &'a Crew,
    pub piece_bytes: u64,
}

/// A thread that makes all calls of the driver for some chunks, and copies while their transfers are under way.
pub struct Leader<'a> {
    pub copiers: Copiers<'a>,
    /// One for each way.
    gates: [Gate; 2],
    /// It then waits in the driver, which needs the core.
    is_on_cpu: bool,
}

impl<'a> Leader<'a> {
    /// For so many `chunks` at once. A single one goes only one way at a time.
    pub fn new(copiers: Copiers<'a>, is_on_cpu: bool, chunks: usize) -> Self {
        let ways = chunks.min(2) as u64;
        Self { copiers, gates: [(); 2].map(|()| Gate::new(PIECES_AT_ONCE / ways)), is_on_cpu }
    }

    pub fn run<T>(&self, job: impl Future<Output = T>) -> T {
        run(job, || {
            if !self.copiers.crew.help() {
                std::thread::yield_now();
            }
        })
    }

    /// After a failure, no further piece is taken.
    pub(super) async fn carry(
        &self,
        towards: Towards,
        pieces: impl Iterator<Item = Piece<'_>>,
        site: &Site,
        queue: Handle,
    ) -> Result<()> {
        let left = RefCell::new(Some(pieces));
        let next = || left.borrow_mut().as_mut()?.next();
        let lane = async || {
            while let Some(piece) = next() {
                let carried = self.gates[towards as usize].pass(self.carry_one(towards, piece, site, queue));
                carried.await.inspect_err(|_| drop(left.take()))?;
            }
            Ok(())
        };
        together((0..PIECES_AT_ONCE).map(|_| lane())).await
    }

    async fn carry_one(&self, towards: Towards, piece: Piece<'_>, site: &Site, queue: Handle) -> Result<()> {
        let Piece { array, rect, start, buffer, place } = piece;
        let (spares, device, crew) = (&site.shared.spares, site.target.device, self.copiers.crew);
        let new = || Pinned::new(queue, PIECE_BYTES[1]).map_err(|error| error.about("pinned memory"));
        let mut pinned = spares.take(device).map_or_else(new, Ok)?;
        let (starts, bytes) = ((start..).step_by(BLOCK_BYTES), ..place.run as usize);
        if towards == Towards::Device {
            let blocks = pinned.bytes()?[bytes].chunks_mut(BLOCK_BYTES);
            crew.for_each(starts.zip(blocks), |(at, block)| array.gather(rect, at, block)).await;
            self.until_over(pinned.upload(queue, 0, buffer, &place, &[])?).await;
            pinned.bytes()?;
        } else {
            let transfer = pinned.download(queue, buffer, &place, 0, &[])?;
            let pages = 0..place.run / LARGE_PAGE_BYTES;
            crew.for_each_first(pages, |page| array.touch(rect, start + page * LARGE_PAGE_BYTES)).await;
            self.until_over(transfer).await;
            let blocks = pinned.bytes()?[bytes].chunks(BLOCK_BYTES);
            crew.for_each(starts.zip(blocks), |(at, block)| array.scatter(rect, at, block)).await;
        }
        spares.keep(device, pinned);
        Ok(())
    }

    async fn until_over(&self, transfer: Event) {
        until(|| self.is_on_cpu || transfer.is_over()).await;
    }
}
