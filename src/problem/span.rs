//! The elements that a problem addresses in each buffer, and the limits on them.
//!
//! Sizes saturate, and `MAX_SPAN` lies far below the point where they do.

use super::checked::{Filtering, Problem, Side, Spans};
use super::collision::{self, Verdict};
use super::role::{Role, Sides};
use super::terms::Loop;
use crate::error::{ensure, failure, Result};

/// Bounds every count and byte span, so that products with small factors cannot overflow.
pub const MAX_SPAN: u64 = 1 << 48;

impl Spans {
    pub(super) fn of(problem: &Problem) -> Result<Self> {
        let limit = MAX_SPAN.ilog2();
        let counts = problem.convolution.iter().flat_map(|each| [each.channels.count, each.filters.count]);
        ensure!(
            product(counts.chain([problem.points()])) <= MAX_SPAN,
            NOT_IMPLEMENTED,
            "the lengths times the batch are above the limit of 2^{limit} points"
        );
        let elements = Sides(Role::BOTH.map(|role| span(steps(problem, role))));
        for role in Role::BOTH {
            ensure!(
                elements[role].saturating_mul(problem.side(role).element_bytes()) <= MAX_SPAN,
                NOT_IMPLEMENTED,
                "the {}'s strides and distance span more than the limit of 2^{limit} bytes, or a stride of its \
                 channels or filters is negative",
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
        let behind = Sides(Role::BOTH.map(|role| {
            let reversed =
                steps(problem, role).enumerate().filter(|step| problem.side(role).reversed.contains(&step.0));
            span(reversed.map(|step| step.1)) - 1
        }));
        Ok(Self { elements, behind, spectra_bytes })
    }
}

impl Problem {
    /// The points of one transform of the batch, with all its loops, channels and filters.
    pub fn points_of_one(&self) -> u64 {
        let lengths = self.axes.iter().map(|axis| axis.length).chain(self.blocks.map(|blocks| blocks.count));
        product(lengths.chain(repeats(self).map(|each| each.count))) / self.batch.count
    }

    /// The bytes that one side's buffers must hold together; 0 where a callback hides them.
    pub fn known_bytes(&self, role: Role) -> u64 {
        match self.side(role) {
            Side { callback: Some(_), .. } => 0,
            side => self.spans.elements[role] * side.element_bytes() * side.planes() as u64,
        }
    }

    /// Those of the output's elements themselves, in one plane; `None` where a callback hides them.
    pub fn written_bytes(&self) -> Option<u64> {
        let elements = product(steps(self, Role::Output).map(|(count, _)| count));
        self.output.callback.is_none().then(|| elements * self.output.element_bytes())
    }

    /// A side's span, with the padding that its last row or transform would have if another followed. It is the
    /// size of an array with these strides.
    pub fn array_elements(&self, role: Role) -> u64 {
        packed_size(steps(self, role))
    }

    /// From the offsets of an enqueue to those of each side's lowest element.
    pub fn lowest_offsets(&self, offsets: Sides<u64>) -> Result<Sides<u64>> {
        let lowest = |role: Role| {
            let (offset, behind) = (offsets[role], self.spans.behind[role]);
            offset.checked_sub(behind).ok_or_else(|| {
                failure!(
                    INVALID_BUFFER_SIZE,
                    "the {}'s negative strides reach {behind} elements back, but its offset is {offset}",
                    role.name()
                )
            })
        };
        Ok(Sides([lowest(Role::Input)?, lowest(Role::Output)?]))
    }
}

fn repeats(problem: &Problem) -> impl Iterator<Item = Loop> + Clone + '_ {
    let convolution = problem.convolution.iter().flat_map(|each| [each.channels, each.filters]);
    problem.loops.iter().copied().chain([problem.batch]).chain(convolution)
}

/// The count and stride of every index of one side: the axes, the loops, and then the others.
pub fn steps(problem: &Problem, role: Role) -> impl Iterator<Item = (u64, u64)> + Clone + '_ {
    let sum = problem.sum.filter(|_| role == Role::Output);
    let axes = problem.axes.iter().enumerate().map(move |(number, axis)| {
        let (stored, stride) = (axis.placement(role).window.stored(), axis.placement(role).stride);
        (sum.map_or(stored, |sum| sum.covered(number, stored)), stride)
    });
    axes.chain(repeats(problem).enumerate().map(move |(number, each)| {
        let is_summed = sum.is_some() && number + 1 == problem.loops.len();
        (if is_summed { 1 } else { each.count }, each.stride(role))
    }))
}

fn span(steps: impl Iterator<Item = (u64, u64)>) -> u64 {
    steps.fold(1, |span, (count, stride)| span.saturating_add((count - 1).saturating_mul(stride)))
}

/// The least stride that steps over these indices and over the padding after their last value.
pub fn packed_size(steps: impl Iterator<Item = (u64, u64)> + Clone) -> u64 {
    let pitched = steps.clone().map(|(count, stride)| count.saturating_mul(stride));
    pitched.fold(span(steps), u64::max)
}

/// The strides of a dense array and its size.
pub fn packed_strides(extents: &[u64]) -> (Vec<u64>, u64) {
    let mut size = 1u64;
    let advance = |&extent: &u64| {
        let stride = size;
        size = size.saturating_mul(extent);
        stride
    };
    (extents.iter().map(advance).collect(), size)
}

fn product(factors: impl Iterator<Item = u64>) -> u64 {
    factors.fold(1, u64::saturating_mul)
}

pub fn spectrum_extents(problem: &Problem) -> Vec<u64> {
    let mut extents: Vec<u64> = problem.axes.iter().map(|axis| axis.length).collect();
    if let Some(axis) = problem.halved_axis {
        extents[axis] = extents[axis] / 2 + 1;
    }
    extents
}

pub fn spectra_count(problem: &Problem, convolution: &Filtering) -> u64 {
    let transforms = product(problem.loops.iter().chain([&problem.batch]).map(|each| each.count));
    let sets = if convolution.filters_per_batch { transforms } else { 1 };
    product([sets, convolution.filters.count, convolution.entries()].into_iter())
}

/// For a real convolution that reads several packed rows: their size if they were as wide as the real ones, with
/// the end of the last row and without.
pub fn full_width_spectra_bytes(problem: &Problem) -> Option<[u64; 2]> {
    let convolution = problem.convolution.as_ref()?;
    let (width, extents) = (problem.axes[0].length, spectrum_extents(problem));
    let rows = product(extents[1..].iter().copied().chain([spectra_count(problem, convolution)]));
    let bytes = |bins: u64| bins.saturating_mul(2 * problem.precision.bytes());
    let is_packed = problem.spans.spectra_bytes == bytes(rows.saturating_mul(extents[0]));
    let whole = rows.saturating_mul(width);
    (rows > 1 && extents[0] < width && is_packed).then(|| [whole, whole - (width - extents[0])].map(bytes))
}

fn spectra_bytes(problem: &Problem, convolution: &Filtering) -> u64 {
    let spectra = spectra_count(problem, convolution);
    let extents = spectrum_extents(problem);
    let bins = extents.into_iter().zip(convolution.spectrum_strides.iter().copied());
    let scalars = if problem.has_real_spectra() { 1 } else { 2 };
    span(bins.chain([(spectra, convolution.spectrum_distance)]))
        .saturating_mul(scalars * problem.precision.bytes())
}

/// `end` is one past the last index that the side's callback would receive.
pub fn check_callback_reach(problem: &Problem, role: Role, end: u64) -> Result<()> {
    ensure!(
        problem.side(role).callback.is_none() || end <= 1 << 32,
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
