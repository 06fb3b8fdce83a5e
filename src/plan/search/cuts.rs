//! Joins a flow's phases into the passes with the best rough price.

use crate::plan::algorithm::flow::Flow;
use crate::plan::algorithm::shape::{End, Sizes};
use crate::plan::cost::rough::{Prices, Sketch};
use crate::plan::passes::pass::Pass;

/// Above every real price.
const LAST_RESORT: f64 = 1e6;

/// What the pass would cost with its data in natural order, if its tile fits.
fn price(pass: &Pass, prices: &Prices) -> Option<f64> {
    let nearer =
        pass.first().body.significant().0.into_iter().take_while(|entry| pass.loops.contains(entry.0));
    let sketch = Sketch::of(pass, End::Source, nearer.collect::<Sizes>().product());
    prices.pass(&sketch, pass.rounds.iter().map(|round| prices.round(round.radix())).sum())
}

/// The number of phases in each pass, and the passes. Phases join into tiles of up to `most_cells`.
pub fn cheapest(flow: &Flow, most_cells: u64, prices: &Prices) -> (Vec<usize>, Vec<Pass>) {
    let phases = flow.phases();
    // Entry i has the best price of the first i + 1 phases, the phase at which their last pass starts, and that pass.
    let mut best: Vec<(f64, usize, Pass)> = vec![];
    for end in 1..=phases.len() {
        let candidates = (0..end).filter_map(|start| {
            let before = start.checked_sub(1).map(|last| &best[last]);
            let input = before.map_or(&flow.input, |before| before.2.shape(End::Sink));
            let (steps, meets) = (phases[start..end].concat(), [start == 0, end == phases.len()]);
            let must_stand_alone = [0, 1].into_iter().any(|side| meets[side] && prices.policy.alone[side]);
            if start + 1 < end && (must_stand_alone || !flow.callers.may_share_kernel(meets, steps.iter())) {
                return None;
            }
            let pass = Pass::new(input, steps);
            let own = match start + 1 == end {
                // One phase cannot be cut, so whether it fits is left to the sizing.
                true => price(&pass, prices).unwrap_or(LAST_RESORT),
                false => price(&pass, prices).filter(|_| pass.tile_cells() <= most_cells)?,
            };
            Some((before.map_or(0.0, |before| before.0) + own, start, pass))
        });
        let cheapest = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).expect("one phase is a pass");
        best.push(cheapest);
    }
    let mut passes = vec![];
    while let Some((_, start, pass)) = best.pop() {
        passes.push((best.len() + 1 - start, pass));
        best.truncate(start);
    }
    passes.into_iter().rev().unzip()
}
