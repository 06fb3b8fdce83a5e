//! Emits chains of stages. A load pulls an element from outside, and a store pushes one outwards.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::{Emitter, Position};
use crate::ir::index::{Condition, Int, Variable, ALWAYS, NEVER, ZERO};
use crate::ir::{Access, Element, Expression, Part, Port, Value, NOTHING};
use crate::plan::algorithm::shape::{Dim, End};
use crate::plan::algorithm::stage::{Edge, Order, Stage};
use crate::plan::algorithm::table::Constants;
use crate::plan::passes::memory::{Interleaving, Memory};
use crate::problem::{Scalar, Window};

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Memory(&'a Memory),
    /// A value in registers. It is zero wherever the stages narrow the guard given here.
    Given(Value, Condition),
}

#[derive(Clone, Copy)]
pub(super) enum Sink<'a> {
    Memory(&'a Memory),
    /// Stores nothing; `push` returns what arrived.
    Caller,
}

/// Where a bin of a real signal's spectrum stands among those that are stored.
struct Mirror {
    stored: Position,
    is_upper: Condition,
    /// The bin's mirror image is in the inner array too, or is left out of it as redundant.
    is_paired: Condition,
    is_real: Condition,
    guard: Condition,
}

/// Two reals that move at once.
struct PairAccess<'a> {
    access: Access,
    /// What changes their values on the way, listed towards memory, each with their places and guard there.
    edges: Vec<(&'a Edge, [Position; 2], Condition)>,
}

