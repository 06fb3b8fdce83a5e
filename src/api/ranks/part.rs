//! What one rank asks for, and whether all ranks ask for the same.

use std::ops::Range;

use super::runs::LARGEST_MESSAGE;
use super::team::Team;
use crate::api::Device;
use crate::error::{ensure, failure, Result};
use crate::problem::{Direction, Domain, Plain, Sides, Transform, MAX_AXES};
use crate::runtime::cl::{Handle, OwnQueue};
use crate::runtime::Options;
use crate::split::ArrayBox;

const MOST_CHUNKS: usize = 1024;

/// How a plan over several ranks builds its kernels and sends its data.
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings {
    pub(super) options: Options,
    pub(super) chunks: usize,
    pub(super) message_bytes: u64,
}

impl Settings {
    /// With these options for this rank's kernels. They may differ between ranks.
    pub fn new(options: Options) -> Self {
        Self { options, chunks: 0, message_bytes: LARGEST_MESSAGE }
    }

    /// Cuts each exchange into so many chunks, up to 1024, of which one travels while the next is computed. The default,
    /// 0, chooses by the size.
    pub fn chunks(self, chunks: usize) -> Self {
        Self { chunks, ..self }
    }

    /// Sends what is longer than this in several messages. The default, for which 0 stands, is also the most: 1 GiB.
    pub fn message_bytes(self, bytes: usize) -> Self {
        let message_bytes = if bytes == 0 { LARGEST_MESSAGE } else { LARGEST_MESSAGE.min(bytes as u64) };
        Self { message_bytes, ..self }
    }
}

/// Where a rank computes.
pub enum Place {
    /// That of `Device::from_env`. Where several devices bear its name, the ranks take them in turn.
    Anywhere,
    Device(Device),
    /// In the queue's context, and on its device.
    Queue(Handle),
}

impl Place {
    pub(super) fn queue(&self, local_rank: usize) -> Result<OwnQueue> {
        let device = match self {
            Self::Queue(queue) => return OwnQueue::beside(*queue),
            Self::Device(device) => device.clone(),
            Self::Anywhere => {
                let (best, mut alike) = (Device::from_env()?, Device::matching_env()?);
                alike.retain(|device| device.name() == best.name());
                alike.swap_remove(local_rank % alike.len())
            }
        };
        OwnQueue::in_order(&device.share()?.context, device.handle())
    }
}

/// One rank's arguments.
pub struct Part {
    /// Of the whole array, going forward.
    pub transform: Transform,
    pub input: ArrayBox,
    pub output: ArrayBox,
    pub place: Place,
    pub settings: Settings,
}

impl Part {
    /// Every rank's boxes, if all have the same settings.
    pub(super) fn gather_boxes(&self, team: &Team) -> Result<Sides<Vec<ArrayBox>>> {
        let (plain, chunks) = (self.transform.plain()?, self.settings.chunks);
        ensure!(
            chunks <= MOST_CHUNKS,
            INVALID_ARG_VALUE,
            "{chunks} chunks are above the limit of {MOST_CHUNKS}"
        );
        ensure!(
            plain.domain != Domain::HermitianToReal,
            INVALID_ARG_VALUE,
            "a plan over ranks is made of the forward transform, from real to complex, and goes both ways"
        );
        check_same(team, &self.terms(&plain))?;
        Ok(Sides([gather_box(team, &self.input)?, gather_box(team, &self.output)?]))
    }

    fn terms(&self, plain: &Plain) -> [(&'static str, String); 11] {
        let data = if plain.domain == Domain::Complex { "complex" } else { "real" };
        let yes_or_no = |is_on| String::from(if is_on { "yes" } else { "no" });
        [
            ("the lengths, contiguous axis first", format!("{:?}", plain.lengths)),
            ("the precision", format!("{:?}", plain.precision).to_lowercase()),
            ("the data", data.into()),
            ("the kinds", format!("{:?}", plain.kinds)),
            ("the batch", plain.batch.to_string()),
            ("being orthonormal", yes_or_no(plain.orthonormal)),
            ("being in place", yes_or_no(plain.in_place)),
            ("the forward scale", format!("{:?}", plain.scale(Direction::Forward))),
            ("the backward scale", format!("{:?}", plain.scale(Direction::Backward))),
            ("the chunks", self.settings.chunks.to_string()),
            ("the bytes of a message", self.settings.message_bytes.to_string()),
        ]
    }
}

fn check_same(team: &Team, terms: &[(&str, String)]) -> Result<()> {
    let own = terms.iter().map(|term| term.1.as_str()).collect::<Vec<_>>().join("\n");
    let all = team.gather(own.as_bytes())?;
    let Some(rank) = all.iter().position(|text| *text != all[0]) else { return Ok(()) };
    let [first, other] = [0, rank].map(|rank| String::from_utf8_lossy(&all[rank]));
    let mut values = terms.iter().zip(first.lines().zip(other.lines()));
    let (name, (first, other)) = values
        .find(|(_, (first, other))| first != other)
        .map_or(("their version", ("one", "another")), |it| (it.0 .0, it.1));
    Err(failure!(
        INVALID_ARG_VALUE,
        "the ranks differ in {name}: rank 0 has {first}, and rank {rank} has {other}"
    ))
}

fn gather_box(team: &Team, own: &ArrayBox) -> Result<Vec<ArrayBox>> {
    let count = own.ranges().len();
    ensure!((1..=MAX_AXES + 1).contains(&count), INVALID_ARG_VALUE, "a box has {count} ranges");
    let ends = own.ranges().into_iter().flat_map(|range| [range.start as u64, range.end as u64]);
    let all = team.gather(&ends.flat_map(u64::to_le_bytes).collect::<Vec<_>>())?;
    let range =
        |ends: &[[u8; 8]]| Range { start: u64::from_le_bytes(ends[0]), end: u64::from_le_bytes(ends[1]) };
    Ok(all.iter().map(|bytes| bytes.as_chunks().0.chunks(2).map(range).collect()).collect())
}
