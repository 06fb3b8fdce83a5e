//! How a pass is spread over work-groups and work-items.

use super::coalesce::{with_copies, Budget, Demands};
use super::limits::Limits;
use super::tile::{Holding, Needs, TileLayout};
use crate::plan::algorithm::shape::{Dim, End, Sizes};
use crate::plan::passes::pass::Pass;
use crate::plan::passes::round::{Round, View};
use crate::plan::passes::route::Route;

/// Fewer interleaved lines than this fill no cache line, in single precision. A rule of thumb.
const FEW_LINES: u64 = 16;

/// Tells apart the drafts of one pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Form {
    /// A few interleaved lines are taken as one, with a wider tile.
    pub widened: bool,
    /// Whether a round only copies from the source, and one to the sink.
    pub copies: [bool; 2],
}

#[derive(Debug)]
pub struct Geometry {
    pub pass: Pass,
    pub form: Form,
    /// The loops that number the lines, fastest first.
    pub loops: Sizes,
    /// Whether the lines of a group are neighbours in the source.
    pub is_columnar: bool,
    /// How many lines lie between two of a line's points, in the source or the sink.
    pub neighbours: u64,
    /// The strides at each end as the butterflies see them, with that from one line to the next as `Dim::LINE`.
    pub source_strides: Sizes,
    pub sink_strides: Sizes,
    /// For each end: a callback there must be called in step.
    pub in_step: [bool; 2],
    /// Lines of one work-group. This and the rest are not yet set in a draft.
    pub lines: u64,
    /// In which two rounds exchange a tile that lives in registers; 1 for a tile in local memory.
    pub pieces: u64,
    pub group_size: u64,
    /// The most that each work-item may take; 0 on a CPU.
    pub registers: u64,
    /// How far ahead the group is whose source this one fetches into the cache; 0 for none.
    pub groups_ahead: u64,
    pub tile: TileLayout,
}

impl Geometry {
    /// The forms that the route's pass `at` may take, not yet sized. The launch runs the `outer` loops itself.
    pub fn drafts(route: &Route, at: usize, outer: &Sizes, budget: Budget, limits: &Limits) -> Vec<Self> {
        let (pass, ends) = (&route.passes[at], route.ends(at));
        let view = |pass: &Pass, end: End| pass.round_at(end).view(end, &ends[end as usize].strides);
        let (source, sink) = (view(pass, End::Source), view(pass, End::Sink));
        let mut loops = pass.loops.without(outer);
        let nearer = |loops: &Sizes, view: &View, round: &Round| {
            let tile = round.body.significant().without(loops).without(outer);
            let nearest = tile.dims().map(|dim| view.strides.pitch(dim)).min().unwrap_or(u64::MAX);
            loops.filtered(|dim| view.strides.pitch(dim) < nearest)
        };

        let few = nearer(&loops, &source, pass.first());
        let widened = budget == Budget::Generous
            && !limits.is_cpu()
            && (2..limits.values(FEW_LINES)).contains(&few.product())
            && !few.contains(Dim::BATCH);
        if widened {
            loops = loops.without(&few);
        }
        let (before, after) = (nearer(&loops, &source, pass.first()), nearer(&loops, &sink, pass.last()));
        let is_columnar = !before.0.is_empty();
        let loops =
            loops.ordered_by(if is_columnar || after.0.is_empty() { &source.strides } else { &sink.strides });
        let with_line = |View { mut strides, .. }| {
            strides.set(Dim::LINE, loops.dims().next().and_then(|dim| strides.get(dim)).unwrap_or(0));
            strides
        };
        let independent = Pass { loops: loops.iter().chain(outer.iter()).collect(), ..pass.clone() };
        let draft = |(copies, variant): ([bool; 2], Pass)| Self {
            form: Form { widened, copies },
            source_strides: with_line(view(&variant, End::Source)),
            sink_strides: with_line(view(&variant, End::Sink)),
            pass: Pass { loops: independent.loops.clone(), ..variant },
            loops: loops.clone(),
            is_columnar,
            neighbours: before.product().max(after.product()),
            in_step: route.in_step(at..at + 1).map(|is_asked| is_asked && limits.group_size > 1),
            lines: limits.lanes,
            pieces: 1,
            group_size: 1,
            registers: 0,
            groups_ahead: 0,
            tile: TileLayout::default(),
        };
        let demands = Demands { budget, read_once: at == 0 && route.reads_input_once };
        with_copies(&independent, ends, demands, limits).into_iter().map(draft).collect()
    }

    pub fn is_in_pieces(&self) -> bool {
        self.pieces > 1
    }

    /// `None` if the lines do not fit. `needs` are the pass's.
    pub fn holding(&self, needs: &Needs, limits: &Limits) -> Option<Holding> {
        match self.is_in_pieces() {
            true => needs.holding_in_pieces(self.lines, self.pieces, self.group_size, limits),
            false => needs.holding(self.lines / limits.lanes, self.group_size, self.registers, limits),
        }
    }

    pub fn local_bytes(&self, limits: &Limits) -> u64 {
        (self.tile.cells + self.tile.zero_bin_cells) * limits.cell_bytes()
    }

    /// The most points of one line that a round works on.
    pub fn points(&self) -> u64 {
        self.pass.rounds.iter().map(|round| round.body.without(&self.pass.loops).product()).max().unwrap_or(1)
    }

    /// The dimensions that number a round's butterflies within a group.
    pub fn items(&self, round: &Round, limits: &Limits) -> Sizes {
        self.with_line(round.items(&self.pass.loops), limits)
    }

    /// The dimensions that tell apart the instances of Rader's algorithm that a round starts or ends.
    pub fn rader_instances(&self, round: &Round, digits: &[Dim], limits: &Limits) -> Sizes {
        self.with_line(round.body.without(&self.pass.loops).filtered(|dim| !digits.contains(&dim)), limits)
    }

    /// Adds the group's lines to a line's extents: innermost if they are neighbours in memory, else outermost.
    pub fn with_line(&self, mut extents: Sizes, limits: &Limits) -> Sizes {
        let at = if self.is_columnar { 0 } else { extents.0.len() };
        extents.0.insert(at, (Dim::LINE, self.lines / limits.lanes));
        extents.significant()
    }

    /// The rounds, with each butterfly's radix, and the size of a group.
    pub fn summary(&self) -> String {
        let rounds = self.pass.rounds.iter().map(|round| match round.butterflies() {
            0 => "copy".into(),
            count => vec![round.radix().to_string(); count].join("*"),
        });
        let rounds = rounds.collect::<Vec<String>>().join(", ");
        let pieces =
            self.is_in_pieces().then(|| format!("; in registers, exchanged in {} pieces", self.pieces));
        let (lines, size, pieces) = (self.lines, self.group_size, pieces.unwrap_or_default());
        format!("rounds {rounds}; {lines} lines and {size} work-items a group{pieces}")
    }

    /// The work-groups for a batch, or for one slab of a trailing launch.
    pub fn groups(&self, batch: u64) -> u64 {
        self.loops.product_for(batch).div_ceil(self.lines)
    }
}
