//! Seeded random problems, planned for random devices, against the reference.

use super::case::{check, Case};
use super::machine::Event;
use crate::ir::Program;
use crate::problem::{Domain, Problem};
use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{catch_unwind, AssertUnwindSafe};

/// Something that a range of seeds must reach, lest a change to the planner or the seeds leave it untested.
#[derive(Clone, Copy, Debug)]
enum Feature {
    /// Words in a plan's description.
    Planned(&'static str),
    Executed(Event),
    /// The same in groups of many work-items, without any vendor's means.
    ExecutedPortably(Event),
    PlannedPortably(&'static str),
    /// Something of the problem, with the passes that it takes.
    Asked(fn(&Problem, usize) -> bool),
}
use Feature::*;

impl Feature {
    fn is_in(self, case: &Case, programs: &[Program], description: &str, events: &BTreeSet<Event>) -> bool {
        let is_portable =
            !case.device.means.uses_ptx() && programs.iter().any(|program| program.group_size > 1);
        match self {
            Planned(words) => description.contains(words),
            Asked(holds) => holds(&case.problem, description.matches("\npass ").count()),
            Executed(event) => events.contains(&event),
            PlannedPortably(words) => is_portable && description.contains(words),
            ExecutedPortably(event) => is_portable && events.contains(&event),
        }
    }
}

/// `CLFFTX_TEST_SEEDS=FIRST..END` runs other seeds.
pub fn seeds(default: Range<u64>) -> Range<u64> {
    std::env::var("CLFFTX_TEST_SEEDS").map_or(default, |text| {
        let (first, end) = text.split_once("..").expect("CLFFTX_TEST_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

fn check_seeds(default: Range<u64>, make: fn(u64) -> Case, features: &[Feature]) {
    let (chosen, mut failures, mut unseen) = (seeds(default.clone()), vec![], features.to_vec());
    for seed in chosen.clone() {
        let (case, mut description) = (make(seed), String::new());
        let attempt = AssertUnwindSafe(|| {
            let (schedule, programs) = case.plan();
            description = schedule.describe(case.problem.batch.count);
            let events = check(&case, &schedule, &programs);
            unseen.retain(|feature| !feature.is_in(&case, &programs, &description, &events));
        });
        if catch_unwind(attempt).is_err() {
            println!("{case:?}\n{description}\n");
            failures.push(seed);
        }
    }
    assert!(failures.is_empty(), "failed seeds: {failures:?}");
    assert!(chosen != default || unseen.is_empty(), "no seed reached {unseen:?}");
}

#[test]
fn classic_problems() {
    let words = ["Rader", "Bluestein", "real pairs", "copy", "pass 4", "of scratch"];
    check_seeds(
        0..1500,
        |seed| Case::random(seed, false, 4000),
        &[&words.map(Planned)[..], &words.map(PlannedPortably), &[Executed(Event::CallInStep)]].concat(),
    );
}

#[test]
fn extended_problems() {
    let words = ["Rader", "Bluestein", "pass 5"];
    let events = [Event::CrossPower, Event::CrossPowerOfZero, Event::WaitForData];
    let features =
        [words.map(Planned), words.map(PlannedPortably), events.map(Executed), events.map(ExecutedPortably)];
    let asked = [
        Asked(|own, passes| own.sum.is_some_and(|sum| sum.hop == 0) && passes == 1),
        Asked(|own, _| own.sum.is_some_and(|sum| sum.hop > 0 && sum.frames > 256)),
        Asked(|own, _| own.has_energies && own.halved_axis.is_some() && own.axes.len() == 3),
        Planned("the last launch also adds"),
        Asked(|own, _| own.domain == Domain::Complex && own.is_directional()),
        Asked(|own, _| own.halved_axis.is_some_and(|axis| axis > 0)),
    ];
    check_seeds(0..1500, |seed| Case::random(seed, true, 3000), &[features.as_flattened(), &asked].concat());
}

#[test]
fn filters_given_as_taps() {
    let features = [
        Asked(|own, passes| own.blocks.is_some() && own.domain == Domain::Real && passes == 1),
        Asked(|own, passes| own.blocks.is_some() && passes > 2),
    ];
    check_seeds(0..200, Case::filtering, &features);
}

#[test]
fn large_batches_of_both() {
    let features =
        [Planned("from the cache"), Executed(Event::WaitForData), Executed(Event::ExchangeInPieces)];
    check_seeds(0..120, |seed| Case::random(seed, false, 60_000), &features);
    check_seeds(200..280, |seed| Case::random(seed, true, 40_000), &features);
}

#[test]
fn trailing_passes() {
    let events = [Event::WaitForData, Event::WaitForRoom];
    check_seeds(0..150, Case::trailing, &[events.map(Executed), events.map(ExecutedPortably)].concat());
}
