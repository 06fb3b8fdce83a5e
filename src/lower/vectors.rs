//! Emits a round on a CPU: loops of a single work-item, whose values hold a line in each lane.

use super::rounds::RoundWork;
use super::{Emitter, Position};
use crate::ir::index::{Condition, Variable, ALWAYS};
use crate::ir::{Port, Statement};
use crate::plan::algorithm::shape::{Dim, Sizes};

/// A copying round moves about this many values at a time in single precision, which is a cache line of each lane.
/// Lanes often fall into one set of the cache, so a line that is left half done may be gone by the next turn.
const COPIED_VALUES: u64 = 8;

/// Of every `period` items, the `at_once` that start at each multiple of that, and then the rest.
struct Turns {
    period: u64,
    at_once: u64,
}

impl Turns {
    /// About `wanted` items at a time, which differ only by constants: whole dimensions, and a part of the next.
    fn of_neighbours(items: &Sizes, wanted: u64) -> Self {
        let (mut whole, most) = (1, wanted + wanted / 2);
        for (_, extent) in items.iter().take_while(|entry| entry.0 != Dim::LINE) {
            if whole * extent > most {
                let part = (wanted / whole).max(1);
                return Self { period: whole * extent, at_once: whole * part };
            }
            whole *= extent;
        }
        Self { period: whole, at_once: whole }
    }
}

impl Emitter<'_> {
    /// Where it pays, groups whose lines follow each other in one loop get a faster form than the few others.
    pub(super) fn vector_round(&mut self, work: &RoundWork) {
        let ports = [work.source.port, work.sink.port];
        let meets_memory = ports != [Port::Tile; 2];
        let at_once = match self.round.held {
            // Each lane has a copy of the callback's code already.
            _ if self.limits.lanes > 1 && ports.iter().any(|&port| self.limits.calls_back(port)) => 1,
            None if meets_memory => self.limits.values(COPIED_VALUES) / self.round.values(),
            _ => work.layout.at_once,
        };
        let Some(is_unbroken) = self.is_unbroken(work).filter(|_| meets_memory) else {
            return self.turns(work, at_once, true);
        };
        self.code.open();
        self.turns(&RoundWork { is_full: true, is_unbroken: true, ..*work }, at_once, true);
        self.code.close_when(is_unbroken);
        self.code.open();
        self.turns(work, 1, false);
        let is_broken = self.code.indices.not(is_unbroken);
        self.code.close_when(is_broken);
    }

    fn turns(&mut self, work: &RoundWork, wanted: u64, looks_ahead: bool) {
        let items = &work.layout.items;
        let Turns { period, at_once } = Turns::of_neighbours(items, wanted);
        let rest = period % at_once;
        let loops = [(period / at_once, 0..at_once), (1, period - rest..period)];
        for (turns, own) in loops.into_iter().filter(|(_, own)| !own.is_empty()) {
            let count = items.product() / period * turns;
            self.code.open();
            let iteration = self.code.indices.variable(Variable::Iteration, Some(count));
            if looks_ahead && own.start == 0 {
                self.look_ahead(work.ends, work.group, iteration, count);
            }
            let (outer, turn) = self.code.indices.divide(iteration, turns);
            for own in own {
                let parts = [(outer, period as i64), (turn, at_once as i64)];
                let number = self.code.indices.linear(&parts, own as i64);
                self.iteration(work, number, 1);
            }
            let body = self.code.close();
            match count {
                1 => body.into_iter().for_each(|statement| self.code.emit(statement)),
                _ => self.code.emit(Statement::Repeat(count, body)),
            }
        }
    }

    /// The loop in which neighbouring lanes differ.
    fn nearest_loop(&self) -> Option<(Dim, u64)> {
        self.geometry.loops.iter().find(|&(dim, extent)| dim == Dim::BATCH || extent > 1)
    }

    fn has_spare_lanes(&self) -> bool {
        !self.geometry.loops.product_for(1).is_multiple_of(self.limits.lanes)
    }

    /// A callback runs once for each element, so spare lanes cannot repeat a line.
    fn guards_lanes(&self, work: &RoundWork) -> bool {
        self.has_spare_lanes() && work.ends.iter().any(|end| self.limits.calls_back(end.port))
    }

    /// Whether all the group's lines exist and differ only in the nearest loop. `None` if nothing is gained by
    /// knowing it: neither whole vectors of columns, nor accesses without guards.
    fn is_unbroken(&mut self, work: &RoundWork) -> Option<Condition> {
        let ((dim, extent), geometry, lanes) = (self.nearest_loop()?, self.geometry, self.limits.lanes);
        let is_batch = dim == Dim::BATCH;
        let may_wrap = geometry.neighbours > 1 && (is_batch || !extent.is_multiple_of(lanes));
        let is_common = is_batch || extent >= 2 * geometry.lines;
        if lanes == 1 || !is_common || !(may_wrap || self.guards_lanes(work)) {
            return None;
        }
        let start = self.code.indices.linear(&[(work.group, geometry.lines as i64)], 0);
        let start = self.enter_loops(&geometry.loops, start, &Position::default()).get(dim);
        let indices = &mut self.code.indices;
        let end = match is_batch {
            true => {
                let parts =
                    [Variable::FirstBatch, Variable::BatchCount].map(|own| (indices.variable(own, None), 1));
                indices.linear(&parts, 0)
            }
            false => indices.constant(extent),
        };
        let last = indices.linear(&[(start, 1)], geometry.lines as i64 - 1);
        Some(indices.less(last, end))
    }

    /// Adds the coordinates of each lane's line to an item's.
    pub(super) fn enter_lanes(&mut self, work: &RoundWork, at: &Position) -> Position {
        let (loops, lanes) = (&self.geometry.loops, self.limits.lanes);
        let (total, indices) = (self.count_of(loops), &mut self.code.indices);
        let start = indices.linear(&[(work.group, self.geometry.lines as i64)], 0);
        let lane = indices.variable(Variable::Lane, Some(lanes));
        let within = indices.linear(&[(at.get(Dim::LINE), lanes as i64), (lane, 1)], 0);
        let mut line = indices.linear(&[(start, 1), (within, 1)], 0);
        self.lane_exists = ALWAYS;
        if let Some((dim, _)) = self.nearest_loop().filter(|_| work.is_unbroken) {
            let at = self.enter_loops(loops, start, at);
            return at.with(dim, self.code.indices.linear(&[(at.get(dim), 1), (within, 1)], 0));
        }
        if self.guards_lanes(work) {
            self.lane_exists = self.code.indices.less(line, total);
        }
        if self.has_spare_lanes() {
            // They repeat the last line, and store the same values to the same places.
            let last = self.code.indices.linear(&[(total, 1)], -1);
            line = self.code.indices.minimum(line, last);
        }
        self.enter_loops(loops, line, at)
    }
}
