//! A pass is one sweep of device memory: it reads the data, runs some rounds on the chip, and writes it.

use super::round::{rounds, Round};
use crate::plan::algorithm::flow::Flow;
use crate::plan::algorithm::shape::{Dim, End, Shape, Sizes};
use crate::plan::algorithm::stage::{hoist_digits, Stage, Step};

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

    /// The round that meets device memory at one end.
    pub fn round_at(&self, end: End) -> &Round {
        end.of(self.first(), self.last())
    }

    pub fn shape(&self, end: End) -> &Shape {
        self.round_at(end).shape(end)
    }

    /// The cells of local memory that one line takes between two rounds.
    pub fn tile_cells(&self) -> u64 {
        let cells = |shape: &Shape| shape.extents.without(&self.loops).product().div_ceil(shape.per_cell());
        self.rounds[..self.rounds.len() - 1].iter().map(|round| cells(&round.output)).max().unwrap_or(0)
    }

    /// Whether round `at` moves data within local memory, and so needs registers or a second array for all of it.
    pub fn rearranges_tile(&self, at: usize) -> bool {
        at > 0 && at + 1 < self.rounds.len() && !self.rounds[at].keeps_places()
    }
}

/// The flow as passes of so many phases each. `None` unless those are all of its phases.
pub fn cut(flow: &Flow, phases_of_each: &[usize]) -> Option<Vec<Pass>> {
    let phases = flow.phases();
    let (mut rest, mut passes) = (phases.as_slice(), Vec::<Pass>::new());
    for &count in phases_of_each {
        let (own, later) = rest.split_at_checked(count).filter(|_| count > 0)?;
        passes.push(Pass::new(passes.last().map_or(&flow.input, |pass| pass.shape(End::Sink)), own.concat()));
        rest = later;
    }
    rest.is_empty().then_some(passes)
}
