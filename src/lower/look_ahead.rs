//! Keeps memory busy while a CPU computes. Little by little, the rounds ask the cache for what the last one will
//! overwrite, and for the source of the next group, which drivers mostly give to the same core. A small group is
//! over too soon for that, and asks for both ends of later groups.

use super::{Emitter, Position};
use crate::ir::index::{Int, ALWAYS};
use crate::ir::CacheLevel::{self, First, Second};
use crate::ir::{Element, Statement};
use crate::plan::algorithm::shape::{Dim, End, Sizes};
use crate::plan::launch::geometry::Geometry;
use crate::plan::passes::memory::Memory;
use std::ops::Range;

const CACHE_LINE_BYTES: u64 = 64;
/// A run of up to this many cache lines is asked for at once, from one address.
const SHORT_RUN: u64 = 8;
/// The most requests for one end in an iteration. Only sparse data would need more.
const MOST_REQUESTS: u64 = 32;
/// A small group's run, of which the first-level cache holds four.
const SMALL_BYTES: u64 = 8 << 10;
/// Small groups hide the memory's latency when they ask for the one that is so many later.
const SMALL_GROUPS_AHEAD: u64 = 3;

/// A group's elements at one end, as runs of memory.
struct Runs {
    /// Number the elements in the order of their addresses.
    extents: Sizes,
    length: u64,
    /// Elements in a cache line.
    step: u64,
    /// Cache lines in a run.
    requests: u64,
}

impl Runs {
    fn new(extents: &Sizes, strides: &Sizes, element_bytes: u64) -> Option<Self> {
        let extents = extents.significant().ordered_by(strides);
        let pitch = strides.get(extents.dims().next()?).filter(|&pitch| pitch > 0)?;
        let (mut length, mut is_aligned) = (1, true);
        for (dim, extent) in extents.iter() {
            match strides.get(dim).unwrap_or(0) {
                stride if stride == pitch.saturating_mul(length) => length *= extent,
                stride => is_aligned &= stride.wrapping_mul(element_bytes).is_multiple_of(CACHE_LINE_BYTES),
            }
        }
        let step = (CACHE_LINE_BYTES / pitch.saturating_mul(element_bytes)).max(1);
        let requests = if is_aligned { length.div_ceil(step) } else { (length - 1).div_ceil(step) + 1 };
        Some(Self { extents, length, step, requests })
    }

    fn count(&self) -> u64 {
        self.extents.product() / self.length
    }
}

/// Brings the elements at one end of some groups into the caches.
struct Fetch {
    runs: Runs,
    /// How many groups after the one in hand each is, and where it goes. The farthest comes first.
    targets: Vec<(u64, CacheLevel)>,
    /// They share the requests evenly.
    rounds: Range<usize>,
}

impl Fetch {
    fn new(geometry: &Geometry, end: End, memory: &Memory) -> Option<Self> {
        let mut extents = geometry.pass.round_at(end).body.without(&geometry.pass.loops);
        extents.set(Dim::LINE, geometry.lines);
        let strides = end.of(&geometry.source_strides, &geometry.sink_strides);
        let runs = Runs::new(&extents, strides, memory.element_bytes)?;
        let is_small = runs.count() == 1 && runs.requests * CACHE_LINE_BYTES <= SMALL_BYTES;
        // One round of butterflies has few iterations, and bursts of requests stall the first-level cache.
        let is_gradual = geometry.pass.rounds.iter().filter(|round| round.held.is_some()).count() > 1;
        let last = geometry.pass.rounds.len() - 1;
        let (targets, rounds) = match end {
            _ if is_small && is_gradual => (vec![(SMALL_GROUPS_AHEAD, Second), (1, First)], 0..last + 1),
            End::Sink => (vec![(u64::from(last == 0), Second)], 0..last.max(1)),
            End::Source => (vec![(1, Second)], last.min(1)..last + 1),
        };
        Some(Self { runs, targets, rounds })
    }
}

impl Emitter<'_> {
    /// Emits the share of one of the `count` iterations of the round in hand.
    pub(super) fn look_ahead(&mut self, ends: [&Memory; 2], group: Int, iteration: Int, count: u64) {
        if self.limits.lanes == 1 {
            return;
        }
        if ends[0] != ends[1] {
            self.ask_for(End::Sink, ends[1], group, (iteration, count));
        }
        self.ask_for(End::Source, ends[0], group, (iteration, count));
    }

    fn ask_for(&mut self, end: End, memory: &Memory, group: Int, (iteration, count): (Int, u64)) {
        let geometry = self.geometry;
        let Some(Fetch { runs, targets, rounds }) = Fetch::new(geometry, end, memory) else { return };
        if !rounds.contains(&self.round_number) {
            return;
        }
        let together = if runs.requests <= SHORT_RUN { runs.requests } else { 1 };
        let pieces = runs.count() * (runs.requests / together);
        let share = pieces.div_ceil(rounds.len() as u64);
        let first = share * (self.round_number - rounds.start) as u64;
        let at_once = share.div_ceil(count).min(MOST_REQUESTS / together);

        let total = self.count_of(&geometry.loops);
        let (indices, lines) = (&mut self.code.indices, geometry.lines as i64);
        let last_line = indices.linear(&[(group, lines)], (targets[0].0 as i64 + 1) * lines - 1);
        let is_full = indices.less(last_line, total);
        let last_piece = indices.constant(pieces - 1);
        self.code.open();
        for (ahead, level) in targets {
            let group = self.code.indices.linear(&[(group, 1)], ahead as i64);
            for slot in 0..at_once {
                let indices = &mut self.code.indices;
                let piece = indices.linear(&[(iteration, at_once as i64)], (first + slot) as i64);
                // Asking twice costs less than a branch, and the known range keeps divisions out of the address.
                let exists = indices.below(piece, pieces) == ALWAYS;
                let piece = if exists { piece } else { indices.minimum(piece, last_piece) };
                let (run, request) = indices.divide(piece, runs.requests / together);
                for within in 0..together {
                    let indices = &mut self.code.indices;
                    let offset = (within * runs.step).min(runs.length - 1) as i64;
                    let element =
                        indices.linear(&[(run, runs.length as i64), (request, runs.step as i64)], offset);
                    let at = self.enter_loops(&runs.extents, element, &Position::default());
                    self.request(end, memory, group, at, level);
                }
            }
        }
        self.code.close_when(is_full);
    }

    fn request(&mut self, end: End, memory: &Memory, group: Int, at: Position, level: CacheLevel) {
        let (geometry, round) = (self.geometry, self.geometry.pass.round_at(end));
        let line = self.code.indices.linear(&[(group, geometry.lines as i64), (at.get(Dim::LINE), 1)], 0);
        let at = self.enter_loops(&geometry.loops, line, &at);
        let inwards: Vec<_> = round.stages_from(end).collect();
        let (at, guard) =
            inwards.iter().rev().fold((at, ALWAYS), |(at, guard), stage| self.near(stage, at, guard));
        let element = if round.shape(end).is_complex() { Element::Complex } else { Element::Real };
        let address = self.address(memory, &at);
        let access = self.code.access(memory.port, element, address, guard);
        self.code.emit(Statement::Prefetch(access, level));
    }
}
