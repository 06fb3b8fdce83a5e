//! How a pass is spread over work-groups and work-items.

use super::coalesce::with_copies;
use super::tile::TileLayout;
use crate::plan::algorithm::shape::{Dim, Sizes};
use crate::plan::cost::rough::Costs;
use crate::plan::passes::memory::Memory;
use crate::plan::passes::pass::Pass;
use crate::plan::passes::round::{Round, View};

#[derive(Debug)]
pub struct Geometry {
    pub pass: Pass,
    /// The loops that number the lines, fastest first.
    pub loops: Sizes,
    /// Whether the lines of a group are neighbours in the source.
    pub is_columnar: bool,
    /// How many lines lie between two of a line's points, in the source or the sink.
    pub neighbours: u64,
    pub source_strides: Sizes,
    pub sink_strides: Sizes,
    /// Lines of one work-group. This and the rest are set by `sizing` and `tile`.
    pub lines: u64,
    pub group_size: u64,
    /// For each work-item.
    pub registers: u64,
    /// How far ahead the group is whose source this one fetches into the cache; 0 for none.
    pub groups_ahead: u64,
    pub tile: TileLayout,
}

/// What the pass's surroundings ask of its geometry.
#[derive(Clone, Default)]
pub struct Demands {
    pub read_once: bool,
    /// Loops that the launch runs outside the pass.
    pub outer: Sizes,
}

impl Geometry {
    /// The forms that the pass may take, not yet sized. `generous` spends local memory on better use of device
    /// memory.
    pub fn drafts(
        pass: &Pass,
        ends: [&Memory; 2],
        demands: &Demands,
        generous: bool,
        costs: &Costs,
    ) -> Vec<Self> {
        let (source, sink) = (pass.source_view(&ends[0].strides), pass.sink_view(&ends[1].strides));
        let mut loops = pass.loops.without(&demands.outer);
        let nearer = |loops: &Sizes, view: &View, round: &Round| {
            let tile = round.body.significant().without(loops).without(&demands.outer);
            let nearest = tile.dims().map(|dim| view.strides.pitch(dim)).min().unwrap_or(u64::MAX);
            loops.filtered(|dim| view.strides.pitch(dim) < nearest)
        };
        // A few interleaved lines are better taken whole, as a part of the tile.
        let few = nearer(&loops, &source, pass.first());
        if generous && !costs.is_cpu() && few.product() < costs.values(16) && !few.contains(Dim::BATCH) {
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
        let independent = Pass { loops: loops.iter().chain(demands.outer.iter()).collect(), ..pass.clone() };
        let draft = |form: Pass| Self {
            source_strides: with_line(form.source_view(&ends[0].strides)),
            sink_strides: with_line(form.sink_view(&ends[1].strides)),
            pass: Pass { loops: independent.loops.clone(), ..form },
            loops: loops.clone(),
            is_columnar,
            neighbours: before.product().max(after.product()),
            lines: costs.lanes,
            group_size: 1,
            registers: 0,
            groups_ahead: 0,
            tile: TileLayout::default(),
        };
        with_copies(&independent, ends, generous, demands.read_once, costs).into_iter().map(draft).collect()
    }

    pub fn local_bytes(&self, costs: &Costs) -> u64 {
        (self.tile.cells + self.tile.zero_bin_cells) * costs.complex_bytes * costs.lanes
    }

    /// The most points of one line that a round works on.
    pub fn points(&self) -> u64 {
        self.pass.rounds.iter().map(|round| round.body.without(&self.pass.loops).product()).max().unwrap_or(1)
    }

    /// The dimensions that number a round's butterflies within a group.
    pub fn items(&self, round: &Round, costs: &Costs) -> Sizes {
        self.with_line(round.items(&self.pass.loops), costs)
    }

    pub fn with_line(&self, mut extents: Sizes, costs: &Costs) -> Sizes {
        let at = if self.is_columnar { 0 } else { extents.0.len() };
        extents.0.insert(at, (Dim::LINE, self.lines / costs.lanes));
        extents.significant()
    }

    /// The work-groups for a batch, or for one slab of a trailing launch.
    pub fn groups(&self, batch: u64) -> u64 {
        self.loops.product_for(batch).div_ceil(self.lines)
    }
}
