//! Adds a copying round at either end of a pass where the butterflies alone would use memory badly.

use super::limits::Limits;
use crate::plan::algorithm::shape::{End, Sizes};
use crate::plan::algorithm::stage::{Order, Stage, Step};
use crate::plan::passes::memory::Memory;
use crate::plan::passes::pass::Pass;
use crate::plan::passes::round::{Round, View};

// Rules of thumb. A run is what neighbouring work-items access at consecutive addresses.

/// On a CPU, lines of more points than this are copied in and out.
const MOST_DIRECT_POINTS: u64 = 16;
/// Runs shorter than a sector divided by this always get a copying round.
const SHORT_RUNS_IN_SECTOR: u64 = 2;
/// Runs of this many cache lines never do.
const CACHE_LINES_IN_LONG_RUN: u64 = 4;

/// Whether a pass may spend local memory on a better use of device memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Budget {
    Generous,
    /// For a pass that does not fit otherwise.
    Frugal,
}

impl Budget {
    pub const BEST_FIRST: [Self; 2] = [Self::Generous, Self::Frugal];
}

/// What the surroundings of a pass ask of it.
#[derive(Clone, Copy)]
pub struct Demands {
    pub budget: Budget,
    /// Each element of the source must be loaded a single time.
    pub read_once: bool,
}

/// Where a pass meets device memory.
struct Edge<'a> {
    round: &'a Round,
    /// From memory inwards.
    stages: Vec<&'a Stage>,
    memory: &'a Memory,
    end: End,
}

impl Edge<'_> {
    /// Whether to copy; both answers where only an estimate of the whole pass can tell.
    fn copies(&self, loops: &Sizes, limits: &Limits) -> &'static [bool] {
        if limits.lanes > 1 && limits.calls_back(self.memory.port) && self.round.held.is_some() {
            // A butterfly would hold the callback's code for each of its values and each lane.
            return &[true];
        }
        let strides = View::through(&self.memory.strides, self.stages.iter().copied()).strides;
        let ordered = self.round.body.significant().ordered_by(&strides);
        let Some(nearest) = ordered.dims().next().filter(|&dim| !loops.contains(dim)) else {
            return &[false];
        };
        if limits.is_cpu() {
            // Lanes lie far apart here. A copy moves neighbours together, where a butterfly's strides would thrash
            // the cache.
            let is_long = ordered.without(loops).product() > MOST_DIRECT_POINTS;
            return if self.round.held.is_some() && is_long { &[true] } else { &[false] };
        }
        let is_nearest =
            |stage: &Stage| stage.moved_dim().is_some_and(|dim| strides.pitch(dim) <= strides.pitch(nearest));
        let scatters = |stage: &Stage| match stage {
            Stage::RaderOrder { .. } => is_nearest(stage),
            Stage::Hermitian { low_digit: Some((digit, _)), .. } => *digit == nearest,
            // The cache gathers strided loads, but strided stores each reach memory on their own.
            Stage::Reorder { order, .. } => {
                self.end == End::Sink
                    && !matches!(order, Order::Reversed | Order::Centred)
                    && is_nearest(stage)
            }
            _ => false,
        };
        let together: Sizes = ordered.iter().take_while(|entry| Some(entry.0) != self.round.held).collect();
        let run_bytes = together
            .product()
            .saturating_mul(strides.pitch(nearest))
            .saturating_mul(self.memory.element_bytes);
        let (sector, cache_line) = (limits.hardware.sector_bytes, limits.hardware.cache_line_bytes);
        match run_bytes {
            _ if self.stages.iter().any(|stage| scatters(stage)) => &[true],
            _ if self.round.held.is_none() => &[false],
            bytes if bytes < sector / SHORT_RUNS_IN_SECTOR => &[true],
            bytes if bytes < CACHE_LINES_IN_LONG_RUN * cache_line && !bytes.is_multiple_of(cache_line) => {
                &[true, false]
            }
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
                    | Stage::Sum(_)
            )
        };
        let needed = self.stages.iter().rposition(|stage| loops.dims().any(|dim| stage.rearranges(dim)));
        self.stages.iter().take_while(plain).count().max(needed.map_or(0, |at| at + 1))
    }
}

/// The variants of the pass that are worth weighing, each with whether it copies at its source and at its sink.
pub fn with_copies(
    pass: &Pass,
    ends: [&Memory; 2],
    demands: Demands,
    limits: &Limits,
) -> Vec<([bool; 2], Pass)> {
    let [source, sink] = End::BOTH.map(|end| {
        let round = pass.round_at(end);
        Edge { round, stages: round.stages_from(end).collect(), memory: ends[end as usize], end }
    });
    let is_generous = demands.budget == Budget::Generous;
    let places = |edge: &Edge, place: usize| -> Vec<Option<usize>> {
        let answers = if is_generous { edge.copies(&pass.loops, limits) } else { &[false] };
        answers.iter().map(|copies| copies.then_some(place)).collect()
    };
    let after = places(&sink, pass.steps.len() - sink.copied_stages(&pass.loops));
    let before = match pass.first().loads.iter().position(|stage| matches!(stage, Stage::Untangle { .. })) {
        // Untangling loads every bin twice, unless it has a round of its own.
        Some(at) if demands.read_once || is_generous && limits.is_cpu() => vec![Some(at + 1)],
        Some(at) if is_generous => vec![Some(at + 1), None],
        _ => places(&source, source.copied_stages(&pass.loops)),
    };
    let variant = |(before, after): (Option<usize>, Option<usize>)| {
        let mut steps = pass.steps.clone();
        // The later one first, so that the earlier one's place stays true.
        [after, before].into_iter().flatten().for_each(|at| steps.insert(at, Step::Exchange));
        ([before.is_some(), after.is_some()], Pass::new(pass.shape(End::Source), steps))
    };
    after.iter().flat_map(|&after| before.iter().map(move |&before| (before, after))).map(variant).collect()
}
