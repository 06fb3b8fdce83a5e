//! What a user's code asks of the kernels that call it.

use super::shape::End;
use super::stage::{Stage, Step};
use crate::problem::{Problem, UserCode};

#[derive(Clone, Copy, Debug)]
pub struct Callers {
    /// For each end: its callback may hold a barrier, so all work-items of a group must call it in step.
    pub in_step: [bool; 2],
    /// The callbacks' texts cannot share a kernel.
    ends_clash: bool,
    /// For each end: its callback's text cannot share one with the spectrum function's.
    clashes_with_function: [bool; 2],
}

impl Callers {
    pub fn of(problem: &Problem) -> Self {
        let [input, output, function] = problem.user_codes();
        let clash = |a: Option<&UserCode>, b: Option<&UserCode>| {
            a.zip(b).is_some_and(|(a, b)| a.source != b.source && a.survey.clashes_with(&b.survey))
        };
        Self {
            in_step: [input, output].map(|code| code.is_some_and(|code| problem.may_wait(code))),
            ends_clash: clash(input, output),
            clashes_with_function: [clash(input, function), clash(output, function)],
        }
    }

    /// Whether this end's callback may need a pass that does nothing else.
    pub fn may_stand_alone(&self, end: End) -> bool {
        self.in_step[end as usize] || self.ends_clash || self.clashes_with_function[end as usize]
    }

    /// Whether one kernel may run these steps. `meets` tells whether it loads the input, and stores the output.
    pub fn may_share_kernel<'a>(&self, meets: [bool; 2], mut steps: impl Iterator<Item = &'a Step>) -> bool {
        let fears_function = [0, 1].into_iter().any(|end| meets[end] && self.clashes_with_function[end]);
        let is_function = |step: &Step| matches!(step.stage(), Some(Stage::Spectrum { .. }));
        !(self.ends_clash && meets == [true; 2] || fears_function && steps.any(is_function))
    }
}
