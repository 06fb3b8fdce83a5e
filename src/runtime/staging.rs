//! Carries one chunk of a host's array, which may be all of it, to a device and back.

use std::num::NonZero;
use std::sync::OnceLock;

use super::cl::{host_size, Buffer, Crew, Handle, HostArray, OwnQueue};
use super::leader::{Copiers, Leader, Piece, Towards, PIECE_BYTES};
use super::site::Site;
use crate::error::Result;
use crate::problem::{Role, Segments, Sides};
use crate::split::{Chunk, Rect};

/// Less is as fast through the driver's own staging.
const LEAST_PINNED_BYTES: u64 = 512 << 10;
/// So many copy faster than any bus.
const MOST_THREADS: usize = 16;
/// So many bytes are worth one thread. Each costs its start, so twice the threads take four times the bytes.
const BYTES_FOR_ONE_THREAD: u64 = 256 << 10;
/// One core in every so many is left to the driver, whose own threads report that a transfer is over.
const DRIVERS_PART: usize = 8;
/// Nothing hides the copy of the first piece.
const LEAST_PIECES: u64 = 4;
const PAGE_BYTES: u64 = 4096;

pub fn copying_threads() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    *COUNT.get_or_init(|| (cores() - cores() / DRIVERS_PART).min(MOST_THREADS))
}

#[derive(Default)]
struct Room {
    segments: Vec<Buffer>,
    segment_bytes: u64,
    bytes: u64,
}

/// A queue, and buffers that are kept for the next chunk.
pub struct Staging {
    rooms: Sides<Room>,
    queue: OwnQueue,
    site: Site,
}

impl Staging {
    pub fn new(site: &Site) -> Result<Self> {
        let queue = OwnQueue::in_order(&site.shared.context, site.target.device)?;
        Ok(Self { rooms: Sides::default(), queue, site: site.clone() })
    }

    /// Room of exactly this size, so that the checks of an enqueue hold for the host's memory too.
    pub fn reserve(&mut self, role: Role, bytes: u64, may_segment: bool) -> Result<()> {
        let largest = self.site.device.segment_bytes();
        let segment_bytes = if may_segment && Segments::needed(bytes, largest) > 1 { largest } else { bytes };
        if (self.rooms[role].bytes, self.rooms[role].segment_bytes) != (bytes, segment_bytes) {
            self.rooms[role] = Room::default();
            let size = |number: u64| segment_bytes.min(bytes - number * segment_bytes);
            let segments = (0..bytes.div_ceil(segment_bytes.max(1)))
                .map(|number| Buffer::uninitialised(&self.site.shared.context, size(number)))
                .collect::<Result<_>>()
                .map_err(|error| error.about(role.pick("the input", "the output")))?;
            self.rooms[role] = Room { segments, segment_bytes, bytes };
        }
        Ok(())
    }

    /// `compute` gets a queue and each side's segments, and returns when the output is complete. The leader starts no
    /// transfer meanwhile; on an H100, polling for the kernel costs more than that.
    pub async fn carry(
        &self,
        chunk: &Chunk,
        arrays: Sides<HostArray<'_>>,
        leader: &Leader<'_>,
        compute: impl FnOnce(&OwnQueue, Sides<&[Handle]>) -> Result<()>,
    ) -> Result<()> {
        let room = |role| &self.rooms[if chunk.is_in_place { Role::Input } else { role }];
        let transfer = |role, towards| {
            self.transfer(towards, room(role), arrays[role], &chunk.rects[role], chunk.moved[role], leader)
        };
        transfer(Role::Input, Towards::Device).await?;
        if chunk.has_gaps {
            transfer(Role::Output, Towards::Device).await?;
        }
        let handles = Role::BOTH.map(|role| Vec::from_iter(room(role).segments.iter().map(Buffer::handle)));
        compute(&self.queue, Sides([&handles[0], &handles[1]]))?;
        transfer(Role::Output, Towards::Host).await
    }

    pub fn is_on_cpu(&self) -> bool {
        self.site.device.cpu_lanes.is_some()
    }

    fn is_direct(&self, rect: &Rect, bytes: u64) -> bool {
        rect.repeats.is_empty() && (self.is_on_cpu() || bytes < LEAST_PINNED_BYTES)
    }

    /// Runs a call that moves so many `chunks` like this one each way, `leaders` at a time.
    pub fn with_copiers<T>(
        &self,
        chunk: &Chunk,
        chunks: u64,
        leaders: usize,
        call: impl FnOnce(Copiers) -> T,
    ) -> T {
        let copied =
            Role::BOTH.into_iter().filter(|&role| !self.is_direct(&chunk.rects[role], chunk.moved[role]));
        let bytes = copied.map(|role| chunk.moved[role] * chunks).max().unwrap_or(0);
        let threads = (bytes / BYTES_FOR_ONE_THREAD).isqrt().min(copying_threads() as u64);
        let piece_bytes = (bytes / LEAST_PIECES).next_multiple_of(PAGE_BYTES);
        let piece_bytes = piece_bytes.clamp(PIECE_BYTES[0], PIECE_BYTES[1]);
        Crew::with((threads as usize).saturating_sub(leaders), |crew| call(Copiers { crew, piece_bytes }))
    }

    /// Moves the first `bytes` of the rect.
    async fn transfer(
        &self,
        towards: Towards,
        room: &Room,
        array: HostArray<'_>,
        rect: &Rect,
        bytes: u64,
        leader: &Leader<'_>,
    ) -> Result<()> {
        let Room { ref segments, segment_bytes, .. } = *room;
        if self.is_direct(rect, bytes) {
            return (0..bytes.div_ceil(segment_bytes)).zip(segments).try_for_each(|(number, buffer)| {
                let start = number * segment_bytes;
                let count = host_size(segment_bytes.min(bytes - start))?;
                match towards {
                    Towards::Device => array.upload(rect.offset + start, count, &self.queue, buffer),
                    Towards::Host => array.download(rect.offset + start, count, &self.queue, buffer),
                }
            });
        }
        let mut next = 0;
        let pieces = std::iter::from_fn(|| {
            let (start, offset) = (next, next % segment_bytes);
            let place =
                Rect::flat(offset, leader.copiers.piece_bytes.min(bytes - start).min(segment_bytes - offset));
            next += place.run;
            let buffer = || segments[(start / segment_bytes) as usize].handle();
            (start < bytes).then(|| Piece { array, rect, start, buffer: buffer(), place })
        });
        leader.carry(towards, pieces, &self.site, self.queue.handle()).await
    }
}
