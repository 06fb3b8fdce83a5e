//! Adds a copying round at either end of a pass where the butterflies alone would use memory badly.

use crate::plan::algorithm::shape::Sizes;
use crate::plan::algorithm::stage::{Order, Stage, Step};
use crate::plan::cost::rough::Costs;
use crate::plan::passes::memory::Memory;
use crate::plan::passes::pass::Pass;
use crate::plan::passes::round::{Round, View};

/// One end of a pass.
struct End<'a> {
    round: &'a Round,
    /// From memory inwards.
    stages: Vec<&'a Stage>,
    memory: &'a Memory,
    is_store: bool,
}

impl End<'_> {
    /// Whether to copy; both answers where only an estimate of the whole pass can tell.
    fn choices(&self, loops: &Sizes, costs: &Costs) -> &'static [bool] {
        let strides = View::through(&self.memory.strides, self.stages.iter().copied()).strides;
        let ordered = self.round.body.significant().ordered_by(&strides);
        let Some(nearest) = ordered.dims().next().filter(|&dim| !loops.contains(dim)) else {
            return &[false];
        };
        if costs.is_cpu() {
            // Lanes lie far apart here, and a butterfly's strides on top of that would thrash the cache.
            let is_long = ordered.without(loops).product() > costs.device.tuned("direct", 64);
            return if self.round.held.is_some() && is_long { &[true] } else { &[false] };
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
        match run_bytes {
            _ if self.stages.iter().any(|stage| scatters(stage)) => &[true],
            _ if self.round.held.is_none() => &[false],
            ..16 => &[true],
            16..512 if !run_bytes.is_multiple_of(128) => &[true, false],
            _ => &[false],
        }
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
                    | Stage::Hermitian { .. }
                    | Stage::Real { .. }
                    | Stage::Multiply { .. }
                    | Stage::Spectrum { .. }
            )
        };
        let needed = self.stages.iter().rposition(|stage| loops.dims().any(|dim| stage.rearranges(dim)));
        self.stages.iter().take_while(plain).count().max(needed.map_or(0, |at| at + 1))
    }
}

/// The forms of the pass that are worth weighing. `wanted` allows the rounds that only serve speed. `read_once`
/// demands that each element of the source be loaded a single time.
pub fn with_copies(
    pass: &Pass,
    ends: [&Memory; 2],
    wanted: bool,
    read_once: bool,
    costs: &Costs,
) -> Vec<Pass> {
    let (first, last) = (pass.first(), pass.last());
    let source = End { round: first, stages: first.loads.iter().collect(), memory: ends[0], is_store: false };
    let sink =
        End { round: last, stages: last.stores.iter().rev().collect(), memory: ends[1], is_store: true };
    let places = |end: &End, place: usize| -> Vec<Option<usize>> {
        let choices = if wanted { end.choices(&pass.loops, costs) } else { &[false] };
        choices.iter().map(|copies| copies.then_some(place)).collect()
    };
    let after = places(&sink, pass.steps.len() - sink.copied_stages(&pass.loops));
    let before = match first.loads.iter().position(|stage| matches!(stage, Stage::Untangle { .. })) {
        // Untangling loads every bin twice, unless it has a round of its own.
        Some(at) if read_once || wanted && costs.is_cpu() => vec![Some(at + 1)],
        Some(at) if wanted => vec![Some(at + 1), None],
        _ => places(&source, source.copied_stages(&pass.loops)),
    };
    let form = |exchanges: [Option<usize>; 2]| {
        let mut steps = pass.steps.clone();
        exchanges.into_iter().flatten().for_each(|at| steps.insert(at, Step::Exchange));
        Pass::new(&first.input, steps)
    };
    after.iter().flat_map(|&after| before.iter().map(move |&before| [after, before])).map(form).collect()
}
