//! Emits a pass: hands each round's butterflies to work-items, with barriers between rounds.

use super::pieces::Moves;
use super::stages::{Sink, Source};
use super::{Emitter, Position};
use crate::ir::index::{Condition, Int, Variable, ALWAYS, ZERO};
use crate::ir::{Port, Statement, Value};
use crate::plan::algorithm::shape::Dim;
use crate::plan::algorithm::stage::{Stage, Step};
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::tile::RoundLayout;
use crate::plan::passes::memory::Memory;

/// A round with more values than this for each work-item becomes a loop. A rule of thumb.
const UNROLLED_VALUES: u64 = 64;
/// Registers that must remain besides the data and its twiddles, for those to be loaded early. A rule of thumb.
const SPARE_REGISTERS: u64 = 16;

/// One butterfly of one work-item.
#[derive(Clone)]
struct Item {
    /// Where its inputs, and so its outputs, are.
    places: Vec<Position>,
    /// Whether each of the places exists.
    guards: Vec<Condition>,
    exists: Condition,
    line_exists: Condition,
}

/// Statements that a pass runs between its loads and its stores. Each includes a barrier. Both come before the last
/// round: a wait should be late, and a release there holds up no later barrier.
#[derive(Default)]
pub(super) struct Handover {
    pub after_loads: Option<Statement>,
    pub before_stores: Option<Statement>,
}

#[derive(Clone, Copy)]
pub(super) struct RoundWork<'a> {
    pub layout: &'a RoundLayout,
    pub source: &'a Memory,
    pub sink: &'a Memory,
    /// The pass's own source and sink.
    pub ends: [&'a Memory; 2],
    pub is_last: bool,
    /// The group is known to have all its lines.
    pub is_full: bool,
    /// On a CPU, they are also known to differ in one loop only.
    pub is_unbroken: bool,
    pub group: Int,
    pub outer: &'a Position,
}

impl<'a> Emitter<'a> {
    /// `outer` holds the coordinates of the loops that the launch runs outside the pass.
    pub(super) fn pass(
        &mut self,
        geometry: &'a Geometry,
        ends: [&Memory; 2],
        group: Int,
        outer: &Position,
        mut handover: Handover,
    ) {
        self.geometry = geometry;
        self.code.emit(Statement::Comment(geometry.summary()));
        let memories: Vec<&Memory> =
            [ends[0]].into_iter().chain(&geometry.tile.exchanges).chain([ends[1]]).collect();
        let mut waiting_stores = vec![];
        for (at, (round, layout)) in geometry.pass.rounds.iter().zip(&geometry.tile.rounds).enumerate() {
            (self.round, self.round_number) = (round, at);
            let is_last = at + 2 == memories.len();
            let due = [
                handover.after_loads.take_if(|_| is_last && at > 0),
                handover.before_stores.take_if(|_| is_last),
            ];
            if at > usize::from(geometry.is_in_pieces()) && due.iter().all(Option::is_none) {
                // The pass may be in place: all of a group's loads precede its stores.
                self.barrier(Statement::Barrier { global: at == 1 });
            }
            due.into_iter().flatten().for_each(|statement| self.code.emit(statement));
            if at == 1 && geometry.groups_ahead > 0 {
                self.prefetch(ends[0], group);
            }
            let work = RoundWork {
                is_full: geometry
                    .loops
                    .product_for(geometry.batch_multiple().unwrap_or(1))
                    .is_multiple_of(geometry.lines),
                is_unbroken: false,
                layout,
                source: memories[at],
                sink: memories[at + 1],
                ends,
                is_last,
                group,
                outer,
            };
            if !geometry.is_in_pieces() {
                self.round(&work);
                continue;
            }
            self.code.open();
            self.round(&work);
            let (body, mut moves) = (self.code.close(), Moves::default());
            let body = self.detach(body, ALWAYS, &mut moves);
            if at > 0 {
                self.exchange(&waiting_stores, &moves.loads);
            }
            body.into_iter().for_each(|statement| self.code.emit(statement));
            waiting_stores = moves.stores;
        }
        handover.after_loads.into_iter().for_each(|statement| self.code.emit(statement));
    }

    /// A single work-item needs none.
    pub(super) fn barrier(&mut self, barrier: Statement) {
        if self.geometry.group_size > 1 {
            self.code.emit(barrier);
        }
    }

