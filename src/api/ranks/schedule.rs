//! What one rank computes and sends in one direction, worked out when the plan is made.

use std::ops::Range;

use super::part::Part;
use super::team::Team;
use crate::error::Result;
use crate::problem::{Direction, Role, Sides};
use crate::split::{ArrayBox, Piece, Rect, Split, Store};

/// A chunk of this size takes far longer than the calls that move it, and still fits a CPU's cache.
const CHUNK_BYTES: u64 = 4 << 20;
/// A shorter message is bound by the network's latency.
const LEAST_MESSAGE_BYTES: u64 = 128 << 10;
/// Only the first and the last chunk fail to overlap, so more gain little.
const MOST_CHUNKS: u64 = 32;

pub struct Schedule {
    pub split: Split,
    /// For each stage that has one.
    pub exchanges: Vec<Exchange>,
}

pub struct Exchange {
    pub stage: usize,
    /// Where the pieces come from, and where they go. `None` if the rank has none.
    pub stores: Sides<Option<Store>>,
    pub chunks: Vec<Chunk>,
    /// The places, in a piece's order of travel, of the bytes that each all-to-all of a chunk takes. Mostly one takes all.
    pub portions: Vec<Range<u64>>,
}

pub struct Chunk {
    /// For each other rank.
    pub sent: Vec<Option<Rect>>,
    pub received: Vec<Option<Rect>>,
    pub kept: Option<Piece>,
}

impl Schedule {
    /// `boxes` are those of going forward.
    pub fn new(team: &Team, part: &Part, direction: Direction, boxes: &Sides<Vec<ArrayBox>>) -> Result<Self> {
        let (input, output) = (&boxes[Role::Input], &boxes[Role::Output]);
        let chunks = match part.settings.chunks {
            0 => {
                let plain = part.transform.plain()?;
                let largest = output.iter().map(ArrayBox::len).max().unwrap_or(0);
                let bytes = largest.saturating_mul(plain.element_bytes(plain.domain.is_real(Role::Output)));
                (bytes / CHUNK_BYTES.max(LEAST_MESSAGE_BYTES * output.len() as u64)).clamp(1, MOST_CHUNKS)
                    as usize
            }
            given => given,
        };
        let split = match direction {
            Direction::Forward => Split::new(&part.transform, direction, input, output, chunks),
            Direction::Backward => Split::new(&part.transform.way_back(), direction, output, input, chunks),
        }?;
        let stages = (0..split.stages()).filter(|&stage| split.has_exchange(stage));
        let exchanges = stages.map(|stage| Exchange::new(team, &split, stage, part.settings.message_bytes));
        Ok(Self { exchanges: exchanges.collect::<Result<_>>()?, split })
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.exchanges.iter().flat_map(|exchange| &exchange.chunks)
    }
}

impl Exchange {
    fn new(team: &Team, split: &Split, stage: usize, message_bytes: u64) -> Result<Self> {
        let (rank, mut stores) = (team.rank(), Sides([None, None]));
        let chunk = |chunk| {
            let mut rects = |role: Role| -> Vec<Option<Rect>> {
                let rect = |other| {
                    let piece = split.piece(stage, chunk, role.pick(rank, other), role.pick(other, rank))?;
                    let (store, rect) = role.pick(piece.source, piece.target);
                    stores[role] = Some(store);
                    (other != rank).then_some(rect)
                };
                (0..split.parts()).map(rect).collect()
            };
            Chunk {
                sent: rects(Role::Input),
                received: rects(Role::Output),
                kept: split.piece(stage, chunk, rank, rank),
            }
        };
        let chunks: Vec<Chunk> = (0..split.chunks(stage)).map(chunk).collect();
        let longest =
            chunks.iter().flat_map(|chunk| &chunk.sent).flatten().map(Rect::bytes).max().unwrap_or(0);
        let all = team.gather(&longest.to_le_bytes())?;
        let longest = all.concat().as_chunks().0.iter().copied().map(u64::from_le_bytes).max().unwrap_or(0);
        let portions =
            (0..longest.div_ceil(message_bytes)).map(|at| at * message_bytes..(at + 1) * message_bytes);
        Ok(Self { stage, stores, chunks, portions: portions.collect() })
    }
}

/// The sum of the rects' bytes.
pub fn bytes_of(rects: &[Option<Rect>]) -> u64 {
    rects.iter().flatten().map(Rect::bytes).sum()
}
