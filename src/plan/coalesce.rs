//! Adds a copying round at either end of a pass where the butterflies alone would use memory badly.

use super::cost::Costs;
use super::memory::Memory;
use super::pass::Pass;
use super::round::{Round, View};
use super::shape::Sizes;
use super::stage::{Order, Stage, Step};

/// One end of a pass.
struct End<'a> {
    round: &'a Round,
    /// From memory inwards.
    stages: Vec<&'a Stage>,
    memory: &'a Memory,
    is_store: bool,
}

impl End<'_> {
    fn wants_copy(&self, loops: &Sizes, costs: &Costs) -> bool {
        let strides = View::through(&self.memory.strides, self.stages.iter().copied()).strides;
        let ordered = self.round.body.significant().ordered_by(&strides);
        let Some(nearest) = ordered.dims().next().filter(|&dim| !loops.contains(dim)) else { return false };
        if costs.is_cpu() {
            // Lanes lie far apart here, and a butterfly's strides on top of that would thrash the cache.
            return self.round.held.is_some()
                && ordered.without(loops).product() > costs.device.tuned("direct", 64);
        }
        let is_nearest =
            |stage: &Stage| stage.moved_dim().is_some_and(|dim| strides.pitch(dim) <= strides.pitch(nearest));
        let scatters = |stage: &Stage| match stage {
            Stage::RaderOrder { .. } => is_nearest(stage),
            Stage::Hermitian { low_digit: Some((digit, _)), .. } => *digit == nearest,
            // The cache gathers strided loads, but strided stores each reach memory on their own.
            Stage::Reorder { order, .. } => self.is_store && *order != Order::Reversed && is_nearest(stage),
            _ => false,
        };
        let together: Sizes = ordered.iter().take_while(|entry| Some(entry.0) != self.round.held).collect();
        let run_bytes = together
            .product()
            .saturating_mul(strides.pitch(nearest))
            .saturating_mul(self.memory.element_bytes);
        let least =
            costs.device.tuned("run", if self.is_store && !self.round.output.complex { 96 } else { 128 });
        self.stages.iter().any(|stage| scatters(stage)) || (self.round.held.is_some() && run_bytes < least)
    }

    /// How many of the stages the copying round takes: those that keep neighbours together and cost nothing,
    /// and all that tell one line from another.
    fn copied_stages(&self, loops: &Sizes) -> usize {
        let plain = |stage: &&&Stage| {
            !matches!(
                stage,
                Stage::Reorder { .. }
                    | Stage::RaderOrder { .. }
                    | Stage::Untangle { .. }
                    | Stage::Hermitian { low_digit: Some(_), .. }
                    | Stage::Multiply { .. }
                    | Stage::Spectrum { .. }
            )
        };
        let needed = self.stages.iter().rposition(|stage| loops.dims().any(|dim| stage.rearranges(dim)));
        self.stages.iter().take_while(plain).count().max(needed.map_or(0, |at| at + 1))
    }
}

/// `wanted` allows the rounds that only serve speed. `read_once` demands that each element of the source be
/// loaded a single time.
pub fn with_copies(pass: &Pass, ends: [&Memory; 2], wanted: bool, read_once: bool, costs: &Costs) -> Pass {
    let (first, last) = (pass.first(), pass.last());
    let source = End { round: first, stages: first.loads.iter().collect(), memory: ends[0], is_store: false };
    let sink =
        End { round: last, stages: last.stores.iter().rev().collect(), memory: ends[1], is_store: true };
    let mut steps = pass.steps.clone();
    if wanted && sink.wants_copy(&pass.loops, costs) {
        steps.insert(steps.len() - sink.copied_stages(&pass.loops), Step::Exchange);
    }
    let untangles = first.loads.iter().position(|stage| matches!(stage, Stage::Untangle { .. }));
    let is_costly = |at: usize| {
        let multiplies = first.loads[..at].iter().any(|stage| matches!(stage, Stage::Multiply { .. }));
        let is_ragged = matches!(first.loads[at], Stage::Untangle { dim, pairs, .. } if !pairs.is_power_of_two() && ends[0].strides.pitch(dim) == 1);
        multiplies || is_ragged
    };
    match untangles {
        // Untangling loads every bin twice.
        Some(at) if read_once || wanted && is_costly(at) => steps.insert(at, Step::Exchange),
        _ if wanted && source.wants_copy(&pass.loops, costs) => {
            steps.insert(source.copied_stages(&pass.loops), Step::Exchange);
        }
        _ => {}
    }
    Pass::new(&first.input, steps)
}