    /// A guard would cost a copying round as much as its work, so only the last group runs a form with them.
    fn round(&mut self, work: &RoundWork) {
        let (number, radix) = (self.round_number + 1, self.round.radix());
        self.code.emit(Statement::Comment(format!("round {number}: radix {radix}")));
        if self.limits.is_cpu() {
            return self.vector_round(work);
        }
        let meets_memory = work.source.port != Port::Tile || work.is_last;
        let Geometry { ref loops, lines, is_columnar, .. } = *self.geometry;
        if meets_memory && self.geometry.batch_multiple().is_some() {
            // No iteration may be left part empty.
            let slots = work.layout.items.product().div_ceil(self.geometry.group_size);
            let at_once = (1..=work.layout.at_once).rev().find(|&count| slots.is_multiple_of(count));
            return self.iterations(work, at_once.unwrap_or(1));
        }
        if work.is_full
            || !meets_memory
            || self.round.held.is_some()
            || is_columnar
            || lines == 1
            || self.geometry.is_in_pieces()
        {
            return self.iterations(work, work.layout.at_once);
        }
        let total = self.count_of(loops);
        let last = self.code.indices.linear(&[(work.group, lines as i64)], lines as i64 - 1);
        let is_full = self.code.indices.less(last, total);
        self.code.open();
        self.iterations(&RoundWork { is_full: true, ..*work }, work.layout.at_once);
        self.code.close_when(is_full);
        self.code.open();
        self.looped(work, 1);
        let is_partial = self.code.indices.not(is_full);
        self.code.close_when(is_partial);
    }

    fn iterations(&mut self, work: &RoundWork, at_once: u64) {
        let count = work.layout.items.product().div_ceil(self.geometry.group_size * at_once);
        let is_long = count * at_once * self.round.values() > UNROLLED_VALUES;
        // A loop cannot name registers.
        if count > 1 && is_long && !self.geometry.is_in_pieces() {
            return self.looped(work, at_once);
        }
        for iteration in 0..count {
            let iteration = self.code.indices.constant(iteration);
            self.iteration(work, iteration, at_once);
        }
    }

    fn looped(&mut self, work: &RoundWork, at_once: u64) {
        let count = work.layout.items.product().div_ceil(self.geometry.group_size * at_once);
        self.code.open();
        let iteration = self.code.indices.variable(Variable::Iteration, Some(count));
        self.iteration(work, iteration, at_once);
        let body = self.code.close();
        self.code.emit(Statement::Repeat(count, body));
    }

    /// Each work-item does `at_once` items.
    pub(super) fn iteration(&mut self, work: &RoundWork, iteration: Int, at_once: u64) {
        let (size, at_once) = (self.geometry.group_size as i64, at_once as i64);
        let work_item = self.code.indices.variable(Variable::WorkItem, Some(size as u64));
        let items: Vec<Item> = (0..at_once)
            .map(|slot| {
                let number =
                    self.code.indices.linear(&[(work_item, 1), (iteration, size * at_once)], slot * size);
                self.item(work, number)
            })
            .collect();
        // Guarded loads, not branches, let the loads of several butterflies be under way together.
        let is_first = work.source.port != Port::Tile && !self.limits.is_cpu();
        let early = at_once > 1 || work.layout.holds_all || is_first;
        let mut loaded: Vec<_> =
            items.iter().map(|item| early.then(|| self.gather(work, item, item.exists))).collect();
        let twiddles_early = is_first && self.has_room_for_twiddles(work.layout);
        if twiddles_early {
            items.iter().for_each(|item| self.load_twiddles_early(&item.places, item.exists));
        }
        if work.layout.holds_all {
            self.barrier(Statement::Barrier { global: false });
        } else if is_first && self.limits.device.means.wave_barrier {
            self.code.emit(Statement::IssueLoads);
        }
        for (item, loaded) in items.iter().zip(&mut loaded) {
            self.code.open();
            self.table_guard = if twiddles_early { item.exists } else { ALWAYS };
            let mut exists = item.exists;
            if work.is_last {
                exists = self.code.indices.and(exists, item.line_exists);
            }
            self.line_exists = if work.is_last { ALWAYS } else { item.line_exists };
            let item = Item { exists, line_exists: self.line_exists, ..item.clone() };
            let values = loaded.take().unwrap_or_else(|| self.gather(work, &item, ALWAYS));
            let values = self.compute(&item, values);
            for (at, (value, guard)) in item.places.iter().zip(values.into_iter().zip(item.guards)) {
                self.push(&self.round.stores, at, value, guard, Sink::Memory(work.sink));
            }
            self.code.close_when(exists);
            self.table_guard = ALWAYS;
        }
    }

