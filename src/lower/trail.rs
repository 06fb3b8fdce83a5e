//! Emits several passes as one launch.
//!
//! Each group takes a ticket, which tells it its pass, slab and lines. It waits only for groups with lower
//! tickets. Those are running or done, so the launch cannot deadlock: tickets are drawn, or on a device that starts
//! its groups in order are their numbers.
//! Whoever uses a counter last zeroes it, so the next launch needs no command to clear them.

use super::rounds::Handover;
use super::{Emitter, Position};
use crate::ir::index::{Condition, Int, Variable, ALWAYS};
use crate::ir::Statement;
use crate::plan::algorithm::shape::Dim;
use crate::plan::launch::trail::{Trail, COUNTER_PITCH};
use crate::plan::launch::LaunchPlan;

/// What a ticket means for one pass.
struct Task {
    is_mine: Condition,
    slab: Int,
    group: Int,
}

impl<'a> Emitter<'a> {
    pub(super) fn trailing_passes(&mut self, launch: &'a LaunchPlan, trail: &Trail) {
        let groups: Vec<u64> = launch.passes.iter().map(|pass| pass.groups(1)).collect();
        let last = groups.len() - 1;
        let slabs = self.count_of(&trail.slabs.loops);
        let indices = &mut self.code.indices;
        let are_few = indices.below(slabs, trail.few_slabs() + 1);
        let [few, many] =
            trail.tickets(&groups).map(|(each, more)| indices.linear(&[(slabs, each as i64)], more as i64));
        let tickets = indices.choose(are_few, few, many);
        self.code.emit(Statement::TakeTicket { tickets });
        for (at, geometry) in launch.passes.iter().enumerate() {
            let (few, many) =
                (self.task_in_order(&groups, at, slabs), self.task_in_beats(trail, &groups, at, slabs));
            let indices = &mut self.code.indices;
            let are_many = indices.not(are_few);
            let (mine_of_few, mine_of_many) =
                (indices.and(are_few, few.is_mine), indices.and(are_many, many.is_mine));
            let is_mine = indices.or(mine_of_few, mine_of_many);
            let (slab, group) = (
                indices.choose(are_few, few.slab, many.slab),
                indices.choose(are_few, few.group, many.group),
            );

            self.code.open();
            let mut outer = self.enter_loops(&trail.slabs.loops, slab, &Position::default());
            if at > 0 {
                let counter = self.counter(slab, 0, at - 1, groups.len());
                let (signals, waiters) = (groups[at - 1], groups[at]);
                self.code.emit(Statement::Await {
                    counter,
                    signals,
                    waiters,
                    guard: ALWAYS,
                    carries_data: true,
                });
            }
            let own = self.counter(slab, 0, at, groups.len());
            let mut handover = Handover::default();
            if let Some(ring) = trail.ring {
                let counter = self.counter(slab, ring, last, groups.len());
                let indices = &mut self.code.indices;
                outer = outer.with(Dim::RING, indices.divide(slab, ring).1);
                let successor = indices.linear(&[(slab, 1)], ring as i64);
                let (reuses, is_reused) = (indices.at_least(slab, ring), indices.less(successor, slabs));
                let (signals, waiters) = (groups[last], groups[0]);
                handover.before_stores = (at == 0).then_some(Statement::Await {
                    counter,
                    signals,
                    waiters,
                    guard: reuses,
                    carries_data: false,
                });
                handover.after_loads = (at == last).then_some(Statement::Signal {
                    counter: own,
                    guard: is_reused,
                    carries_data: false,
                });
            }
            self.hinted = [at == 0, at == last];
            self.pass(geometry, [&launch.memories[at], &launch.memories[at + 1]], group, &outer, handover);
            if at < last {
                self.code.emit(Statement::Signal { counter: own, guard: ALWAYS, carries_data: true });
            }
            if at == last && self.limits.device.quirks.barrier_after_branch {
                self.code.emit(Statement::Barrier { global: false });
            }
            self.code.close_when(is_mine);
        }
    }

    /// With few slabs, each pass gets all its tickets before the next one.
    fn task_in_order(&mut self, groups: &[u64], at: usize, slabs: Int) -> Task {
        let indices = &mut self.code.indices;
        let ticket = indices.variable(Variable::Ticket, None);
        let [start, end] = [at, at + 1]
            .map(|passes| indices.linear(&[(slabs, groups[..passes].iter().sum::<u64>() as i64)], 0));
        let (is_earlier, is_within) = (indices.less(ticket, start), indices.less(ticket, end));
        let has_begun = indices.not(is_earlier);
        let own = indices.linear(&[(ticket, 1), (start, -1)], 0);
        // As an atom, the difference is known not to be negative.
        let own = indices.minimum(own, ticket);
        let (slab, group) = indices.divide(own, groups[at]);
        Task { is_mine: indices.and(has_begun, is_within), slab, group }
    }

    /// In each beat every pass does a portion of a slab. The later passes go first, as their data has waited longest.
    fn task_in_beats(&mut self, trail: &Trail, groups: &[u64], at: usize, slabs: Int) -> Task {
        let indices = &mut self.code.indices;
        let shares: Vec<u64> = groups.iter().map(|groups| groups.div_ceil(trail.portions)).collect();
        let ticket = indices.variable(Variable::Ticket, None);
        let (beat, place) = indices.divide(ticket, shares.iter().sum());
        let (first, behind) = (shares[at + 1..].iter().sum::<u64>(), at as u64 * trail.lag);
        let (own_place, own_beat) =
            (indices.linear(&[(place, 1)], -(first as i64)), indices.linear(&[(beat, 1)], -(behind as i64)));
        // Where the ticket is this pass's, neither changes its value; both tell the simplifier its range.
        let (within, own_beat) = (indices.divide(own_place, shares[at]).1, indices.minimum(own_beat, beat));
        let (slab, portion) = indices.divide(own_beat, trail.portions);
        let group = indices.linear(&[(portion, shares[at] as i64), (within, 1)], 0);
        let bounds = [
            indices.at_least(place, first),
            indices.below(own_place, shares[at]),
            indices.at_least(beat, behind),
            indices.less(slab, slabs),
            indices.below(group, groups[at]),
        ];
        let is_mine = bounds.into_iter().fold(ALWAYS, |all, bound| indices.and(all, bound));
        Task { is_mine, slab, group: indices.divide(group, groups[at]).1 }
    }

    /// The word that counts the finished groups of one pass, `back` slabs before `slab`.
    fn counter(&mut self, slab: Int, back: u64, pass: usize, passes: usize) -> Int {
        let (pitch, passes) = (COUNTER_PITCH as i64, passes as i64);
        self.code.indices.linear(&[(slab, passes * pitch)], (1 + pass as i64 - back as i64 * passes) * pitch)
    }
}
