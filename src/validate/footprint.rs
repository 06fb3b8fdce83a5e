//! The elements that a problem addresses in each buffer, and the limits on them.
//!
//! Sizes saturate, and `MAX_SPAN` lies far below the point where they do.

use super::collision::{self, Verdict};
use crate::error::{ensure, failure, Result};
use crate::problem::{Axis, Convolution, Domain, Kind, Loop, Problem, Side, MAX_SPAN};
use crate::settings::{Role, Sides};

/// How far each buffer is addressed, from its first element to the end of its last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spans {
    pub elements: Sides<u64>,
    pub spectra_bytes: u64,
}

impl Spans {
    pub fn of(problem: &Problem) -> Result<Self> {
        let limit = MAX_SPAN.ilog2();
        let counts = repeats(problem).map(|each| each.count);
        ensure!(
            product(problem.axes.iter().map(|axis| axis.length).chain(counts)) <= MAX_SPAN,
            NOT_IMPLEMENTED,
            "the lengths times the batch are above the limit of 2^{limit} points"
        );
        let elements = Sides(Role::BOTH.map(|role| span(steps(problem, role))));
        for role in Role::BOTH {
            ensure!(
                elements[role].saturating_mul(side(problem, role).element_bytes()) <= MAX_SPAN,
                NOT_IMPLEMENTED,
                "the {}'s strides and distance span more than the limit of 2^{limit} bytes",
                role.name()
            );
            check_callback_reach(problem, role, elements[role])?;
        }
        let spectra_bytes = problem.convolution.as_ref().map_or(0, |each| spectra_bytes(problem, each));
        ensure!(
            spectra_bytes <= MAX_SPAN,
            NOT_IMPLEMENTED,
            "the filters' spectra span more than the limit of 2^{limit} bytes"
        );
        Ok(Self { elements, spectra_bytes })
    }

    /// The bytes that one side's buffers must hold together; 0 where a callback hides them.
    pub fn known_bytes(&self, problem: &Problem, role: Role) -> u64 {
        match side(problem, role) {
            Side { callback: Some(_), .. } => 0,
            side => self.elements[role] * side.element_bytes() * side.planes() as u64,
        }
    }
}

pub fn side(problem: &Problem, role: Role) -> &Side {
    role.pick(&problem.input, &problem.output)
}

fn repeats(problem: &Problem) -> impl Iterator<Item = Loop> + '_ {
    let convolution = problem.convolution.iter().flat_map(|each| [each.channels, each.filters]);
    problem.loops.iter().copied().chain([problem.batch]).chain(convolution)
}

/// The count and stride of every index of one side.
pub fn steps(problem: &Problem, role: Role) -> impl Iterator<Item = (u64, u64)> + '_ {
    let placements = problem.axes.iter().map(move |axis| role.pick(axis.input, axis.output));
    let loops =
        repeats(problem).map(move |each| (each.count, role.pick(each.input_stride, each.output_stride)));
    placements.map(|placement| (placement.window.stored(), placement.stride)).chain(loops)
}

pub fn span(steps: impl Iterator<Item = (u64, u64)>) -> u64 {
    steps.fold(1, |span, (count, stride)| span.saturating_add((count - 1).saturating_mul(stride)))
}

fn product(factors: impl Iterator<Item = u64>) -> u64 {
    factors.fold(1, u64::saturating_mul)
}

pub fn spectrum_extents(domain: Domain, axes: &[Axis]) -> Vec<u64> {
    let mut extents: Vec<u64> = axes.iter().map(|axis| axis.length).collect();
    if domain == Domain::Real && axes[0].kind == Kind::Dft {
        extents[0] = extents[0] / 2 + 1;
    }
    extents
}

fn spectra_bytes(problem: &Problem, convolution: &Convolution) -> u64 {
    let transforms = product(problem.loops.iter().chain([&problem.batch]).map(|each| each.count));
    let sets = if convolution.filters_per_batch { transforms } else { 1 };
    let spectra = product([sets, convolution.filters.count, convolution.entries()].into_iter());
    let extents = spectrum_extents(problem.domain, &problem.axes);
    let bins = extents.into_iter().zip(convolution.spectrum_strides.iter().copied());
    let scalars = if problem.is_trigonometric() { 1 } else { 2 };
    span(bins.chain([(spectra, convolution.spectrum_distance)]))
        .saturating_mul(scalars * problem.precision.bytes())
}

/// `end` is one past the last index that the side's callback would receive.
pub fn check_callback_reach(problem: &Problem, role: Role, end: u64) -> Result<()> {
    ensure!(
        side(problem, role).callback.is_none() || end <= 1 << 32,
        NOT_IMPLEMENTED,
        "the {} has a callback, whose offset is 32 bits wide, but reaches element {}",
        role.name(),
        end - 1
    );
    Ok(())
}

pub fn check_output_is_distinct(problem: &Problem) -> Result<()> {
    let listed =
        || format!("{:?}", steps(problem, Role::Output).filter(|step| step.0 > 1).collect::<Vec<_>>());
    match collision::search(steps(problem, Role::Output)) {
        Verdict::Distinct => Ok(()),
        Verdict::Collide => Err(failure!(
            INVALID_ARG_VALUE,
            "output elements collide: the output's (count, stride) pairs, axes first, are {}",
            listed()
        )),
        Verdict::TooTangled => Err(failure!(
            NOT_IMPLEMENTED,
            "the output's (count, stride) pairs {} are too tangled to show that no elements collide",
            listed()
        )),
    }
}
