//! Emits what a caller asks of a side's elements: tapers, element functions and measures.

use super::{Emitter, Position};
use crate::ir::index::{Condition, Int, ALWAYS, NEVER};
use crate::ir::{Element, Expression, Part, Port, Value, NOTHING};
use crate::plan::algorithm::flow::repetitions;
use crate::plan::algorithm::shape::{Dim, Sizes};
use crate::plan::algorithm::stage::Edge;
use crate::problem::{Layout, Role};

impl Emitter<'_> {
    pub(super) fn edge(&mut self, edge: &Edge, at: &Position, value: Value, guard: Condition) -> Value {
        match *edge {
            Edge::Signs { dim } => self.alternate(value, at.get(dim)),
            Edge::Taper { role, axis } => {
                let access = self.code.access(
                    Port::Taper(role, axis),
                    Element::Real,
                    at.get(Dim::numbered(axis)),
                    guard,
                );
                let weight = self.code.load(access);
                self.weigh(value, weight)
            }
            Edge::Function(role) => {
                let (at, is_frame) = role.pick((at.clone(), ALWAYS), self.ungrouped(at));
                let exists =
                    [is_frame, self.line_exists].into_iter().fold(guard, |a, b| self.code.indices.and(a, b));
                let result = self.call(Some(role), value, &at, exists);
                match self.problem.side(role).layout {
                    Layout::Real => self.code.real_part(result),
                    _ => result,
                }
            }
            Edge::Measure(measure) => self.code.measure(value, measure),
            Edge::Flip { .. } => unreachable!("it only moves elements"),
        }
    }

    /// Times a real number.
    pub(super) fn weigh(&mut self, value: Value, weight: Value) -> Value {
        let weights = self.code.parts(Part::re(weight), Part::re(weight));
        self.code.map(value, |value| Expression::Weigh(value, weights))
    }

    /// As `edge`, for two reals that travel as one value.
    pub(super) fn edge_of_pair(
        &mut self,
        edge: &Edge,
        at: &[Position; 2],
        pair: Value,
        guard: Condition,
    ) -> Value {
        if let Edge::Taper { role, axis } = *edge {
            let [first, second] = at.each_ref().map(|at| at.get(Dim::numbered(axis)));
            if self.are_neighbours(first, second) {
                let access = self.code.access(Port::Taper(role, axis), Element::RealPair, first, guard);
                let weights = self.code.load(access);
                return self.code.map(pair, |pair| Expression::Weigh(pair, weights));
            }
        }
        let [re, im] = [(&at[0], Part::re(pair)), (&at[1], Part::im(pair))].map(|(at, part)| {
            let real = self.code.parts(part, Part::re(NOTHING));
            self.edge(edge, at, real, guard)
        });
        self.code.parts(Part::re(re), Part::re(im))
    }

    /// Whether one aligned access reaches both indices.
    pub(super) fn are_neighbours(&mut self, first: Int, second: Int) -> bool {
        self.code.indices.linear(&[(first, 1)], 1) == second && self.code.indices.is_odd(first) == NEVER
    }

    pub(super) fn alternate(&mut self, value: Value, index: Int) -> Value {
        let is_odd = self.code.indices.is_odd(index);
        self.code.change_where(is_odd, value, |code, value| code.subtract(NOTHING, value))
    }

    /// Calls a side's element function, or else the spectrum function.
    pub(super) fn call(
        &mut self,
        place: Option<Role>,
        value: Value,
        at: &Position,
        guard: Condition,
    ) -> Value {
        let transform = self.number_among(|dim| dim != Dim::FILTER || place != Some(Role::Input), at);
        let coordinates = (0..self.problem.axes.len()).map(|axis| at.get(Dim::numbered(axis))).collect();
        self.code.call_function(place, value, coordinates, transform, guard)
    }

    /// Numbers the transforms along the chosen repetitions.
    pub(super) fn number_among(&mut self, chosen: impl Fn(Dim) -> bool, at: &Position) -> Int {
        let counts: Sizes =
            repetitions(self.problem).into_iter().map(|(dim, own)| (dim, own.count)).collect();
        self.weighted(&counts.filtered(chosen).packed(), at)
    }
}