impl Emitter<'_> {
    /// The inner element at `at`, where `guard` holds. `stages` are listed from the source inwards.
    pub(super) fn pull(
        &mut self,
        stages: &[Stage],
        at: &Position,
        guard: Condition,
        source: Source,
    ) -> Value {
        if guard == NEVER {
            return NOTHING;
        }
        let Some((stage, outer)) = stages.split_last() else { return self.read(source, at, guard) };
        if let Some((at, guard)) = self.relocate(stage, at, guard) {
            return self.pull(outer, &at, guard, source);
        }
        let get = |this: &mut Self, dim, index, guard| this.pull(outer, &at.with(dim, index), guard, source);
        match *stage {
            Stage::Real { imaginary } => {
                let value = self.pull(outer, at, guard, source);
                match imaginary {
                    true => self.code.parts(Part::re(NOTHING), Part::re(value).negated()),
                    false => value,
                }
            }
            Stage::Pairs { dim, .. } => {
                let [even, odd] = self.pair_indices(at.get(dim));
                let memory = if let Source::Memory(memory) = source { Some(memory) } else { None };
                if let Some(PairAccess { access, edges }) =
                    memory.and_then(|memory| self.pair_access(outer, memory, at, dim, guard, End::Source))
                {
                    let pair = self.load(access);
                    return edges
                        .iter()
                        .rfold(pair, |pair, (edge, at, guard)| self.edge_of_pair(edge, at, pair, *guard));
                }
                let (re, im) = (get(self, dim, even, guard), get(self, dim, odd, guard));
                self.code.parts(Part::re(re), Part::re(im))
            }
            Stage::HalfComplex { dim, length } => {
                let (mirrored, has_imaginary) = self.imaginary_place(at.get(dim), length, guard);
                let (re, im) = (self.pull(outer, at, guard, source), get(self, dim, mirrored, has_imaginary));
                self.code.parts(Part::re(re), Part::re(im))
            }
            Stage::Hermitian { dim, length, low_digit, .. } => {
                // Only the real part of the result is kept, so a pair of bins may enter as twice one of them.
                let mirror = self.mirror(at, dim, length, low_digit, guard);
                let value = self.pull(outer, &mirror.stored, mirror.guard, source);
                let value = self.mirrored_value(value, &mirror);
                let is_complex = self.code.indices.not(mirror.is_real);
                let counts_twice = self.code.indices.and(mirror.is_paired, is_complex);
                self.code.change_where(counts_twice, value, |code, value| code.times_power_of_two(value, 1))
            }
            Stage::Untangle { .. } => self.untangle(stages, at, guard, source),
            Stage::RaderOrder { dim, prime, inverse, ref digits } => {
                let (place, at_start) = self.rader_place(at.get(dim), prime, inverse, guard);
                let left_out = get(self, dim, ZERO, at_start);
                let aside = self.zero_bin(digits, at, at_start);
                self.code.store(aside, left_out);
                get(self, dim, place, guard)
            }
            Stage::Sum(sum) => self.sum(sum, outer, at, guard, source),
            Stage::Spectrum { ref through, .. } => self.spectrum(through, outer, at, guard, source),
            _ => {
                let value = self.pull(outer, at, guard, source);
                self.pointwise(stage, at, value, guard)
            }
        }
    }

    /// Stores the inner element at `at`, where `guard` holds. `stages` are listed towards the sink.
    pub(super) fn push(
        &mut self,
        stages: &[Stage],
        at: &Position,
        value: Value,
        guard: Condition,
        sink: Sink,
    ) -> Option<(Position, Value, Condition)> {
        if guard == NEVER {
            return None;
        }
        let Some((stage, outer)) = stages.split_first() else {
            if let Sink::Memory(memory) = sink {
                let access = self.element_access(memory, at, guard, End::Sink);
                self.code.store(access, value);
            }
            return Some((at.clone(), value, guard));
        };
        if let Some((at, guard)) = self.relocate(stage, at, guard) {
            return self.push(outer, &at, value, guard, sink);
        }
        let put_part = |this: &mut Self, at: &Position, part, guard| {
            let part = if guard == NEVER { NOTHING } else { this.code.parts(part, Part::re(NOTHING)) };
            this.push(outer, at, part, guard, sink)
        };
        match *stage {
            Stage::Real { imaginary: true } => put_part(self, at, Part::im(value).negated(), guard),
            Stage::Real { imaginary: false } => put_part(self, at, Part::re(value), guard),
            Stage::Pairs { dim, .. } => {
                let [even, odd] = self.pair_indices(at.get(dim));
                let memory = if let Sink::Memory(memory) = sink { Some(memory) } else { None };
                let inwards: Vec<Stage> = outer.iter().rev().cloned().collect();
                if let Some(PairAccess { access, edges }) =
                    memory.and_then(|memory| self.pair_access(&inwards, memory, at, dim, guard, End::Sink))
                {
                    let pair = edges
                        .iter()
                        .fold(value, |pair, (edge, at, guard)| self.edge_of_pair(edge, at, pair, *guard));
                    self.code.store(access, pair);
                    return None;
                }
                put_part(self, &at.with(dim, even), Part::re(value), guard);
                put_part(self, &at.with(dim, odd), Part::im(value), guard)
            }
            Stage::HalfComplex { dim, length } => {
                let (mirrored, has_imaginary) = self.imaginary_place(at.get(dim), length, guard);
                put_part(self, at, Part::re(value), guard);
                put_part(self, &at.with(dim, mirrored), Part::im(value), has_imaginary)
            }
            Stage::Hermitian { dim, length, low_digit, .. } => {
                let mirror = self.mirror(at, dim, length, low_digit, guard);
                let value = if mirror.guard == NEVER { NOTHING } else { self.mirrored_value(value, &mirror) };
                self.push(outer, &mirror.stored, value, mirror.guard, sink)
            }
            Stage::RaderOrder { dim, prime, inverse, ref digits } => {
                let (place, at_start) = self.rader_place(at.get(dim), prime, inverse, guard);
                let aside = self.zero_bin(digits, at, at_start);
                let left_out = self.code.load(aside);
                self.push(outer, &at.with(dim, ZERO), left_out, at_start, sink);
                self.push(outer, &at.with(dim, place), value, guard, sink)
            }
            _ => {
                let value = self.pointwise(stage, at, value, guard);
                self.push(outer, at, value, guard, sink)
            }
        }
    }

    /// The outer place and guard, for the stages that only move elements.
    pub(super) fn relocate(
        &mut self,
        stage: &Stage,
        at: &Position,
        guard: Condition,
    ) -> Option<(Position, Condition)> {
        let dim = stage.moved_dim()?;
        let (index, guard) = match *stage {
            Stage::Digits(ref digits) => (self.weighted(&digits.weights, at), guard),
            Stage::Window { extent, window, .. } => self.within_window(at.get(dim), extent, window, guard),
            Stage::Reorder { extent, order, .. } => (self.reordered(at.get(dim), extent, order), guard),
            Stage::Edge(Edge::Flip { extent, .. }) => {
                (self.reordered(at.get(dim), extent, Order::Reversed), guard)
            }
            Stage::Broadcast { .. } => (ZERO, guard),
            _ => return None,
        };
        Some((at.with(dim, index), guard))
    }

    fn within_window(
        &mut self,
        index: Int,
        extent: u64,
        window: Window,
        guard: Condition,
    ) -> (Int, Condition) {
        let indices = &mut self.code.indices;
        let end = window.start + window.count;
        let from_start = if window.start == 0 { ALWAYS } else { indices.at_least(index, window.start) };
        let to_end = if end == extent { ALWAYS } else { indices.below(index, end) };
        let in_tail = if window.tail == 0 { NEVER } else { indices.at_least(index, extent - window.tail) };
        let in_head = indices.and(from_start, to_end);
        let is_stored = indices.or(in_head, in_tail);
        let head_place = indices.linear(&[(index, 1)], -(window.start as i64));
        let tail_place = indices.linear(&[(index, 1)], window.stored() as i64 - extent as i64);
        (indices.choose(in_tail, tail_place, head_place), indices.and(guard, is_stored))
    }

    fn reordered(&mut self, index: Int, extent: u64, order: Order) -> Int {
        let indices = &mut self.code.indices;
        match order {
            Order::Reversed => indices.mirror(extent - 1, index),
            Order::EvensThenOdds => {
                let (is_even, doubled) =
                    (indices.below(index, extent.div_ceil(2)), indices.linear(&[(index, 2)], 0));
                let descending = indices.mirror(2 * extent - 1, doubled);
                indices.choose(is_even, doubled, descending)
            }
            Order::Centred => {
                let (middle, upper) = (extent / 2, extent.div_ceil(2));
                let is_lower = indices.below(index, upper);
                let [raised, lowered] =
                    [middle as i64, -(upper as i64)].map(|shift| indices.linear(&[(index, 1)], shift));
                indices.choose(is_lower, raised, lowered)
            }
            Order::OddsMirrored => {
                let (is_odd, mirrored) = (indices.is_odd(index), indices.mirror(extent, index));
                indices.choose(is_odd, mirrored, index)
            }
        }
    }

    fn pair_indices(&mut self, pair: Int) -> [Int; 2] {
        [0, 1].map(|part| self.code.indices.linear(&[(pair, 2)], part))
    }

    fn imaginary_place(&mut self, bin: Int, length: u64, guard: Condition) -> (Int, Condition) {
        let indices = &mut self.code.indices;
        let is_real = indices.is_own_mirror(bin, length);
        let is_complex = indices.not(is_real);
        (indices.mirror(length, bin), indices.and(guard, is_complex))
    }

    fn mirror(
        &mut self,
        at: &Position,
        dim: Dim,
        length: u64,
        low_digit: Option<(Dim, u64)>,
        guard: Condition,
    ) -> Mirror {
        let (indices, bin) = (&mut self.code.indices, at.get(dim));
        let is_upper = indices.at_least(bin, length / 2 + 1);
        let is_paired =
            low_digit.map_or(ALWAYS, |(digit, radix)| indices.is_own_mirror(at.get(digit), radix));
        let is_redundant = indices.and(is_upper, is_paired);
        let is_needed = indices.not(is_redundant);
        let mirrored = indices.mirror(length, bin);
        let is_upper = if is_paired == ALWAYS { NEVER } else { is_upper };
        let stored = at.with(dim, indices.choose(is_upper, mirrored, bin));
        let (is_real, guard) = (indices.is_own_mirror(bin, length), indices.and(guard, is_needed));
        Mirror { stored, is_upper, is_paired, is_real, guard }
    }

    fn mirrored_value(&mut self, value: Value, mirror: &Mirror) -> Value {
        let value = self.code.change_where(mirror.is_upper, value, |code, value| code.conjugate(value));
        self.code.change_where(mirror.is_real, value, |code, value| code.real_part(value))
    }

    /// The outer index, and the guard of the one element that also handles index 0.
    fn rader_place(&mut self, index: Int, prime: u64, inverse: bool, guard: Condition) -> (Int, Condition) {
        let table = self.table(Constants::GeneratorPowers { prime, inverse });
        let indices = &mut self.code.indices;
        // A lookup has no guard, and the items that fill up a group count past the end.
        let in_range = indices.divide(index, prime - 1).1;
        let is_first = indices.equals(index, 0);
        (indices.lookup(table, in_range, prime), indices.and(guard, is_first))
    }

    fn pointwise(&mut self, stage: &Stage, at: &Position, value: Value, guard: Condition) -> Value {
        match *stage {
            Stage::Edge(ref edge) => self.edge(edge, at, value, guard),
            _ if value == NOTHING => value,
            Stage::RootOfTwo { dim, index, divides } => {
                let applies = self.code.indices.equals(at.get(dim), index);
                let bits = if divides { FRAC_1_SQRT_2 } else { SQRT_2 }.to_bits();
                self.code.change_where(applies, value, |code, value| {
                    code.map(value, |value| Expression::Times(value, bits))
                })
            }
            Stage::Multiply { ref factor, conjugate } => self.multiply(value, factor, conjugate, at, guard),
            Stage::PowerOfTwo { power, only_at } => {
                let applies =
                    only_at.map_or(ALWAYS, |(dim, index)| self.code.indices.equals(at.get(dim), index));
                self.code.change_where(applies, value, |code, value| code.times_power_of_two(value, power))
            }
            Stage::Conjugate => self.code.conjugate(value),
            Stage::Alternate { dim } => self.alternate(value, at.get(dim)),
            Stage::Orient => self.code.map(value, Expression::Orient),
            Stage::Scale => self.code.map(value, Expression::Scale),
            _ => unreachable!("{stage:?} cannot stand here"),
        }
    }

    fn load(&mut self, access: Access) -> Value {
        if self.round.loads.iter().any(|stage| matches!(stage, Stage::Edge(_))) {
            return self.code.load_early(access);
        }
        self.code.load(access)
    }

    fn read(&mut self, source: Source, at: &Position, guard: Condition) -> Value {
        match source {
            Source::Memory(memory) => {
                let access = self.element_access(memory, at, guard, End::Source);
                self.load(access)
            }
            Source::Given(value, given) if given == guard => value,
            Source::Given(value, _) => {
                let is_outside = self.code.indices.not(guard);
                self.code.change_where(is_outside, value, |_, _| NOTHING)
            }
        }
    }

    pub(super) fn address(&mut self, memory: &Memory, at: &Position) -> Int {
        let address = match memory.interleaving {
            None => self.weighted(&memory.strides, at),
            Some(Interleaving { count, .. }) => {
                let own = memory.strides.iter().filter(|entry| entry.0 != Dim::BATCH);
                let element = self.weighted(&own.map(|(dim, stride)| (dim, stride / count)).collect(), at);
                let count = self.code.indices.variable(Variable::BatchCount, None);
                let row = self.code.indices.product(element, count);
                self.code.indices.linear(&[(row, 1), (at.get(Dim::BATCH), 1)], 0)
            }
        };
        let first = self.code.indices.variable(Variable::FirstBatch, None);
        // Scratch holds only the part of the batch in hand.
        let rewind =
            if let Port::Scratch(_) = memory.port { memory.strides.get(Dim::BATCH).unwrap_or(0) } else { 0 };
        self.code.indices.linear(&[(address, 1), (first, -(rewind as i64))], memory.start as i64)
    }

    fn element_access(&mut self, memory: &Memory, at: &Position, guard: Condition, end: End) -> Access {
        let element = if self.round.shape(end).is_complex() { Element::Complex } else { Element::Real };
        let (slice, at) =
            if memory.port == Port::Tile { self.within_slice(at, end) } else { (ZERO, at.clone()) };
        let address = self.address(memory, &at);
        let exists = self.code.indices.and(self.line_exists, self.lane_exists);
        let guard = if memory.port == Port::Tile { guard } else { self.code.indices.and(guard, exists) };
        Access {
            hinted: self.limits.device.means.cache_hints
                && self.hinted[end as usize]
                && memory.port != Port::Tile,
            slice,
            ..self.code.access(memory.port, element, address, guard)
        }
    }

    /// One access for both reals of a pair, if they are neighbours at an even address.
    fn pair_access<'s>(
        &mut self,
        outer: &'s [Stage],
        memory: &Memory,
        at: &Position,
        dim: Dim,
        guard: Condition,
        end: End,
    ) -> Option<PairAccess<'s>> {
        let side = match memory.port {
            Port::Input => Some(&self.problem.input),
            Port::Output => Some(&self.problem.output),
            // The two may fall in different pieces.
            Port::Tile if self.geometry.is_in_pieces() => return None,
            _ => None,
        };
        if side.is_some_and(|side| {
            side.callback.is_some() || side.scalar != Scalar::native(self.problem.precision)
        }) {
            return None;
        }
        let mut places = self.pair_indices(at.get(dim)).map(|index| (at.with(dim, index), guard));
        let mut edges = vec![];
        for stage in outer.iter().rev() {
            match stage {
                Stage::Edge(edge) if stage.moved_dim().is_none() => {
                    edges.push((edge, places.clone().map(|place| place.0), places[0].1));
                }
                _ => {
                    let [even, odd] = places.map(|(at, guard)| self.relocate(stage, &at, guard));
                    places = [even?, odd?];
                }
            }
        }
        let [(even, guard), (odd, odd_guard)] = places;
        let (first, second) = (self.address(memory, &even), self.address(memory, &odd));
        (guard == odd_guard && self.are_neighbours(first, second)).then(|| {
            let access =
                Access { element: Element::RealPair, ..self.element_access(memory, &even, guard, end) };
            PairAccess { access, edges }
        })
    }
}