    /// A twiddle that misses the first-level cache takes nearly as long as the data, so both should travel
    /// together where registers allow it.
    fn has_room_for_twiddles(&self, layout: &RoundLayout) -> bool {
        let values = layout.at_once
            * (self.round.radix()
                + self.limits.twiddles.loads_after_butterfly(self.round, &self.geometry.pass.loops));
        let needed = values * self.limits.words() + SPARE_REGISTERS;
        self.limits.device.means.register_limit && self.geometry.registers >= needed
    }

    fn item(&mut self, work: &RoundWork, number: Int) -> Item {
        let (items, indices) = (&work.layout.items, &mut self.code.indices);
        let mut exists = indices.below(number, items.product());
        let mut at = work.outer.clone();
        let mut rest = number;
        for (place, (dim, extent)) in items.iter().enumerate() {
            let (quotient, remainder) =
                if place + 1 == items.0.len() { (ZERO, rest) } else { indices.divide(rest, extent) };
            at.0.push((dim, remainder));
            rest = quotient;
        }
        let (loops, lines, lanes) = (&self.geometry.loops, self.geometry.lines, self.limits.lanes);
        let total = self.count_of(loops);
        let indices = &mut self.code.indices;
        let first = indices.linear(&[(work.group, lines as i64), (at.get(Dim::LINE), lanes as i64)], 0);
        let mut line_exists = match items.dims().last() {
            _ if lines == lanes || work.is_full => ALWAYS,
            Some(Dim::LINE) if lanes == 1 => {
                // Counting items spares each the division that finds its line.
                let (all, left) = (
                    indices.constant(lines),
                    indices.linear(&[(total, 1), (work.group, -(lines as i64))], 0),
                );
                let present = indices.minimum(all, left);
                let present_items = indices.linear(&[(present, (items.product() / lines) as i64)], 0);
                indices.less(number, present_items)
            }
            _ => indices.less(first, total),
        };
        let at = if self.limits.is_cpu() {
            (exists, line_exists) = (indices.and(exists, line_exists), ALWAYS);
            self.enter_lanes(work, &at)
        } else {
            self.enter_loops(loops, first, &at)
        };
        let (places, guards) = match (self.round.held, self.round.mirrored()) {
            (Some(dim), _) => {
                (0..self.round.radix()).map(|k| (at.with(dim, self.code.indices.constant(k)), ALWAYS)).unzip()
            }
            (_, Some(_)) => self.mirrored_places(&at).into_iter().unzip(),
            _ => (vec![at], vec![ALWAYS]),
        };
        Item { places, guards, exists, line_exists }
    }

    fn gather(&mut self, work: &RoundWork, item: &Item, guard: Condition) -> Vec<Value> {
        self.line_exists = item.line_exists;
        let source = Source::Memory(work.source);
        let values = match self.round.mirrored() {
            Some(_) => self.untangle_mirrored(&item.places[0], guard, source),
            None => item.places.iter().map(|at| self.pull(&self.round.loads, at, guard, source)).collect(),
        };
        if self.round.loads.iter().any(Stage::has_energies) {
            self.store_energy(&item.places[0], guard);
        }
        values
    }

    fn compute(&mut self, item: &Item, mut values: Vec<Value>) -> Vec<Value> {
        for step in &self.round.core {
            if let Step::Butterfly { inverse, .. } = *step {
                values = self.code.butterfly(values, inverse);
            } else if let Some(stage) = step.stage() {
                for (at, value) in item.places.iter().zip(&mut values) {
                    *value =
                        self.pull(std::slice::from_ref(stage), at, ALWAYS, Source::Given(*value, ALWAYS));
                }
                if stage.has_energies() {
                    self.store_energy(&item.places[0], ALWAYS);
                }
            }
        }
        values
    }
}
