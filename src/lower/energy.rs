//! Emits the energies. The round that works in the spectrum stores a term for each of its items, and one group
//! of a later launch adds each transform's terms in a fixed order.

use super::{Emitter, Position};
use crate::ir::index::{Condition, Int, Variable};
use crate::ir::{Builder, Element, Expression, Part, Port, Program, Statement, Value, NOTHING};
use crate::plan::algorithm::flow::repetitions;
use crate::plan::algorithm::shape::Dim;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::scratch::EnergyTerms;
use crate::plan::launch::LaunchPlan;
use crate::problem::Problem;

// Rules of thumb.

/// The terms that a work-item loads at once: from scratch, and from local memory.
const FROM_SCRATCH: u64 = 32;
const FROM_TILE: u64 = 8;
const LARGEST_GROUP: u64 = 512;

impl Emitter<'_> {
    /// `inputs` has the bin of each channel. `result` is zero where the bin does not exist.
    pub(super) fn add_energy(&mut self, inputs: &[Value], result: Value, bin: &Position) {
        let mut input = inputs[0];
        for (channel, &other) in (0..).zip(inputs).skip(1) {
            let is_own = self.code.indices.equals(bin.get(Dim::CHANNEL), channel);
            input = self.code.change_where(is_own, input, |_, _| other);
        }
        let mut term = self.code.map(result, |result| Expression::Weigh(result, input));
        if let Some(axis) = self.problem.halved_axis {
            let indices = &mut self.code.indices;
            let is_single =
                indices.is_own_mirror(bin.get(Dim::numbered(axis)), self.problem.axes[axis].length);
            let counts_twice = indices.not(is_single);
            term = self.code.change_where(counts_twice, term, |code, term| code.times_power_of_two(term, 1));
        }
        self.energy = self.code.add(self.energy, term);
    }

    /// Once the item at `at` has met all its bins.
    pub(super) fn store_energy(&mut self, at: &Position, guard: Condition) {
        let Some((items, terms)) = self.round.energy_terms().zip(self.energy_terms) else { return };
        let own = items.filtered(|dim| repetitions(self.problem).iter().all(|entry| entry.0 != dim));
        let (within, transform) = (self.weighted(&own.packed(), at), self.number_among(|_| true, at));
        let indices = &mut self.code.indices;
        let first = indices.variable(Variable::FirstBatch, None);
        let parts = [(within, 1), (transform, own.product() as i64), (first, -(terms.count as i64))];
        let (index, guard) = (indices.linear(&parts, 0), indices.and(guard, self.line_exists));
        let address = term_address(&mut self.code, terms, index);
        let energy = std::mem::replace(&mut self.energy, NOTHING);
        let [re, im] = [Part::re, Part::im].map(|part| self.code.parts(part(energy), Part::re(NOTHING)));
        let (access, total) =
            (self.code.access(Port::Scratch(0), Element::Real, address, guard), self.code.add(re, im));
        self.code.store(access, total);
    }

    /// Gives the launch's first groups its energies, if it has any, and the others to `pass`, numbered from 0.
    pub(super) fn beside_adders(
        &mut self,
        launch: &LaunchPlan,
        group: Int,
        pass: impl FnOnce(&mut Self, Int),
    ) {
        let Some(terms) = self.energy_terms.filter(|_| launch.energies > 0) else { return pass(self, group) };
        let indices = &mut self.code.indices;
        let batch = indices.variable(Variable::BatchCount, None);
        let adders = indices.linear(&[(batch, launch.energies as i64)], 0);
        let (adds, own) = (indices.less(group, adders), indices.linear(&[(group, 1), (adders, -1)], 0));
        // As an atom, the difference is known not to be negative.
        let (transforms, own) = (indices.not(adds), indices.minimum(own, group));
        self.code.open();
        add_terms(&mut self.code, terms, self.problem, self.geometry.group_size);
        self.code.close_when(adds);
        self.code.open();
        pass(self, own);
        self.code.close_when(transforms);
    }
}

