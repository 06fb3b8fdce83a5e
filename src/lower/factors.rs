//! Emits multiplications by constants. Roots of unity come from tables, never from a device's sine.

use super::{Emitter, Position};
use crate::ir::index::{Condition, Int};
use crate::ir::{Access, Element, Port, Value};
use crate::plan::algorithm::shape::Dim;
use crate::plan::algorithm::stage::{Factor, Remainder, Stage, Step};
use crate::plan::algorithm::table::{Constants, Roots, Table};
use crate::plan::launch::twiddle::{Tabulation, ROW_BASE, SHARED_TABLE, SMALL_TABLE};
use crate::plan::passes::round::Round;

impl Emitter<'_> {
    pub(super) fn table(&mut self, constants: Constants) -> usize {
        let table = Table { constants, precision: self.problem.precision };
        let mut equal = (0..self.tables.len()).filter(|&at| self.tables[at] == table);
        equal.nth(usize::from(self.loads_again)).unwrap_or_else(|| {
            self.tables.push(table);
            self.tables.len() - 1
        })
    }

    fn entry(&mut self, constants: Constants, index: Int, guard: Condition) -> Value {
        let port = Port::Table(self.table(constants));
        let guard = self.code.indices.and(guard, self.table_guard);
        let access = self.code.access(port, Element::Complex, index, guard);
        self.code.load(access)
    }

    pub(super) fn multiply(
        &mut self,
        value: Value,
        factor: &Factor,
        conjugate: bool,
        at: &Position,
        guard: Condition,
    ) -> Value {
        let (constants, index) = match *factor {
            Factor::Twiddle { digit, radix, ref rest } => {
                let went_forward =
                    |round: &Round| round.core.contains(&Step::Butterfly { dim: digit, inverse: false });
                self.loads_again = conjugate && self.geometry.pass.rounds.iter().any(went_forward);
                let twiddle = self.twiddle(at.get(digit), radix, rest, at, guard);
                self.loads_again = false;
                let Some(twiddle) = twiddle else { return value };
                return self.times(value, twiddle, conjugate);
            }
            Factor::Rotation { dim, extent, order, first, stride } => {
                let roots = Roots { order, rows: vec![1], first, stride, columns: extent, less_one: false };
                let rotation = self.root(roots, 1, at.get(dim), Tabulation::of(extent, SHARED_TABLE), guard);
                return self.times(value, rotation, conjugate);
            }
            Factor::Table { ref constants, ref index } => (constants.clone(), index),
            Factor::Rader { prime, ref index } => (Constants::RaderSpectrum { prime }, index),
        };
        let bin = self.weighted(index, at);
        let entry = self.entry(constants, bin, guard);
        let product = self.times(value, entry, conjugate);
        if !matches!(factor, Factor::Rader { .. }) {
            return product;
        }
        // Bin 0 sums the convolved elements, which completes output 0; and what is added to it reaches every
        // other output.
        let is_first = self.code.indices.equals(bin, 0);
        let is_first = self.code.indices.and(guard, is_first);
        let aside = self.zero_bin(&index.dims().collect::<Vec<_>>(), at, is_first);
        let left_out = self.code.load(aside.clone());
        let total = self.code.add(value, left_out);
        self.code.store(aside, total);
        self.code.add(product, left_out)
    }

    /// Loads the twiddles that follow the round's butterfly at `places`.
    pub(super) fn load_twiddles_early(&mut self, places: &[Position], guard: Condition) {
        let Some(Stage::Multiply { factor: Factor::Twiddle { digit, radix, rest }, .. }) =
            self.round.stores.first()
        else {
            return;
        };
        if self.round.held != Some(*digit) {
            return;
        }
        for row in self.limits.twiddles.loaded_rows(*radix, rest) {
            let at = &places[row as usize];
            self.twiddle(at.get(*digit), *radix, rest, at, guard);
        }
    }

    pub(super) fn zero_bin(&mut self, digits: &[Dim], at: &Position, guard: Condition) -> Access {
        let instances = self.geometry.rader_instances(self.round, digits, self.limits);
        let index = self.weighted(&instances.packed(), at);
        self.code.access(Port::ZeroBins, Element::Complex, index, guard)
    }

    pub(super) fn times(&mut self, value: Value, factor: Value, conjugate: bool) -> Value {
        let factor = self.code.conjugate_if(conjugate, factor);
        self.code.multiply(value, factor)
    }

    /// One entry of `roots`.
    pub(super) fn root(
        &mut self,
        roots: Roots,
        row: u64,
        column: Int,
        tabulation: Tabulation,
        guard: Condition,
    ) -> Value {
        let entry = |this: &mut Self, roots: Roots, column| {
            let start = roots.rows.partition_point(|&other| other < row) as u64 * roots.columns;
            let index = this.code.indices.linear(&[(column, 1)], start as i64);
            this.entry(Constants::Roots(roots), index, guard)
        };
        if tabulation == Tabulation::Whole {
            return entry(self, roots, column);
        }
        let fine_roots = 1 << (roots.columns.ilog2() / 2);
        let (high, low) = self.code.indices.divide(column, fine_roots);
        let coarse = Roots {
            stride: roots.stride * fine_roots,
            columns: roots.columns.div_ceil(fine_roots),
            ..roots.clone()
        };
        let fine = Roots { first: 0, columns: fine_roots, less_one: true, ..roots };
        let (coarse, fine) = (entry(self, coarse, high), entry(self, fine, low));
        self.code.nudge(coarse, fine)
    }

    /// `None` stands for 1.
    fn twiddle(
        &mut self,
        digit: Int,
        radix: u64,
        rest: &Remainder,
        at: &Position,
        guard: Condition,
    ) -> Option<Value> {
        let order = radix * rest.count;
        let column = self.weighted(&rest.weights, at);
        let roots = |rows, columns| Roots { order, rows, first: 0, stride: 1, columns, less_one: false };
        let Some(row) = self.code.indices.as_constant(digit) else {
            return Some(self.free_twiddle(digit, column, roots(vec![], rest.count), radix, guard));
        };
        let tabulation = Tabulation::of_twiddles(radix, rest, &self.geometry.pass.loops);
        let (row, roots) =
            (row as u64, roots(self.limits.twiddles.loaded_rows(radix, rest).collect(), rest.count));
        let mut entry = |row| self.root(roots.clone(), row, column, tabulation, guard);
        match row {
            0 => None,
            _ if roots.rows.contains(&row) => Some(entry(row)),
            _ => {
                let (high, low) = (entry(row - row % ROW_BASE), entry(row % ROW_BASE));
                Some(self.code.multiply(high, low))
            }
        }
    }

    /// A twiddle whose row, too, differs between work-items.
    fn free_twiddle(&mut self, row: Int, column: Int, roots: Roots, radix: u64, guard: Condition) -> Value {
        if roots.order <= SMALL_TABLE {
            let roots = Roots { rows: (0..radix).collect(), ..roots };
            let index = self.code.indices.linear(&[(row, roots.columns as i64), (column, 1)], 0);
            return self.entry(Constants::Roots(roots), index, guard);
        }
        // Of the exponent's two parts, one serves a whole butterfly and the other a whole line.
        let fixed = self.code.indices.range(column).low.unwrap_or(0) as i64;
        let parts = [self.code.indices.linear(&[(column, 1)], -fixed), self.code.indices.linear(&[], fixed)];
        let circle = Roots { rows: vec![1], columns: roots.order, ..roots };
        let power = |this: &mut Self, part| {
            let exponent = this.code.indices.product(row, part);
            this.root(circle.clone(), 1, exponent, Tabulation::CoarseAndFine, guard)
        };
        let own = power(self, parts[0]);
        if fixed == 0 {
            return own;
        }
        let shared = power(self, parts[1]);
        self.code.multiply(own, shared)
    }
}
