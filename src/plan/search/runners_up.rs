//! The plans that are worth timing besides the best one.
//!
//! The estimate errs alike on plans that are alike, so the next best by estimate alone would all be near twins.
//! They are drawn in turn from several kinds of difference instead.

use super::grouping::{sized_for, with_host_time, Grouper, Trailing};
use crate::plan::algorithm::flow::dfts;
use crate::plan::build::{passes, Plan};
use crate::plan::choices::{Choices, LaunchChoice, Outline};
use crate::plan::cost::estimate::Estimate;
use crate::plan::cost::rough::Prices;
use crate::plan::launch::limits::Limits;
use crate::plan::passes::route::Route;
use crate::problem::{Problem, Usage};
use std::collections::VecDeque;

/// The estimate of each launch of a plan for a GPU.
pub fn estimates(plan: &Plan, problem: &Problem, limits: &Limits) -> Vec<Estimate> {
    let batch = sized_for(problem, plan.passes.len(), limits);
    plan.launches.iter().map(|launch| Estimate::of_launch(launch, batch, limits)).collect()
}

/// `first`, and then others up to `count` in all. `tried` are the search's outlines, the fastest first.
pub fn after(
    first: Choices,
    tried: Vec<Outline>,
    problem: &Problem,
    usage: Usage,
    prices: Prices,
    count: usize,
) -> Vec<Choices> {
    let dfts = dfts(problem, usage);
    let grouper = |outline: &Outline| {
        let passes = passes(problem, &dfts, outline).expect("the search's outlines are valid");
        Grouper::new(Route::new(problem, usage, passes), problem, prices)
    };
    let completed = |outline: Outline, trailing| grouper(&outline).choices(outline, trailing);

    let mut seen = vec![factors(&first.outline)];
    let (refactored, reordered): (Vec<_>, Vec<_>) =
        tried.into_iter().partition(|outline| is_new(&mut seen, factors(outline)));
    let regrouped =
        [Trailing::Always, Trailing::Never].map(|trailing| completed(first.outline.clone(), trailing));
    let kinds: [&mut dyn Iterator<Item = Choices>; 3] = [
        &mut refactored.into_iter().filter_map(|outline| completed(outline, Trailing::WhereFaster)),
        &mut regrouped.into_iter().flatten().chain(resized(&first, &grouper(&first.outline))),
        &mut reordered.into_iter().filter_map(|outline| completed(outline, Trailing::WhereFaster)),
    ];

    let (mut found, mut kinds) = (vec![first.clone()], VecDeque::from(kinds));
    while let Some(mut kind) = kinds.pop_front().filter(|_| found.len() < count) {
        if let Some(other) = Iterator::find(&mut kind, |other| !found.contains(other)) {
            found.push(other);
            kinds.push_back(kind);
        }
    }
    let mut timed: Vec<_> = found.drain(1..).map(|other| timed(other, problem, usage, prices)).collect();
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.extend(timed.into_iter().map(|timed| timed.1));
    found
}

fn timed(choices: Choices, problem: &Problem, usage: Usage, Prices { limits, .. }: Prices) -> (f64, Choices) {
    let plan = Plan::build(problem, usage, limits, choices).expect("the search's choices are valid");
    let estimate = estimates(&plan, problem, limits).iter().map(|launch| launch.time(limits)).sum();
    (with_host_time(estimate, plan.launches.len(), Some(problem.batch.count), limits), plan.choices)
}

/// Remembers the value, and tells whether it was new.
fn is_new<T: PartialEq>(seen: &mut Vec<T>, value: T) -> bool {
    let is_new = !seen.contains(&value);
    seen.extend(is_new.then_some(value));
    is_new
}

/// What two outlines share if they differ only in the order of their radices.
fn factors(outline: &Outline) -> (Vec<u64>, Vec<usize>) {
    let mut radices: Vec<u64> = outline.methods.iter().flat_map(|method| method.butterflies()).collect();
    radices.sort_unstable();
    (radices, outline.phases.clone())
}

/// The choices with one launch sized otherwise, taking the launches in turn.
fn resized(base: &Choices, grouper: &Grouper) -> Vec<Choices> {
    let (mut found, mut first) = (vec![], 0);
    for (at, launch) in base.launches.iter().enumerate() {
        let others = with_news(launch, grouper.resizings(first..first + launch.passes.len()));
        first += launch.passes.len();
        for (rank, other) in others.into_iter().enumerate() {
            let mut choices = base.clone();
            choices.launches[at] = other;
            found.push((rank, choices));
        }
    }
    found.sort_by_key(|found| found.0);
    found.into_iter().map(|found| found.1).collect()
}

/// Keeps the sizings that bring a group size, a register limit, or a pass's lines or form that neither `base` nor
/// an earlier one had.
fn with_news(base: &LaunchChoice, mut sizings: Vec<LaunchChoice>) -> Vec<LaunchChoice> {
    let (mut sizes, mut registers, mut lines, mut forms) = (vec![], vec![], vec![], vec![]);
    let mut brings_news = |choice: &LaunchChoice| {
        let mut news = is_new(&mut sizes, choice.group_size) | is_new(&mut registers, choice.registers);
        for (at, pass) in choice.passes.iter().enumerate() {
            news |= is_new(&mut lines, (at, pass.lines)) | is_new(&mut forms, (at, pass.form, pass.pieces));
        }
        news
    };
    brings_news(base);
    sizings.retain(brings_news);
    sizings
}