fn term_address(code: &mut Builder, terms: EnergyTerms, index: Int) -> Int {
    let batch = code.indices.variable(Variable::BatchCount, None);
    code.indices.linear(&[(batch, terms.behind as i64), (index, 1)], 0)
}

/// A work-group for each transform.
pub fn energy_program(terms: EnergyTerms, problem: &Problem, limits: &Limits) -> Program {
    let (mut code, count) = (Builder::new(1, problem.precision), terms.count / problem.transforms());
    let wanted = count.div_ceil(FROM_TILE).max(limits.least_group_size()).next_power_of_two();
    let size =
        1 << wanted.min(LARGEST_GROUP).min(limits.group_size).min((2 * limits.local_cells).max(1)).ilog2();
    add_terms(&mut code, terms, problem, size);
    code.finish(size, size / 2, 0)
}

/// By a group of `size` work-items, with a real of local memory for each. The group's number is that of its transform.
fn add_terms(code: &mut Builder, terms: EnergyTerms, problem: &Problem, size: u64) {
    let count = terms.count / problem.transforms();
    let (item, group) =
        (code.indices.variable(Variable::WorkItem, Some(size)), code.indices.variable(Variable::Group, None));

    // Kahan's sum, since one work-item may have millions of terms.
    let at_once = count.div_ceil(size).min(FROM_SCRATCH);
    let (turns, [mut total, lost]) = (count.div_ceil(size * at_once), [code.variable(), code.variable()]);
    [total, lost].into_iter().for_each(|value| code.emit(Statement::Declare(value)));
    code.open();
    let turn = code.indices.variable(Variable::Iteration, Some(turns));
    let some = sum_of(code, Port::Scratch(0), at_once, |code, slot| {
        let own = code.indices.linear(&[(item, 1), (turn, (size * at_once) as i64)], (slot * size) as i64);
        let index = code.indices.linear(&[(own, 1), (group, count as i64)], 0);
        (term_address(code, terms, index), code.indices.below(own, count))
    });
    let added = code.subtract(some, lost);
    let new_total = code.add(total, added);
    let arrived = code.subtract(new_total, total);
    for (to, from) in [(lost, code.subtract(arrived, added)), (total, new_total)] {
        code.emit(Statement::Assign { to: Part::re(to), from: Part::re(from) });
    }
    let body = code.close();
    code.emit(Statement::Repeat(turns, body));

    let mut holders = size;
    while holders > 1 {
        let is_holder = code.indices.below(item, holders);
        let access = code.access(Port::Tile, Element::Real, item, is_holder);
        code.store(access, total);
        code.emit(Statement::Barrier { global: false });
        let stored = holders;
        holders = stored.div_ceil(FROM_TILE);
        total = sum_of(code, Port::Tile, stored.div_ceil(holders), |code, slot| {
            let index = code.indices.linear(&[(item, 1)], (slot * holders) as i64);
            (index, code.indices.below(item, holders.min(stored - slot * holders)))
        });
    }
    let first = code.indices.variable(Variable::FirstBatch, None);
    let transform = code.indices.linear(&[(group, 1), (first, problem.transforms() as i64)], 0);
    let is_first = code.indices.below(item, 1);
    let access = code.access(Port::Energies, Element::Real, transform, is_first);
    code.store(access, total);
}

/// Loads `count` reals, each from the index and under the guard that `place` gives, and adds them.
fn sum_of(
    code: &mut Builder,
    port: Port,
    count: u64,
    place: impl Fn(&mut Builder, u64) -> (Int, Condition),
) -> Value {
    let load = |slot| {
        let (index, guard) = place(code, slot);
        let access = code.access(port, Element::Real, index, guard);
        code.load(access)
    };
    let terms = (0..count).map(load).collect();
    code.add_all(terms)
}
