//! Carries one chunk of a host's array, which may be all of it, to a device and back.

use std::num::NonZero;
use std::sync::OnceLock;

use super::cl::{host_size, Buffer, Handle, HostArray, OwnQueue};
use super::lanes::Transfer;
use super::site::Site;
use crate::error::Result;
use crate::math::threads::Threads;
use crate::problem::{Role, Segments, Sides};
use crate::split::{Chunk, Rect};

/// Less is as fast through the driver's own staging, and is not worth another thread.
const LEAST_PINNED_BYTES: u64 = 512 << 10;
/// So many copy faster than any bus.
const MOST_THREADS: usize = 16;

pub fn copying_threads() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS))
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

#[derive(Clone, Copy, PartialEq)]
enum Towards {
    Device,
    Host,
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

    /// `compute` gets a queue and each side's segments, and returns when the output is complete.
    pub fn carry(
        &self,
        chunk: &Chunk,
        arrays: Sides<HostArray>,
        threads: usize,
        compute: impl FnOnce(&OwnQueue, Sides<&[Handle]>) -> Result<()>,
    ) -> Result<()> {
        let room = |role| &self.rooms[if chunk.is_in_place { Role::Input } else { role }];
        let transfer = |role, towards| {
            self.transfer(towards, room(role), arrays[role], &chunk.rects[role], chunk.moved[role], threads)
        };
        transfer(Role::Input, Towards::Device)?;
        if chunk.has_gaps {
            transfer(Role::Output, Towards::Device)?;
        }
        let handles = Role::BOTH.map(|role| Vec::from_iter(room(role).segments.iter().map(Buffer::handle)));
        compute(&self.queue, Sides([&handles[0], &handles[1]]))?;
        transfer(Role::Output, Towards::Host)
    }

    /// Moves the first `bytes` of the rect.
    fn transfer(
        &self,
        towards: Towards,
        room: &Room,
        array: HostArray,
        rect: &Rect,
        bytes: u64,
        threads: usize,
    ) -> Result<()> {
        let Room { ref segments, segment_bytes, .. } = *room;
        let is_cpu = self.site.device.cpu_lanes.is_some();
        if rect.repeats.is_empty() && (is_cpu || bytes < LEAST_PINNED_BYTES) {
            return (0..bytes.div_ceil(segment_bytes)).zip(segments).try_for_each(|(number, buffer)| {
                let start = number * segment_bytes;
                let count = host_size(segment_bytes.min(bytes - start))?;
                match towards {
                    Towards::Device => array.upload(rect.offset + start, count, &self.queue, buffer),
                    Towards::Host => array.download(rect.offset + start, count, &self.queue, buffer),
                }
            });
        }
        let count = (bytes / LEAST_PINNED_BYTES / 2).clamp(1, threads as u64);
        let share = bytes.div_ceil(count).next_multiple_of(4096);
        let Site { shared, target, .. } = &self.site;
        Threads(count as usize).try_for_each(0..count, |number| {
            let bytes = bytes.min(number * share)..bytes.min((number + 1) * share);
            let transfer = Transfer { array, rect, bytes, segments, segment_bytes };
            shared.lanes.with(&shared.context, target.device, |lane| match towards {
                Towards::Device => lane.upload(&transfer),
                Towards::Host => lane.download(&transfer),
            })
        })
    }
}
