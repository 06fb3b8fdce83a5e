//! Asks the cache for the lines of a later group, so that memory stays busy while this one computes.

use super::{Emitter, Position};
use crate::ir::index::{Condition, Int, Variable};
use crate::ir::{CacheLevel, Element, Statement};
use crate::plan::algorithm::shape::Dim;
use crate::plan::algorithm::stage::Stage;
use crate::plan::passes::memory::Memory;

impl Emitter<'_> {
    /// The group's source consists of runs. Work-items share out the requests that cover the later group's.
    pub(super) fn prefetch(&mut self, source: &Memory, group: Int) {
        let (geometry, round) = (self.geometry, self.geometry.pass.first());
        let own = round.body.without(&geometry.pass.loops);
        let extents = geometry.with_line(own, self.limits).ordered_by(&geometry.source_strides);
        let strides = &geometry.source_strides;
        let Some(pitch) = extents.dims().next().and_then(|dim| strides.get(dim)).filter(|&pitch| pitch > 0)
        else {
            return;
        };
        let run = extents.iter().fold(1, |run, (dim, extent)| {
            match strides.pitch(dim) == pitch.saturating_mul(run) {
                true => run * extent,
                false => run,
            }
        });
        let elements =
            (self.limits.hardware.prefetch_bytes / pitch.saturating_mul(source.element_bytes)).max(1);
        let (requests, size) = (run.div_ceil(elements), geometry.group_size);
        let count = requests * (extents.product() / run);
        let item = self.code.indices.variable(Variable::WorkItem, Some(size));
        let total = self.count_of(&geometry.loops);
        for iteration in 0..count.div_ceil(size) {
            let indices = &mut self.code.indices;
            let number = indices.linear(&[(item, 1)], (iteration * size) as i64);
            let (is_request, (row, request)) =
                (indices.below(number, count), indices.divide(number, requests));
            let element = indices.linear(&[(row, run as i64), (request, elements as i64)], 0);
            let at = self.enter_loops(&extents, element, &Position::default());
            let indices = &mut self.code.indices;
            let line = indices.linear(
                &[(group, geometry.lines as i64), (at.get(Dim::LINE), 1)],
                (geometry.groups_ahead * geometry.lines) as i64,
            );
            let is_line = indices.less(line, total);
            let guard = indices.and(is_request, is_line);
            let at = self.enter_loops(&geometry.loops, line, &at);
            let (at, guard) =
                round.loads.iter().rev().fold((at, guard), |(at, guard), stage| self.near(stage, at, guard));
            let element = if round.input.is_complex() { Element::Complex } else { Element::Real };
            let address = self.address(source, &at);
            let access = self.code.access(source.port, element, address, guard);
            self.code.emit(Statement::Prefetch(access, CacheLevel::Second));
        }
    }

    /// An outer element for `at`, such that neighbours stay neighbours and all that is read is covered.
    pub(super) fn near(&mut self, stage: &Stage, at: Position, guard: Condition) -> (Position, Condition) {
        if matches!(stage, Stage::Reorder { .. }) {
            return (at, guard);
        }
        if let Some(moved) = self.relocate(stage, &at, guard) {
            return moved;
        }
        let indices = &mut self.code.indices;
        match *stage {
            Stage::Pairs { dim, .. } => (at.with(dim, indices.linear(&[(at.get(dim), 2)], 0)), guard),
            Stage::Hermitian { dim, length, .. } => {
                let is_stored = indices.below(at.get(dim), length / 2 + 1);
                (at, indices.and(guard, is_stored))
            }
            _ => (at, guard),
        }
    }
}
