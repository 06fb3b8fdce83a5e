//! A filter's linear convolution as a circular one: padded, or block by block.

use std::cmp::Ordering;

use super::checked::{Blocks, Problem};
use super::filter::{Filter, Mode};
use super::role::{Role, Sides};
use super::span::{packed_strides, spectra_count};
use super::terms::{check_lengths, round_trip_gain, Direction, Domain, Window};
use super::transform::Transform;
use crate::error::{ensure, Result};
use crate::math::integers::small_factors;

// Rules of thumb.

/// A block is a power of two of at least this length, and of at least so many times the overlap.
const LEAST_BLOCK: u64 = 1024;
const BLOCK_PER_OVERLAP: u64 = 4;
/// Blocks start a multiple of this apart, so that each meets cache lines as the first does.
const BLOCK_ALIGNMENT: u64 = 32;
/// A padded length is a power of two times an odd number up to this, with no prime factor above the second.
const ODD_PARTS: (u64, u64) = (135, 7);

impl Mode {
    fn part(self, length: u64, taps: u64) -> Window {
        let (start, count) = match self {
            Self::Full => (0, length + taps - 1),
            Self::Same => ((taps - 1) / 2, length),
            Self::Valid => (length.min(taps) - 1, length.abs_diff(taps) + 1),
        };
        Window { start, count, tail: 0 }
    }
}

/// Whether one box fits into the other.
fn are_nested(one: &[u64], other: &[u64]) -> bool {
    let pairs = || one.iter().zip(other);
    pairs().all(|(a, b)| a <= b) || pairs().all(|(a, b)| a >= b)
}

impl Filter {
    /// The same job as a convolution with spectra, and with windows around the data.
    pub(super) fn resolve(&self, given: &Transform) -> Result<Transform> {
        self.check(given)?;
        let conjugates = self.correlates && given.domain == Domain::Complex;
        let convolution = self.convolution.clone().conjugate_filter(conjugates);
        let mut resolved = Transform { filter: None, ..given.clone() }.convolution(convolution);
        for (length, &taps) in resolved.lengths.iter_mut().zip(&self.lengths) {
            let (input, mut output) = (Window::first(*length), self.mode.part(*length, taps));
            // What wraps around may spoil the indices before the wanted part.
            let needed = (*length + taps - 1 - output.start).max(output.start + output.count).max(taps);
            let block = (BLOCK_PER_OVERLAP * (taps - 1)).next_power_of_two().max(LEAST_BLOCK);
            if self.lengths.len() == 1 && output.count > 2 * block {
                let step = block - (taps - 1).next_multiple_of(BLOCK_ALIGNMENT);
                let together = if given.domain == Domain::Real { 2 } else { 1 };
                let count = output.count.div_ceil(step).next_multiple_of(together);
                resolved.blocks = Some(Blocks { count, step, lead: block - step - output.start });
                (*length, output.start) = (block, 0);
            } else {
                *length = padded_length(needed);
            }
            for (role, window) in Role::BOTH.into_iter().zip([input, output]) {
                resolved.sides[role].windows.push(window);
            }
        }
        Ok(resolved)
    }

    fn check(&self, given: &Transform) -> Result<()> {
        let (rank, Sides(sides)) = (given.lengths.len(), &given.sides);
        let counted = self.lengths.len();
        ensure!(counted == rank, INVALID_ARG_VALUE, "the plan has {rank} axes but its taps have {counted}");
        check_lengths(&self.lengths).map_err(|error| error.about("the taps"))?;
        ensure!(
            self.mode != Mode::Valid || are_nested(&given.lengths, &self.lengths),
            INVALID_ARG_VALUE,
            "no value is valid: the taps are longer than the data along one axis, and shorter along another"
        );
        let conflicts = [
            (given.convolution.is_some() || given.function.is_some(), "a convolution or a spectrum function"),
            (given.has_trigonometric_axis(), "cosine or sine kinds"),
            (
                sides.iter().any(|side| !side.windows.is_empty() || !side.centred.is_empty()),
                "windows or centring",
            ),
            (sides.iter().any(|side| side.callback.is_some()), "callbacks, but with element functions"),
            (
                given.orthonormal || given.sums_batch || given.has_energies,
                "orthonormal scales, a summed batch or energies",
            ),
        ];
        for (is_asked, what) in conflicts {
            ensure!(!is_asked, NOT_IMPLEMENTED, "a filter given as taps does not combine with {what}");
        }
        Ok(())
    }

    /// The transform from the taps to the spectra of `problem`, with its direction. It includes the scale of the
    /// way back.
    pub(crate) fn preparation(&self, problem: &Problem) -> (Transform, Direction) {
        let lengths: Vec<u64> = problem.axes.iter().map(|axis| axis.length).collect();
        let is_real = problem.domain == Domain::Real;
        let domain = if is_real { Domain::RealToHermitian } else { Domain::Complex };
        // The spectrum of conjugated taps is the conjugate of their backward transform.
        let direction = if self.correlates && !is_real { Direction::Backward } else { Direction::Forward };
        let sign = if self.correlates { -1 } else { 1 };
        let strides: Vec<isize> =
            packed_strides(&self.lengths).0.into_iter().map(|stride| sign * stride as isize).collect();
        let count = problem.convolution.as_ref().map_or(1, |convolution| spectra_count(problem, convolution));
        let mut transform = Transform::new(domain, problem.precision, &[])
            .whole_spectrum(is_real && problem.halved_axis.is_none())
            .windows(Role::Input, &self.lengths.iter().map(|&taps| Window::first(taps)).collect::<Vec<_>>())
            .strides(Role::Input, &strides)
            .scale(direction, 1.0 / round_trip_gain(&lengths, &[]));
        (transform.lengths, transform.batch) = (lengths, count);
        (transform, direction)
    }
}

impl Problem {
    /// The taps and the mode of a filter that resolves to this problem's blocks, if it has any.
    pub(super) fn taps_of_blocks(&self) -> Option<(u64, Mode)> {
        let (Blocks { step, lead, .. }, axis) = (self.blocks?, &self.axes[0]);
        let (overlap, given, kept) = (axis.length - step, axis.input.window.count, axis.output.window.count);
        let start = overlap - lead;
        Some(match kept.cmp(&given) {
            Ordering::Greater => (kept - given + 1, Mode::Full),
            Ordering::Equal => (overlap.min(2 * start + 1) + 1, Mode::Same),
            Ordering::Less => (start + 1, Mode::Valid),
        })
    }
}

impl Transform {
    /// Whether both have a filter whose taps are of one type and shape.
    pub(crate) fn takes_taps_of(&self, other: &Self) -> bool {
        let taps = |own: &Self| {
            own.filter.as_ref().map(|filter| (own.precision, own.domain, filter.lengths.clone()))
        };
        self.filter.is_some() && taps(self) == taps(other)
    }
}

/// An even length of small factors, a few per cent above `least` at most.
fn padded_length(least: u64) -> u64 {
    let odd_parts = (1..=ODD_PARTS.0).step_by(2).filter(|&odd| small_factors(odd, ODD_PARTS.1).1 == 1);
    let lengths = odd_parts.map(|odd| odd * least.div_ceil(odd).next_power_of_two().max(least.min(2)));
    lengths.min().expect("1 is an odd part")
}
