//! The time of a launch on a GPU.

use super::candidate::{Analysis, Load, Place};
use super::work::Amounts;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::LaunchPlan;

/// What one transform of the batch asks of a compute unit in one launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub amounts: Amounts,
    /// The groups that share the unit.
    pub resident: u64,
}

impl Estimate {
    /// The passes of a launch share the unit, so their amounts add up before the busiest resource decides.
    pub fn of_loads(loads: impl Iterator<Item = Load>) -> Self {
        loads.fold(Self { amounts: Amounts::NONE, resident: 1 }, |sum, load| Self {
            amounts: sum.amounts.plus(&load.amounts, load.turns),
            resident: sum.resident.max(load.resident),
        })
    }

    /// `batch` is as in `Place`.
    pub fn of_launch(launch: &LaunchPlan, batch: Option<u64>, limits: &Limits) -> Self {
        let (passes, slabs) = (launch.passes.len(), launch.trail.as_ref().map(|trail| &trail.slabs));
        Self::of_loads(launch.passes.iter().enumerate().map(|(at, pass)| {
            let ends = [&launch.memories[at], &launch.memories[at + 1]];
            let analysis = Analysis::new(pass, Place { ends, at, passes, slabs, batch }, limits);
            let holding = pass.holding(&analysis.work.needs, limits).expect("a launch's passes fit");
            analysis.with_lines(pass.lines).load(holding, pass.registers, launch.resident, limits)
        }))
    }

    pub fn time(&self, limits: &Limits) -> f64 {
        self.amounts.time(self.resident, limits.weights())
    }
}
