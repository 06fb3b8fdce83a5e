//! Cuts a flow into passes, each one sweep of device memory.

use super::round::{rounds, Round, View};
use crate::plan::algorithm::flow::Flow;
use crate::plan::algorithm::shape::{Dim, Shape, Sizes};
use crate::plan::algorithm::stage::{hoist_digits, Stage, Step};
use crate::plan::cost::rough::{Costs, Tile};

#[derive(Clone, Debug)]
pub struct Pass {
    pub steps: Vec<Step>,
    pub rounds: Vec<Round>,
    /// The dimensions along which the work is independent. One value of them all is a *line*; the other
    /// dimensions span a line's *tile*, which stays on the chip.
    pub loops: Sizes,
}

impl Pass {
    pub fn new(input: &Shape, mut steps: Vec<Step>) -> Self {
        steps.retain(|step| *step != Step::Boundary);
        hoist_digits(&mut steps, |stage| {
            matches!(stage, Stage::Digits(_) | Stage::Broadcast { rereads: true, .. })
        });
        let rounds = rounds(input, &steps);
        let last = rounds.len() - 1;
        let works_along = |dim: Dim| {
            rounds.iter().enumerate().any(|(at, round)| {
                let moves = |stages: &[Stage]| stages.iter().any(|stage| stage.rearranges(dim));
                round.held == Some(dim)
                    || (at > 0 && moves(&round.loads))
                    || (at < last && moves(&round.stores))
            })
        };
        let loops = rounds[0].body.filtered(|dim| !works_along(dim)).significant();
        Self { steps, rounds, loops }
    }

    pub fn first(&self) -> &Round {
        &self.rounds[0]
    }

    pub fn last(&self) -> &Round {
        &self.rounds[self.rounds.len() - 1]
    }

    pub fn source_view(&self, strides: &Sizes) -> View {
        View::through(strides, self.first().loads.iter())
    }

    pub fn sink_view(&self, strides: &Sizes) -> View {
        View::through(strides, self.last().stores.iter().rev())
    }

    pub fn tile(&self, neighbours: u64, real: bool) -> Tile {
        let inner = &self.rounds[..self.rounds.len() - 1];
        let cells = |shape: &Shape| {
            shape.extents.without(&self.loops).product().div_ceil(2 - u64::from(shape.complex))
        };
        Tile {
            cells: inner.iter().map(|round| cells(&round.output)).max().unwrap_or(0),
            rearranged: inner.iter().skip(1).any(|round| !round.keeps_places()),
            neighbours,
            real,
        }
    }

    /// What the pass would cost with its data in natural order, if its tile fits.
    fn cost(&self, costs: &Costs) -> Option<f64> {
        let nearer =
            self.first().body.significant().0.into_iter().take_while(|entry| self.loops.contains(entry.0));
        let tile = self.tile(nearer.collect::<Sizes>().product(), !self.first().input.complex);
        costs.pass(&tile, self.rounds.iter().map(|round| costs.round(round.radix())).sum())
    }
}

/// The cheapest way to cut at the flow's boundaries, joining phases into tiles of up to `most_cells`.
pub fn cut(flow: &Flow, most_cells: u64, costs: &Costs) -> Vec<Pass> {
    let phases: Vec<&[Step]> = flow.steps.split(|step| *step == Step::Boundary).collect();
    let mut best: Vec<(f64, Vec<Pass>)> = vec![(0.0, vec![])];
    for end in 1..=phases.len() {
        let candidates = (0..end).filter_map(|start| {
            let (before, passes) = &best[start];
            let input = passes.last().map_or(&flow.input, |pass| &pass.last().output);
            let pass = Pass::new(input, phases[start..end].concat());
            // One phase cannot be cut, so whether it fits is left to the geometry.
            let cost = pass
                .cost(costs)
                .filter(|_| start + 1 == end || pass.tile(1, false).cells <= most_cells)
                .or((start + 1 == end).then_some(Costs::LAST_RESORT))?;
            Some((before + cost, start, pass))
        });
        let (cost, start, pass) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).expect("one phase is a pass");
        best.push((cost, best[start].1.iter().cloned().chain([pass]).collect()));
    }
    best.swap_remove(phases.len()).1
}
