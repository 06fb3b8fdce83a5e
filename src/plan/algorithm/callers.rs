//! What a user's code asks of the kernels that call it.

use super::shape::End;
use super::stage::{Edge, Stage, Step};
use crate::problem::{Problem, UserCode};

#[derive(Clone, Copy, Debug)]
pub struct Callers {
    /// For each end: its callback may hold a barrier, so all work-items of a group must call it in step.
    pub in_step: [bool; 2],
    /// The two sides' texts cannot share a kernel.
    ends_clash: bool,
    /// For each end: its text cannot share one with the spectrum function's.
    clashes_with_function: [bool; 2],
    has_callback: [bool; 2],
}

impl Callers {
    pub fn of(problem: &Problem) -> Self {
        let [input, output, function] = problem.user_codes();
        let clash = |a: Option<&UserCode>, b: Option<&UserCode>| {
            a.zip(b).is_some_and(|(a, b)| a.source != b.source && a.survey.clashes_with(&b.survey))
        };
        let callbacks = [&problem.input.callback, &problem.output.callback].map(Option::as_ref);
        Self {
            in_step: callbacks
                .map(|callback| callback.is_some_and(|callback| problem.may_wait(&callback.code))),
            has_callback: callbacks.map(|callback| callback.is_some()),
            ends_clash: clash(input, output),
            clashes_with_function: [clash(input, function), clash(output, function)],
        }
    }

    /// Whether this end's code may need a pass that does nothing else.
    pub fn may_stand_alone(&self, end: End) -> bool {
        self.in_step[end as usize] || self.ends_clash || self.clashes_with_function[end as usize]
    }

    /// Whether one kernel may run these steps. `meets` tells whether it loads the input, and stores the output.
    pub fn may_share_kernel<'a>(&self, meets: [bool; 2], steps: impl Iterator<Item = &'a Step>) -> bool {
        let (mut calls, mut has_spectrum) = ([0, 1].map(|end| meets[end] && self.has_callback[end]), false);
        for stage in steps.filter_map(Step::stage) {
            match *stage {
                Stage::Edge(Edge::Function(role)) => calls[role as usize] = true,
                Stage::Spectrum { .. } => has_spectrum = true,
                _ => {}
            }
        }
        let fears_function = [0, 1].into_iter().any(|end| calls[end] && self.clashes_with_function[end]);
        !(self.ends_clash && calls == [true; 2] || fears_function && has_spectrum)
    }
}
