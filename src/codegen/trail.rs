//! Emits several passes as one launch.
//!
//! Each group takes a ticket, which tells it its pass, slab and lines. It waits only for groups with lower
//! tickets. Those are running or done, so the launch cannot deadlock, in whatever order groups start.

use super::rounds::Handover;
use super::{Emitter, Position};
use crate::ir::index::{Int, Variable, ALWAYS};
use crate::ir::Statement;
use crate::plan::launch::{LaunchPlan, Trail, COUNTER_PITCH};
use crate::plan::shape::Dim;

impl<'a> Emitter<'a> {
    pub(super) fn trailing_passes(&mut self, launch: &'a LaunchPlan, trail: &Trail) {
        let groups: Vec<u64> = launch.passes.iter().map(|pass| pass.groups(1)).collect();
        let last = groups.len() - 1;
        self.code.emit(Statement::TakeTicket);
        let ticket = self.code.indices.variable(Variable::Ticket, None);
        let (step, part) = self.code.indices.divide(ticket, groups.iter().sum());
        let slabs = self.count_of(&trail.loops);
        for (at, geometry) in launch.passes.iter().enumerate() {
            let indices = &mut self.code.indices;
            // Within a step the later passes go first, as their data has waited longest.
            let (first, behind) = (groups[at + 1..].iter().sum::<u64>(), at as u64 * trail.lag);
            let own_part = indices.linear(&[(part, 1)], -(first as i64));
            let slab = indices.linear(&[(step, 1)], -(behind as i64));
            let bounds = [
                indices.at_least(part, first),
                indices.below(own_part, groups[at]),
                indices.at_least(step, behind),
                indices.less(slab, slabs),
            ];
            let is_mine = bounds.into_iter().fold(ALWAYS, |all, bound| indices.and(all, bound));
            // Neither changes its value; both tell the simplifier its range.
            let (group, slab) = (indices.divide(own_part, groups[at]).1, indices.minimum(slab, slabs));

            self.code.open();
            let mut outer = self.enter_loops(&trail.loops, slab, &Position::default());
            if at > 0 {
                let (counter, target) = (self.counter(slab, 0, at - 1, groups.len()), groups[at - 1]);
                self.code.emit(Statement::Await { counter, target, guard: ALWAYS, carries_data: true });
            }
            let own = self.counter(slab, 0, at, groups.len());
            let mut handover = Handover::default();
            if let Some(ring) = trail.ring {
                outer = outer.with(Dim::RING, self.code.indices.divide(slab, ring).1);
                let (counter, target) = (self.counter(slab, ring, last, groups.len()), groups[last]);
                let guard = self.code.indices.at_least(slab, ring);
                handover = Handover {
                    before_stores: (at == 0).then_some(Statement::Await {
                        counter,
                        target,
                        guard,
                        carries_data: false,
                    }),
                    after_loads: (at == last)
                        .then_some(Statement::Signal { counter: own, carries_data: false }),
                };
            }
            self.hinted = [at == 0, at == last];
            self.pass(geometry, [&launch.memories[at], &launch.memories[at + 1]], group, &outer, handover);
            if at < last {
                self.code.emit(Statement::Signal { counter: own, carries_data: true });
            }
            if at == last && !self.costs.device.ptx {
                // PoCL lets every work-item follow the first into a branch that ends a block with barriers.
                self.code.emit(Statement::Barrier { global: false });
            }
            self.code.close_when(is_mine);
        }
    }

    /// The word that counts the finished groups of one pass, `back` slabs before `slab`.
    fn counter(&mut self, slab: Int, back: u64, pass: usize, passes: usize) -> Int {
        let (pitch, passes) = (COUNTER_PITCH as i64, passes as i64);
        self.code.indices.linear(&[(slab, passes * pitch)], (1 + pass as i64 - back as i64 * passes) * pitch)
    }
}
