//! Emits a round on a CPU: loops of a single work-item, whose values hold a line in each lane.

use super::rounds::RoundWork;
use super::Emitter;
use crate::ir::index::Variable;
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
    pub(super) fn vector_round(&mut self, work: &RoundWork) {
        let items = &work.layout.items;
        let meets_memory = work.source.port != Port::Tile || work.is_last;
        let wanted = match self.round.held {
            None if meets_memory => self.limits.values(COPIED_VALUES) / self.round.values(),
            _ => work.layout.at_once,
        };
        let Turns { period, at_once } = Turns::of_neighbours(items, wanted);
        let (turns, rest) = (period / at_once, period % at_once);
        for (is_main, turns, first, at_once) in [(true, turns, 0, at_once), (false, 1, period - rest, rest)] {
            if at_once == 0 {
                continue;
            }
            let count = items.product() / period * turns;
            self.code.open();
            let iteration = self.code.indices.variable(Variable::Iteration, Some(count));
            if is_main {
                self.look_ahead(work.ends, work.group, iteration, count);
            }
            let (outer, turn) = self.code.indices.divide(iteration, turns);
            let parts = [(outer, period as i64), (turn, at_once as i64)];
            let numbers: Vec<_> =
                (first..first + at_once).map(|own| self.code.indices.linear(&parts, own as i64)).collect();
            numbers.into_iter().for_each(|number| self.iteration(work, number, 1));
            let body = self.code.close();
            match count {
                1 => body.into_iter().for_each(|statement| self.code.emit(statement)),
                _ => self.code.emit(Statement::Repeat(count, body)),
            }
        }
    }
}
