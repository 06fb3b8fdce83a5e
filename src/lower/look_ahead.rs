//! Keeps memory busy while a CPU computes. Little by little, the rounds ask the cache for what the last one will
//! overwrite, and for the source of the next group, which drivers mostly give to the same core.

use super::{Emitter, Position};
use crate::ir::index::{Int, ALWAYS};
use crate::ir::{Element, Statement};
use crate::plan::algorithm::shape::{Dim, End, Sizes};
use crate::plan::passes::memory::Memory;
use std::ops::Range;

const CACHE_LINE_BYTES: u64 = 64;
/// A run of up to this many cache lines is asked for at once, from one address.
const SHORT_RUN: u64 = 8;
/// The most requests for one end in an iteration. Only sparse data would need more.
const MOST_REQUESTS: u64 = 32;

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
}

impl Emitter<'_> {
    /// Emits the share of one of the `count` iterations of the round in hand.
    pub(super) fn look_ahead(&mut self, ends: [&Memory; 2], group: Int, iteration: Int, count: u64) {
        if self.limits.lanes == 1 {
            return;
        }
        let last = self.geometry.pass.rounds.len() - 1;
        let next = self.code.indices.linear(&[(group, 1)], 1);
        let (sink, source) = (0..last.max(1), last.min(1)..last + 1);
        if ends[0] != ends[1] {
            self.ask_for(End::Sink, ends[1], if last == 0 { next } else { group }, sink, (iteration, count));
        }
        self.ask_for(End::Source, ends[0], next, source, (iteration, count));
    }

    /// The `rounds` share the requests evenly.
    fn ask_for(
        &mut self,
        end: End,
        memory: &Memory,
        group: Int,
        rounds: Range<usize>,
        (iteration, count): (Int, u64),
    ) {
        let geometry = self.geometry;
        if !rounds.contains(&self.round_number) {
            return;
        }
        let mut extents = geometry.pass.round_at(end).body.without(&geometry.pass.loops);
        extents.set(Dim::LINE, geometry.lines);
        let strides = end.of(&geometry.source_strides, &geometry.sink_strides);
        let Some(runs) = Runs::new(&extents, strides, memory.element_bytes) else { return };

        let together = if runs.requests <= SHORT_RUN { runs.requests } else { 1 };
        let pieces = extents.product() / runs.length * (runs.requests / together);
        let share = pieces.div_ceil(rounds.len() as u64);
        let first = share * (self.round_number - rounds.start) as u64;
        let at_once = share.div_ceil(count).min(MOST_REQUESTS / together);

        let total = self.count_of(&geometry.loops);
        let lines = geometry.lines as i64;
        let last_line = self.code.indices.linear(&[(group, lines)], lines - 1);
        let is_full = self.code.indices.less(last_line, total);
        for slot in 0..at_once {
            self.code.open();
            let indices = &mut self.code.indices;
            let piece = indices.linear(&[(iteration, at_once as i64)], (first + slot) as i64);
            let exists = indices.below(piece, pieces);
            let is_wanted = indices.and(is_full, exists);
            let (run, request) = indices.divide(piece, runs.requests / together);
            for within in 0..together {
                let indices = &mut self.code.indices;
                let offset = (within * runs.step).min(runs.length - 1) as i64;
                let element =
                    indices.linear(&[(run, runs.length as i64), (request, runs.step as i64)], offset);
                let at = self.enter_loops(&runs.extents, element, &Position::default());
                self.request(end, memory, group, at);
            }
            self.code.close_when(is_wanted);
        }
    }

    fn request(&mut self, end: End, memory: &Memory, group: Int, at: Position) {
        let (geometry, round) = (self.geometry, self.geometry.pass.round_at(end));
        let line = self.code.indices.linear(&[(group, geometry.lines as i64), (at.get(Dim::LINE), 1)], 0);
        let at = self.enter_loops(&geometry.loops, line, &at);
        let inwards: Vec<_> = round.stages_from(end).collect();
        let (at, guard) =
            inwards.iter().rev().fold((at, ALWAYS), |(at, guard), stage| self.near(stage, at, guard));
        let element = if round.shape(end).is_complex() { Element::Complex } else { Element::Real };
        let address = self.address(memory, &at);
        let access = self.code.access(memory.port, element, address, guard);
        self.code.emit(Statement::Prefetch(access));
    }
}
