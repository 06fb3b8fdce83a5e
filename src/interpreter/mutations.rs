//! Tests the interpreter: it must object to a generated program that has lost a barrier, fence, wait or signal.

use super::case::{check, Case};
use super::machine::Event;
use crate::ir::Statement::{self, Await, Barrier, Comment, Repeat, Signal, When};
use std::panic::{catch_unwind, AssertUnwindSafe};

/// How many mutants of each kind must be caught, in as many different problems.
const CATCHES: usize = 4;
const SEEDS: u64 = 3000;
const RACE: &str = "race:";
const ENDLESS_WAIT: &str = "endless wait:";

/// What is left of a wait or a signal without its counter.
const GLOBAL_BARRIER: Statement = Barrier { global: true };

struct Mutation {
    /// The weaker statement, for one of the kind that this mutation is about.
    weaken: fn(&Statement) -> Option<Statement>,
    /// In a run with this event, no such statement can be spared. `None` for barriers, which are placed
    /// without asking whether the work-items of this very problem share anything.
    needed_with: Option<Event>,
    objection: &'static str,
}

/// Swaps `other` with the `nth` statement, counted through nested blocks.
fn swap(body: &mut [Statement], nth: &mut usize, other: &mut Statement) -> bool {
    body.iter_mut().any(|statement| match statement {
        When(_, inner) | Repeat(_, inner) => swap(inner, nth, other),
        _ if *nth == 0 => {
            std::mem::swap(statement, other);
            true
        }
        _ => {
            *nth -= 1;
            false
        }
    })
}

/// The statements in the order of the text, without the blocks around them.
pub fn flattened(body: &[Statement]) -> Vec<&Statement> {
    let each = body.iter().flat_map(|statement| match statement {
        When(_, inner) | Repeat(_, inner) => flattened(inner),
        _ => vec![statement],
    });
    each.collect()
}

impl Mutation {
    /// Weakens each such statement of the case in turn. Returns whether the interpreter objected to any.
    fn is_caught_in(&self, case: &Case) -> bool {
        let (schedule, mut programs) = case.plan();
        let mut mutants = vec![];
        for (kernel, program) in programs.iter().enumerate() {
            let statements = flattened(&program.body).into_iter().enumerate();
            mutants.extend(statements.filter_map(|(nth, own)| Some((kernel, nth, (self.weaken)(own)?))));
        }
        if mutants.is_empty() {
            return false;
        }
        let events = check(case, &schedule, &programs);
        if self.needed_with.is_some_and(|event| !events.contains(&event)) {
            return false;
        }
        let mut is_caught = false;
        for (kernel, nth, mut other) in mutants {
            assert!(swap(&mut programs[kernel].body, &mut { nth }, &mut other));
            let outcome = catch_unwind(AssertUnwindSafe(|| check(case, &schedule, &programs)));
            let place = format!("{other:?} in kernel {kernel} of {case:?}");
            assert!(swap(&mut programs[kernel].body, &mut { nth }, &mut other));
            let Err(panic) = outcome else {
                assert!(self.needed_with.is_none(), "nothing missed {place}");
                continue;
            };
            let message =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            assert!(message.unwrap().starts_with(self.objection), "{message:?} without {place}");
            is_caught = true;
        }
        is_caught
    }

    fn must_be_caught(&self) {
        let cases = (0..SEEDS).map(|seed| match self.needed_with {
            Some(_) => Case::trailing(seed),
            None => Case::random(seed, seed % 2 == 1, 2000),
        });
        let caught = cases.filter(|case| self.is_caught_in(case)).take(CATCHES).count();
        assert_eq!(caught, CATCHES, "too few mutants were caught");
    }
}

#[test]
fn a_local_barrier_is_missed() {
    let weaken = |own: &_| matches!(own, Barrier { global: false }).then(|| Comment(String::new()));
    Mutation { weaken, needed_with: None, objection: RACE }.must_be_caught();
}

#[test]
fn a_global_barrier_is_missed() {
    let weaken = |own: &_| matches!(own, Barrier { global: true }).then(|| Comment(String::new()));
    Mutation { weaken, needed_with: None, objection: RACE }.must_be_caught();
}

#[test]
fn the_global_fence_of_a_barrier_is_missed() {
    let weaken = |own: &_| matches!(own, Barrier { global: true }).then_some(Barrier { global: false });
    Mutation { weaken, needed_with: None, objection: RACE }.must_be_caught();
}

#[test]
fn every_acquiring_fence_is_missed() {
    let weaken = |own: &Statement| match *own {
        Await { counter, signals, waiters, guard, carries_data: true } => {
            Some(Await { counter, signals, waiters, guard, carries_data: false })
        }
        _ => None,
    };
    Mutation { weaken, needed_with: Some(Event::WaitForData), objection: RACE }.must_be_caught();
}

#[test]
fn every_releasing_fence_is_missed() {
    let weaken = |own: &Statement| match *own {
        Signal { counter, guard, carries_data: true } => Some(Signal { counter, guard, carries_data: false }),
        _ => None,
    };
    Mutation { weaken, needed_with: Some(Event::WaitForData), objection: RACE }.must_be_caught();
}

#[test]
fn every_wait_for_data_is_missed() {
    let weaken = |own: &_| matches!(own, Await { carries_data: true, .. }).then_some(GLOBAL_BARRIER);
    Mutation { weaken, needed_with: Some(Event::WaitForData), objection: RACE }.must_be_caught();
}

#[test]
fn every_signal_of_data_is_missed() {
    let weaken = |own: &_| matches!(own, Signal { carries_data: true, .. }).then_some(GLOBAL_BARRIER);
    Mutation { weaken, needed_with: Some(Event::WaitForData), objection: ENDLESS_WAIT }.must_be_caught();
}

#[test]
fn every_wait_for_room_is_missed() {
    let weaken = |own: &_| matches!(own, Await { carries_data: false, .. }).then_some(GLOBAL_BARRIER);
    Mutation { weaken, needed_with: Some(Event::WaitForRoom), objection: RACE }.must_be_caught();
}

#[test]
fn every_signal_of_room_is_missed() {
    let weaken = |own: &_| matches!(own, Signal { carries_data: false, .. }).then_some(GLOBAL_BARRIER);
    Mutation { weaken, needed_with: Some(Event::WaitForRoom), objection: ENDLESS_WAIT }.must_be_caught();
}
