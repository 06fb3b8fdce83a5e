//! Waits and signals in PTX. `inc` wraps to zero after its operand, which is what clears a counter.
//!
//! NVIDIA's GPUs start groups in the order of their numbers, so a group's number is its ticket. Drawing one would
//! cost 3% of the time. If they ever did not, a wait could run out, which fails the launch.

use super::assembler::Assembler;
use super::index::kind_of;
use super::statements::BARRIER;
use crate::ir::index::{Condition, Int, Variable};
use crate::kernel::{Argument, POLLS_BEFORE_TRAP};

impl Assembler<'_> {
    fn counter(&mut self, word: Int) -> String {
        let (base, word) = (self.at_entry(|this| this.argument(Argument::Counters)), self.index(word));
        let operation = if kind_of(&word) == "u64" { "mad.lo.u64" } else { "mad.wide.u32" };
        format!("[{}]", self.compute("u64", operation, &[&word, "4", &base]))
    }

    fn by_first_item(&mut self, guard: Condition, body: impl FnOnce(&mut Self)) {
        let (item, is_needed) = (self.variable(Variable::WorkItem, "u32"), self.condition(guard));
        let predicate = self.compute("pred", "setp.eq.and.u32", &[&item, "0", &is_needed]);
        self.when(&predicate, body);
    }

    /// An acquiring load empties the first-level cache for every group that shares it, so it is not used to spin.
    /// A wait that runs out traps, which fails the launch.
    pub(super) fn wait(&mut self, counter: Int, signals: u64, waiters: u64, guard: Condition) {
        let counter = self.counter(counter);
        self.by_first_item(guard, |this| {
            let (start, spin) = (this.new_label(), this.new_label());
            let [seen, polls, is_early, has_time] =
                ["u32", "u32", "pred", "pred"].map(|kind| this.fresh(kind));
            let look = |order| {
                format!(
                    "ld.{order}.gpu.global.u32 {seen}, {counter}; setp.lt.u32 {is_early}, {seen}, {signals}"
                )
            };
            this.label(&start);
            this.emit(look("acquire"));
            this.when(&is_early, |this| {
                this.emit(format!("mov.u32 {polls}, 0"));
                this.label(&spin);
                this.emit(format!("{}; @!{is_early} bra {start}", look("relaxed")));
                this.emit(format!(
                    "add.u32 {polls}, {polls}, 1; setp.lt.u32 {has_time}, {polls}, {POLLS_BEFORE_TRAP}"
                ));
                this.emit(format!("@{has_time} bra {spin}; trap"));
            });
            this.emit(format!("red.relaxed.gpu.global.inc.u32 {counter}, {}", signals + waiters - 1));
        });
        self.emit(BARRIER.into());
    }

    pub(super) fn signal(&mut self, counter: Int, guard: Condition) {
        let counter = self.counter(counter);
        self.emit(BARRIER.into());
        self.by_first_item(guard, |this| this.emit(format!("red.release.gpu.global.add.u32 {counter}, 1")));
    }
}
