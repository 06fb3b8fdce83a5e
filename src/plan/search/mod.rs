//! Makes every decision of a plan.
//!
//! `chooser` gives each DFT the method with the best rough price, and `cuts` joins their phases into passes. On a
//! GPU, `descent` then revisits each of those decisions with the estimate. To estimate some passes, `grouping`
//! joins them into launches, and `sizing` gives each launch the best of the `groups`.

mod bands;
mod chooser;
mod cuts;
mod descent;
mod fast_length;
mod grouping;
mod groups;
mod runners_up;
mod sizing;
mod variants;

use super::algorithm::callers::Callers;
use super::algorithm::flow::dfts;
use super::build::Plan;
use super::choices::Choices;
use super::cost::policy::Policy;
use super::cost::rough::Prices;
use super::launch::limits::Limits;
use super::launch::scratch::ScratchNeeds;
use super::passes::route::{without_idle_distances, Route};
use crate::error::{ensure, Result};
use crate::problem::{Aliasing, Domain, Problem, Usage};
use descent::Descent;
use grouping::{Grouper, Trailing};

pub use fast_length::fast_length;
#[cfg(any(test, feature = "tuning"))]
pub use runners_up::estimates;

/// Groups of less than a wave divided by this lose more than another pass costs. A rule of thumb.
const NARROW_PART: u64 = 2;

/// Up to `count` distinct choices, and at least one. The first is the plan to take without a measurement; the
/// others differ from it in their methods or their sizes, and follow in the order of their estimates. A CPU has
/// no estimate, and so no others.
pub fn best(problem: &Problem, usage: Usage, limits: &Limits, count: usize) -> Result<Vec<Choices>> {
    let problem = &without_idle_distances(problem).0;
    let search = |alone| {
        best_within(
            problem,
            usage,
            Prices { limits, policy: Policy { alone, ..Policy::new(problem, limits) } },
            count,
        )
    };
    let mut found = search([false; 2])?;
    // A callback that is called in step may leave its pass only narrow groups. It then gets a pass of its own.
    let in_step = Callers::of(problem).in_step;
    let width = |found: &[Choices]| {
        let launches = &found[0].launches;
        let ends = [&launches[0], &launches[launches.len() - 1]].into_iter().zip(in_step);
        ends.filter(|end| end.1)
            .map(|end| end.0.group_size)
            .fold(limits.least_group_size() / NARROW_PART, u64::min)
    };
    for alone in [[true, false], [false, true], [true, true]] {
        let is_possible = (0..2).all(|end| in_step[end] || !alone[end]);
        if is_possible && width(&found) < limits.least_group_size() / NARROW_PART {
            let other = search(alone)?;
            found = if width(&other) > width(&found) { other } else { found };
        }
    }
    Ok(found)
}

fn best_within(problem: &Problem, usage: Usage, mut prices: Prices, count: usize) -> Result<Vec<Choices>> {
    let (dfts, limits) = (dfts(problem, usage), prices.limits);
    loop {
        let mut descent = Descent::new(problem, usage, &dfts, prices);
        let first = descent.run().and_then(|(outline, passes)| {
            Grouper::new(Route::new(problem, usage, passes), problem, prices)
                .choices(outline, Trailing::WhereFaster)
        });
        match first {
            Some(first) if count > 1 && !limits.is_cpu() => {
                return Ok(runners_up::after(first, descent.tried(), problem, usage, prices, count));
            }
            Some(first) => return Ok(vec![first]),
            None => ensure!(
                prices.policy.capacity > 0,
                OUT_OF_RESOURCES,
                "the callbacks leave too little of the device's local memory for the transform"
            ),
        }
        // The rough price only guesses what a tile needs.
        prices.policy.capacity = prices.policy.capacity * 3 / 4;
    }
}

/// The scratch that the plan's passes need if the output turns out to be write-only, where callers should be
/// told to provide for that. The search's passes do not depend on whether the output is readable.
pub fn scratch_without_output(
    plan: &Plan,
    problem: &Problem,
    usage: Usage,
    limits: &Limits,
) -> Option<ScratchNeeds> {
    if plan.passes.len() == 1 || usage.aliasing != Aliasing::Separate || !usage.output_readable {
        return None;
    }
    let problem = &without_idle_distances(problem).0;
    let route = Route::new(problem, Usage { output_readable: false, ..usage }, plan.passes.clone());
    let mut grouper = Grouper::new(route, problem, Prices { limits, policy: Policy::new(problem, limits) });
    let launches = grouper.launches(Trailing::WhereFaster)?.0;
    // Two copies of real data are too much to ask of every caller for the sake of that rare case.
    Some(ScratchNeeds::new(&grouper.route, &launches, limits)).filter(|needs| {
        problem.domain == Domain::Complex || !needs.has_two_regions() || plan.scratch.has_two_regions()
    })
}
