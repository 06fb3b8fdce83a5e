//! Emits the sums of frames. Each result gathers its terms in a fixed order, so every run gives the same bits.

use super::stages::Source;
use super::{Emitter, Position};
use crate::ir::index::{Condition, Int, ALWAYS};
use crate::ir::{Value, NOTHING};
use crate::plan::algorithm::edges::frames_dim;
use crate::plan::algorithm::shape::Dim;
use crate::plan::algorithm::stage::{Stage, Sum};

impl Emitter<'_> {
    pub(super) fn sum(
        &mut self,
        sum: Sum,
        outer: &[Stage],
        at: &Position,
        guard: Condition,
        source: Source,
    ) -> Value {
        let mut terms = vec![];
        for (term, index, is_covered) in self.terms(sum, at.get(sum.axis)) {
            let frame = self.code.indices.linear(&[(at.get(sum.dim), sum.group as i64), (term, 1)], 0);
            let at = at.with(sum.dim, frame).with(sum.axis, index);
            let is_whole = sum.frames.is_multiple_of(sum.group);
            let is_frame = if is_whole { ALWAYS } else { self.code.indices.below(frame, sum.frames) };
            let guard = [is_covered, is_frame].into_iter().fold(guard, |a, b| self.code.indices.and(a, b));
            let value = self.pull(outer, &at, guard, source);
            // The frames that fill up the last group differ from lane to lane, and a guard on the tile cannot.
            let is_callers = if sum.dim == Dim::TERM { self.ungrouped(&at).1 } else { ALWAYS };
            let is_filler = self.code.indices.not(is_callers);
            terms.push(self.code.change_where(is_filler, value, |_, _| NOTHING));
        }
        self.code.add_all(terms)
    }

    /// The frames of a group that may cover `index`: each one's place in the group, its own index there, and
    /// whether it does.
    fn terms(&mut self, Sum { group, hop, length, .. }: Sum, index: Int) -> Vec<(Int, Int, Condition)> {
        let indices = &mut self.code.indices;
        if hop == 0 {
            return (0..group).map(|term| (indices.constant(term), index, ALWAYS)).collect();
        }
        let (latest, within) = indices.divide(index, hop);
        let term = |count: u64| {
            let (term, own) = match group <= length.div_ceil(hop) {
                true => (indices.constant(count), indices.linear(&[(index, 1)], -((count * hop) as i64))),
                false => (
                    indices.linear(&[(latest, 1)], -(count as i64)),
                    indices.linear(&[(within, 1)], (count * hop) as i64),
                ),
            };
            let bounds = [
                indices.at_least(term, 0),
                indices.below(term, group),
                indices.at_least(own, 0),
                indices.below(own, length),
            ];
            (term, own, bounds.into_iter().fold(ALWAYS, |all, bound| indices.and(all, bound)))
        };
        (0..group.min(length.div_ceil(hop))).map(term).collect()
    }

    /// A position within a group of frames as the caller counts, and whether that frame is one of the caller's.
    pub(super) fn ungrouped(&mut self, at: &Position) -> (Position, Condition) {
        let Some(sum) = self.problem.sum else { return (at.clone(), ALWAYS) };
        let (dim, indices) = (frames_dim(self.problem), &mut self.code.indices);
        let frame = indices.linear(&[(at.get(dim), sum.group as i64), (at.get(Dim::TERM), 1)], 0);
        (at.with(dim, frame), indices.below(frame, sum.frames))
    }
}
