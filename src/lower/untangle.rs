//! Emits the stage between the DFT of packed pairs of reals and the bins of the real signal.

use super::stages::Source;
use super::{Emitter, Position};
use crate::ir::index::{Condition, ALWAYS, ZERO};
use crate::ir::{Part, Value};
use crate::plan::algorithm::shape::Dim;
use crate::plan::algorithm::stage::Stage;
use crate::plan::algorithm::table::Roots;
use crate::plan::launch::twiddle::Tabulation;

/// Which of the two bins that come from the same two values.
#[derive(Clone, Copy, PartialEq)]
enum Bin {
    Own,
    Mirrored,
}

/// The fields of the last of some loads, and the loads before it.
fn untangling(stages: &[Stage]) -> (Dim, u64, bool, &[Stage]) {
    match *stages {
        [ref outer @ .., Stage::Untangle { dim, pairs, inverse }] => (dim, pairs, inverse, outer),
        _ => unreachable!("the stages end by untangling"),
    }
}

impl Emitter<'_> {
    pub(super) fn untangle(
        &mut self,
        stages: &[Stage],
        at: &Position,
        guard: Condition,
        source: Source,
    ) -> Value {
        let [sum, turned] = self.untangled_terms(stages, at, guard, source);
        self.combine(sum, turned, untangling(stages).2, Bin::Own)
    }

    /// The places of an item in a round that is `mirrored`: a bin and its mirror image. The first item also
    /// takes the middle bin.
    pub(super) fn mirrored_places(&mut self, at: &Position) -> Vec<(Position, Condition)> {
        let ((dim, pairs, inverse, _), indices) = (untangling(&self.round.loads), &mut self.code.indices);
        let is_first = indices.equals(at.get(dim), 0);
        let has_mirror = if inverse { indices.not(is_first) } else { ALWAYS };
        let mut places =
            vec![(at.clone(), ALWAYS), (at.with(dim, indices.mirror(pairs, at.get(dim))), has_mirror)];
        places.extend(pairs.is_multiple_of(2).then(|| (at.with(dim, indices.constant(pairs / 2)), is_first)));
        places
    }

    /// The values for `mirrored_places`.
    pub(super) fn untangle_mirrored(
        &mut self,
        at: &Position,
        guard: Condition,
        source: Source,
    ) -> Vec<Value> {
        let (_, _, inverse, outer) = untangling(&self.round.loads);
        let [sum, turned] = self.untangled_terms(&self.round.loads, at, guard, source);
        let mut values =
            [Bin::Own, Bin::Mirrored].map(|bin| self.combine(sum, turned, inverse, bin)).to_vec();
        if let Some((middle, is_own)) = self.mirrored_places(at).get(2) {
            let guard = self.code.indices.and(guard, *is_own);
            let value = self.pull(outer, middle, guard, source);
            let value = self.code.conjugate(value);
            values.push(if inverse { self.code.times_power_of_two(value, 1) } else { value });
        }
        values
    }

    /// The sum of bin k and its conjugated mirror image, and i w^±k times their difference.
    fn untangled_terms(
        &mut self,
        stages: &[Stage],
        at: &Position,
        guard: Condition,
        source: Source,
    ) -> [Value; 2] {
        let ((dim, pairs, inverse, outer), indices) = (untangling(stages), &mut self.code.indices);
        let (k, is_first) = (at.get(dim), indices.equals(at.get(dim), 0));
        let mut places = [k, indices.mirror(pairs, k)];
        if !inverse {
            let is_last = indices.equals(k, pairs);
            places = [indices.choose(is_last, ZERO, k), indices.choose(is_first, ZERO, places[1])];
        }
        let mut bins = places.map(|place| self.pull(outer, &at.with(dim, place), guard, source));
        if inverse {
            bins = bins.map(|bin| self.code.change_where(is_first, bin, |code, bin| code.real_part(bin)));
        }
        let mirrored = self.code.conjugate(bins[1]);
        let (sum, difference) = (self.code.add(bins[0], mirrored), self.code.subtract(bins[0], mirrored));
        let is_halved = self.round.mirrored().is_some() && stages.len() == self.round.loads.len();
        let columns = if is_halved { pairs.div_ceil(2) } else { pairs + 1 };
        let roots = Roots { order: 2 * pairs, rows: vec![1], first: 0, stride: 1, columns, less_one: false };
        let root = self.root(roots, 1, k, Tabulation::Whole, guard);
        let turned = self.times(difference, root, inverse);
        [sum, self.code.parts(Part::im(turned).negated(), Part::re(turned))]
    }

    fn combine(&mut self, sum: Value, turned: Value, inverse: bool, bin: Bin) -> Value {
        let mirrored = bin == Bin::Mirrored;
        let value =
            if inverse == mirrored { self.code.subtract(sum, turned) } else { self.code.add(sum, turned) };
        let value = self.code.conjugate_if(mirrored, value);
        if inverse {
            value
        } else {
            self.code.times_power_of_two(value, -1)
        }
    }
}
