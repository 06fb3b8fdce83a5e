//! From a problem and a device to launches. A pure function of plain data.
//!
//! `chooser` lists recipes for each length, `flow` spells the problem out as steps, `pass` cuts them into sweeps
//! of memory, `memory` places the data between sweeps, and `launch` and `sizing` give each sweep its geometry.
//! `search` runs that chain for several recipes and keeps the one with the best estimate.
#![forbid(unsafe_code)]

pub mod algorithm;
pub mod cost;
mod describe;
pub mod launch;
pub mod passes;
mod search;

#[cfg(test)]
mod tests;

use crate::error::{Error, Result, Status};
use crate::problem::{Aliasing, Domain, Problem, Usage};
use algorithm::flow;
use algorithm::shape::Dim;
use cost::rough::Costs;
use launch::scratch::ScratchNeeds;
use launch::trail::{Grouper, LaunchPlan};
use passes::memory::Route;

#[derive(Debug)]
pub struct Plan {
    /// Each axis's recipe, in words.
    pub recipes: Vec<String>,
    pub launches: Vec<LaunchPlan>,
    pub scratch: ScratchNeeds,
    /// What the same passes need if the output cannot hold the data between them.
    pub scratch_without_output: Option<ScratchNeeds>,
    /// The plan is safe for batches up to this.
    pub largest_batch: u64,
}

impl Plan {
    pub fn new(problem: &Problem, usage: Usage, costs: &mut Costs) -> Result<Self> {
        let (problem, largest_batch) = without_idle_distances(problem);
        loop {
            if let Some(plan) = Self::attempt(&problem, usage, costs) {
                return Ok(Self { largest_batch: plan.largest_batch.min(largest_batch), ..plan });
            }
            if costs.capacity == 0 {
                let cause = "the callbacks leave too little of the device's local memory for the transform";
                return Err(Error::new(Status::OUT_OF_RESOURCES, cause));
            }
            // The chooser only estimates what a tile needs.
            costs.capacity = costs.capacity * 3 / 4;
        }
    }

    fn attempt(problem: &Problem, usage: Usage, costs: &Costs) -> Option<Self> {
        let (recipes, passes) = search::descent::best_passes(problem, usage, costs)?;
        let launch = |usage| {
            let mut route = Route::new(problem, usage, passes.clone());
            let batch = (route.passes.len() > 1).then_some(problem.batch.count);
            let launches = Grouper { route: &mut route, problem, batch, costs }.launches()?;
            Some((ScratchNeeds::new(&route, &launches), launches, route.largest_batch))
        };
        let (scratch, mut launches, largest_batch) = launch(usage)?;
        launches.iter_mut().for_each(|launch| launch.finish(problem, costs));
        let may_be_write_only =
            passes.len() > 1 && usage.aliasing == Aliasing::Separate && usage.output_readable;
        let without_output =
            may_be_write_only.then(|| launch(Usage { output_readable: false, ..usage })).flatten();
        // Two copies of real data are too much to ask of every caller for the sake of that rare case.
        let is_modest = |needs: &ScratchNeeds| {
            problem.domain == Domain::Complex || !needs.has_two_regions() || scratch.has_two_regions()
        };
        let scratch_without_output = without_output.map(|found| found.0).filter(is_modest);
        Some(Self { recipes, launches, scratch, scratch_without_output, largest_batch })
    }
}

/// A single transform may come with any distances. Those that would interleave a batch must not shape its
/// kernels, which then serve no batch.
fn without_idle_distances(problem: &Problem) -> (Problem, u64) {
    let interleaves = |output| {
        let (extents, strides) = flow::side_layout(problem, output);
        strides.pitch(Dim::BATCH) < extents.span(&strides)
    };
    let mut problem_to_plan = problem.clone();
    if problem.batch.count > 1 || !(interleaves(false) || interleaves(true)) {
        return (problem_to_plan, u64::MAX);
    }
    (problem_to_plan.batch.input_stride, problem_to_plan.batch.output_stride) = (0, 0);
    (problem_to_plan, 1)
}
